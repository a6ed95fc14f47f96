import ScanloomCore

/// A wall seen from its room: x runs along it and y up from the floor.
struct Elevation {
  private static let pixelSize = 0.05
  /// Samples this far into the room belong to the wall: frames, skirting and pictures.
  private static let slab: ClosedRange<Double> = -0.045...0.07

  private let wall: Segment
  private let storey: Storey
  /// Samples on the wall, behind it, and in the room before it.
  private var surface: [Point] = [], behind: [Point] = []
  private var isSolid: Raster<Bool>
  private var isHidden: Raster<Bool>
  private var spacing = 0.0

  init(of wall: Segment, in storey: Storey) {
    (self.wall, self.storey) = (wall, storey)
    let top = storey.ceilingHeight ?? 3
    isSolid = Raster(
      width: Int(wall.length / Self.pixelSize) + 1, height: Int(top / Self.pixelSize),
      repeating: false)
    isHidden = isSolid
    var sizes: [Double] = []
    storey.forEachSample(along: wall.line, span: -0.2...wall.length + 0.2, aside: -0.4...0.8) {
      _, sample, place in
      guard sample.height > 0.08, sample.height < top - 0.04 else { return }
      let point = Point(place.x, sample.height)
      if Self.slab.contains(place.y) {
        surface.append(point)
        sizes.append(sample.size)
        Self.mark(point, size: sample.size, in: &isSolid)
      } else if place.y < 0 {
        behind.append(point)
      } else {
        Self.mark(point, size: sample.size, in: &isHidden)
      }
    }
    spacing = sizes.quantile(0.5) ?? 0
  }

  private static func mark(_ point: Point, size: Double, in raster: inout Raster<Bool>) {
    func pixels(_ center: Double, below limit: Int) -> Range<Int> {
      let (low, high) = ((center - size / 2) / pixelSize, (center + size / 2) / pixelSize)
      return (Int(floor(low))..<Int(floor(high)) + 1).clamped(to: 0..<limit)
    }
    for y in pixels(point.y, below: raster.height) {
      for x in pixels(point.x, below: raster.width) { raster[x, y] = true }
    }
  }

  /// The stretches with no wall at any height.
  func unknownSpans(besides openings: [FloorPlan.Opening]) -> [ClosedRange<Double>] {
    let seen = surface.map(\.x).runs(maxGap: 0.3) + openings.map { wall.line.span(of: $0.segment) }
    return (0...wall.length).subtracting(seen).filter { $0.length > max(0.3, 3 * spacing) }
  }

  /// The holes in the wall that have the size and the straight edges of a door or window.
  func openings() -> [FloorPlan.Opening] {
    var (taken, found): (Raster<Bool>, [FloorPlan.Opening]) = (isSolid, [])
    while let (columns, rows) = Self.largestHole(in: taken) {
      var hidden = 0
      for y in rows {
        for x in columns {
          taken[x, y] = true
          if isHidden[x, y] { hidden += 1 }
        }
      }
      let corners = [(columns.lowerBound, rows.lowerBound), (columns.upperBound, rows.upperBound)]
      let hole = Rectangle(around: corners.map { Point(Double($0), Double($1)) * Self.pixelSize })
      let hiddenShare = Double(hidden) / Double(columns.count * rows.count)
      if let opening = opening(at: hole, hiddenShare: hiddenShare) { found.append(opening) }
    }
    return found
  }

  private func opening(at hole: Rectangle, hiddenShare: Double) -> FloorPlan.Opening? {
    let (left, right) = (edge(of: hole, axis: 0, sign: -1), edge(of: hole, axis: 0, sign: 1))
    let (bottom, top) = (edge(of: hole, axis: 1, sign: -1), edge(of: hole, axis: 1, sign: 1))
    let span = ClosedRange(between: left.place, right.place).clamped(to: 0...wall.length)
    let ends = wall.line.segment(span)
    let straightness: [Double] = [left, right, top, bottom].map(\.straightness)
    let rim = Rectangle(around: [hole.low, hole.high], margin: 0.12)
    let recessed = behind.filter { all($0 .> rim.low) && all($0 .< rim.high) }.count
    // The sides of a recess, or whatever lies in it, show that the scanner looked into the hole.
    let isRecess = Double(recessed) * spacing * spacing > 0.02 * hole.size.sum()
    guard hole.low.y > 0.2 else {
      let floor = storey.levelCover(
        along: wall.line, span: span, aside: -0.4...(-0.05), heights: -0.1...0.1)
      let hasTop = top.straightness > 0.6 && top.place > 1.75
      let isFramed = hasTop && min(left.straightness, right.straightness) > 0.7
      let isPassage = floor > 0.6 && min(left.straightness, right.straightness) > 0.3
      guard span.length > 0.55, hole.high.y > 1.5,
        isPassage || (isFramed && isRecess && hiddenShare < 0.5)
      else { return nil }
      return .init(
        start: ends.start, end: ends.end, heightMeters: hasTop ? top.place : nil, sillMeters: 0)
    }
    let ranked = straightness.sorted()
    let isPartlyFramed = isRecess && hole.size.min() > 0.5 && ranked[1] > 0.6 && ranked[0] > 0.2
    let isFramed = ranked[0] > 0.85 || isPartlyFramed
    // A hole of a few samples' width, or one at the very end of the wall, is more likely unscanned.
    let isClear = hole.size.min() > 10 * spacing && hole.low.x > 0 && hole.high.x < wall.length
    guard isFramed, isClear, top.place > 1.4, hiddenShare < (isRecess ? 0.7 : 0.3) else {
      return nil
    }
    return .init(
      start: ends.start, end: ends.end, heightMeters: top.place - bottom.place,
      sillMeters: bottom.place)
  }

  /// Where the wall starts on one side of a hole, and the share of that side that agrees.
  private func edge(of hole: Rectangle, axis: Int, sign: Double) -> (
    place: Double, straightness: Double
  ) {
    let (border, other) = (sign > 0 ? hole.high[axis] : hole.low[axis], 1 - axis)
    let bandWidth = max(0.06, 2 * spacing)
    let bandCount = max(1, Int((hole.size[other] - 0.1) / bandWidth))
    var gaps = [Double](repeating: .infinity, count: bandCount)
    for point in surface {
      let band = Int(floor((point[other] - hole.low[other] - 0.05) / bandWidth))
      let gap = sign * (point[axis] - border)
      if gaps.indices.contains(band) && gap > -0.05 { gaps[band] = min(gaps[band], gap) }
    }
    guard let gap = gaps.filter({ $0 < 0.25 }).quantile(0.4) else { return (border, 0) }
    let agreeing = gaps.filter { abs($0 - gap) < max(0.04, spacing) }.count
    return (border + sign * gap, Double(agreeing) / Double(bandCount))
  }

  /// The largest empty rectangle whose sides are 35 cm or more.
  private static func largestHole(in taken: Raster<Bool>) -> (Range<Int>, Range<Int>)? {
    let minSide = 7
    var depths = [Int](repeating: 0, count: taken.width + 1)
    var (best, bestArea): ((Range<Int>, Range<Int>)?, Int) = (nil, 0)
    for y in 0..<taken.height {
      for x in 0..<taken.width { depths[x] = taken[x, y] ? 0 : depths[x] + 1 }
      var rising: [Int] = []
      for x in depths.indices {
        while let last = rising.last, depths[last] >= depths[x] {
          rising.removeLast()
          let (columns, depth) = ((rising.last ?? -1) + 1..<x, depths[last])
          if min(columns.count, depth) >= minSide && columns.count * depth > bestArea {
            (best, bestArea) = ((columns, y + 1 - depth..<y + 1), columns.count * depth)
          }
        }
        rising.append(x)
      }
    }
    return best
  }
}
