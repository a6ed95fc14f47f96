import ScanloomCore

/// Foretells the memory that work on a cloud will take, so that what cannot fit is refused at once.
///
/// The costs for each point, sample and cell are measured peaks, rounded up.
package final class MemoryForecast {
  /// What is done after the filters.
  package enum Work {
    case nothing, normals, ballPivoting, alphaShape
    case poisson(depth: Int?)
  }

  private let cloud: PointCloud
  private let work: Work
  private let voxelMeters: Double
  private let removesOutliers: Bool
  /// By voxel size; each takes a pass over the cloud.
  private var voxelCounts: [Double: Int] = [:]

  private static let bytesPerSample = 240.0
  private static let bytesPerPoissonCell = 400.0

  /// The cloud is first merged in voxels, unless their size is 0.
  package init(
    for cloud: PointCloud, voxelMeters: Float = 0, removesOutliers: Bool = false, work: Work
  ) {
    (self.cloud, self.work) = (cloud, work)
    (self.voxelMeters, self.removesOutliers) = (Double(voxelMeters), removesOutliers)
  }

  /// Throws if the work needs more than `limit` bytes, or by default than the machine has. The
  /// error names a voxel size or a depth that would fit.
  package func check(limit: Int?) throws {
    let limit = Double(MemoryBudget(maxBytes: limit).limitBytes)
    let count = Double(cloud.count)
    // Most work fits even if no points merge, and then the cloud need not be looked at.
    guard bytes(work, kept: count, samples: count, cells: 3 * count) > limit else { return }
    let outline = try? CloudOutline(cloud, maxSpacingsAcross: PoissonProblem.maxSpacingsAcross)
    let needed = bytes(work, voxelMeters: voxelMeters, outline: outline)
    guard needed > limit else { return }
    let least = bytes(work, kept: 0, samples: 0, cells: 0)
    let remedies = least > limit ? [] : fittingChoices(in: limit, needed: needed, outline: outline)
    throw ScanloomError(
      .outOfMemory,
      "this needs about \(Self.megabytes(needed)) of memory, and has \(Self.megabytes(limit))",
      remedy: remedies.isEmpty
        ? "its points alone need \(Self.megabytes(least)), so allow more or split the cloud"
        : remedies.joined(separator: " or ") + " would fit")
  }

  private func fittingChoices(in limit: Double, needed: Double, outline: CloudOutline?) -> [String]
  {
    guard let outline else { return [] }
    var choices: [String] = []
    if case .poisson(let asked) = work {
      // Cells finer than the spacing are not made, so trying them would only cost time.
      let depths = PoissonOptions.depths.reversed().filter {
        $0 < asked ?? .max && outline.extent / Double(1 << $0) > outline.spacing / 2
      }
      let depth = depths.first {
        bytes(.poisson(depth: $0), voxelMeters: voxelMeters, outline: outline) <= limit
      }
      if let depth { choices.append("a depth of \(depth)") }
    }
    // No size does better than its square says, so the search can start there.
    let start = max(voxelMeters, outline.spacing / 4) * (needed / limit).squareRoot()
    // The margin is for a second forecast, which the merged cloud must pass as well.
    let size = MemoryBudget.voxelMeters(above: Float(start)) {
      bytes(work, voxelMeters: Double($0), outline: outline, margin: 1.2) <= limit
    }
    if let size { choices.append("a voxel size of \(size) m") }
    return choices
  }

  private func bytes(_ work: Work, voxelMeters: Double, outline: CloudOutline?, margin: Double = 1)
    -> Double
  {
    func occupied(_ size: Double) -> Double {
      guard size > 0 else { return margin * Double(cloud.count) }
      let count = voxelCounts[size] ?? VoxelClusters.roughCount(of: cloud.positions, size: size)
      voxelCounts[size] = count
      return margin * Double(count)
    }
    let kept = occupied(voxelMeters)
    var (unit, cell) = (outline?.spacing ?? 0, 0.0)
    switch (work, outline) {
    case (.nothing, _): unit = 0
    case (.poisson(let depth), let outline?):
      unit = PoissonProblem.sampleUnit(for: outline, depth: depth)
      let finest = 0.7 * max(outline.spacing, voxelMeters)
      cell = depth.map { max(1.1 * outline.extent / Double(1 << $0), finest) } ?? max(unit, finest)
    default: break
    }
    let samples = unit > voxelMeters ? occupied(unit) : kept
    // Larger voxels miss less of a surface that the points cover unevenly.
    let cells = cell > 0 ? 9 * occupied(3 * cell) : 0
    return bytes(work, kept: kept, samples: samples, cells: cells, merges: voxelMeters > 0)
  }

  /// The peak, with `kept` points left after the voxels.
  private func bytes(
    _ work: Work, kept: Double, samples: Double, cells: Double, merges: Bool = true
  ) -> Double {
    let point = 16.0 + (cloud.normals.isEmpty ? 0 : 16) + (cloud.colors.isEmpty ? 0 : 4)
    let merging = merges ? Double(cloud.count) * (point + 9) + kept * (2 * point + 10) : 0
    let cleaning = removesOutliers ? kept * (2 * point + 36) : 0
    let sampling = samples * Self.bytesPerSample
    let working =
      switch work {
      case .nothing: kept * (point + 4)
      case .normals: kept * (point + 52) + sampling
      case .ballPivoting: kept * (2 * point + 72) + samples * 420
      case .alphaShape: kept * (2 * point + 72) + samples * 700
      case .poisson:
        kept * (point + 9) + max(sampling, sampling / 2 + cells * Self.bytesPerPoissonCell)
      }
    return Double(MemoryBudget.programBytes) + max(merging, cleaning, working)
  }

  private static func megabytes(_ bytes: Double) -> String { MemoryBudget.megabytes(Int(bytes)) }
}
