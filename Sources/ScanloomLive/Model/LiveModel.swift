import ScanloomCore
import ScanloomFusion
import ScanloomGPU
import ScanloomImaging

/// The cloud and the volume of one scan, kept within the memory budget. For one thread at a time.
final class LiveModel {
  /// Larger batches would be little faster, and their working memory grows with them.
  private static let maxBatchPixels = 8 * 256 * 192
  /// The rest is room for the next batch, and for the coarser copy while it is made.
  private static let usableShareOfBudget = 0.85
  /// Beyond this, coarsening saves nothing worth having.
  private static let maxVoxelMeters: Float = 1

  private let options: ScanOptions
  private let album: PhotographAlbum
  private let status: Locked<ScanStatus>
  private var cloud: CloudAccumulator
  private var volume: TSDFVolume
  private var space: FreeSpace
  private var flyingReadings = 0
  private var smoother = DepthSmoother()
  private var pending: [Frame] = []
  private var isReleased = false
  /// How far listeners have been told; nil if they must start over.
  private var published: (points: CloudAccumulator.Mark, mesher: BlockMesher)?

  init(options: ScanOptions, gpu: GPU?, album: PhotographAlbum, status: Locked<ScanStatus>) throws {
    (self.options, self.album, self.status) = (options, album, status)
    var backend: any FusionBackend = CPUBackend()
    do {
      if let device = try gpu?.startChecked() {
        backend = try GPUBackend(device, sizes: .shared)
        status.withLock { $0.gpuName = device.name }
      }
    } catch {
      status.withLock { $0.warnings.append(ScanWarning(gpuFault: error)) }
    }
    (cloud, volume, space) = try Self.emptyParts(options, on: backend)
  }

  private static func emptyParts(_ options: ScanOptions, on backend: any FusionBackend) throws -> (
    CloudAccumulator, TSDFVolume, FreeSpace
  ) {
    let model = try FusionModel(voxelMeters: options.voxelMeters, limits: options.limits)
    return (
      try CloudAccumulator(
        voxelMeters: options.cloudVoxelMeters, limits: options.limits, maxMemoryBytes: .max),
      TSDFVolume(model: model, backend: backend, maxMemoryBytes: options.memoryBudgetBytes),
      FreeSpace(voxelMeters: options.voxelMeters, limits: options.limits)
    )
  }

  func add(_ frame: Frame) throws {
    pending.append(try (options.smoothsDepth ? smoother.smooth(frame) : frame).readyForFusion())
    if pending.count * frame.depthMeters.pixels.count >= Self.maxBatchPixels { try fusePending() }
  }

  func fusePending() throws {
    guard !isReleased else { return }
    var frames = pending
    pending = []
    if !options.keepsEverything { flyingReadings += space.add(&frames) }
    for frame in frames { try cloud.add(frame) }
    cloud.mergePending()
    try integrate(frames)
    if !frames.isEmpty, case let departures = Departures(in: space), !departures.isEmpty {
      try volume.forget(departures)
      space.forget(departures)
    }
    let usableBytes = Double(options.memoryBudgetBytes) * Self.usableShareOfBudget
    while Double(byteCount) > usableBytes, try shrinkLargestPart() {}
    report(fused: frames.count)
  }

  /// Frees at least a third of the memory, if there is that much to free.
  func reduceMemory() throws {
    guard !isReleased else { return }
    let targetBytes = byteCount / 3 * 2
    while byteCount > targetBytes, try shrinkLargestPart() {}
  }

  func startOver() { published = nil }

  /// What listeners have not been told yet.
  func changes() throws -> ScanUpdate {
    var (points, mesher) = published.take() ?? (CloudAccumulator.Mark(), BlockMesher())
    let startsOver = mesher.isNew
    let update = ScanUpdate(
      startsOver: startsOver, newPoints: cloud.points(since: &points),
      changedBlocks: try mesher.changedBlocks(of: volume), status: status.withLock { $0 })
    published = (points, mesher)
    return update
  }

  /// After releasing, the model is empty, and listeners keep what they have.
  func result(releasing: Bool) throws -> (Mesh, PointCloud, Cleanup) {
    try fusePending()
    var cleanup = Cleanup()
    cleanup.flyingReadings = flyingReadings
    let occupancy = options.keepsEverything ? nil : Occupancy(space)
    let mesh = try survivingGPU {
      try occupancy.map { try volume.finishedMesh(Finishing(in: $0), counting: &cleanup) }
        ?? volume.wholeMesh()
    }
    let full = cloud
    if releasing {
      (cloud, volume, space) = try Self.emptyParts(options, on: CPUBackend())
      isReleased = true
      published?.points = CloudAccumulator.Mark()
    }
    let points = full.cloud()
    return (mesh, occupancy?.cleaning(points, counting: &cleanup) ?? points, cleanup)
  }

  private var volumeBytes: Int { volume.blocks.count * TSDFVolume.bytesPerBlock + space.byteCount }
  private var byteCount: Int { volumeBytes + cloud.byteCount + album.byteCount }

  /// The volume refuses a batch that would take it past the whole budget.
  private func integrate(_ frames: [Frame]) throws {
    do {
      try survivingGPU {
        for frame in frames { try volume.integrate(frame) }
        // A GPU's fault must show while the frames are still here to be fused again.
        try volume.finishIntegrating()
      }
    } catch  where volume.model.voxelMeters < Self.maxVoxelMeters {
      try coarsenVolume()
      try integrate(frames)
    }
  }

  /// Runs `body` again on the CPU if the GPU fails, as it does on iOS once an app is in the
  /// background.
  private func survivingGPU<Value>(_ body: () throws -> Value) throws -> Value {
    do {
      return try body()
    } catch let error as ScanloomError where error.kind == .deviceUnavailable {
      volume = try volume.movedToCPU()
      status.withLock {
        $0.gpuName = nil
        $0.warnings.append(ScanWarning(gpuFault: error))
      }
      startOver()
      return try body()
    }
  }

  /// Returns false if nothing can shrink.
  private func shrinkLargestPart() throws -> Bool {
    let meshBytes = volume.model.voxelMeters < Self.maxVoxelMeters ? volumeBytes : 0
    let cloudBytes = cloud.voxelMeters < Self.maxVoxelMeters ? cloud.byteCount : 0
    let photographBytes = album.byteCount
    // The mesh is what most scans are for, so it counts half.
    let largest = max(meshBytes / 2, cloudBytes, photographBytes)
    guard largest > 0 else { return false }
    if largest == cloudBytes {
      cloud.coarsen()
      note(.thinnedCloud(voxelMeters: cloud.voxelMeters))
      startOver()
    } else if largest == photographBytes {
      note(.thinnedPhotographs(count: album.lowerLimit()))
    } else {
      try coarsenVolume()
    }
    return true
  }

  private func coarsenVolume() throws {
    volume = try survivingGPU { try volume.coarsened() }
    space.coarsen(forVoxelMeters: volume.model.voxelMeters)
    note(.coarsenedMesh(voxelMeters: volume.model.voxelMeters))
    startOver()
  }

  private func note(_ notice: ScanNotice) { status.withLock { $0.note(notice) } }

  private func report(fused: Int) {
    let (points, bytes, photographs) = (cloud.count, byteCount, album.count)
    status.withLock {
      $0.frames.fused += fused
      ($0.pointCount, $0.memoryBytes, $0.photographCount) = (points, bytes, photographs)
      ($0.voxelMeters, $0.cloudVoxelMeters) = (volume.model.voxelMeters, cloud.voxelMeters)
    }
  }
}
