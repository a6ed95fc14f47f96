/// Paints one mesh with a scan's chosen photographs.
final class TextureStages {
  /// With less memory than this, the album waits until the volume has gone.
  private static let ampleBytes = 1536 << 20

  private let job: Job
  private let frames: any FrameSource
  private let positions: [Int]
  /// Keeps a video's decoded pictures.
  private let prefetch: (any Sendable)?
  private var album: Background<Album>?

  init(_ job: Job, frames: any FrameSource, photographs positions: [Int]) {
    (self.job, self.frames, self.positions) = (job, frames, positions)
    prefetch = job.paints ? nil : frames.prefetchPhotographs(at: positions)
  }

  /// Takes the first look at the photographs in the background. Finishing and simplifying a mesh
  /// leave cores idle, so this is for when the frames have been fused.
  func startReading() {
    guard album == nil, Parallel.threadCount > 1, job.options.budget.limitBytes > Self.ampleBytes
    else { return }
    album = Background { [frames, positions, warnings = job.reporter.warningsOnly] checkStop in
      let reporter = Reporter(onProgress: { _ in try checkStop() })
      return try Album(
        of: frames, at: positions, reporter: reporter.handlingWarnings(warnings.warn))
    }
  }

  func painted(_ mesh: Mesh, isCutOut: Bool = false, onUnseen: (([UnseenSpot]) -> Void)? = nil)
    throws
    -> Mesh
  {
    let (options, reporter) = (job.options, job.reporter)
    let texture = options.texture.fitting(options.budget, reporter: reporter)
    defer { withExtendedLifetime(prefetch) {} }
    return try job.hardware.run(job.load(photographCount: positions.count)) { device in
      var backend: any TextureBackend = CPUTexturing()
      if let device { backend = try reporter.timing(.start) { try GPUTexturing(device) } }
      return try mesh.textured(
        from: frames,
        album: reporter.timing(.read) { try album?.take() }
          ?? Album(of: frames, at: positions, reporter: reporter),
        isCutOut: isCutOut, options: texture, backend: backend, reporter: reporter,
        onUnseen: onUnseen)
    }
  }
}
