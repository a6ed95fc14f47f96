import ScanloomCore

/// Unbuffered standard output and standard error.
enum Terminal {
  static func print(_ text: String) { send(printable(text) + "\n", to: STDOUT_FILENO) }

  static func printError(_ text: String) { send(printable(text) + "\n", to: STDERR_FILENO) }

  static func send(_ text: String, to descriptor: Int32) {
    var rest = Array(text.utf8)[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
      guard count >= 0 || errno == EINTR else { return }
      rest = rest.dropFirst(max(count, 0))
    }
  }

  /// Messages quote file names and file contents, which must not steer the terminal.
  private static func printable(_ text: String) -> String {
    let scalars = text.unicodeScalars.map { scalar -> Unicode.Scalar in
      scalar != "\n" && scalar.properties.generalCategory == .control ? "\u{FFFD}" : scalar
    }
    return String(String.UnicodeScalarView(scalars))
  }
}
