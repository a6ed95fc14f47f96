/// Why a call could not do its job: bad input, or something missing on this machine.
public struct ScanloomError: Error, Sendable, Equatable, CustomStringConvertible {
  /// What went wrong.
  public var cause: String
  /// The file or folder at fault, if there is one.
  public var file: String?
  /// What the user can do about it, if that is known.
  public var remedy: String?

  /// Makes an error. `cause` and `remedy` are lower-case phrases without a full stop.
  public init(_ cause: String, file: String? = nil, remedy: String? = nil) {
    self.cause = cause
    self.file = file
    self.remedy = remedy
  }

  /// The error for a failed system call, such as "cannot open it: No such file or directory".
  package static func system(
    _ action: String, file: String, code: Int32 = errno, remedy: String? = nil
  ) -> ScanloomError {
    ScanloomError("\(action): \(String(cString: strerror(code)))", file: file, remedy: remedy)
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
