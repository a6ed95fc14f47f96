/// The two ways in which posed depth becomes geometry, each kept within the memory budget.
struct DepthStages {
  let job: Job
  let frames: any FrameSource
  let keyframes: [Int]
  let sceneSize: SceneSize

  private var options: ReconstructionOptions { job.options }
  private var reporter: Reporter { job.reporter }

  func cloud() throws -> (PointCloud, ScanCounts) {
    let (voxelMeters, limits) = (options.cloudVoxelMeters, options.fusion.limits)
    let accumulator = try CloudAccumulator(
      voxelMeters: voxelMeters, limits: limits,
      maxMemoryBytes: SceneSize.freeBytes(for: .cloud, in: options.budget))
    try sceneSize.check(.cloud, voxelMeters: voxelMeters)
    var counts = ScanCounts()
    do {
      counts.frames = try frames.feed(
        keyframes, photographs: .depth, limits: limits, stage: .accumulate, reporter: reporter,
        to: accumulator.add)
    } catch is ScanloomError where accumulator.isFull {
      throw try sceneSize.refusal(of: .cloud, voxelMeters: voxelMeters)
    }
    return (reporter.timing(.accumulate, accumulator.finishedCloud), counts)
  }

  func mesh(withColor: Bool) throws -> (Mesh, ScanCounts) {
    let (voxelMeters, limits) = (options.fusion.voxelMeters, options.fusion.limits)
    let model = try FusionModel(voxelMeters: voxelMeters, limits: limits)
    try sceneSize.check(.volume, voxelMeters: voxelMeters)
    let volume = TSDFVolume(
      model: model, backend: try job.startBackend(frameCount: keyframes.count),
      maxMemoryBytes: SceneSize.freeBytes(for: .volume, in: options.budget))
    var counts = ScanCounts(backend: volume.backend is CPUBackend ? .cpu : .gpu)
    do {
      counts.frames = try frames.feed(
        keyframes, photographs: withColor ? .depth : .omitted, limits: limits, stage: .integrate,
        reporter: reporter, to: volume.integrate)
      try reporter.timing(.integrate, volume.finishIntegrating)
    } catch is ScanloomError where volume.isFull {
      throw try sceneSize.refusal(of: .volume, voxelMeters: voxelMeters)
    }
    (counts.deviceName, counts.blocks) = (volume.backend.deviceName, volume.blocks.count)
    try reporter.progress(.extract, 0, of: 1)
    return (try reporter.timing(.extract, volume.mesh), counts)
  }
}
