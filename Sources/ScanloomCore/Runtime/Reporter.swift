/// How far a long call has come.
public struct ProgressUpdate: Sendable, Equatable {
  /// What is being done, as one lower-case word such as "integrate".
  public let stage: String
  /// Steps done so far, and steps in this stage.
  public let completed, total: Int

  /// `stage`, as a value to switch on.
  public var kind: Stage { Stage(rawValue: stage) }
}

/// Receives a long call's progress and warnings. The handlers may run on any thread.
///
/// A call stops with `CancellationError` when its task is cancelled, and with any error that the
/// progress handler throws. It then returns no partial result.
public struct Reporter: Sendable {
  private let onProgress: @Sendable (ProgressUpdate) throws -> Void
  private var onWarning: @Sendable (ScanWarning) -> Void
  private let onStageTime: @Sendable (_ stage: String, _ seconds: Double) -> Void

  /// Makes a reporter; what has no handler is ignored.
  public init(
    onProgress: @escaping @Sendable (ProgressUpdate) throws -> Void = { _ in },
    onWarning: @escaping @Sendable (String) -> Void = { _ in },
    onStageTime: @escaping @Sendable (_ stage: String, _ seconds: Double) -> Void = { _, _ in }
  ) {
    self.onProgress = onProgress
    self.onWarning = { onWarning($0.description) }
    self.onStageTime = onStageTime
  }

  /// The same reporter, which also gives `handler` each warning with its kind.
  public func handlingWarnings(_ handler: @escaping @Sendable (ScanWarning) -> Void) -> Reporter {
    var reporter = self
    reporter.onWarning = { [onWarning] in
      onWarning($0)
      handler($0)
    }
    return reporter
  }

  /// Passes on warnings alone: for a reader whose time is counted in its caller's stage.
  package var warningsOnly: Reporter { Reporter().handlingWarnings(onWarning) }

  /// Reports progress, and throws if the caller wants to stop.
  public func progress(_ stage: Stage, _ completed: Int, of total: Int) throws {
    try Task.checkCancellation()
    try onProgress(ProgressUpdate(stage: stage.rawValue, completed: completed, total: total))
  }

  /// Reports something that was worked around.
  public func warn(_ warning: ScanWarning) { onWarning(warning) }

  /// Reports something that was worked around, in a lower-case phrase without a full stop.
  public func warn(_ kind: ScanWarning.Kind, _ message: String) { warn(ScanWarning(kind, message)) }

  /// Adds to the time of `stage`, which may be reported in several parts.
  package func spent(seconds: Double, on stage: Stage) { onStageTime(stage.rawValue, seconds) }

  /// Runs `body` and adds its time to `stage`.
  package func timing<Value>(_ stage: Stage, _ body: () throws -> Value) rethrows -> Value {
    let stopwatch = Stopwatch()
    defer { spent(seconds: stopwatch.seconds, on: stage) }
    return try body()
  }
}

/// Wall-clock time since it was made.
package struct Stopwatch: Sendable {
  private let startNanoseconds = DispatchTime.now().uptimeNanoseconds

  package init() {}

  package var seconds: Double {
    Double(DispatchTime.now().uptimeNanoseconds - startNanoseconds) * 1e-9
  }
}
