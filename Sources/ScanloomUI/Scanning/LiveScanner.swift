import Observation

/// Scans with a camera into a library. `CaptureView` shows it, and has its buttons.
///
/// Every keyframe is recorded as it comes, so a scan outlives the app. A call that does not suit the
/// `phase` does nothing, and what goes wrong is told in `banner`.
@MainActor @Observable public final class LiveScanner {
  /// Where a scanner stands.
  @frozen public enum Phase: Sendable, CaseIterable {
    /// Waiting for `start`.
    case ready
    case scanning, paused
    /// Saving the scan and making its models.
    case finishing
    /// Finishing failed, as on a full disk. Nothing is lost, and `stop` tries again.
    case failed
    /// `scan` has all its files.
    case finished
  }

  /// All that a scan holds in memory until its cloud and plain mesh are saved.
  private struct Work {
    let saved: SavedScan
    let recorder: ScanRecorder
    let listening: Task<Void, Never>
    var session: ScanSession?
    var result: Scan?
  }

  /// After this long without a pose, the person is offered a way out.
  private static let patienceSeconds = 20.0
  /// Read once, before heat first lowers it.
  private static let coolThreadCount = Parallel.threadCount

  /// What the next scan is of.
  public var subject = SavedScan.Subject.room
  /// A hot device takes fewer frames on fewer threads, and a very hot one pauses. The views keep it
  /// up to date.
  public var heat = Heat.nominal {
    didSet {
      guard heat != oldValue else { return }
      Parallel.threadCount = heat.threadCount(of: Self.coolThreadCount)
      viewfinder.heat = heat
      if heat == .critical { pause() }
    }
  }

  /// Where the scanner stands.
  public private(set) var phase = Phase.ready
  /// The counts and advice of the scan under way.
  public private(set) var status = ScanStatus()
  /// The surface so far.
  public private(set) var mesh = LiveMesh()
  /// Whether tracking has been lost for so long that it may not come back.
  public private(set) var isLostForLong = false

  /// The camera's picture and settings.
  public let viewfinder: Viewfinder
  /// Where the scans go.
  public let library: ScanLibrary

  private var scanID: String?
  private var problem: String?
  private let gpu: GPU?
  @ObservationIgnored private var work: Work?
  @ObservationIgnored private var lostSinceSeconds: Double?
  /// Whether a view wants the camera.
  @ObservationIgnored private var isShown = false

  /// Starts nothing yet. Without a `gpu`, all work is done on the CPU.
  public init(camera: any ScanCamera, library: ScanLibrary, gpu: GPU? = .metal) {
    viewfinder = Viewfinder(camera: camera, gpu: gpu)
    self.library = library
    self.gpu = gpu
    viewfinder.onFrame = { [weak self] in self?.watchTracking(in: $0) }
  }

  /// The scan under way, or the one just finished.
  public var scan: SavedScan? { scanID.flatMap { library[$0] } }
  /// How far finishing has come.
  public var progress: ProgressUpdate? { scanID.flatMap { library.progress[$0] } }
  /// Whether frames are being taken, or will be after a pause.
  public var isScanning: Bool { phase == .scanning || phase == .paused }

  /// The one sentence that matters most now.
  public var banner: String? {
    if let error = problem ?? viewfinder.problem { return error }
    guard phase == .ready || isScanning else { return nil }
    if heat == .critical { return "The device is too hot to scan. Let it cool; the scan is kept." }
    if isLostForLong {
      return "Tracking has not come back. Stop to save this scan, and start another."
    }
    let advice = phase == .scanning ? status.advice?.description : nil
    let warning = status.warnings.first ?? viewfinder.gpuWarning
    let slowing = heat == .serious ? "The device is hot, so the scan takes fewer frames." : nil
    let remark = status.notices.last?.description ?? warning?.description
    return viewfinder.condition.advice ?? advice ?? slowing ?? remark?.asSentence
  }

  /// Hides the last error.
  public func dismissProblem() { (problem, viewfinder.problem) = (nil, nil) }

  /// Starts the camera whenever there is a use for it, until `close`.
  public func open() {
    isShown = true
    if phase == .ready || isScanning { viewfinder.open() }
  }

  /// Pauses any scan, and stops the camera.
  public func close() {
    isShown = false
    pause()
    viewfinder.close()
  }

  /// Starts a scan, or carries on after a pause.
  public func start() {
    guard phase == .ready || phase == .paused, heat != .critical else { return }
    open()
    guard viewfinder.isOpen else { return }
    do {
      let work = try self.work ?? begin()
      try work.recorder.flush()
      try work.session?.start(recordingTo: phase == .ready ? work.recorder : nil)
      if phase == .ready, let session = work.session { feed(session, recorder: work.recorder) }
      (phase, problem) = (.scanning, nil)
    } catch {
      problem = error.sentence
    }
  }

  /// Takes no more frames until `start`.
  public func pause() {
    guard phase == .scanning else { return }
    try? work?.session?.pause()
    phase = .paused
  }

  /// Ends the scan. It saves the cloud and the plain mesh, then corrects the drift and makes the
  /// plan and the texture. After a failure, it tries again.
  public func stop() async {
    guard isScanning || phase == .failed, let id = scanID else { return }
    guard work?.session?.status.frames.keyframes != 0 else {
      problem = "Nothing has been scanned yet."
      return
    }
    endCapture()
    (phase, problem) = (.finishing, nil)
    do {
      try await savePlainModels()
      guard let saved = library[id] else { throw ScanloomError("this scan has been deleted") }
      try await library.finish(saved)
      phase = .finished
    } catch {
      (phase, problem) = (.failed, error.sentence)
    }
  }

  /// Leaves a finished or failed scan in the library, and gets ready for another in a new world.
  /// It refuses while the disk has yet to take some of the frames.
  public func newScan() {
    guard phase == .finished || phase == .failed else { return }
    do {
      try work?.recorder.flush()
      becomeReady()
    } catch {
      problem = error.sentence
    }
  }

  /// Deletes the scan under way, with its recording, and gets ready for another.
  public func discard() async {
    guard isScanning || phase == .failed, let saved = scan ?? work?.saved else { return }
    endCapture()
    let session = work?.session
    becomeReady()
    await session?.catchUp()
    do { try await library.delete(saved) } catch { problem = error.sentence }
  }

  /// Gives up some of the live detail, for the system's memory warning. The recording keeps all.
  public func reduceMemory() { work?.session?.reduceMemory() }

  /// Returns once the frames so far have been tracked, fused and recorded.
  package func catchUp() async {
    await viewfinder.catchUp()
    await work?.session?.catchUp()
  }

  private func begin() throws -> Work {
    var options = subject.scanOptions
    options.limits.minConfidence = viewfinder.settings.minConfidence
    let session = try ScanSession(options: options, gpu: gpu)
    let saved = try library.create(subject, minConfidence: options.limits.minConfidence)
    do {
      let recorder = try ScanRecorder(folder: saved.recordingFolder) { [weak self] error in
        guard let self else { return }
        Task { await self.recordingFailed(with: error, in: saved.id) }
      }
      let new = Work(
        saved: saved, recorder: recorder, listening: listen(to: session), session: session)
      (work, scanID, status) = (new, saved.id, session.status)
      return new
    } catch {
      library.close(saved)
      throw error
    }
  }

  private func feed(_ session: ScanSession, recorder: ScanRecorder) {
    let tracker = LiveTracker(
      limits: session.options.limits,
      upInCamera: Vector3(upAfterQuarterTurns: viewfinder.quarterTurns))
    viewfinder.feed(
      ScanFeed(
        session: session, recorder: recorder,
        tracker: viewfinder.camera.givesPoses ? nil : Locked(tracker)))
  }

  private func listen(to session: ScanSession) -> Task<Void, Never> {
    let updates = session.updates()
    return Task.detached { [weak self, weak session] in
      var builder = LiveMeshBuilder()
      for await update in updates {
        builder.apply(update, photographs: session?.photographs ?? [])
        await self?.show(builder.mesh, update.status)
      }
    }
  }

  private func show(_ mesh: LiveMesh, _ status: ScanStatus) {
    if !Task.isCancelled { (self.mesh, self.status) = (mesh, status) }
  }

  private func watchTracking(in frame: ViewfinderFrame) {
    let isLost = isScanning && frame.worldFromCamera == nil
    lostSinceSeconds = isLost ? lostSinceSeconds ?? frame.timeSeconds : nil
    let isLong = frame.timeSeconds - (lostSinceSeconds ?? .infinity) >= Self.patienceSeconds
    if isLong != isLostForLong { isLostForLong = isLong }
  }

  private func recordingFailed(with error: any Error, in id: String) {
    guard id == scanID, isScanning else { return }
    pause()
    problem = "The scan is paused, because it cannot be saved. " + error.sentence
  }

  private func endCapture() {
    viewfinder.feed(nil)
    viewfinder.close()
    work?.listening.cancel()
    (mesh, isLostForLong, lostSinceSeconds) = (LiveMesh(), false, nil)
  }

  private func savePlainModels() async throws {
    if let session = work?.session {
      // Without the live models there is still the recording, which is all that finishing needs.
      let result = try? await session.finish()
      status = session.status
      work?.session = nil
      work?.result = result
    }
    guard let work else { return }
    try await inBackground { [recorder = work.recorder, result = work.result, saved = work.saved] in
      try recorder.flush()
      if let result { try ScanFinisher.save(result, as: saved) }
    }
    library.close(work.saved)
    self.work = nil
  }

  private func becomeReady() {
    if let work { library.close(work.saved) }
    (work, scanID, status, problem, phase) = (nil, nil, ScanStatus(), nil, .ready)
    if isShown { viewfinder.open() }
  }
}
