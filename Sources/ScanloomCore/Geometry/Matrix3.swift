/// A 3×3 matrix, stored by columns.
public struct Matrix3: Sendable, Equatable, BitwiseCopyable {
  /// Where the matrix takes the x, y and z axes.
  public var x, y, z: Vector3

  /// The matrix that changes nothing.
  @inlinable public static var identity: Matrix3 {
    Matrix3(columns: Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1))
  }

  /// Makes a matrix from its three columns.
  @inlinable public init(columns x: Vector3, _ y: Vector3, _ z: Vector3) {
    (self.x, self.y, self.z) = (x, y, z)
  }

  /// Makes a matrix from its three rows.
  @inlinable public init(rows first: Vector3, _ second: Vector3, _ third: Vector3) {
    self = Matrix3(columns: first, second, third).transposed
  }

  /// The rotation of a quaternion in x, y, z, w order, which need not have length one.
  public init(quaternion q: SIMD4<Float>) {
    let s = 2 / (q * q).sum()
    self.init(
      rows: Vector3(
        1 - s * (q.y * q.y + q.z * q.z), s * (q.x * q.y - q.z * q.w), s * (q.x * q.z + q.y * q.w)),
      Vector3(
        s * (q.x * q.y + q.z * q.w), 1 - s * (q.x * q.x + q.z * q.z), s * (q.y * q.z - q.x * q.w)),
      Vector3(
        s * (q.x * q.z - q.y * q.w), s * (q.y * q.z + q.x * q.w), 1 - s * (q.x * q.x + q.y * q.y)))
  }

  /// The rotation about `rotationVector` by its length in radians.
  public init(rotationVector: Vector3) {
    let halfAngle = rotationVector.length / 2
    self.init(quaternion: SIMD4(rotationVector.normalized * sin(halfAngle), cos(halfAngle)))
  }

  /// Rows and columns exchanged; for a rotation, its inverse.
  @inlinable public var transposed: Matrix3 {
    Matrix3(columns: Vector3(x.x, y.x, z.x), Vector3(x.y, y.y, z.y), Vector3(x.z, y.z, z.z))
  }

  package var determinant: Float { x.dot(y.cross(z)) }

  /// A rotation's unit quaternion in x, y, z, w order, with w not negative.
  public var quaternion: SIMD4<Float> {
    // Each candidate is the quaternion times one of its own terms; the largest loses least.
    let trace = x.x + y.y + z.z
    let scaled: SIMD4<Float>
    if trace > 0 {
      scaled = SIMD4(y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace)
    } else if x.x >= y.y && x.x >= z.z {
      scaled = SIMD4(1 + 2 * x.x - trace, x.y + y.x, z.x + x.z, y.z - z.y)
    } else if y.y >= z.z {
      scaled = SIMD4(x.y + y.x, 1 + 2 * y.y - trace, y.z + z.y, z.x - x.z)
    } else {
      scaled = SIMD4(z.x + x.z, y.z + z.y, 1 + 2 * z.z - trace, x.y - y.x)
    }
    let unit = scaled / (scaled * scaled).sum().squareRoot()
    return unit.w < 0 ? -unit : unit
  }

  /// A rotation's axis, with the angle in radians (0 to π) as its length.
  public var rotationVector: Vector3 {
    let q = quaternion
    let axis = Vector3(q.x, q.y, q.z)
    return axis.normalized * (2 * atan2(axis.length, q.w))
  }

  /// Applies the matrix to a vector.
  @inlinable @inline(__always)
  public static func * (matrix: Matrix3, vector: Vector3) -> Vector3 {
    let planar: Vector3 = matrix.x * vector.x + matrix.y * vector.y
    return planar + matrix.z * vector.z
  }

  /// The matrix that applies `inner` and then `outer`.
  @inlinable public static func * (outer: Matrix3, inner: Matrix3) -> Matrix3 {
    Matrix3(columns: outer * inner.x, outer * inner.y, outer * inner.z)
  }
}
