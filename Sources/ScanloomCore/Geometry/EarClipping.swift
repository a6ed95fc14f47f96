/// Triangulates a roughly flat polygon by cutting off, one by one, corners that hold no other.
package struct EarClipping {
  /// The tests allowed for each corner. Past that a polygon is cut blindly, so none takes long.
  private static let testsPerCorner = 20_000

  private let points: [SIMD2<Double>]
  private var previous, next: [Int]
  /// The corners that turn inwards: only they can lie inside an ear.
  private var reflex: [Int] = []
  private var testsLeft: Int

  /// The n − 2 triangles of an outline, or nil if a fan from its first corner already fits.
  package static func triangulate(concave outline: [Vector3]) -> [SIMD3<Int>]? {
    func fanNormal(_ last: Int) -> Vector3 {
      (outline[last - 1] - outline[0]).cross(outline[last] - outline[0])
    }
    let lasts = 2..<outline.count
    let normal = lasts.reduce(Vector3.zero) { $0 + fanNormal($1) }.normalized
    guard lasts.contains(where: { fanNormal($0).dot(normal) < 0 }) else { return nil }
    var clipping = EarClipping(outline, normal: normal)
    return clipping.clipAll()
  }

  /// The triangles of the flat region that `loops` bound, as indices into `points`. Seen against
  /// `normal`, outlines run anticlockwise and holes clockwise. A hole in no outline is left out.
  package static func triangulate(loops: [[Int]], of points: [Vector3], normal: Vector3) -> [SIMD3<
    Int
  >] {
    let flat = projected(points, along: normal)
    let areas = loops.map { loop in
      loop.indices.reduce(0) {
        $0 + turn(flat[loop[0]], flat[loop[$1]], flat[loop[($1 + 1) % loop.count]])
      }
    }
    var outlines = loops.indices.filter { areas[$0] > 0 }.sorted { areas[$0] < areas[$1] }.map {
      loops[$0]
    }
    // From right to left, so that no bridge has to cross a hole that is still loose.
    let holes = loops.indices.filter { areas[$0] <= 0 }.map { number -> [Int] in
      let loop = loops[number]
      let start = loop.indices.max { flat[loop[$0]].x < flat[loop[$1]].x } ?? 0
      return Array(loop[start...] + loop[..<start])
    }.sorted { flat[$0[0]].x > flat[$1[0]].x }
    for hole in holes {
      for owner in outlines.indices {
        guard let place = bridge(from: flat[hole[0]], to: outlines[owner].map { flat[$0] }) else {
          continue
        }
        outlines[owner].insert(contentsOf: hole + [hole[0], outlines[owner][place]], at: place + 1)
        break
      }
    }
    return outlines.flatMap { outline in
      var clipping = EarClipping(outline.map { points[$0] }, normal: normal)
      return clipping.clipAll().map { SIMD3(outline[$0.x], outline[$0.y], outline[$0.z]) }
    }
  }

  /// The nearest corner on its right that `point` can see, if it lies inside the outline.
  private static func bridge(from point: SIMD2<Double>, to outline: [SIMD2<Double>]) -> Int? {
    let edges = outline.indices.map { (outline[$0], outline[($0 + 1) % outline.count]) }
    let crossings = edges.count { a, b in
      (a.y > point.y) != (b.y > point.y) && (turn(a, b, point) > 0) == (b.y > a.y)
    }
    guard crossings % 2 == 1 else { return nil }
    let distances = outline.map { (($0 - point) * ($0 - point)).sum() }
    let order = outline.indices.filter { outline[$0].x >= point.x }.sorted {
      distances[$0] < distances[$1]
    }
    return order.first { corner in
      let (before, here) = edges[(corner + edges.count - 1) % edges.count]
      let (isLeftOfIn, isLeftOfOut) = (
        turn(before, here, point) > 0, turn(here, edges[corner].1, point) > 0
      )
      let isConvex = turn(before, here, edges[corner].1) > 0
      return (isConvex ? isLeftOfIn && isLeftOfOut : isLeftOfIn || isLeftOfOut)
        && !edges.contains { a, b in
          a != here && b != here && turn(point, here, a) * turn(point, here, b) <= 0
            && turn(a, b, point) * turn(a, b, here) < 0
        }
    } ?? order.first
  }

  /// Dropping the normal's largest axis keeps equal and collinear points exactly so.
  private static func projected(_ points: [Vector3], along normal: Vector3) -> [SIMD2<Double>] {
    let axis = (0..<3).max { abs(normal[$0]) < abs(normal[$1]) } ?? 0
    let sign: Double = normal[axis] < 0 ? -1 : 1
    return points.map { SIMD2(sign * Double($0[(axis + 1) % 3]), Double($0[(axis + 2) % 3])) }
  }

  private init(_ outline: [Vector3], normal: Vector3) {
    points = Self.projected(outline, along: normal)
    let count = outline.count
    previous = (0..<count).map { ($0 + count - 1) % count }
    next = (0..<count).map { ($0 + 1) % count }
    testsLeft = Self.testsPerCorner * count
    reflex = (0..<count).filter { turn(previous[$0], $0, next[$0]) <= 0 }
  }

  private mutating func clipAll() -> [SIMD3<Int>] {
    var triangles: [SIMD3<Int>] = []
    var corner = 0
    for remaining in (3...points.count).reversed() {
      // An outline that crosses itself may have no ear; it then loses any corner.
      for _ in 0..<remaining {
        if testsLeft <= 0 || isEar(corner) { break }
        corner = next[corner]
      }
      let (before, after) = (previous[corner], next[corner])
      triangles.append(SIMD3(before, corner, after))
      (next[before], previous[after], next[corner]) = (after, before, -1)
      corner = next[after]
    }
    return triangles
  }

  private mutating func isEar(_ b: Int) -> Bool {
    let (a, c) = (previous[b], next[b])
    testsLeft -= 1
    guard turn(a, b, c) > 0 else { return false }
    testsLeft -= reflex.count
    return !reflex.contains { other in
      // An outline that reaches a hole through a slit passes some places twice.
      let point = points[other]
      return next[other] >= 0 && turn(a, b, other) >= 0 && turn(b, c, other) >= 0
        && turn(c, a, other) >= 0 && point != points[a] && point != points[b] && point != points[c]
    }
  }

  private func turn(_ a: Int, _ b: Int, _ c: Int) -> Double {
    Self.turn(points[a], points[b], points[c])
  }

  /// Positive where the path through three points turns left.
  private static func turn(_ a: SIMD2<Double>, _ b: SIMD2<Double>, _ c: SIMD2<Double>) -> Double {
    let (first, second) = (b - a, c - a)
    return first.x * second.y - first.y * second.x
  }
}
