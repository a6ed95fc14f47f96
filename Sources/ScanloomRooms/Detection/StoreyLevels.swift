import ScanloomCore

/// A storey's floor, and its main ceiling if that was scanned.
struct StoreyLevels {
  /// Much of a floor is hidden, so the lowest need have only this share of the largest level's area.
  static let floorShare = 0.15
  /// A ceiling needs this share of the largest level overhead, and the second share of its floor.
  private static let (ceilingShare, leastOverheadShare) = (0.6, 0.1)
  /// Between a ceiling and the floor above it. Up to the thinner limit, no bed is so low.
  private static let (slabThicknesses, thinSlab) = (0.09...0.8, 0.4)
  /// Any other level is a floor if it is this large, and walls stand around half of it.
  private static let leastFloorArea = 3.0
  /// Walls are looked for at these heights over a level, which no furniture on a lower floor reaches.
  private static let wallHeights = 1.4...1.8

  let floor: Level
  let ceiling: Level?

  /// From the lowest; none if there is no floor.
  static func all(among samples: [StoreyScan.Sample]) -> [StoreyLevels] {
    let levels = Level.all(among: samples)
    guard let main = Level.lowest(of: levels, share: floorShare) else { return [] }
    let floors = levels.filter { bearsWalls($0, among: samples) }
    var next: Level? = floors.first { $0.height + StoreyScan.lowestCeiling < main.height } ?? main
    var storeys: [StoreyLevels] = []
    while let floor = next {
      let headroom = floor.height + StoreyScan.lowestCeiling
      // The walls of the next storey also rise over the ceiling under them.
      next = floors.first { $0.height > headroom }.map { low in
        floors.first { top in
          let rise = top.height - low.height
          return slabThicknesses.contains(rise)
            && top.area > (rise < thinSlab ? 0 : ceilingShare * low.area)
        } ?? low
      }
      let overhead = levels.filter {
        $0.height > headroom && $0.area > leastOverheadShare * floor.area
          && $0.height + slabThicknesses.lowerBound <= next?.height ?? .infinity
      }
      storeys.append(Self(floor: floor, ceiling: Level.lowest(of: overhead, share: ceilingShare)))
    }
    return storeys
  }

  private static func bearsWalls(_ level: Level, among samples: [StoreyScan.Sample]) -> Bool {
    guard level.area > leastFloorArea else { return false }
    var (own, near) = (KeyIndex(), KeyIndex())
    for sample in samples where level.holds(sample) {
      own.insert(StoreyScan.bucket(of: sample.point).gridKey)
    }
    for key in own.keys {
      for step: Int32 in 0..<9 {
        near.insert((GridCell(gridKey: key) &+ GridCell(step % 3 - 1, step / 3 - 1, 0)).gridKey)
      }
    }
    let walls = samples.lazy.filter {
      $0.isUpright && wallHeights.contains($0.height - level.height)
        && near[StoreyScan.bucket(of: $0.point).gridKey] != nil
    }
    let length = walls.reduce(0) { $0 + $1.size * $1.size } / wallHeights.length
    return length > 2 * level.area.squareRoot()
  }
}
