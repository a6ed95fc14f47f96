import ScanloomCore

/// A wall seen from its room: x runs along it and y up from the floor.
struct Elevation {
  private static let pixelSize = 0.05
  /// Samples this far into the room belong to the wall: frames, skirting and pictures.
  private static let slab: ClosedRange<Double> = -0.045...0.07
  /// The share of an edge that must be straight for it to count as made, with no other evidence.
  private static let crispEdge = 0.85

  private let wall: Segment
  private let storey: StoreyScan
  /// Samples on the wall, and behind it.
  private var surface: [Point] = [], behind: [Point] = []
  /// Where there is surface on the wall, in the room before it, and behind it.
  private var isSolid, isHidden, isBacked: Raster<Bool>
  private var spacing = 0.0

  init(of wall: Segment, in storey: StoreyScan) {
    (self.wall, self.storey) = (wall, storey)
    let top = storey.ceilingHeight ?? 3
    isSolid = Raster(
      width: Int(wall.length / Self.pixelSize) + 1, height: Int(top / Self.pixelSize),
      repeating: false)
    (isHidden, isBacked) = (isSolid, isSolid)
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
        Self.mark(point, size: sample.size, in: &isBacked)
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
    var (taken, found): (Raster<Bool>, [FloorPlan.Opening]) = (solidWithoutBars(), [])
    while let (columns, rows) = Self.largestHole(in: taken) {
      for y in rows {
        for x in columns { taken[x, y] = true }
      }
      let hole = hole(columns: columns, rows: rows)
      if let opening = hole.box.low.y > 0.2 ? window(in: hole) : door(in: hole) {
        found.append(opening)
      }
    }
    for door in DoorLeaves(in: wall, of: storey).doors {
      let span = wall.line.span(of: door.segment)
      // Behind a wardrobe only the wall's far face is seen, and that too is set back.
      let columns = Int(span.lowerBound / Self.pixelSize)..<Int(span.upperBound / Self.pixelSize)
      let upperHalf = Int(1 / Self.pixelSize)..<Int(1.8 / Self.pixelSize)
      guard Self.share(of: isHidden, columns, upperHalf) < 0.5,
        !found.contains(where: { wall.line.span(of: $0.segment).overlap(with: span) > 0.1 })
      else { continue }
      found.append(door)
    }
    return found
  }

  /// Leaves out what is narrow and has a gap on either side, so that a window's panes are one hole.
  private func solidWithoutBars() -> Raster<Bool> {
    let (maxBar, minPane) = (3, 6)
    var solid = isSolid
    for y in 0..<solid.height {
      let runs = (0..<solid.width).filter { isSolid[$0, y] }.map(Double.init).runs(maxGap: 1)
        .map { Int($0.lowerBound)..<Int($0.upperBound) + 1 }
      for index in runs.indices.dropFirst().dropLast() where runs[index].count <= maxBar {
        let before = runs[index].lowerBound - runs[index - 1].upperBound
        let after = runs[index + 1].lowerBound - runs[index].upperBound
        guard min(before, after) >= minPane else { continue }
        for x in runs[index] { solid[x, y] = false }
      }
    }
    return solid
  }

  /// Where the wall starts on one side of a hole, and the share of that side that agrees.
  private typealias Edge = (place: Double, straightness: Double)

  /// A rectangle in which no wall was seen.
  private struct Hole {
    let box: Rectangle
    let left, right, bottom, top: Edge
    let span: ClosedRange<Double>
    /// How much of it has something in front, and something close behind.
    let hiddenShare, backedShare: Double
    /// Whether the wall's other face was seen beside it.
    let isInInnerWall: Bool
    /// The sides of a recess, or whatever lies in it, show that the scanner looked into the hole.
    let isRecess: Bool
    /// A hole that reaches the wall's end is more likely unscanned.
    let isClearOfCorners: Bool
  }

  private static func share(of raster: Raster<Bool>, _ columns: Range<Int>, _ rows: Range<Int>)
    -> Double
  {
    let (columns, rows) = (
      columns.clamped(to: 0..<raster.width), rows.clamped(to: 0..<raster.height)
    )
    let count = rows.reduce(0) { sum, y in sum + columns.count { raster[$0, y] } }
    return Double(count) / Double(max(1, columns.count * rows.count))
  }

  private func hole(columns: Range<Int>, rows: Range<Int>) -> Hole {
    func share(of raster: Raster<Bool>, _ columns: Range<Int>) -> Double {
      Self.share(of: raster, columns, rows)
    }
    let corners = [(columns.lowerBound, rows.lowerBound), (columns.upperBound, rows.upperBound)]
    let box = Rectangle(around: corners.map { Point(Double($0), Double($1)) * Self.pixelSize })
    let flanks = [columns.lowerBound - 8, columns.upperBound + 4].map { $0..<$0 + 4 }
    let (left, right) = (edge(of: box, axis: 0, sign: -1), edge(of: box, axis: 0, sign: 1))
    let rim = Rectangle(around: [box.low, box.high], margin: 0.12)
    let recessed = behind.count { all($0 .> rim.low) && all($0 .< rim.high) }
    return Hole(
      box: box, left: left, right: right, bottom: edge(of: box, axis: 1, sign: -1),
      top: edge(of: box, axis: 1, sign: 1),
      span: ClosedRange(between: left.place, right.place).clamped(to: 0...wall.length),
      hiddenShare: share(of: isHidden, columns), backedShare: share(of: isBacked, columns),
      isInInnerWall: flanks.contains { share(of: isBacked, $0) > 0.7 },
      isRecess: Double(recessed) * spacing * spacing > 0.02 * box.size.sum(),
      isClearOfCorners: box.low.x > 0 && box.high.x < wall.length)
  }

  /// A wardrobe also leaves a hole of this shape, with the next room behind it, but it hides the
  /// hole and the floor at its foot.
  private func door(in hole: Hole) -> FloorPlan.Opening? {
    func floor(_ aside: ClosedRange<Double>) -> Double {
      storey.levelCover(along: wall.line, span: hole.span, aside: aside, heights: -0.1...0.1)
    }
    let hasThreshold = floor(0...0.15) > 0.5
    let hasTop = hole.top.straightness > 0.6 && hole.top.place > 1.75
    let sides = min(hole.left.straightness, hole.right.straightness)
    let isOpen =
      hasThreshold && floor(-0.4...(-0.05)) > 0.6 && sides > 0.3
      && min(hole.hiddenShare, hole.backedShare) < 0.5
    let isInView =
      hasThreshold ? hole.hiddenShare < 0.5 : hole.hiddenShare < 0.2 && hole.isClearOfCorners
    let isFramed = hasTop && sides > 0.7 && hole.isRecess && isInView
    // What the scanner missed has ragged edges, or something in front of it.
    let edges = [hole.left, hole.right, hole.top].map(\.straightness).sorted()
    let isCutOut =
      hasTop && hasThreshold && edges[1] > Self.crispEdge && edges[0] > 0.5
      && hole.isClearOfCorners && max(hole.hiddenShare, hole.backedShare) < 0.2
    guard hole.span.length > 0.55, hole.box.high.y > 1.5, isOpen || isFramed || isCutOut else {
      return nil
    }
    let ends = wall.line.segment(hole.span)
    return .init(
      start: ends.start, end: ends.end, heightMeters: hasTop ? hole.top.place : nil, sillMeters: 0)
  }

  private func window(in hole: Hole) -> FloorPlan.Opening? {
    let ranked = [hole.left, hole.right, hole.top, hole.bottom].map(\.straightness).sorted()
    let shortSide = hole.box.size.min()
    let isPartlyFramed = hole.isRecess && shortSide > 0.5 && ranked[1] > 0.6 && ranked[0] > 0.2
    // The fourth edge may be worn by fusion, or be the room's corner.
    let isCutOut = ranked[1] > Self.crispEdge && (ranked[0] > 0.5 || !hole.isClearOfCorners)
    guard isCutOut || isPartlyFramed && hole.isClearOfCorners, shortSide > 10 * spacing,
      hole.top.place > 1.4, hole.hiddenShare < (hole.isRecess ? 0.7 : 0.3),
      !hole.isInInnerWall || hole.backedShare < 0.5
    else { return nil }
    let ends = wall.line.segment(hole.span)
    return .init(
      start: ends.start, end: ends.end, heightMeters: hole.top.place - hole.bottom.place,
      sillMeters: hole.bottom.place)
  }

  private func edge(of hole: Rectangle, axis: Int, sign: Double) -> Edge {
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
