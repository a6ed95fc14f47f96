/// The GPU of one job. It starts beside the job's first stages, and serves all the later ones.
final class Hardware: Sendable {
  /// The work that a GPU would take over.
  struct Load {
    var frameCount = 0, photographCount = 0
    var voxelMeters: Float

    /// What a GPU saves, as measured on rooms: for each frame's pixels, for its voxels, and for each
    /// photograph.
    var coreSeconds: Double {
      let fineness = Double(0.02 / voxelMeters)
      return Double(frameCount) * (0.0005 + 0.0008 * fineness * fineness)
        + Double(photographCount) * 0.004
    }
  }

  private enum State {
    case unused
    case failed(ScanloomError)
    case starting(Background<any GPUDevice>)
    case started(any GPUDevice)
  }

  /// Starting a GPU, copying to it and closing it cost a job this much, even in the background.
  private static let overheadSeconds = 0.4

  private let backend: Backend
  private let gpu: GPU?
  private let reporter: Reporter
  private let state = Locked(State.unused)

  init(_ backend: Backend, gpu: GPU?, reporter: Reporter) {
    (self.backend, self.gpu, self.reporter) = (backend, gpu, reporter)
  }

  /// Starts the GPU in the background, if it is demanded or this load is worth it.
  func expect(_ load: Load) throws {
    if gpu == nil, backend == .gpu {
      throw ScanloomError(.deviceUnavailable, "no GPU can be used: the pipeline was given none")
    }
    let isWorthwhile = load.coreSeconds / Double(Parallel.threadCount) > Self.overheadSeconds
    guard let gpu, backend == .gpu || (backend == .automatic && isWorthwhile) else { return }
    state.withLock { [backend] state in
      guard case .unused = state else { return }
      state = .starting(Background { _ in try gpu.start(allowsSoftware: backend == .gpu) })
    }
  }

  /// Waits for the GPU. Nil where the CPU is to do the work; throws if one was demanded in vain.
  func device(for load: Load) throws -> (any GPUDevice)? {
    try expect(load)
    return try state.withLock { state -> (any GPUDevice)? in
      if case .starting(let start) = state {
        do {
          state = try reporter.timing(.start, start.take).map(State.started) ?? .unused
        } catch let error as ScanloomError {
          state = .failed(error)
        }
      }
      if case .failed(let error) = state, backend == .gpu { throw error }
      if case .started(let device) = state { return device }
      return nil
    }
  }

  /// Runs a stage on the GPU if there is one. If that was our own choice and it fails, the stage
  /// runs again without it, as do all later ones.
  func run<Value>(_ load: Load, _ stage: ((any GPUDevice)?) throws -> Value) throws -> Value {
    guard let device = try device(for: load) else { return try stage(nil) }
    do {
      return try stage(device)
    } catch let error as ScanloomError where error.kind == .deviceUnavailable && backend != .gpu {
      state.withLock { $0 = .failed(error) }
      reporter.warn(.gpuFailure, "the CPU took over from \(device.name): \(error.cause)")
      return try stage(nil)
    }
  }
}
