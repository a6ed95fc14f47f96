import ScanloomCore

/// The system calls that start a program and talk to it.
package enum Spawn {
  enum Outcome: Equatable, CustomStringConvertible {
    case exited(Int32)
    case killed(signal: Int32)

    fileprivate init(status: Int32) {
      self = status & 0x7F == 0 ? .exited(status >> 8 & 0xFF) : .killed(signal: status & 0x7F)
    }

    var description: String {
      switch self {
      case .exited(let status): "ended with status \(status)"
      case .killed(let signal): "was killed by signal \(signal)"
      }
    }
  }

  /// Descriptors below this are given to the program, so its ends must not lie among them.
  private static let firstFreeDescriptor: Int32 = 10

  static func duplicateForProgram(_ descriptor: Int32) -> Int32 {
    fcntl(descriptor, F_DUPFD_CLOEXEC, firstFreeDescriptor)
  }

  /// Sockets, because unlike pipes they can be written without the risk of SIGPIPE.
  static func connectedPair() throws -> (ours: Int32, theirs: Int32) {
    #if os(Linux)
      let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
    #else
      let type = SOCK_STREAM
    #endif
    var ends: [Int32] = [-1, -1]
    guard socketpair(AF_UNIX, type, 0, &ends) == 0 else {
      throw failure(errno, starting: "a program")
    }
    let theirs = duplicateForProgram(ends[1])
    close(ends[1])
    _ = fcntl(ends[0], F_SETFD, FD_CLOEXEC)
    _ = fcntl(ends[0], F_SETFL, O_NONBLOCK)
    var bufferBytes: Int32 = 4 << 20
    for end in [ends[0], theirs] { setsockopt(end, SOL_SOCKET, SO_SNDBUF, &bufferBytes, 4) }
    #if !os(Linux)
      _ = fcntl(ends[0], F_SETNOSIGPIPE, 1)
    #endif
    return (ends[0], theirs)
  }

  static func send(_ bytes: UnsafeRawBufferPointer, to descriptor: Int32) -> Int {
    #if os(Linux)
      sendto(descriptor, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL), nil, 0)
    #else
      write(descriptor, bytes.baseAddress, bytes.count)
    #endif
  }

  /// The path of the program with this name on the PATH.
  package static func locate(_ name: String) -> String? {
    let folders = getenv("PATH").map { String(cString: $0) } ?? "/usr/local/bin:/usr/bin"
    return folders.split(separator: ":").map { "\($0)/\(name)" }.first { access($0, X_OK) == 0 }
  }

  /// Starts a program whose descriptors 0, 1, 2… are `descriptors`.
  package static func start(_ path: String, arguments: [String], descriptors: [Int32]) throws
    -> pid_t
  {
    #if os(Linux)
      var (actions, attributes) = (posix_spawn_file_actions_t(), posix_spawnattr_t())
    #else
      var (actions, attributes): (posix_spawn_file_actions_t?, posix_spawnattr_t?) = (nil, nil)
    #endif
    posix_spawn_file_actions_init(&actions)
    posix_spawnattr_init(&attributes)
    for (number, descriptor) in descriptors.enumerated() {
      posix_spawn_file_actions_adddup2(&actions, descriptor, Int32(number))
    }
    // Worker threads block signals, and the program would inherit that.
    var noSignals = sigset_t()
    sigemptyset(&noSignals)
    posix_spawnattr_setsigmask(&attributes, &noSignals)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))
    let environment = ProcessInfo.processInfo.environment.map { "\($0)=\($1)" }
    let lists = [[path] + arguments, environment].map { $0.map { strdup($0) } + [nil] }
    defer {
      posix_spawn_file_actions_destroy(&actions)
      posix_spawnattr_destroy(&attributes)
      for text in lists.joined() { free(text) }
    }
    var processID: pid_t = 0
    let code = posix_spawn(&processID, path, &actions, &attributes, lists[0], lists[1])
    guard code == 0 else { throw failure(code, starting: path) }
    return processID
  }

  static func wait(for processID: pid_t) -> Outcome {
    var status: Int32 = 0
    while waitpid(processID, &status, 0) < 0, errno == EINTR {}
    return Outcome(status: status)
  }

  /// Nil while the program runs.
  static func outcome(of processID: pid_t) -> Outcome? {
    var status: Int32 = 0
    return waitpid(processID, &status, WNOHANG) == 0 ? nil : Outcome(status: status)
  }

  private static func failure(_ code: Int32, starting name: String) -> ScanloomError {
    ScanloomError(.missingProgram, "cannot start \(name): \(String(cString: strerror(code)))")
  }
}
