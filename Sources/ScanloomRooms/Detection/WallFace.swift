import ScanloomCore

/// An upright plane of the scan that may be one face of a wall.
struct WallFace {
  /// How far a sample may lie from its face.
  static let tolerance = 0.045
  /// A face carries on across a gap as wide as a door.
  private static let maxGap = 1.3
  private static let maxCount = 400
  /// Anything lower is furniture.
  private static let leastTop = 1.3
  /// Of 4°, within which a face counts as square to the building.
  private static let squareSine = 0.07
  /// How far apart the two faces of an inner wall lie.
  private static let thicknesses = 0.06...0.35

  let line: Line
  /// The stretches of the line where it was seen.
  private(set) var runs: [ClosedRange<Double>]
  /// The heights between which it was seen.
  let heights: ClosedRange<Double>
  let area: Double
  /// Whether it is large, tall and flat enough to be believed at any angle. Other faces count only
  /// if they are square to such a one, since clutter offers small planes in every direction.
  private let isPlain: Bool

  var span: ClosedRange<Double> { runs[0].lowerBound...runs[runs.count - 1].upperBound }
  var seenLength: Double { runs.reduce(0) { $0 + $1.length } }
  /// Whether it can part two rooms, as a beam or a wall cupboard cannot.
  var isBarrier: Bool { heights.lowerBound < 1.1 && heights.upperBound > 1.7 }

  func seenLength(within stretch: ClosedRange<Double>) -> Double {
    runs.reduce(0) { $0 + $1.overlap(with: stretch) }
  }

  /// The storey's faces, largest first, without those of furniture.
  static func all(in storey: StoreyScan) -> [WallFace] {
    let samples = storey.samples
    // What lies above the ceiling, such as the well of a skylight, bounds no room.
    let heights: ClosedRange<Double> = 0.1...(storey.ceilingHeight ?? .infinity)
    var isFree: [Bool] = samples.map { $0.isUpright && heights.contains($0.height) }
    // Walls show best above the furniture, so the highest samples are the first seeds.
    let seeds = samples.indices.filter { isFree[$0] && samples[$0].height > 1.2 }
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
        faces.append(face)
      }
    }
    faces = Array(faces.sorted { $0.area > $1.area }.prefix(maxCount))
    let plain = faces.filter(\.isPlain)
    let plausible = faces.filter { face in
      face.isPlain || plain.contains { $0.line.direction.isSquare(to: face.line.direction) }
    }
    let flat = plausible.filter { !$0.isFurniture(in: storey, among: plausible) }
    let ragged = raggedFaces(in: storey, besides: plain)
      .filter { !$0.isFurniture(in: storey, among: plausible) }
    let walls = flat.filter { $0.isPlain || !ragged.contains(where: $0.isFold) } + ragged
    let whole = walls.map {
      $0.followingItsBack(among: walls, in: storey).closingDoors(among: walls, in: storey)
    }
    return whole + walls.flatMap { $0.missingSteps(among: walls) }
  }

  /// The direction to which most of these are square or parallel.
  private static func commonestDirection(of directions: [Point]) -> Point {
    Point(angle: directions.reduce(Point.zero) { $0 + Point(angle: 4 * $1.angle) }.angle / 4)
  }

  /// The members without the stretches that are low and have ceiling over them: the fronts of
  /// cupboards that happen to be in line with a wall.
  private static func withoutLowFronts(_ members: [Int], along line: Line, in storey: StoreyScan)
    -> [Int]
  {
    let places = members.map { line.local(storey.samples[$0].point).x }
    guard let first = places.min(), let last = places.max() else { return members }
    let tall = zip(members, places).filter { storey.samples[$0.0].height > leastTop }.map(\.1)
    let fronts = (first...last).subtracting(tall.runs(maxGap: 0.3)).filter { stretch in
      stretch.length > 0.3
        && roofedLength(of: stretch, along: line, above: 1.9, in: storey) > stretch.length / 2
    }
    return zip(members, places).filter { _, place in !fronts.contains { $0.contains(place) } }
      .map(\.0)
  }

  /// How much of a stretch has level surface above a height on both its sides.
  private static func roofedLength(
    of stretch: ClosedRange<Double>, along line: Line, above height: Double, in storey: StoreyScan
  ) -> Double {
    let covers = [-0.12...0.0, 0.0...0.12].map {
      storey.levelCover(along: line, span: stretch, aside: $0, heights: height...100)
    }
    return stretch.length * min(covers[0], covers[1])
  }

  /// Gathers the samples on the seed's plane, refitting it as it lengthens.
  private static func grow(from seed: StoreyScan.Sample, in storey: StoreyScan, isFree: [Bool]) -> (
    Line, [Int]
  ) {
    var line = Segment(start: seed.point, end: seed.point + seed.facing.turned).line
    var (span, members): (ClosedRange<Double>, [Int]) = (-0.2...0.2, [])
    for round in 0..<60 {
      var (found, places): ([Int], [Double]) = ([], [])
      storey.forEachSample(along: line, span: span, aside: -tolerance...tolerance) {
        guard isFree[$0], abs($1.facing.cross(line.direction)) > 0.85 else { return }
        found.append($0)
        places.append($2.x)
      }
      let hasGrown = found.count > members.count + members.count / 200
      members = found
      guard hasGrown || round < 2, let first = places.min(), let last = places.max() else { break }
      let seen = line.segment(first...last)
      line = line.refitted(to: found.map { storey.samples[$0].point }, scale: tolerance)
      // A short piece gives too rough a direction to reach far.
      let (known, reach) = (line.span(of: seen), min(maxGap, 0.15 + 2 * seen.length))
      span = (known.lowerBound - reach)...(known.upperBound + reach)
    }
    return (line, members)
  }

  private init?(_ members: [StoreyScan.Sample], near rough: Line) {
    area = members.reduce(0) { $0 + $1.size * $1.size }
    guard area > 0.15, members.count >= 12 else { return nil }
    let line = rough.settled(on: members.map(\.point))
    let size = members.map(\.size).quantile(0.9) ?? 0
    let places: [Double] = members.map { line.local($0.point).x }
    runs = places.runs(maxGap: max(0.12, 3 * size)).filter { $0.length > 0.08 }
      .map { ($0.lowerBound - size)...($0.upperBound + size) }
    // Heights are typical of its columns, so that touching a tall neighbour does not make it tall.
    let columns = Dictionary(grouping: members.indices) { Int(floor(places[$0] / (3 * size))) }
      .values.map { $0.map { members[$0].height } }
    let top = columns.compactMap { $0.max() }.quantile(0.65) ?? 0
    heights = ClosedRange(between: columns.compactMap { $0.min() }.quantile(0.1) ?? 0, top)
    self.line = line
    let solidity = area / (runs.reduce(0.01) { $0 + $1.length } * max(heights.length, 1))
    let longestRun = runs.map(\.length).max() ?? 0
    let flatness = members.map { abs($0.facing.cross(line.direction)) }.quantile(0.5) ?? 0
    isPlain = area > 1 && longestRun > 0.5 && solidity > 0.4 && flatness > 0.985
    guard solidity > 0.15, longestRun > 0.22, top > Self.leastTop else { return nil }
  }

  /// A face that was inferred, and not fitted to samples of its own.
  init(line: Line, runs: [ClosedRange<Double>], heights: ClosedRange<Double>) {
    (self.line, self.runs, self.heights) = (line, runs, heights)
    (area, isPlain) = (runs.reduce(0) { $0 + $1.length } * heights.length, false)
  }

  /// The sides of a chimney breast, or of a step in the wall, that were too narrow to be found:
  /// where this face ends and a parallel one takes over.
  private func missingSteps(among faces: [WallFace]) -> [WallFace] {
    guard isBarrier, isPlain else { return [] }
    let ends = runs.filter { $0.length > 0.4 }.flatMap {
      [(end: $0.lowerBound, outward: -1.0), (end: $0.upperBound, outward: 1.0)]
    }
    return ends.compactMap { end, outward in
      let corner = line.point(at: end)
      let next = faces.first { other in
        func isSeen(_ from: Double, _ to: Double) -> Bool {
          let stretch = line.segment(ClosedRange(between: end + outward * from, end + outward * to))
          return other.seenLength(within: other.line.span(of: stretch)) > 0.1
        }
        return other.isBarrier && other.isPlain && other.area > area
          && abs(other.line.direction.dot(line.direction)) > 0.995
          && (0.1...0.6).contains(abs(other.line.local(corner).y))
          && isSeen(0, 0.5) && !isSeen(-0.4, -0.1)
      }
      guard let next else { return nil }
      let step = Segment(start: corner, end: next.line.point(at: next.line.local(corner).x))
      let isJoined = faces.contains { other in
        other.isBarrier && abs(other.line.direction.dot(line.direction)) < 0.995
          && other.runs.contains { other.line.segment($0).distance(to: corner) < 0.15 }
      }
      return isJoined ? nil : WallFace(line: step.line, runs: [0...step.length], heights: heights)
    }
  }

  /// Furniture stops short of the ceiling, which is seen above it, or of a wall close behind it.
  private func isFurniture(in storey: StoreyScan, among faces: [WallFace]) -> Bool {
    let top = heights.upperBound
    guard top < (storey.ceilingHeight ?? .infinity) - 0.15 else { return false }
    let roofed = runs.reduce(0) {
      $0 + Self.roofedLength(of: $1, along: line, above: max(top + 0.15, 1.9), in: storey)
    }
    guard roofed < 0.5 * seenLength else { return !isGlazing(in: storey, among: faces) }
    let extent = line.segment(span)
    return faces.contains { other in
      other.heights.upperBound > top + 0.15 && other.area > 0.3 * area
        && abs(other.line.direction.dot(line.direction)) > 0.98
        && (0.25...0.75).contains(abs(other.line.local(extent.middle).y))
        && other.seenLength(within: other.line.span(of: extent)) > 0.6 * span.length
    }
  }

  /// The ceiling is also seen on both sides of a glazed wall. Unlike furniture, that is long and
  /// tall, with no wall close behind it and no floor farther off on its other side.
  private func isGlazing(in storey: StoreyScan, among faces: [WallFace]) -> Bool {
    let (leastLength, furnitureDepth) = (2.0, 0.9)
    guard isBarrier, seenLength > leastLength else { return false }
    let extent = line.segment(span.widened(by: furnitureDepth))
    let standsBeforeWall = faces.contains { other in
      other.heights.upperBound > heights.upperBound + 0.15
        && abs(other.line.direction.dot(line.direction)) > 0.98
        && (0.2...furnitureDepth).contains(abs(other.line.local(extent.middle).y))
        && other.seenLength(within: other.line.span(of: extent)) > furnitureDepth
    }
    let floors = [-1.0, 1].map { side in
      let beyond = ClosedRange(between: side * furnitureDepth, side * (furnitureDepth + 0.3))
      return storey.levelCover(along: line, span: span, aside: beyond, heights: -0.1...0.1)
    }
    return !standsBeforeWall && floors.min() ?? 0 < 0.25
  }

  /// Carries the face on behind furniture, as far as the wall's other face was seen. Otherwise the
  /// room would reach through the wall to that face.
  private func followingItsBack(among faces: [WallFace], in storey: StoreyScan) -> WallFace {
    guard isBarrier else { return self }
    var longer = self
    for back in faces where back.isBarrier && abs(back.line.direction.dot(line.direction)) > 0.999 {
      let gap = back.line.local(line.point(at: span.middle)).y
      guard Self.thicknesses.contains(abs(gap)) else { continue }
      let side: Double = gap * back.line.direction.dot(line.direction) < 0 ? 1 : -1
      for run in back.runs.map({ line.span(of: back.line.segment($0)) })
      where seenLength(within: run) > 0.4 {
        // Floor or ceiling just behind the line shows that the wall does not go on there.
        let hidden = run.subtracting(longer.runs).filter {
          storey.levelCover(
            along: line, span: $0, aside: ClosedRange(between: 0.03 * side, 0.06 * side),
            heights: -1...100) < 0.25
        }
        longer.runs = (longer.runs + hidden).merged
      }
    }
    return longer
  }

  /// Joins the runs on either side of a doorway whose top was not scanned.
  private func closingDoors(among faces: [WallFace], in storey: StoreyScan) -> WallFace {
    guard isBarrier else { return self }
    var closed = self
    let gaps = span.subtracting(runs).filter { gap in
      gap.length > Self.maxGap || isCorridor(gap, among: faces)
        || storey.levelCover(along: line, span: gap, aside: -0.1...0.1, heights: 2.2...100) > 0.5
    }
    closed.runs = span.subtracting(gaps)
    return closed
  }

  /// Whether a gap lies between two walls that pass it on both sides.
  private func isCorridor(_ gap: ClosedRange<Double>, among faces: [WallFace]) -> Bool {
    [gap.lowerBound, gap.upperBound].allSatisfy { end in
      faces.contains { other in
        let place = other.line.local(line.point(at: end))
        return abs(other.line.direction.dot(line.direction)) < 0.5 && abs(place.y) < 0.1
          && other.seenLength(within: (place.x - 0.6)...(place.x + 0.6)) > 1.15
      }
    }
  }
}
