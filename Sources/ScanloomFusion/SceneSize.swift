import ScanloomCore

/// Estimates how much surface a source shows, from as few of its depth images as will do, and so
/// whether its cloud or its volume fits in memory.
package final class SceneSize: FrameProbe {
  /// What is made from the frames.
  package enum Storage { case cloud, volume }

  /// The decoders and a batch of frames, whatever the scene.
  package static let workingBytes = 32 << 20
  /// A cloud's arrays are copied as they grow, so at its peak it takes this much more.
  private static let cloudGrowth = 1.3
  /// Finishing a surface takes this much more than the volume and its plain mesh.
  private static let finishingGrowth = 1.7
  /// Estimates are within this factor of the truth, either way, on the recordings tried.
  private static let uncertainty = 1.5
  private static let cellMeters: Float = 0.05
  /// A square metre at a slant, with a sensor's noise, passes through this many cells.
  private static let cellsPerSquareMeter = 600.0
  private static let firstSampleCount = 8

  /// The frames of the present round. Each round reads those halfway between the earlier ones.
  package private(set) var positions: Set<Int>
  private let source: any FrameSource
  private let keyframes: [Int]
  private let limits: DepthLimits
  private let budget: MemoryBudget
  private var cells = KeyIndex()
  private var (readings, sampledFrames, cellsBeforeRound) = (0, 0, 0)
  private var step = 1

  package init(
    of source: any FrameSource, keyframes: [Int], limits: DepthLimits, budget: MemoryBudget
  ) {
    (self.source, self.keyframes, self.limits, self.budget) = (source, keyframes, limits, budget)
    while keyframes.count / (2 * step) >= Self.firstSampleCount { step *= 2 }
    positions = Set(stride(from: 0, to: keyframes.count, by: step).map { keyframes[$0] })
    sampledFrames = positions.count
  }

  /// The limit for `CloudAccumulator` or `TSDFVolume`, which count their own storage alone.
  package static func freeBytes(for storage: Storage, in budget: MemoryBudget) -> Int {
    Int(
      Double(budget.freeBytes(beside: workingBytes))
        / (storage == .cloud ? cloudGrowth : finishingGrowth))
  }

  /// Throws if the result clearly cannot fit. The first round must have been read.
  package func check(_ storage: Storage, voxelMeters: Float) throws {
    let most = Double(Self.freeBytes(for: storage, in: budget)) * Self.uncertainty
    while bytes(of: storage, cells: Double(cells.count), voxelMeters) <= most {
      guard bytes(of: storage, cells: likelyMostCells, voxelMeters) > most else { return }
      try readNextRound()
    }
    throw try refusal(of: storage, voxelMeters: voxelMeters)
  }

  /// The error for a result that does not fit, with a voxel size that would.
  package func refusal(of storage: Storage, voxelMeters: Float) throws -> ScanloomError {
    while likelyMostCells > 1.3 * Double(cells.count) { try readNextRound() }
    let free = Double(Self.freeBytes(for: storage, in: budget))
    let fitting = MemoryBudget.voxelMeters(above: voxelMeters) {
      $0 <= FusionModel.voxelMetersRange.upperBound
        && bytes(of: storage, cells: likelyMostCells, $0) * Self.uncertainty < free
    }
    let setting = fitting.map { Setting(.voxelSize, "\($0)") } ?? Setting(.maxMemory)
    let size = voxelMeters == 0 ? "with every point kept" : "at a voxel size of \(voxelMeters) m"
    let least = MemoryBudget.megabytes(MemoryBudget.programBytes + Self.workingBytes)
    return ScanloomError(
      .outOfMemory,
      "the \(storage == .cloud ? "cloud" : "scene") does not fit in "
        + "\(MemoryBudget.megabytes(budget.limitBytes)) \(size)",
      remedy: fitting == nil
        ? "any voxel size needs over \(least), so raise \(setting)" : "\(setting) would fit",
      settings: [setting])
  }

  /// The count if each unread frame added as many as those of the last round did.
  private var likelyMostCells: Double {
    let perFrame = Double(cells.count - cellsBeforeRound) / Double(max(1, positions.count))
    return Double(cells.count) + perFrame * Double(keyframes.count - sampledFrames)
  }

  private func readNextRound() throws {
    positions = Set(stride(from: step / 2, to: keyframes.count, by: step).map { keyframes[$0] })
    (step, cellsBeforeRound) = (step / 2, cells.count)
    sampledFrames += positions.count
    try source.run([self])
  }

  private func bytes(of storage: Storage, cells: Double, _ voxelMeters: Float) -> Double {
    let (voxel, area) = (Double(voxelMeters), cells / Self.cellsPerSquareMeter)
    guard storage == .volume else {
      // Noise spreads a surface's readings over several layers of small voxels.
      let voxels = voxel == 0 ? .infinity : area / (voxel * voxel) * (1.5 + 0.015 / voxel)
      let points = Double(readings) * Double(keyframes.count) / Double(max(1, sampledFrames))
      return Double(VoxelShard.bytesPerVoxel) / (1 / voxels + 1 / points)
    }
    guard let model = try? FusionModel(voxelMeters: voxelMeters, limits: limits) else { return 0 }
    let block = Double(model.blockMeters)
    let layers = 1.3 + 2 * Double(model.truncationMeters) / block
    return area / (block * block) * layers * Double(TSDFVolume.bytesPerBlock)
  }

  package func include(_ batch: Batch) {
    for (seen, count) in Parallel.map(batch.count, { survey(batch[$0].frame) }) {
      readings += count
      for key in seen.keys { cells.insert(key) }
    }
  }

  private func survey(_ frame: Frame) -> (cells: KeyIndex, readings: Int) {
    let depths = frame.trustedDepth(limits)
    let pixelStep = max(1, depths.width / 256)
    var (cells, readings, lastKey) = (KeyIndex(capacity: 4096), 0, UInt64.max)
    for y in stride(from: 0, to: depths.height, by: pixelStep) {
      for x in stride(from: 0, to: depths.width, by: pixelStep) where depths[x, y] > 0 {
        readings += pixelStep * pixelStep
        let point = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depths[x, y])
        let place = (frame.worldFromCamera * point) / Self.cellMeters
        guard place.lengthSquared < 1e12 else { continue }
        let key = place.voxelAndOffset.voxel.gridKey
        if key != lastKey { cells.insert(key) }
        lastKey = key
      }
    }
    return (cells, readings)
  }
}
