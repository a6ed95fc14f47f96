import Observation

/// The scans in one folder, newest first. Make one library for a folder, and share it.
@MainActor @Observable public final class ScanLibrary {
  private struct Job {
    let task: Task<Void, any Error>
    let isCancelled: Locked<Bool>
  }

  /// A kill may be the person's doing. A second one is more likely the system's, over memory.
  private static let killsBeforeEconomizing = 2
  /// Beyond this, recovering by itself might keep the app from ever starting.
  private static let maxKills = 4

  /// Where the scans are.
  public let folder: URL
  /// Every scan, finished or not.
  public private(set) var scans: [SavedScan] = []
  /// How far each scan that is being finished has come, by `id`.
  public private(set) var progress: [String: ProgressUpdate] = [:]
  /// Why a scan could not be finished, by `id`.
  public private(set) var problems: [String: String] = [:]

  /// Those that a scanner is still writing.
  @ObservationIgnored private var open: Set<String> = []
  private var jobs: [String: Job] = [:]
  /// One scan at a time, for memory's sake.
  private let queue = DispatchQueue(label: "scanloom.finishing", qos: .userInitiated)
  /// Called on the finishing thread at each step, for tests to stop time there.
  @ObservationIgnored package var onStep: @Sendable (ProgressUpdate) -> Void = { _ in }

  /// Reads the folder, which need not exist yet.
  public init(folder: URL) {
    self.folder = folder
    reload()
  }

  /// Whether any scan is being finished.
  public var isBusy: Bool { !jobs.isEmpty }

  /// The scan with this `id`, as it is now.
  public subscript(id: String) -> SavedScan? { scans.first { $0.id == id } }

  /// Reads the folder again, as after the Files app has changed it.
  public func reload() {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    scans = names.compactMap { SavedScan(folder: folder.appendingPathComponent($0)) }
      .sorted { ($0.date, $0.id) > ($1.date, $1.id) }
  }

  /// Finishes every scan that was cut short, and removes those that never got a frame. Call it when
  /// the app starts. It gives way to a new scan.
  public func recover() async {
    reload()
    for id in scans.map(\.id) {
      guard open.isEmpty, let scan = self[id], !scan.isFinished, jobs[id] == nil else { continue }
      if scan.isEmpty {
        try? await delete(scan)
      } else if scan.record.killedAttempts < Self.maxKills {
        try? await finish(scan)
      }
    }
  }

  /// Corrects a scan's drift and makes its models from its recording, or makes them again.
  ///
  /// If it throws, the recording and the files so far stay, and `problems` says why.
  public func finish(_ scan: SavedScan) async throws {
    let id = scan.id
    guard !open.contains(id) else { throw stillOpen }
    if let job = jobs[id] { return try await job.task.value }
    let isCancelled = Locked(false)
    let task = Task {
      defer { (jobs[id], progress[id]) = (nil, nil) }
      do {
        try await run(id, isCancelled: isCancelled)
      } catch {
        if !(error is CancellationError) { problems[id] = error.sentence }
        throw error
      }
    }
    (jobs[id], problems[id]) = (Job(task: task, isCancelled: isCancelled), nil)
    try await task.value
  }

  /// Gives a scan another name, which may be any text but blanks.
  public func rename(_ scan: SavedScan, to name: String) throws {
    guard !name.allSatisfy(\.isWhitespace) else {
      throw ScanloomError(.invalidOption, "a scan needs a name")
    }
    try change(scan.id) { $0.name = name }
  }

  /// Deletes a scan with its recording, for good.
  public func delete(_ scan: SavedScan) async throws {
    guard !open.contains(scan.id) else { throw stillOpen }
    if let job = jobs[scan.id] {
      job.isCancelled.withLock { $0 = true }
      _ = await job.task.result
    }
    defer { reload() }
    try await inBackground { try FileManager.default.removeItem(at: scan.folder) }
    problems[scan.id] = nil
  }

  /// Makes the folder of a new scan, which is the scanner's until `close`.
  func create(_ subject: SavedScan.Subject, minConfidence: Confidence) throws -> SavedScan {
    reload()
    var number = scans.count + 1
    while scans.contains(where: { $0.name == "Scan \(number)" }) { number += 1 }
    let record = SavedScan.Record(
      name: "Scan \(number)", date: Date(), subject: subject, minConfidence: minConfidence)
    let scan = SavedScan(folder: folder.appendingPathComponent(UUID().uuidString), record: record)
    try scan.folder.createFolder()
    do {
      try scan.saveRecord()
    } catch {
      try? FileManager.default.removeItem(at: scan.folder)
      throw error
    }
    // A scan needs the memory and the cores. The next `recover` carries on.
    for job in jobs.values { job.isCancelled.withLock { $0 = true } }
    open.insert(scan.id)
    reload()
    return scan
  }

  func close(_ scan: SavedScan) {
    open.remove(scan.id)
    reload()
  }

  private var stillOpen: ScanloomError {
    ScanloomError(.wrongState, "this scan is still under way", remedy: "stop it first")
  }

  private func run(_ id: String, isCancelled: Locked<Bool>) async throws {
    let scan = try change(id) { $0.killedAttempts += 1 }
    let updates = AsyncStream<ProgressUpdate>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let following = Task {
      for await update in updates.stream {
        // Each new stage may follow a new file.
        if update.stage != progress[id]?.stage { reload() }
        progress[id] = update
      }
    }
    let economies = max(0, scan.record.killedAttempts - Self.killsBeforeEconomizing)
    let outcome = await Task { [onStep, queue] in
      try await inBackground(on: queue) {
        var finisher = ScanFinisher(scan) { update in
          if isCancelled.withLock({ $0 }) { throw CancellationError() }
          onStep(update)
          updates.continuation.yield(update)
        }
        for _ in 0..<min(economies, 2) { finisher.economize() }
        return try finisher.run()
      }
    }.result
    updates.continuation.finish()
    await following.value
    guard case .success(let notes) = outcome else {
      _ = try? change(id) { $0.killedAttempts -= 1 }
      _ = try outcome.get()
      return
    }
    try change(id) { ($0.isFinished, $0.killedAttempts, $0.notes) = (true, 0, notes) }
  }

  @discardableResult
  private func change(_ id: String, _ edit: (inout SavedScan.Record) -> Void) throws -> SavedScan {
    defer { reload() }
    guard var scan = SavedScan(folder: folder.appendingPathComponent(id)) else {
      throw ScanloomError(.fileAccess, "this scan has been deleted")
    }
    edit(&scan.record)
    try scan.saveRecord()
    return scan
  }
}
