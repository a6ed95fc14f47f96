import ScanloomCore

/// Triangulates a roughly flat polygon by cutting off, one by one, corners that hold no other.
struct EarClipping {
  /// The tests allowed for each corner. Past that a polygon is cut blindly, so none takes long.
  private static let testsPerCorner = 20_000

  private let points: [SIMD2<Double>]
  private var previous, next: [Int]
  /// The corners that turn inwards: only they can lie inside an ear.
  private var reflex: [Int] = []
  private var testsLeft: Int

  /// The n − 2 triangles of an outline, or nil if a fan from its first corner already fits.
  static func triangulate(concave outline: [Vector3]) -> [SIMD3<Int>]? {
    func fanNormal(_ last: Int) -> Vector3 {
      (outline[last - 1] - outline[0]).cross(outline[last] - outline[0])
    }
    let lasts = 2..<outline.count
    let normal = lasts.reduce(Vector3.zero) { $0 + fanNormal($1) }.normalized
    guard lasts.contains(where: { fanNormal($0).dot(normal) < 0 }) else { return nil }
    var clipping = EarClipping(outline, normal: normal)
    return clipping.clipAll()
  }

  private init(_ outline: [Vector3], normal: Vector3) {
    // Dropping the normal's largest axis keeps equal and collinear points exactly so.
    let axis = (0..<3).max { abs(normal[$0]) < abs(normal[$1]) } ?? 0
    let sign: Double = normal[axis] < 0 ? -1 : 1
    points = outline.map { SIMD2(sign * Double($0[(axis + 1) % 3]), Double($0[(axis + 2) % 3])) }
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

  /// Positive where the path through three corners turns left.
  private func turn(_ a: Int, _ b: Int, _ c: Int) -> Double {
    let first = points[b] - points[a]
    let second = points[c] - points[a]
    return first.x * second.y - first.y * second.x
  }
}
