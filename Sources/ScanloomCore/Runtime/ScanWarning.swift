/// Something that a call worked around, and that its user may want to know.
public struct ScanWarning: Sendable, Equatable, CustomStringConvertible {
  /// What a warning is about. Later releases may add kinds, so a `switch` needs a `default`.
  public struct Kind: RawRepresentable, Hashable, Sendable {
    /// The constant's name, which is stable and can be a key for translations.
    public let rawValue: String

    /// Makes a kind, such as one of an app's own.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// A frame cannot be read or placed, and is left out.
    public static let skippedFrame = Kind(rawValue: "skippedFrame")
    /// Part of a file is missing or damaged, and the rest is used.
    public static let damagedFile = Kind(rawValue: "damagedFile")
    /// There is no colour to use.
    public static let noPhotographs = Kind(rawValue: "noPhotographs")
    /// The units, poses or intrinsics look wrong. A `Finding` has the cause.
    public static let miscalibrated = Kind(rawValue: "miscalibrated")
    /// The recorded poses jump, and the jump is still in them.
    public static let poseJump = Kind(rawValue: "poseJump")
    /// A jump was taken out of the poses.
    public static let repairedJump = Kind(rawValue: "repairedJump")
    /// The camera's motion could not be measured in some frames.
    public static let poorTracking = Kind(rawValue: "poorTracking")
    /// Black, blown-out or blurred photographs were passed over.
    public static let poorPhotographs = Kind(rawValue: "poorPhotographs")
    /// The result was made smaller to fit in memory.
    public static let memoryLimit = Kind(rawValue: "memoryLimit")
    /// The file's format cannot hold all of the model.
    public static let lossyFormat = Kind(rawValue: "lossyFormat")
    /// The scan does not show all that the result needs.
    public static let incompleteScan = Kind(rawValue: "incompleteScan")
    /// The given model does not suit what was asked, so the result may be poor.
    public static let doubtfulModel = Kind(rawValue: "doubtfulModel")
    /// The GPU failed, and the CPU did its work.
    public static let gpuFailure = Kind(rawValue: "gpuFailure")
  }

  /// What it is about.
  public let kind: Kind
  /// One line of English.
  public let description: String
  /// The options that `description` advises.
  public let settings: [Setting]

  /// Makes a warning from a lower-case phrase without a full stop.
  public init(_ kind: Kind, _ description: String, settings: [Setting] = []) {
    (self.kind, self.description, self.settings) = (kind, description, settings)
  }
}
