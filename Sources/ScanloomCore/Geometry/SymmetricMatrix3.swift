/// A symmetric 3×3 matrix, such as the scatter of points about their mean.
package struct SymmetricMatrix3: Sendable, Equatable {
  /// The terms xx, yy and zz.
  package var diagonal: SIMD3<Double>
  /// The terms xy, yz and zx.
  package var offDiagonal: SIMD3<Double>

  package init(diagonal: SIMD3<Double> = .zero, offDiagonal: SIMD3<Double> = .zero) {
    (self.diagonal, self.offDiagonal) = (diagonal, offDiagonal)
  }

  /// Adds `weight` times the vector's outer product with itself.
  @inline(__always)
  package mutating func add(outerProductOf vector: SIMD3<Double>, weight: Double = 1) {
    let weighted = vector * weight
    diagonal += weighted * vector
    offDiagonal += weighted * SIMD3(vector.y, vector.z, vector.x)
  }

  /// The eigenvalues in rising order, and their unit eigenvectors as the columns of a rotation.
  ///
  /// For a scatter matrix, `vectors.x` is the normal of the best plane and `vectors.z` the best
  /// line. A zero matrix, or one that is not finite, gives zeros and the identity.
  package var eigen: (values: SIMD3<Double>, vectors: Matrix3) {
    let scale = (diagonal.lengthSquared + offDiagonal.lengthSquared).squareRoot()
    guard scale > 0, scale.isFinite else { return (.zero, .identity) }
    let unit = SymmetricMatrix3(diagonal: diagonal / scale, offDiagonal: offDiagonal / scale)
    // The eigenvalue that stands furthest apart has a well-conditioned vector. The other two come
    // from a rotation in the plane across it, which is exact even where they are equal.
    let (value, isLargest) = unit.outlyingEigenvalue
    let axis = unit.eigenvector(for: value)
    let u = axis.cross(abs(axis.x) < 0.6 ? SIMD3(1, 0, 0) : SIMD3(0, 1, 0)).normalized
    let v = axis.cross(u)
    let (uu, uv, vv) = (u.dot(unit.times(u)), v.dot(unit.times(u)), v.dot(unit.times(v)))
    let (mean, half) = ((uu + vv) / 2, (uu - vv) / 2)
    let gap = (half * half + uv * uv).squareRoot()
    let (alongU, alongV) = half >= 0 ? (half + gap, uv) : (uv, gap - half)
    let major = gap > 1e-100 ? (u * alongU + v * alongV).normalized : u
    let (first, last) = isLargest ? (major.cross(axis), axis) : (axis, major)
    let values =
      isLargest ? SIMD3(mean - gap, mean + gap, value) : SIMD3(value, mean - gap, mean + gap)
    let middle = last.cross(first)
    return (values * scale, Matrix3(columns: first.narrowed, middle.narrowed, last.narrowed))
  }

  @inline(__always)
  private func times(_ vector: SIMD3<Double>) -> SIMD3<Double> {
    let next: SIMD3<Double> = offDiagonal * SIMD3(vector.y, vector.z, vector.x)
    let turned = SIMD3(offDiagonal.z, offDiagonal.x, offDiagonal.y)
    let previous: SIMD3<Double> = turned * SIMD3(vector.z, vector.x, vector.y)
    return diagonal * vector + next + previous
  }

  private var outlyingEigenvalue: (value: Double, isLargest: Bool) {
    let mean = diagonal.sum() / 3
    let (d, o) = (diagonal - mean, offDiagonal)
    let spread = ((d.lengthSquared + 2 * o.lengthSquared) / 6).squareRoot()
    guard spread > 1e-30 else { return (mean, true) }
    let cofactors = SIMD3(o.x, d.y, o.y).cross(SIMD3(o.z, o.y, d.z))
    let determinant = SIMD3(d.x, o.x, o.z).dot(cofactors) / (spread * spread * spread)
    // The largest root of x³ - 3x = |determinant| lies between √3 and 2; Newton's method is quick.
    let target = min(abs(determinant), 2)
    var root: Double = 1.7365 + 0.134 * target
    for _ in 0..<3 {
      let square = root * root
      root -= (root * (square - 3) - target) / (3 * square - 3)
    }
    return determinant >= 0 ? (mean + spread * root, true) : (mean - spread * root, false)
  }

  /// The longest cross product of two rows of the matrix less `value`.
  private func eigenvector(for value: Double) -> SIMD3<Double> {
    let (d, o) = (diagonal - value, offDiagonal)
    let (a, b, c) = (SIMD3(d.x, o.x, o.z), SIMD3(o.x, d.y, o.y), SIMD3(o.z, o.y, d.z))
    let (ab, bc, ca) = (a.cross(b), b.cross(c), c.cross(a))
    var best = ab.lengthSquared > bc.lengthSquared ? ab : bc
    if ca.lengthSquared > best.lengthSquared { best = ca }
    return best.lengthSquared > 0 ? best.normalized : SIMD3(0, 0, 1)
  }
}
