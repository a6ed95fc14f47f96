import Observation

/// A depth camera's live picture: filtered, or as a cloud. `ViewfinderView` draws it.
@MainActor @Observable public final class Viewfinder {
  /// What is shown, and what the camera is asked for.
  public var settings: ViewfinderSettings {
    didSet {
      router.show(settings)
      let isCameras =
        settings.smoothsDepth != oldValue.smoothsDepth
        || settings.depthFramesPerSecond != oldValue.depthFramesPerSecond
      if isOpen, isCameras { request(newWorld: false) }
    }
  }

  /// A hot device shows fewer frames. The views keep it up to date.
  public var heat = Heat.nominal { didSet { router.limit(for: heat) } }
  /// Quarter turns of the interface, clockwise from landscape with the front camera on the left.
  /// The views keep it up to date.
  public var interfaceTurns = 1

  /// Whether the camera has been started.
  public private(set) var isOpen = false
  /// The newest frame.
  public private(set) var frame: ViewfinderFrame?
  /// What holds the camera back, if anything.
  public private(set) var condition = CameraCondition.normal
  /// The last error, as a sentence to show. Set it to nil to dismiss it.
  public var problem: String?
  /// Whether the GPU has passed its check, and makes the pictures.
  public private(set) var usesGPU = false
  /// Why the CPU makes the pictures although a GPU was given.
  public private(set) var gpuWarning: ScanWarning?

  /// Where the frames come from.
  public let camera: any ScanCamera

  let router = FrameRouter()
  @ObservationIgnored private var isScanning = false
  /// A camera may have stopped at its error, so the next `open` starts it again.
  @ObservationIgnored private var hasFailed = false
  @ObservationIgnored var onFrame: (ViewfinderFrame) -> Void = { _ in }
  private let conditions = AsyncStream<CameraCondition>.makeStream(
    bufferingPolicy: .bufferingNewest(1))

  /// Starts nothing yet. Without a `gpu`, the CPU makes the pictures.
  public init(
    camera: any ScanCamera, settings: ViewfinderSettings = ViewfinderSettings(), gpu: GPU? = .metal
  ) {
    self.camera = camera
    self.settings = settings
    router.show(settings)
    Task { [weak self, frames = router.frames.stream] in
      for await result in frames { self?.take(result) }
    }
    Task { [weak self, conditions = conditions.stream] in
      for await condition in conditions { self?.condition = condition }
    }
    guard let gpu else { return }
    Task { [weak self, router] in
      do {
        try await inBackground { try router.start(gpu) }
        self?.usesGPU = true
      } catch {
        self?.gpuWarning = ScanWarning(gpuFault: error)
      }
    }
  }

  deinit { conditions.continuation.finish() }

  /// How many quarter turns clockwise set the sensor's pictures upright.
  public var quarterTurns: Int { (camera.facesUser ? 2 - interfaceTurns : interfaceTurns) & 3 }

  /// Starts the camera, in a new world unless a scan is under way. `problem` says if it cannot.
  public func open() {
    if !isOpen || hasFailed { request(newWorld: !isScanning) }
  }

  /// Stops the camera.
  public func close() {
    camera.stop()
    isOpen = false
    conditions.continuation.yield(.normal)
  }

  /// A still photograph at the camera's own size, through the filter and upright.
  public func takePhoto() async throws -> Raster<RGBA> {
    let (photo, turns) = (try await camera.takePhoto(), quarterTurns)
    return try await inBackground { [router] in
      try router.develop(photo: photo).turned(quarters: turns)
    }
  }

  /// Returns once the frames so far have been developed.
  package func catchUp() async { await router.catchUp() }

  func feed(_ feed: ScanFeed?) {
    router.feed(feed)
    isScanning = feed != nil
    if isOpen, isScanning { request(newWorld: false) }
  }

  private func request(newWorld: Bool) {
    let request = CameraRequest(
      smoothsDepth: settings.smoothsDepth, depthFramesPerSecond: settings.depthFramesPerSecond,
      startsNewWorld: newWorld, isScanning: isScanning,
      onFrame: { [router] in try router.route($0) },
      onError: { [weak self] error in
        guard let self else { return }
        Task { @MainActor in (self.problem, self.hasFailed) = (error.sentence, true) }
      }, onCondition: { [changes = conditions.continuation] in changes.yield($0) })
    do {
      try camera.open(request)
      (isOpen, problem, hasFailed) = (true, nil, false)
    } catch {
      problem = error.sentence
    }
  }

  private func take(_ result: Result<ViewfinderFrame, any Error>) {
    switch result {
    case .success(let newest):
      frame = newest
      onFrame(newest)
    case .failure(let error): problem = error.sentence
    }
  }
}
