/// The two ways in which posed depth becomes geometry, each kept within the memory budget.
struct DepthStages {
  /// Without cleaning there is no verdict on the free space.
  typealias Fusion = (volume: TSDFVolume, occupancy: Occupancy?)
  typealias Measurement = (points: PointCloud, sight: Sight?)

  /// What is taken from a volume before it is freed.
  struct Surface {
    var finished = Mesh()
    var unfinished: CompletedSurface?
  }

  /// Enough frames to share among the cores. There are fewer if they are large and memory is short.
  private static let batchFrames = 16
  private static let batchPixels = batchFrames * 256 * 192...batchFrames * 640 * 480
  /// The free memory that is needed for each pixel of the frames that wait.
  private static let bytesPerHeldPixel = 256
  private static let maxHeldPixels = 200 * 256 * 192
  private static let leastLatticeBytes = 8 << 20
  /// Readings of one surface lie within this of each other.
  private static let colorReachMeters: Float = 0.05

  let job: Job
  let frames: any FrameSource
  let keyframes: [Int]
  let sceneSize: SceneSize
  private(set) var counts = ScanCounts()

  private var options: ReconstructionOptions { job.options }
  private var reporter: Reporter { job.reporter }
  private var freeBytes: Int { options.budget.freeBytes(beside: SceneSize.workingBytes) }

  init(_ job: Job, frames: any FrameSource, keyframes: [Int], sceneSize: SceneSize) {
    (self.job, self.frames, self.keyframes, self.sceneSize) = (job, frames, keyframes, sceneSize)
  }

  mutating func cloud(without departures: Departures? = nil) throws -> PointCloud {
    let voxelMeters = options.cloudVoxelMeters
    var accumulator = try CloudAccumulator(
      voxelMeters: voxelMeters, limits: options.fusion.limits,
      maxMemoryBytes: SceneSize.freeBytes(for: .cloud, in: options.budget))
    try sceneSize.check(.cloud, voxelMeters: voxelMeters)
    let cleans = !options.keepsEverything && voxelMeters > 0
    let space = cleans ? FreeSpace(voxelMeters: voxelMeters, limits: options.fusion.limits) : nil
    do {
      try feed(.depth, voting: space, without: departures, stage: .accumulate, to: accumulator.add)
    } catch is ScanloomError where accumulator.isFull {
      throw try sceneSize.refusal(of: .cloud, voxelMeters: voxelMeters)
    }
    if departures == nil, let found = space.map(Departures.init), !found.isEmpty {
      accumulator = try CloudAccumulator()
      return try cloud(without: found)
    }
    let cloud = reporter.timing(.accumulate, accumulator.finishedCloud)
    guard let space else { return cloud }
    return reporter.timing(.clean) {
      var clean = Occupancy(space).cleaning(cloud, counting: &counts.cleanup)
      if !frames.headers.allSatisfy(\.hasPhotograph) {
        clean.colorUnphotographed(reachMeters: max(Self.colorReachMeters, 2 * voxelMeters))
      }
      return clean
    }
  }

  /// If something left during the scan, the frames are fused again without its readings. That
  /// takes it out to its very edge, and leaves the floor that it stood on.
  mutating func fuse(
    on device: (any GPUDevice)?, withColor: Bool, without departures: Departures? = nil
  ) throws -> Fusion {
    let (voxelMeters, limits) = (options.fusion.voxelMeters, options.fusion.limits)
    let model = try FusionModel(voxelMeters: voxelMeters, limits: limits)
    var volume = TSDFVolume(
      model: model, backend: try backend(on: device),
      maxMemoryBytes: SceneSize.freeBytes(for: .volume, in: options.budget))
    let cleans = !options.keepsEverything || options.isClosed
    let space = cleans ? FreeSpace(voxelMeters: voxelMeters, limits: limits) : nil
    // A short scan's frames wait for the verdict, which may spare them one fusion.
    var (held, occupancy) = ([Frame](), Occupancy?.none)
    let maxHeldPixels = min(Self.maxHeldPixels, freeBytes / Self.bytesPerHeldPixel)
    do {
      try feed(withColor ? .depth : .omitted, voting: space, without: departures, stage: .integrate)
      {
        [keyframes] frame in
        let isShort = keyframes.count * frame.depthMeters.pixels.count <= maxHeldPixels
        guard cleans, isShort, departures == nil, device == nil else {
          return try volume.integrate(frame)
        }
        held.append(frame)
      }
      let found = departures == nil ? reporter.timing(.clean) { space.map(Departures.init) } : nil
      if let found, !found.isEmpty {
        (volume, held) = (TSDFVolume(model: model), [])
        return try fuse(on: device, withColor: withColor, without: found)
      }
      // The two are timed as the first, and whatever the second takes beyond it.
      var waiting = Stopwatch()
      let (integration, verdict) = Parallel.both(
        {
          defer { waiting = Stopwatch() }
          return Result { try integrate(held, into: volume) }
        }, { space.map(Occupancy.init) })
      reporter.spent(seconds: waiting.seconds, on: .clean)
      try integration.get()
      occupancy = verdict
    } catch is ScanloomError where volume.isFull {
      throw try sceneSize.refusal(of: .volume, voxelMeters: voxelMeters)
    }
    counts.backend = volume.backend is CPUBackend ? .cpu : .gpu
    (counts.deviceName, counts.blocks) = (volume.backend.deviceName, volume.blocks.count)
    return (volume, occupancy)
  }

  private func integrate(_ frames: [Frame], into volume: TSDFVolume) throws {
    try reporter.timing(.integrate) {
      for frame in frames {
        try Task.checkCancellation()
        try volume.integrate(frame)
      }
      try volume.finishIntegrating()
    }
  }

  private func backend(on device: (any GPUDevice)?) throws -> any FusionBackend {
    guard let device else { return CPUBackend() }
    return try reporter.timing(.start) { try GPUBackend(device) }
  }

  mutating func surface(of fusion: Fusion) throws -> Surface {
    try reporter.progress(.extract, 0, of: 1)
    guard let occupancy = fusion.occupancy else {
      return Surface(finished: try reporter.timing(.extract, fusion.volume.wholeMesh))
    }
    let job = Finishing(
      in: occupancy, up: frames.metadata.upDirection, maxBytes: freeBytes, reporter: reporter)
    guard options.isClosed else {
      return Surface(unfinished: try fusion.volume.completedSurface(job, counting: &counts.cleanup))
    }
    return Surface(
      finished: try fusion.volume.closedMesh(
        job, maxTriangles: options.maxTriangles, counting: &counts.cleanup))
  }

  mutating func mesh(from surface: consuming Surface) throws -> Mesh {
    let mesh = try surface.unfinished.take()?.finishedMesh(counting: &counts.cleanup)
    try reporter.progress(.extract, 1, of: 1)
    return mesh ?? surface.finished
  }

  /// A plan is made from this, since it must not take filled surface for a wall that was seen.
  func measuredMesh(of fusion: Fusion) throws -> Mesh {
    try reporter.timing(.extract) {
      try fusion.occupancy.map(fusion.volume.measuredMesh) ?? fusion.volume.wholeMesh()
    }
  }

  /// A step of its own, so that the volume can be freed first.
  mutating func measurement(from mesh: consuming Mesh, in occupancy: Occupancy?) -> Measurement {
    guard let occupancy else { return (mesh.vertices, nil) }
    let stopwatch = Stopwatch()
    defer { reporter.spent(seconds: stopwatch.seconds, on: .clean) }
    mesh.removeSpeckle(voxelMeters: options.fusion.voxelMeters)
    mesh.computeNormals()
    return (occupancy.cleaning(mesh.vertices, counting: &counts.cleanup), occupancy.sight)
  }

  /// Hands the keyframes to `consume`, after mending them and taking their votes on `space`.
  private mutating func feed(
    _ photographs: PhotographSize, voting space: FreeSpace?, without departures: Departures?,
    stage: Stage, to consume: (Frame) throws -> Void
  ) throws {
    // A second pass is a stage of its own, and has nothing new to warn of.
    let (stage, reporter) =
      departures == nil ? (stage, reporter) : (.clean, reporter.withoutWarnings)
    var (batch, positions, cleanup) = ([Frame](), [Int](), Cleanup())
    let latticeBytes = max(Self.leastLatticeBytes, freeBytes / 2)
    let batchPixels = (freeBytes / Self.bytesPerHeldPixel).clamped(to: Self.batchPixels)
    func flush() throws {
      if let departures {
        let erased = Parallel.map(batch.count) { [batch, positions] index in
          var frame = batch[index]
          return (count: departures.erase(from: &frame, order: positions[index]), frame: frame)
        }
        batch = erased.map(\.frame)
        cleanup.departedReadings += erased.reduce(0) { $0 + $1.count }
      }
      cleanup.flyingReadings += space?.add(&batch, orders: positions) ?? 0
      space?.coarsen(toFit: latticeBytes)
      try batch.forEach(consume)
      (batch, positions) = ([], [])
    }
    counts.frames = try frames.feed(
      keyframes, photographs: photographs, limits: options.fusion.limits, stage: stage,
      reporter: reporter
    ) { position, frame in
      batch.append(try frame.readyForFusion())
      positions.append(position)
      let pixels = batch.count * frame.depthMeters.pixels.count
      if batch.count == Self.batchFrames || pixels >= batchPixels { try flush() }
    }
    try reporter.timing(stage, flush)
    counts.cleanup = cleanup
  }
}

extension Reporter {
  var withoutWarnings: Reporter {
    Reporter(
      onProgress: { try progress($0.kind, $0.completed, of: $0.total) },
      onStageTime: { spent(seconds: $1, on: Stage(rawValue: $0)) })
  }
}
