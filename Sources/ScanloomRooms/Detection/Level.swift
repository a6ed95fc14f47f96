import ScanloomCore

/// A height at which much level surface lies.
struct Level {
  /// Heights are counted in steps of this, and a level is this many steps thick on either side.
  private static let (step, reach) = (0.01, 4)
  /// A table's top.
  private static let leastArea = 0.7

  let height, area: Double

  func holds(_ sample: StoreyScan.Sample) -> Bool {
    sample.isLevel && abs(sample.height - height) < Self.step * Double(Self.reach)
  }

  /// The peaks of level area by height, from the lowest.
  static func all(among samples: [StoreyScan.Sample]) -> [Level] {
    let level = samples.filter(\.isLevel)
    let heights: [Double] = level.map(\.height)
    guard let low = heights.min(), let high = heights.max() else { return [] }
    var areas = [Double](repeating: 0, count: Int((high - low) / step) + 1)
    for sample in level { areas[Int((sample.height - low) / step)] += sample.size * sample.size }
    func near(_ bin: Int, _ reach: Int) -> Range<Int> {
      (bin - reach..<bin + reach + 1).clamped(to: areas.indices)
    }
    let sums: [Double] = areas.indices.map { areas[near($0, reach)].reduce(0, +) }
    return sums.indices.compactMap { bin in
      let isPeak = near(bin, 2 * reach).allSatisfy {
        $0 < bin ? sums[$0] < sums[bin] : sums[$0] <= sums[bin]
      }
      guard isPeak, sums[bin] > leastArea else { return nil }
      let middle = low + (Double(bin) + 0.5) * step
      let close = heights.filter { abs($0 - middle) < 1.5 * step * Double(reach) }
      return Level(height: close.median ?? middle, area: sums[bin])
    }
  }

  /// The lowest that has at least `share` of the largest's area.
  static func lowest(of levels: [Level], share: Double) -> Level? {
    let largest = levels.map(\.area).max() ?? 0
    return levels.first { $0.area >= share * largest }
  }
}
