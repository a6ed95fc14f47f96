import ScanloomCore

/// The sides of faces that an empty ball of radius alpha can rest on (Edelsbrunner and Mücke, 1994).
///
/// Together they wrap the shape: once round a solid, and on both sides of a sheet.
struct AlphaBoundary {
  struct Side {
    /// Anticlockwise when seen from the ball.
    let face: Triangle
    /// Names the connected empty space that the ball is in; 0 is the outside.
    let space: Int32
  }

  let alpha: Float
  private(set) var sides: [Side] = []

  init(of delaunay: Tetrahedralization, alpha: Float) {
    self.alpha = alpha
    let radius = min(Double(alpha) * delaunay.stepsPerUnit, Tetrahedralization.reach * 0x1p32)
    let complex = AlphaComplex(delaunay, radiusSquared: radius * radius)
    let cells = delaunay.cells
    let walls = Parallel.map(cells.count, size: 4096) { cell -> UInt8 in
      guard !complex.isSolid(cell) else { return 0 }
      return (0..<4).reduce(0) { $0 | (complex.blocks(4 * cell + $1) ? 1 << UInt8($1) : 0) }
    }
    var isReached = [Bool](repeating: false, count: cells.count)
    var pending: [Int] = []
    var space: Int32 = 0
    let outside = cells.firstIndex { $0.facing.min() < 0 } ?? 0
    for seed in [outside..<outside + 1, cells.indices].joined()
    where !isReached[seed] && !complex.isSolid(seed) {
      isReached[seed] = true
      pending.append(seed)
      while let cell = pending.popLast() {
        for corner in 0..<4 {
          let next = Int(cells[cell].facing[corner] >> 2)
          if walls[cell] >> UInt8(corner) & 1 == 1 {
            let face = Triangle(truncatingIfNeeded: delaunay.face(of: 4 * cell + corner))
            sides.append(Side(face: face, space: space))
          } else if next >= 0 && !isReached[next] {
            isReached[next] = true
            pending.append(next)
          }
        }
      }
      space += 1
    }
  }
}

/// The cells and faces that are too small for the ball to enter or pass.
private struct AlphaComplex {
  private let delaunay: Tetrahedralization
  private let radiusSquared: Double
  /// Each cell's circumcentre, from its first corner.
  private let centers: [Vector3]

  init(_ delaunay: Tetrahedralization, radiusSquared: Double) {
    self.delaunay = delaunay
    self.radiusSquared = radiusSquared
    centers = Parallel.map(delaunay.cells.count, size: 4096) { cell in
      let corners = delaunay.cells[cell].corners
      func edge(_ end: Int32) -> LatticePoint {
        delaunay.points[Int(end)] - delaunay.points[Int(corners.x)]
      }
      return Self.circumcenter(edge(corners.y), edge(corners.z), edge(corners.w)).narrowed
    }
  }

  func isSolid(_ cell: Int) -> Bool {
    centers[cell].widened.lengthSquared <= radiusSquared
      && Int(delaunay.cells[cell].corners.max()) < delaunay.points.count - 4
  }

  /// Whether the ball cannot leave its empty cell through this side.
  func blocks(_ side: Int) -> Bool {
    let other = Int(delaunay.cells[side >> 2].facing[side & 3])
    guard other >= 0 else { return false }
    if isSolid(other >> 2) { return true }
    let face = delaunay.face(of: side)
    let corner = delaunay.points[Int(face.x)]
    let (u, v) = (delaunay.points[Int(face.y)] - corner, delaunay.points[Int(face.z)] - corner)
    let normal = u.cross(v)
    let sides = u.lengthSquared * v.lengthSquared * (u - v).lengthSquared
    guard Int(face.max()) < delaunay.points.count - 4,
      sides <= 4 * radiusSquared * normal.lengthSquared
    else { return false }
    // The ball must shrink to the face's own circle only if the two centres lie on opposite sides.
    func height(ofCell cell: Int) -> Double {
      let first = delaunay.points[Int(delaunay.cells[cell].corners.x)]
      return (first - corner + centers[cell].widened).dot(normal)
    }
    return height(ofCell: side >> 2) > 0 && height(ofCell: other >> 2) < 0
  }

  /// Of the tetrahedron (0, u, v, w).
  private static func circumcenter(_ u: LatticePoint, _ v: LatticePoint, _ w: LatticePoint)
    -> SIMD3<Double>
  {
    let first: SIMD3<Double> = v.cross(w) * u.lengthSquared + w.cross(u) * v.lengthSquared
    let scaled: SIMD3<Double> = first + u.cross(v) * w.lengthSquared
    // The true volume is a positive whole number, whatever rounding makes of a sliver's.
    return scaled / (2 * max(u.dot(v.cross(w)), 1))
  }
}
