/// A running scan, as the camera's side sees it.
struct ScanFeed {
  let session: ScanSession
  let recorder: ScanRecorder
  /// For a camera that gives no poses.
  let tracker: Locked<LiveTracker>?
}

/// Gives the camera's frames to the scan, and some of them to the screen.
///
/// The camera's thread only submits and copies. One frame at a time is then tracked and developed,
/// and those that come meanwhile are not shown, so a slow screen never holds up the camera.
final class FrameRouter: Sendable {
  private struct State {
    var settings = ViewfinderSettings()
    var feed: ScanFeed?
    var scanLimiter, previewLimiter: FrameRateLimiter?
    var isDeveloping = false
    /// Two, so that the camera's thread never waits for the other's filters.
    var gpus: (converting: GPUImaging, filtering: GPUImaging)?
    var latest: Frame?
  }

  private static let photographSize = PhotographSize.longSideAtLeast(960)

  /// Only the newest waits.
  let frames = AsyncStream<Result<ViewfinderFrame, any Error>>.makeStream(
    bufferingPolicy: .bufferingNewest(1))

  private let state = Locked(State())
  private let pool = RasterPool(capacity: 4)
  private let queue = DispatchQueue(label: "scanloom.viewfinder", qos: .userInitiated)

  init() { limit(for: .nominal) }

  deinit { frames.continuation.finish() }

  /// Compiles and checks the kernels. Until then, and if that throws, the CPU does their work.
  func start(_ gpu: GPU) throws {
    let pair = (try GPUImaging(gpu), try GPUImaging(gpu))
    state.withLock { $0.gpus = pair }
  }

  func show(_ settings: ViewfinderSettings) { state.withLock { $0.settings = settings } }

  /// Once it returns, the earlier scan gets no more frames.
  func feed(_ feed: ScanFeed?) { state.withLock { $0.feed = feed } }

  func limit(for heat: Heat) {
    state.withLock {
      $0.scanLimiter = try? FrameRateLimiter(maxFramesPerSecond: heat.scanFramesPerSecond)
      $0.previewLimiter = try? FrameRateLimiter(maxFramesPerSecond: heat.previewsPerSecond)
    }
  }

  func route(_ raw: RawFrame) throws {
    let (isWanted, gpu): (Bool, GPUImaging?) = try state.withLock { state in
      if let feed = state.feed, feed.tracker == nil, feed.recorder.isKeepingUp,
        state.scanLimiter?.admits(timeSeconds: raw.timeSeconds) ?? true
      {
        try feed.session.submit(raw)
      }
      guard !state.isDeveloping, state.previewLimiter?.admits(timeSeconds: raw.timeSeconds) ?? true
      else { return (false, nil) }
      state.isDeveloping = true
      return (true, state.gpus?.converting)
    }
    guard isWanted else { return }
    let copy = Result {
      try CopiedFrame(raw, number: 0, photograph: Self.photographSize, pool: pool, gpu: gpu)
    }
    let pose = raw.tracking == .normal ? raw.worldFromCamera : nil
    queue.async { [self] in
      frames.continuation.yield(Result { try develop(copy.get(), at: pose) })
      state.withLock { $0.isDeveloping = false }
    }
  }

  func develop(photo: Raster<RGBA>) throws -> Raster<RGBA> {
    let (darkroom, latest) = state.withLock { (Self.darkroom(in: $0), $0.latest) }
    return try darkroom.develop(photo: photo, with: latest)
  }

  /// Returns once the frame that is being developed is done.
  func catchUp() async {
    await withCheckedContinuation { continuation in queue.async { continuation.resume() } }
  }

  private func develop(_ copy: CopiedFrame, at given: Pose?) throws -> ViewfinderFrame {
    let frame = try copy.developed(photograph: Self.photographSize)
    let (darkroom, feed) = state.withLock { state in
      state.latest = frame
      return (Self.darkroom(in: state), state.feed)
    }
    guard let feed, let tracker = feed.tracker else {
      return try darkroom.develop(frame, at: given)
    }
    let pose = try tracker.withLock { try $0.locate(frame) }
    var placed = frame
    placed.worldFromCamera = pose ?? .identity
    try state.withLock { state in
      guard state.feed?.session === feed.session, feed.recorder.isKeepingUp else { return }
      try feed.session.submit(placed, tracking: pose == nil ? .lost : .normal)
    }
    return try darkroom.develop(frame, at: pose)
  }

  private static func darkroom(in state: State) -> Darkroom {
    Darkroom(settings: state.settings, gpu: state.gpus?.filtering)
  }
}
