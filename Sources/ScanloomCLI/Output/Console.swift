import ScanloomCore

/// Everything a command tells the user: progress and warnings on standard error, and the result
/// on standard output, as lines for people or as one JSON object.
final class Console: Sendable {
  private struct State {
    var report: JSON = [:]
    var seconds: JSON = [:]
    var warnings: [String] = []
    var seenWarnings: Set<String> = []
    /// For each pattern of warning, in the order in which they began.
    var groups: [LikeWarnings] = []
    var placesByPattern: [String: Int] = [:]
    var bar: ProgressBar?
  }

  /// Warnings that differ only in their numbers.
  private struct LikeWarnings {
    let first: String
    let isFirstPrinted: Bool
    var last: String
    var count = 1

    /// What is left to say at the end.
    var summary: [String] {
      let unprinted = [first, last].prefix(count).dropFirst(isFirstPrinted ? 1 : 0)
      guard count > 2 else { return Array(unprinted) }
      let others = "\((count - 1).grouped) more of that kind (--json lists them)"
      return [isFirstPrinted ? "\(others), the last: \(last)" : "\(first); and \(others)"]
    }
  }

  /// Even unlike warnings should not bury the result.
  private static let maxPrintedWarnings = 20

  private let state: Locked<State>
  private let printsJSON: Bool
  private let isQuiet: Bool
  private let maxMemoryBytes: Int?
  private let stopwatch = Stopwatch()

  init(printsJSON: Bool = false, isQuiet: Bool = false, maxMemoryBytes: Int? = nil) {
    self.maxMemoryBytes = maxMemoryBytes
    self.printsJSON = printsJSON
    self.isQuiet = isQuiet
    state = Locked(State(bar: !isQuiet && isatty(STDERR_FILENO) == 1 ? ProgressBar() : nil))
  }

  /// Hand this to library calls.
  var reporter: Reporter {
    Reporter(
      onProgress: { update in
        try self.checkMemory(in: update.stage)
        self.state.withLock { $0.bar?.show(update) }
      },
      onStageTime: { stage, seconds in
        self.state.withLock { $0.seconds[stage] = JSON(($0.seconds[stage]?.double ?? 0) + seconds) }
      }
    ).handlingWarnings { self.warn($0.description.naming($0.settings)) }
  }

  /// Each stage plans for the limit. This stops one whose estimate was too low.
  private func checkMemory(in stage: String) throws {
    guard let maxMemoryBytes, SystemMemory.peakResidentBytes > maxMemoryBytes else { return }
    throw ScanloomError(
      .outOfMemory, "the work outgrew \(maxMemoryBytes >> 20) MB by its '\(stage)' stage",
      remedy: "raise --max-memory, or choose a larger --voxel")
  }

  func seconds(in stage: Stage) -> Double {
    state.withLock { $0.seconds[stage.rawValue]?.double ?? 0 }
  }

  var elapsedSeconds: Double { stopwatch.seconds }

  /// Prints a warning once, however often a file is read. Those that differ from an earlier one
  /// only in their numbers are summed up at the end, and those about a frame all wait for that.
  func warn(_ message: String) {
    state.withLock { state in
      guard state.seenWarnings.insert(message).inserted else { return }
      state.warnings.append(message)
      let pattern = message.split(whereSeparator: \.isNumber).joined(separator: "0")
      if let place = state.placesByPattern[pattern] {
        state.groups[place].count += 1
        state.groups[place].last = message
        return
      }
      let waits = ["frame ", "skipped frame ", "skipped a frame"].contains(where: message.hasPrefix)
      state.placesByPattern[pattern] = state.groups.count
      state.groups.append(LikeWarnings(first: message, isFirstPrinted: !waits, last: message))
      guard !waits, state.groups.count <= Self.maxPrintedWarnings else { return }
      state.bar?.clear()
      Terminal.printError("warning: \(message)")
    }
  }

  /// Prints a line about what was done, unless `--quiet` or `--json` was given.
  func say(_ line: String) {
    if !isQuiet { answer(line) }
  }

  /// Prints a line that is the command's whole purpose, unless `--json` was given.
  func answer(_ line: String) {
    guard !printsJSON else { return }
    state.withLock { $0.bar?.clear() }
    Terminal.print(line)
  }

  /// Sets a member of the `--json` object.
  func record(_ key: String, _ value: JSON) { state.withLock { $0.report[key] = value } }

  /// Records `vertices`, `triangles` and `bounds`.
  func record(_ model: Model) {
    let points = model.points
    record("vertices", JSON(points.count))
    record("triangles", JSON(model.mesh?.triangles.count ?? 0))
    let bounds = points.bounds
    guard !bounds.isEmpty else { return }
    func corner(_ offset: Vector3) -> JSON {
      guard points.origin != .zero else { return JSON(offset) }
      return .array((0..<3).map { JSON(points.origin[$0] + Double(offset[$0]), decimals: 6) })
    }
    record("bounds", ["min": corner(bounds.min), "max": corner(bounds.max)])
  }

  /// Ends the output, after success or with the error that stopped the command.
  func finish(error: (any Error)? = nil) {
    state.withLock { state in
      state.bar?.clear()
      for line in state.groups.prefix(Self.maxPrintedWarnings).flatMap(\.summary) {
        Terminal.printError("warning: \(line)")
      }
      let unprinted = state.groups.dropFirst(Self.maxPrintedWarnings).reduce(0) { $0 + $1.count }
      if unprinted > 0 {
        Terminal.printError("warning: \(unprinted.grouped) more warnings; --json lists them all")
      }
      if let error = error?.withFlags {
        Terminal.printError("error: \(error)")
        state.report = ["error": JSON(error)]
      }
      guard printsJSON else { return }
      state.seconds["total"] = JSON(stopwatch.seconds)
      state.report["seconds"] = .object(
        (state.seconds.members ?? []).map { .init($0.key, JSON($0.value.double ?? 0, decimals: 5)) }
      )
      state.report["warnings"] = .array(state.warnings.map(JSON.string))
      Terminal.print(state.report.text)
    }
  }
}
