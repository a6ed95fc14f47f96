import ScanloomCore

/// A face projected on a chart's plane. Seen with y down, its corners run anticlockwise.
struct FlatTriangle {
  var a, b, c: Vector2

  var center: Vector2 { (a + b + c) / 3 }
  var low: Vector2 { Vector2(min(a.x, b.x, c.x), min(a.y, b.y, c.y)) }
  var high: Vector2 { Vector2(max(a.x, b.x, c.x), max(a.y, b.y, c.y)) }

  /// Positive if `point` is on the inner side of the edge; the edge's length times the distance.
  @inline(__always)
  static func side(of point: Vector2, from start: Vector2, to end: Vector2) -> Float {
    let (edge, offset) = (end - start, point - start)
    return edge.y * offset.x - edge.x * offset.y
  }

  /// Slightly smaller, so that it no longer touches its neighbours.
  var shrunk: FlatTriangle {
    let pull: Vector2 = center * 0.03
    return FlatTriangle(a: a * 0.97 + pull, b: b * 0.97 + pull, c: c * 0.97 + pull)
  }

  func overlaps(_ other: FlatTriangle) -> Bool { !excludes(other) && !other.excludes(self) }

  /// Whether one of the edges has all of `other` outside it.
  private func excludes(_ other: FlatTriangle) -> Bool {
    func isOutside(_ start: Vector2, _ end: Vector2) -> Bool {
      Self.side(of: other.a, from: start, to: end) <= 0
        && Self.side(of: other.b, from: start, to: end) <= 0
        && Self.side(of: other.c, from: start, to: end) <= 0
    }
    return isOutside(a, b) || isOutside(b, c) || isOutside(c, a)
  }
}

/// The part of its plane that a growing chart covers. It stops a surface that winds over itself,
/// such as a ramp above a floor, from using the same texels twice.
struct ChartFootprint {
  private static let side = 40

  private let reachMeters: Float
  private var triangles: [FlatTriangle] = []
  /// For each, its least x and y and then its greatest, negated.
  private var boxes: [SIMD4<Float>] = []
  /// For each cell of a grid around the seed, the last of its entries, or -1.
  private var lastEntries = [Int32](repeating: -1, count: side * side)
  private var entries: [(cell: Int32, triangle: Int32, previous: Int32)] = []

  init(reachMeters: Float) { self.reachMeters = reachMeters }

  mutating func clear() {
    for entry in entries { lastEntries[Int(entry.cell)] = -1 }
    entries.removeAll(keepingCapacity: true)
    triangles.removeAll(keepingCapacity: true)
    boxes.removeAll(keepingCapacity: true)
  }

  /// Adds the triangle unless it is out of reach or covers an earlier one.
  mutating func claim(_ whole: FlatTriangle) -> Bool {
    let center = whole.center
    guard triangles.isEmpty || max(abs(center.x), abs(center.y)) < reachMeters else { return false }
    let triangle = whole.shrunk
    let (low, high) = (triangle.low, triangle.high)
    let limits = SIMD4(lowHalf: high, highHalf: -low)
    let (columns, rows) = (cell(low.x)...cell(high.x), cell(low.y)...cell(high.y))
    for row in rows {
      for column in columns where isCovered(triangle, limits: limits, in: row * Self.side + column)
      { return false }
    }
    for row in rows {
      for column in columns {
        let cell = row * Self.side + column
        entries.append((Int32(cell), Int32(triangles.count), lastEntries[cell]))
        lastEntries[cell] = Int32(entries.count - 1)
      }
    }
    triangles.append(triangle)
    boxes.append(SIMD4(lowHalf: low, highHalf: -high))
    return true
  }

  private func isCovered(_ triangle: FlatTriangle, limits: SIMD4<Float>, in cell: Int) -> Bool {
    var entry = Int(lastEntries[cell])
    while entry >= 0 {
      let other = Int(entries[entry].triangle)
      if all(boxes[other] .< limits), triangles[other].overlaps(triangle) { return true }
      entry = Int(entries[entry].previous)
    }
    return false
  }

  private func cell(_ meters: Float) -> Int {
    let side = Float(Self.side)
    return Int(((meters / reachMeters + 1) * side / 2).clamped(to: 0...side - 1))
  }
}
