import ScanloomCodecs
import ScanloomCore

/// Deletes half-written files when the program is interrupted, and then lets the signal end it.
enum Interruption {
  /// A handler may do next to nothing, so it passes the signal down this pipe to a thread.
  nonisolated(unsafe) private static var pipeInput: Int32 = -1

  static func cleanUpOnSignals() {
    // Passing `ulimit -f` then fails the write, as a full disk does, instead of killing.
    signal(SIGXFSZ, SIG_IGN)
    var ends: [Int32] = [0, 0]
    guard pipe(&ends) == 0 else { return }
    for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    let pipeOutput = ends[0]
    pipeInput = ends[1]
    DispatchQueue(label: "interruption").async {
      var number: Int32 = 0
      while read(pipeOutput, &number, 4) != 4 { guard errno == EINTR else { return } }
      // The locks are never released, so no new file can start.
      OutputFile.replacingSet.withLock { _ in
        OutputFile.unfinishedPaths.withLock { paths in
          for process in OptionalTool.processes.withLock({ $0 }) { kill(process, SIGKILL) }
          for path in paths { try? FileManager.default.removeItem(atPath: path) }
          signal(number, SIG_DFL)
          kill(getpid(), number)
          while true { pause() }
        }
      }
    }
    for number in [SIGINT, SIGTERM, SIGHUP] {
      let previous = signal(number) { number in
        _ = withUnsafeBytes(of: number) { write(Interruption.pipeInput, $0.baseAddress, 4) }
      }
      // Under nohup, an ignored signal stays ignored.
      if unsafeBitCast(previous, to: Int.self) == unsafeBitCast(SIG_IGN, to: Int.self) {
        signal(number, SIG_IGN)
      }
    }
  }
}
