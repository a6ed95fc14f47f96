/// Work that goes on beside its caller's, on a thread of its own. Letting go of it stops it.
package final class Background<Value: Sendable>: Sendable {
  private let outcome = Locked<Result<Value, any Error>?>(nil)
  private let isStopped = Locked(false)
  private let running = DispatchGroup()

  /// `work` should call `checkStop` often, which throws once its result is no longer wanted.
  package init(
    _ work: @escaping @Sendable (_ checkStop: @escaping @Sendable () throws -> Void) throws -> Value
  ) {
    DispatchQueue(label: "scanloom.background").async(group: running) { [outcome, isStopped] in
      let result = Result {
        try work { if isStopped.withLock({ $0 }) { throw CancellationError() } }
      }
      outcome.withLock { $0 = result }
    }
  }

  deinit {
    isStopped.withLock { $0 = true }
    running.wait()
  }

  /// Waits for the result, and hands it over. Only the first call gets it.
  package func take() throws -> Value? {
    while running.wait(timeout: .now() + .milliseconds(100)) == .timedOut {
      try Task.checkCancellation()
    }
    return try outcome.withLock { $0.take() }?.get()
  }
}
