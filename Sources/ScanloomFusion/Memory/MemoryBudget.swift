import ScanloomCore

/// Whether a source's cloud or volume fits in memory, and if not, which voxel size would.
package struct MemoryBudget {
  private enum Product { case cloud, mesh }

  /// The program, its decoders and a batch of frames, whatever the scene.
  package static let workingBytes = 80 << 20
  /// A cloud's arrays are copied as they grow, so at its peak it takes this much more.
  private static let cloudGrowth = 1.3
  /// Estimates are within this factor of the truth, either way, on the recordings tried.
  private static let uncertainty = 1.5
  private static let roundSizesMeters: [Float] = [0.0001, 0.001, 0.01, 0.1, 1].flatMap { decade in
    [1, 1.5, 2, 3, 4, 5, 7].map { (decade * $0 * 1e5).rounded() / 1e5 }
  }

  private let product: Product
  private let voxelMeters: Float
  private let limits: DepthLimits
  private let keyframes: KeyframeSpacing
  private let limitBytes: Int

  package init(_ options: CloudOptions) {
    (product, voxelMeters, limits) = (.cloud, options.voxelMeters, options.limits)
    (keyframes, limitBytes) = (
      options.keyframes, SystemMemory.limitBytes(asked: options.maxMemoryBytes)
    )
  }

  package init(_ options: FusionOptions) {
    (product, voxelMeters, limits) = (.mesh, options.voxelMeters, options.limits)
    (keyframes, limitBytes) = (
      options.keyframes, SystemMemory.limitBytes(asked: options.maxMemoryBytes)
    )
  }

  /// The limit for `CloudAccumulator` or `TSDFVolume`, which count their own storage alone.
  var storageBytes: Int {
    let sceneBytes = max(0, limitBytes - Self.workingBytes)
    return product == .cloud ? Int(Double(sceneBytes) / Self.cloudGrowth) : sceneBytes
  }

  /// Throws if the result clearly cannot fit. A scene that clearly can costs a few depth images.
  package func check(_ source: some FrameSource) throws {
    var survey = SceneSize(
      of: source, at: keyframes.positions(in: source.headers), limits: limits)
    repeat {
      try survey.refine()
      if bytes(for: survey.seen, voxelMeters) > Double(storageBytes) * Self.uncertainty {
        throw try refusal(continuing: survey)
      }
    } while bytes(for: survey.likelyMost, voxelMeters) > Double(storageBytes) * Self.uncertainty
  }

  /// The error for a result that turned out not to fit.
  func refusal(for source: some FrameSource) throws -> ScanloomError {
    var survey = SceneSize(
      of: source, at: keyframes.positions(in: source.headers), limits: limits)
    try survey.refine()
    return try refusal(continuing: survey)
  }

  private func refusal(continuing start: SceneSize) throws -> ScanloomError {
    var survey = start
    while survey.likelyMost.squareMeters > 1.3 * survey.seen.squareMeters { try survey.refine() }
    let fitting = Self.roundSizesMeters.first {
      $0 > voxelMeters
        && bytes(for: survey.likelyMost, $0) * Self.uncertainty < Double(storageBytes)
    }
    let result = product == .cloud ? "cloud" : "scene"
    let size = voxelMeters == 0 ? "with every point kept" : "at a voxel size of \(voxelMeters) m"
    return ScanloomError(
      "the \(result) does not fit in \((limitBytes >> 20).grouped) MB \(size)",
      remedy: fitting.map { "--voxel \($0) would fit" }
        ?? "any voxel size needs over \(Self.workingBytes >> 20) MB, so raise --max-memory")
  }

  private func bytes(for size: SceneSize.Size, _ voxelMeters: Float) -> Double {
    let voxel = Double(voxelMeters)
    guard product == .mesh else {
      // Noise spreads a surface's readings over several layers of small voxels.
      let voxels =
        voxel == 0 ? .infinity : size.squareMeters / (voxel * voxel) * (1.5 + 0.015 / voxel)
      return Double(VoxelShard.bytesPerVoxel) / (1 / voxels + 1 / size.readings)
    }
    guard let model = try? FusionModel(voxelMeters: voxelMeters, limits: limits) else { return 0 }
    let block = Double(model.blockMeters)
    let layers = 1.3 + 2 * Double(model.truncationMeters) / block
    return size.squareMeters / (block * block) * layers * Double(TSDFVolume.bytesPerBlock)
  }
}
