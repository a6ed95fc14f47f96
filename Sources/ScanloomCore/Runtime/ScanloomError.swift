/// Why a call could not do its job: bad input, or something missing on this machine.
public struct ScanloomError: Error, Sendable, Equatable, CustomStringConvertible {
  /// The sort of fault. Later releases may add kinds, so a `switch` needs a `default`.
  public struct Kind: RawRepresentable, Hashable, Sendable {
    /// The constant's name, which is stable and can be a key for translations.
    public let rawValue: String

    /// Makes a kind, such as one of an app's own.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// A file, frame or model is damaged, or is not what it should be.
    public static let invalidInput = Kind(rawValue: "invalidInput")
    /// An option is out of range.
    public static let invalidOption = Kind(rawValue: "invalidOption")
    /// The file is of a kind that cannot be read or written.
    public static let unsupportedFormat = Kind(rawValue: "unsupportedFormat")
    /// The system cannot open, read or write a file.
    public static let fileAccess = Kind(rawValue: "fileAccess")
    /// A program that is needed, such as ffmpeg, is not installed.
    public static let missingProgram = Kind(rawValue: "missingProgram")
    /// The camera's intrinsics are unknown or impossible.
    public static let missingIntrinsics = Kind(rawValue: "missingIntrinsics")
    /// The work does not fit in the memory that it may use.
    public static let outOfMemory = Kind(rawValue: "outOfMemory")
    /// No frame, reading, surface or room is left to make the result from.
    public static let emptyResult = Kind(rawValue: "emptyResult")
    /// The scan or the model has no level surface that things stand on.
    public static let noGround = Kind(rawValue: "noGround")
    /// Nothing was circled, or nothing stands by itself on the ground.
    public static let noObject = Kind(rawValue: "noObject")
    /// The GPU or the camera is missing, or has failed.
    public static let deviceUnavailable = Kind(rawValue: "deviceUnavailable")
    /// The call is not allowed at this point of a scan.
    public static let wrongState = Kind(rawValue: "wrongState")
  }

  /// The sort of fault.
  public var kind = Kind.invalidInput
  /// What went wrong.
  public var cause: String
  /// The file or folder at fault, if there is one.
  public var file: String?
  /// What the user can do about it, if that is known.
  public var remedy: String?
  /// The options that `remedy` advises.
  public var settings: [Setting] = []

  /// Makes an error. `cause` and `remedy` are lower-case phrases without a full stop.
  public init(_ cause: String, file: String? = nil, remedy: String? = nil) {
    self.cause = cause
    self.file = file
    self.remedy = remedy
  }

  /// Makes an error of a kind other than `invalidInput`.
  public init(
    _ kind: Kind, _ cause: String, file: String? = nil, remedy: String? = nil,
    settings: [Setting] = []
  ) {
    self.init(cause, file: file, remedy: remedy)
    (self.kind, self.settings) = (kind, settings)
  }

  /// The error for a failed system call, such as "cannot open it: No such file or directory".
  package static func system(
    _ action: String, file: String, code: Int32 = errno, remedy: String? = nil
  ) -> ScanloomError {
    ScanloomError(
      .fileAccess, "\(action): \(String(cString: strerror(code)))", file: file, remedy: remedy)
  }

  /// Runs `body`, naming `file` in any error from it that names none. Parsers need no file name.
  package static func naming<Value>(_ file: String, _ body: () throws -> Value) throws -> Value {
    do {
      return try body()
    } catch var error as ScanloomError where error.file == nil {
      error.file = file
      throw error
    }
  }

  /// One line: "file: cause; remedy".
  public var description: String {
    (file.map { "\($0): " } ?? "") + cause + (remedy.map { "; \($0)" } ?? "")
  }
}

extension ScanloomError: LocalizedError {
  /// The same line as `description`.
  public var errorDescription: String? { description }
}
