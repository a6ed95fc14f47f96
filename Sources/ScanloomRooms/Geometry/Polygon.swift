import ScanloomCore

/// Borders: outer ones with a positive area, and those of holes with a negative.
extension [[Point]] {
  /// Whether a point is inside an outer border, and in none of its holes.
  func enclose(_ point: Point) -> Bool { !count { $0.encloses(point) }.isMultiple(of: 2) }

  /// Each outer border, followed by its holes.
  var regions: [[[Point]]] {
    var regions = filter { $0.signedArea > 0 }.sorted { $0.signedArea < $1.signedArea }.map { [$0] }
    for hole in self where hole.signedArea < 0 {
      let side = hole.sides[0]
      let probe = side.line.point(at: side.length / 2, aside: 1e-4)
      guard let owner = regions.firstIndex(where: { $0[0].encloses(probe) }) else { continue }
      regions[owner].append(hole)
    }
    return regions
  }
}

/// Polygons, as their corners.
extension [Point] {
  var sides: [Segment] { indices.map { Segment(start: self[$0], end: self[($0 + 1) % count]) } }

  var signedArea: Double {
    sides.reduce(0) { $0 + ($1.start - self[0]).cross($1.end - self[0]) / 2 }
  }

  /// The mean of the corners.
  var middle: Point { reduce(Point.zero, +) / Double(Swift.max(count, 1)) }

  /// Whether no two sides cross.
  var isSimple: Bool {
    let sides = sides
    return sides.indices.allSatisfy { index in
      !sides[..<index].contains { $0.crosses(sides[index]) }
    }
  }

  func encloses(_ point: Point) -> Bool {
    var isInside = false
    for index in indices {
      let (a, b) = (self[index], self[index + 1 == count ? 0 : index + 1])
      guard (a.y > point.y) != (b.y > point.y) else { continue }
      if ((b - a).cross(point - a) > 0) == (b.y > a.y) { isInside.toggle() }
    }
    return isInside
  }

  /// Whether it shares any area with another polygon.
  func overlaps(polygon other: [Point]) -> Bool {
    let others = other.sides
    return sides.contains { side in others.contains { $0.crosses(side) } }
      || other.contains(where: encloses) || contains(where: other.encloses)
      || encloses(other.middle) && other.encloses(other.middle)
  }

  /// The first side that runs through another polygon's floor, and not just along its edge.
  func firstSide(through contains: (Point) -> Bool) -> Int? {
    let allowedDepth = Segment.deepestOverlap
    return sides.firstIndex { side in
      stride(from: allowedDepth, to: side.length - allowedDepth, by: allowedDepth).contains {
        let inside = side.line.point(at: $0, aside: allowedDepth)
        return contains(inside) && encloses(inside)
      }
    }
  }

  /// Whether either of two polygons runs through the other.
  func intrudes(on other: [Point]) -> Bool {
    firstSide(through: other.encloses) != nil || other.firstSide(through: encloses) != nil
  }

  /// With each side moved outwards.
  func outset(by distance: Double) -> [Point] {
    let directions = sides.map(\.direction)
    return indices.map { index in
      let (before, after) = (directions[(index + count - 1) % count], directions[index])
      let reach: Double = distance / Swift.max(1 + before.dot(after), 0.5)
      return self[index] - (before + after).turned * reach
    }
  }

  /// Without the corners at which it runs straight on, or turns straight back.
  func withoutIdleCorners(tolerance: Double = 0.004) -> [Point] {
    var corners = self
    while corners.count > 2,
      let idle = corners.indices.first(where: { index in
        let before = corners[(index + corners.count - 1) % corners.count] - corners[index]
        let after = corners[(index + 1) % corners.count] - corners[index]
        return abs(before.cross(after)) <= tolerance * Swift.max(before.length, after.length)
      })
    {
      corners.remove(at: idle)
    }
    return corners
  }
}
