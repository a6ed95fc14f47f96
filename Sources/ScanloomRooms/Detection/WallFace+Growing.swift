import ScanloomCore

/// Finds upright planes by growing them from single samples.
extension WallFace {
  /// Samples below this belong to the floor or to its skirting.
  private static let skirtingHeight = 0.1
  /// Anything lower is neither a wall nor the parapet under a window.
  private static let leastTop = 0.7
  /// Of 4°, within which a face counts as square to the building.
  private static let squareSine = 0.07
  /// Of 32°, by which a sample's normal may differ from its face's.
  private static let memberCosine = 0.85
  /// The least that counts as a face, and as a plain one. `solidity` is the share of its bounding
  /// rectangle that was seen, and `flatness` the median cosine between its normals and its own.
  private static let least = (area: 0.15, run: 0.22, solidity: 0.15, samples: 12)
  private static let leastPlain = (area: 1.0, run: 0.5, solidity: 0.4, flatness: 0.97)
  /// A face is broken where this many samples in a row are missing, and no run is shorter.
  private static let gapSamples = 4.0
  /// The share of its columns that may be taller than a face's top, or deeper than its bottom.
  private static let (tallShare, deepShare) = (0.35, 0.1)
  /// A seed's first reach. A short piece gives too rough a direction to reach far.
  private static let firstReach = 0.2
  /// Growing stops when it adds less than this share, or after this many rounds.
  private static let (leastGrowth, maxRounds) = (0.005, 60)

  static func planes(in storey: StoreyScan) -> [WallFace] {
    let samples = storey.samples
    // What lies above the ceiling, such as the well of a skylight, bounds no room.
    let heights: ClosedRange<Double> = skirtingHeight...(storey.ceilingHeight ?? .infinity)
    var isFree: [Bool] = samples.map { $0.isUpright && heights.contains($0.height) }
    // Walls show best above the furniture, so the highest samples are the first seeds.
    let seeds = samples.indices.filter { isFree[$0] && samples[$0].height > leastTop }
      .sorted { samples[$0].height > samples[$1].height }
    var faces: [WallFace] = []
    let axis = commonestDirection(of: seeds.map { samples[$0].facing })
    // Square faces go first, so that a chance line through clutter cannot take their samples.
    for squareOnly in [true, false] {
      var isTried = [Bool](repeating: false, count: samples.count)
      func isWanted(_ direction: Point) -> Bool {
        !squareOnly || direction.isSquare(to: axis, withinSine: squareSine)
      }
      for seed in seeds where isFree[seed] && !isTried[seed] && isWanted(samples[seed].facing) {
        let (line, grown) = grow(from: samples[seed], in: storey, isFree: isFree)
        for member in grown { isTried[member] = true }
        guard isWanted(line.direction) else { continue }
        let members = withoutLowFronts(grown, along: line, in: storey)
        guard let face = WallFace(members.map { samples[$0] }, near: line) else { continue }
        for member in members { isFree[member] = false }
        faces.append(storey.knowsFronts ? face : face.turnedToItsFront(in: storey))
      }
    }
    return faces
  }

  /// The direction to which most of these are square or parallel.
  private static func commonestDirection(of directions: [Point]) -> Point {
    Point(angle: directions.reduce(Point.zero) { $0 + Point(angle: 4 * $1.angle) }.angle / 4)
  }

  /// Gathers the samples on the seed's plane, refitting it as it lengthens.
  private static func grow(from seed: StoreyScan.Sample, in storey: StoreyScan, isFree: [Bool]) -> (
    Line, [Int]
  ) {
    var line = Segment(start: seed.point, end: seed.point - seed.facing.turned).line
    var (span, members): (ClosedRange<Double>, [Int]) = (-firstReach...firstReach, [])
    for round in 0..<maxRounds {
      var (found, places): ([Int], [Double]) = ([], [])
      storey.forEachSample(along: line, span: span, aside: -tolerance...tolerance) {
        guard isFree[$0], storey.cosine(of: $1, toFrontOf: line) > memberCosine else { return }
        found.append($0)
        places.append($2.x)
      }
      let hasGrown = Double(found.count) > (1 + leastGrowth) * Double(members.count)
      members = found
      guard hasGrown || round < 2, let first = places.min(), let last = places.max() else { break }
      let seen = line.segment(first...last)
      line = line.refitted(to: found.map { storey.samples[$0].point }, scale: tolerance)
      span = line.span(of: seen).widened(by: min(widestDoor, firstReach + 2 * seen.length))
    }
    return (line, members)
  }

  private init?(_ members: [StoreyScan.Sample], near rough: Line) {
    let area = members.reduce(0) { $0 + $1.size * $1.size }
    guard area > Self.least.area, members.count >= Self.least.samples else { return nil }
    let line = rough.settled(on: members.map(\.point))
    let size = members.map(\.size).quantile(0.9) ?? 0
    let (places, gap) = (members.map { line.local($0.point).x }, Self.gapSamples * size)
    let runs = places.runs(maxGap: gap).map { $0.widened(by: size) }.filter { $0.length > gap }
    // Heights are typical of its columns, so that touching a tall neighbour does not make it tall.
    let columns = Dictionary(grouping: members.indices) { Int(floor(places[$0] / gap)) }
      .values.map { $0.map { members[$0].height } }
    let heights = ClosedRange(
      between: columns.compactMap { $0.min() }.quantile(Self.deepShare) ?? 0,
      columns.compactMap { $0.max() }.quantile(1 - Self.tallShare) ?? 0)
    guard let longestRun = runs.map(\.length).max(), longestRun > Self.least.run,
      heights.upperBound > Self.leastTop
    else { return nil }
    let seenHeight = area / runs.reduce(0) { $0 + $1.length }
    let solidity = seenHeight / max(heights.length, 1)
    guard solidity > Self.least.solidity else { return nil }
    let flatness = members.map { abs($0.facing.cross(line.direction)) }.median ?? 0
    let plain = Self.leastPlain
    self.init(
      line: line, runs: runs, heights: heights, seenHeight: seenHeight,
      isPlain: area > plain.area && longestRun > plain.run && solidity > plain.solidity
        && flatness > plain.flatness && heights.upperBound > Self.barrierHeights.lowerBound)
  }

  /// Where normals do not tell, a face's front is the side that floor or ceiling comes up to.
  private func turnedToItsFront(in storey: StoreyScan) -> WallFace {
    let covers = [1.0, -1].map { side in
      let aside = ClosedRange(between: side * Self.tolerance, side * 2 * Self.tolerance)
      return storey.levelCover(along: line, span: span, aside: aside, heights: .anyHeight)
    }
    var face = self
    face.isTwoSided = min(covers[0], covers[1]) >= max(covers[0], covers[1]) / 2
    guard covers[1] > covers[0] else { return face }
    face.line.direction = -line.direction
    face.runs = runs.reversed().map { -$0.upperBound ... -$0.lowerBound }
    return face
  }
}
