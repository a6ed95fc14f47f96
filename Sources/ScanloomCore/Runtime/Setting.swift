/// An option that an error or a warning advises, so that a front end can point to its own control.
public struct Setting: Sendable, Equatable, CustomStringConvertible {
  /// Which option. Later releases may add kinds, so a `switch` needs a `default`.
  public struct Kind: RawRepresentable, Hashable, Sendable {
    /// The constant's name, which is stable and can be a key for translations.
    public let rawValue: String

    /// Makes a kind, such as one of an app's own.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// `FusionOptions.voxelMeters`, or a cloud's.
    public static let voxelSize = Kind(rawValue: "voxelSize")
    /// `DepthLimits.maxDepthMeters`.
    public static let maxDepth = Kind(rawValue: "maxDepth")
    /// `DepthLimits.minConfidence`.
    public static let minConfidence = Kind(rawValue: "minConfidence")
    /// `FusionOptions.maxMemoryBytes`, or a cloud's.
    public static let maxMemory = Kind(rawValue: "maxMemory")
    /// `Recording.Options.depthUnitsPerMeter`.
    public static let depthScale = Kind(rawValue: "depthScale")
    /// `Recording.Options.intrinsics`.
    public static let intrinsics = Kind(rawValue: "intrinsics")
    /// `Recording.Options.firstFrame` and `endFrame`.
    public static let frameRange = Kind(rawValue: "frameRange")
    /// `ReconstructionOptions.backend`.
    public static let backend = Kind(rawValue: "backend")
    /// `EditOptions.inputUp`.
    public static let inputUp = Kind(rawValue: "inputUp")
    /// `EditOptions.crop`.
    public static let crop = Kind(rawValue: "crop")
  }

  /// Which option.
  public let kind: Kind
  /// The value to try, if one is known.
  public let value: String?

  /// Makes a setting from its parts.
  public init(_ kind: Kind, _ value: String? = nil) { (self.kind, self.value) = (kind, value) }

  /// The words that stand for it in a message.
  public var description: String {
    switch (kind, value) {
    case (.voxelSize, let meters?): "a voxel size of \(meters) m"
    case (.backend, let name?): "the \(name.uppercased()) back end"
    case (_, let value?): "the \(noun) \(value)"
    case (_, nil): "the \(noun) setting"
    }
  }

  private var noun: String {
    switch kind {
    case .voxelSize: "voxel size"
    case .maxDepth: "maximum depth"
    case .minConfidence: "minimum confidence"
    case .maxMemory: "memory limit"
    case .depthScale: "depth scale"
    case .frameRange: "frame range"
    case .inputUp: "input's up axis"
    default: kind.rawValue
    }
  }
}
