import ScanloomCore

/// Unbuffered standard output and standard error.
enum Terminal {
  /// The error number of the first write to standard output that failed.
  private static let outputErrorCode = Locked<Int32?>(nil)

  static var outputFailure: ScanloomError? {
    outputErrorCode.withLock { $0 }.map {
      .system("cannot write to it", file: "standard output", code: $0)
    }
  }

  /// The next file or pipe to be opened would take a closed stream's number, and get its text. The
  /// stand-ins are read-only, so writing to one still fails.
  static func reserveClosedStreams() {
    for stream in [STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO] where fcntl(stream, F_GETFD) < 0 {
      _ = open("/dev/null", O_RDONLY)
    }
  }

  static func print(_ text: String) { send(printable(text) + "\n", to: STDOUT_FILENO) }

  static func printError(_ text: String) { send(printable(text) + "\n", to: STDERR_FILENO) }

  static func send(_ text: String, to descriptor: Int32) {
    var rest = Array(text.utf8)[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
      let code = errno
      if count < 0, code == EAGAIN {
        // Another program has made a stream that it shares non-blocking.
        var watched = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
        poll(&watched, 1, -1)
      } else if count < 0, code != EINTR {
        if descriptor == STDOUT_FILENO { outputErrorCode.withLock { $0 = $0 ?? code } }
        return
      }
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
