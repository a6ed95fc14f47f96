import ScanloomCore

/// A node's placement, in double precision because it may hold survey coordinates.
struct Placement {
  private var x = SIMD3<Double>(1, 0, 0)
  private var y = SIMD3<Double>(0, 1, 0)
  private var z = SIMD3<Double>(0, 0, 1)
  private var translation: SIMD3<Double>

  init(translation: SIMD3<Double>) { self.translation = translation }

  /// Scales, turns by x, y, z and w, and then shifts.
  init(
    translation: SIMD3<Double>, quaternion: SIMD4<Double> = SIMD4(0, 0, 0, 1),
    scale: SIMD3<Double> = .one
  ) {
    self.translation = translation
    let turn = Matrix3(quaternion: SIMD4<Float>(quaternion))
    (x, y, z) = (turn.x.widened * scale.x, turn.y.widened * scale.y, turn.z.widened * scale.z)
  }

  /// From the sixteen numbers of a matrix, by columns.
  init(columns numbers: [Double]) {
    let columns = (0..<4).map { SIMD3<Double>(numbers[4 * $0..<4 * $0 + 3]) }
    (x, y, z, translation) = (columns[0], columns[1], columns[2], columns[3])
  }

  var inverse: Placement {
    let rows = [y.cross(z), z.cross(x), x.cross(y)].map { $0 / x.dot(y.cross(z)) }
    var result = Placement(translation: .zero)
    (result.x, result.y, result.z) = (
      SIMD3(rows.map(\.x)), SIMD3(rows.map(\.y)), SIMD3(rows.map(\.z))
    )
    result.translation = -result.direction(translation)
    return result
  }

  /// Whether the transform turns triangles inside out.
  var isMirror: Bool { x.dot(y.cross(z)) < 0 }

  /// The transform that applies `inner` and then this one.
  func after(_ inner: Placement) -> Placement {
    var result = Placement(translation: point(inner.translation))
    (result.x, result.y, result.z) = (direction(inner.x), direction(inner.y), direction(inner.z))
    return result
  }

  /// The transform for normals, apart from their length.
  var forNormals: Placement {
    var result = Placement(translation: .zero)
    let sign: Double = isMirror ? -1 : 1
    (result.x, result.y, result.z) = (y.cross(z) * sign, z.cross(x) * sign, x.cross(y) * sign)
    return result
  }

  @inline(__always) func point(_ point: SIMD3<Double>) -> SIMD3<Double> {
    direction(point) + translation
  }

  @inline(__always) private func direction(_ vector: SIMD3<Double>) -> SIMD3<Double> {
    let planar: SIMD3<Double> = x * vector.x + y * vector.y
    return planar + z * vector.z
  }
}
