import Scanloom
import ScanloomApple

/// The app's state and logic. The views only show `screen` and call the methods.
@MainActor final class ScanModel {
  private(set) var screen = Screen() { didSet { onChange(screen) } }
  private(set) var cloud = LiveCloud()
  var onChange: (Screen) -> Void = { _ in }
  var controls = Controls() {
    didSet { if controls.smoothsDepth != oldValue.smoothsDepth { openCamera() } }
  }

  let camera = ARKitSource()
  private let router = FrameRouter()
  private let folder: URL
  private var session: ScanSession?
  /// Kept until it has been saved.
  private var scan: Scan?
  private var listening, meshing: Task<Void, Never>?

  /// Each finished scan gets a folder of its own in `folder`.
  init(folder: URL) {
    self.folder = folder
    if !ARKitSource.isSupported { screen.phase = .unsupported }
    show(router.previews.stream) { $0.pictures = $1 }
    show(router.photos.stream) { $0.photo = $1.camera }
  }

  // MARK: The camera

  /// Does nothing while there is no use for the camera.
  func openCamera() {
    guard screen.phase == .ready || screen.isScanning else { return }
    let report: ErrorHandler = { [weak self] error in
      guard let self else { return }
      Task { await self.report(error) }
    }
    attempt {
      try camera.start(.init(smoothsDepth: controls.smoothsDepth), onError: report) { [router] in
        try router.route($0)
      }
    }
  }

  func takePhoto() { router.requestPhoto() }
  func dismissPhoto() { screen.photo = nil }
  func dismissError() { screen.error = nil }

  private func show(
    _ frames: AsyncStream<Frame>, _ place: @escaping @MainActor (inout Screen, Pictures) -> Void
  ) {
    Task { [weak self] in
      for await frame in frames {
        guard let controls = self?.controls else { return }
        let result = await Task.detached { try Pictures(of: frame, controls: controls) }.result
        guard let self else { return }
        self.attempt {
          let pictures = try result.get()
          place(&self.screen, pictures)
        }
      }
    }
  }

  // MARK: Scanning

  /// Starts a scan, or carries on after a pause.
  func start() {
    guard screen.phase == .ready || screen.phase == .paused else { return }
    attempt {
      let session = try self.session ?? makeSession()
      try session.start()
      router.feed(session)
      (screen.phase, screen.error) = (.scanning, nil)
    }
  }

  func pause() {
    guard screen.phase == .scanning else { return }
    attempt {
      try session?.pause()
      screen.phase = .paused
    }
  }

  /// Discards the scan and cancels any meshing. Saved files stay.
  func reset() {
    guard screen.phase != .unsupported else { return }
    router.feed(nil)
    listening?.cancel()
    meshing?.cancel()
    (session, scan) = (nil, nil)
    cloud.clear()
    screen = Screen(pictures: screen.pictures)
    openCamera()
  }

  func reduceMemory() { session?.reduceMemory() }

  private func makeSession() throws -> ScanSession {
    var options = ScanOptions()
    options.limits.minConfidence = controls.minConfidence
    let session = try ScanSession(options: options)
    let updates = session.updates()
    listening = Task { [weak self] in
      for await update in updates where !Task.isCancelled {
        self?.cloud.apply(update)
        self?.screen.status = update.status
      }
    }
    self.session = session
    return session
  }

  // MARK: Meshing

  /// Ends the scan and saves its mesh, or tries that again.
  func stop() {
    guard let session, screen.isScanning || screen.phase == .failed else { return }
    guard session.status.frames.keyframes > 0 else {
      screen.error = "Nothing has been scanned yet."
      return
    }
    router.feed(nil)
    camera.stop()
    (screen.phase, screen.error) = (.meshing(stage: "finish", fraction: 0), nil)
    meshing = Task {
      do {
        let exports = try await save(session)
        try Task.checkCancellation()
        (screen.phase, scan) = (.finished(exports), nil)
      } catch {
        guard !Task.isCancelled else { return }
        screen.phase = .failed
        report(error)
      }
    }
  }

  private func save(_ session: ScanSession) async throws -> Exports {
    let scan = if let kept = self.scan { kept } else { try await session.finish() }
    try Task.checkCancellation()
    self.scan = scan
    let reporter = Reporter(onProgress: { update in Task { await self.advance(to: update) } })
    return try await Exports(of: scan, in: newFolder(), reporter: reporter)
  }

  private func newFolder() -> URL {
    var number = 1
    var candidate: URL { folder.appendingPathComponent("Scan \(number)") }
    while FileManager.default.fileExists(atPath: candidate.path) { number += 1 }
    return candidate
  }

  private func advance(to update: ProgressUpdate) {
    guard case .meshing = screen.phase else { return }
    let fraction = Double(update.completed) / Double(max(1, update.total))
    screen.phase = .meshing(stage: update.stage, fraction: min(1, fraction))
  }

  private func attempt(_ action: () throws -> Void) {
    do { try action() } catch { report(error) }
  }

  private func report(_ error: any Error) { screen.error = error.message }
}

extension Error {
  /// The system's errors have a sentence for people, where their description is for programmers.
  fileprivate var message: String {
    #if canImport(Darwin)
      localizedDescription
    #else
      "\(self)"
    #endif
  }
}
