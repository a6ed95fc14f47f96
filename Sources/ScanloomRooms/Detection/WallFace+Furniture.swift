import ScanloomCore

/// Tells the fronts of furniture from walls.
extension WallFace {
  /// Furniture ends at least this far below the ceiling, and below the wall behind it.
  private static let headroom = 0.15
  /// How far the front of a shelf or a wardrobe stands before its wall.
  private static let furnitureDepths = 0.18...0.9
  /// A low face may be as near to its wall as a radiator is.
  private static let radiatorDepth = 0.07
  /// The ceiling is looked for this far to either side of a face.
  private static let roofReach = 0.12
  /// The narrowest cupboard, and the shortest glazed wall.
  private static let (leastCupboardWidth, leastGlazedLength) = (0.3, 2.0)

  /// The members without the stretches that are low and have ceiling over them: the fronts of
  /// cupboards that happen to be in line with a wall.
  static func withoutLowFronts(_ members: [Int], along line: Line, in storey: StoreyScan) -> [Int] {
    let places = members.map { line.local(storey.samples[$0].point).x }
    guard let first = places.min(), let last = places.max() else { return members }
    let tall = zip(members, places)
      .filter { storey.samples[$0.0].height > barrierHeights.middle }.map(\.1)
    let fronts = (first...last).subtracting(tall.runs(maxGap: leastCupboardWidth)).filter {
      $0.length > leastCupboardWidth && roofedShare(of: $0, along: line, in: storey) > 0.5
    }
    return zip(members, places).filter { _, place in !fronts.contains { $0.contains(place) } }
      .map(\.0)
  }

  /// How much of a stretch has ceiling on both its sides.
  private static func roofedShare(
    of stretch: ClosedRange<Double>, along line: Line, above height: Double = 0,
    in storey: StoreyScan
  ) -> Double {
    let heights = max(height, StoreyScan.lowestCeiling)...Double.infinity
    let covers = [-roofReach...0.0, 0.0...roofReach].map {
      storey.levelCover(along: line, span: stretch, aside: $0, heights: heights)
    }
    return min(covers[0], covers[1])
  }

  func roofedShare(of stretch: ClosedRange<Double>, above height: Double, in storey: StoreyScan)
    -> Double
  {
    Self.roofedShare(of: stretch, along: line, above: height, in: storey)
  }

  func reachesCeiling(of storey: StoreyScan) -> Bool {
    heights.upperBound + Self.headroom > storey.ceilingHeight ?? .infinity
  }

  /// Furniture stops short of the ceiling, which is seen above it, or of a wall close behind it.
  func isFurniture(in storey: StoreyScan, among faces: [WallFace]) -> Bool {
    guard !reachesCeiling(of: storey) else { return false }
    let above = heights.upperBound + Self.headroom
    let roofed = runs.reduce(0) { $0 + $1.length * roofedShare(of: $1, above: above, in: storey) }
    let nearest = isHigh ? Self.furnitureDepths.lowerBound : Self.radiatorDepth
    let depths = nearest...Self.furnitureDepths.upperBound
    let behind = faces.filter { other in
      let offset = line.local(other.line.point(at: other.line.local(line.point(at: span.middle)).x))
      return other.heights.upperBound > above && other.isParallel(to: line)
        && other.faces(like: line)
        && depths.contains(isTwoSided ? abs(offset.y) : -offset.y)
    }
    func seenLength(of other: WallFace, within margin: Double) -> Double {
      other.seenLength(within: other.line.span(of: line.segment(span.widened(by: margin))))
    }
    guard roofed > self.seenLength / 2 else {
      return behind.contains { seenLength(of: $0, within: 0) > span.length / 2 }
    }
    // The ceiling is also seen on both sides of a glazed wall. Unlike furniture, that is long and
    // tall, with no wall close behind it and no floor farther off on its other side.
    let depth = Self.furnitureDepths.upperBound
    let floors = [-1.0, 1].map { side in
      let beyond = ClosedRange(between: side * depth, side * (depth + Self.leastCupboardWidth))
      return storey.levelCover(along: line, span: span, aside: beyond, heights: .floorHeights)
    }
    let isGlazing =
      isBarrier && self.seenLength > Self.leastGlazedLength && min(floors[0], floors[1]) < 0.25
      && !behind.contains { seenLength(of: $0, within: depth) > depth }
    return !isGlazing
  }
}
