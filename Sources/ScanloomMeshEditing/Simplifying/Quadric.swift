import ScanloomCore

/// A weighted sum of squared distances to planes, `xᵀAx + 2b·x + c` (Garland and Heckbert, 1997).
///
/// `x` is an offset from a nearby point, which is what lets 32-bit floats suffice.
struct Quadric {
  /// A's xx, yy and zz.
  private var diagonal = Vector3.zero
  /// A's xy, yz and zx.
  private var across = Vector3.zero
  private var linear = Vector3.zero
  private var constant: Float = 0

  /// The sum of the planes' weights, each times its normal's squared length.
  @inline(__always) var weight: Float { diagonal.x + diagonal.y + diagonal.z }

  /// Adds `weight × (normal · (x − point))²`.
  @inline(__always)
  mutating func addPlane(normal: Vector3, through point: Vector3, weight: Float) {
    let weighted = normal * weight
    let offset = normal.dot(point)
    diagonal += weighted * normal
    across += weighted * normal.rotatedLeft
    linear -= weighted * offset
    constant += weight * offset * offset
  }

  /// The sum of two vertices' quadrics, whose planes pass through them, about their midpoint.
  @inline(__always)
  init(_ first: Quadric, _ second: Quadric, halfEdge: Vector3) {
    let (firstPull, secondPull) = (first.applied(to: halfEdge), second.applied(to: halfEdge))
    diagonal = first.diagonal + second.diagonal
    across = first.across + second.across
    linear = firstPull - secondPull
    constant = halfEdge.dot(firstPull + secondPull)
  }

  init() {}

  @inline(__always)
  func error(at x: Vector3) -> Float {
    let slope: Vector3 = applied(to: x) + linear + linear
    return max(0, x.dot(slope) + constant)
  }

  /// The point of least error, staying near zero in directions that the planes leave free.
  ///
  /// A damped solve keeps flat and straight parts stable; repeating it removes the damping's bias
  /// in the directions that the planes do fix, so that corners stay exact.
  @inline(__always)
  func minimum(refinements: Int) -> Vector3 {
    let damping: Float = 0.002
    guard weight > .leastNormalMagnitude else { return .zero }
    let scale = 1 / weight
    let d: Vector3 = diagonal * scale + damping
    let e: Vector3 = across * scale
    var inverse = Quadric()
    inverse.diagonal = d.rotatedLeft * d.rotatedRight - e.rotatedLeft * e.rotatedLeft
    inverse.across = e.rotatedLeft * e.rotatedRight - e * d.rotatedRight
    let determinant: Float =
      d.x * inverse.diagonal.x + e.x * inverse.across.x + e.z * inverse.across.z
    let reciprocal = 1 / determinant
    let first: Vector3 = inverse.applied(to: linear * -scale) * reciprocal
    var point = first
    for _ in 0..<refinements { point = first + inverse.applied(to: point) * (damping * reciprocal) }
    return point
  }

  @inline(__always)
  private func applied(to x: Vector3) -> Vector3 {
    let upper: Vector3 = across * x.rotatedLeft
    let lower: Vector3 = (across * x).rotatedRight
    return diagonal * x + upper + lower
  }
}

extension Vector3 {
  @inline(__always) fileprivate var rotatedLeft: Vector3 { Vector3(y, z, x) }
  @inline(__always) fileprivate var rotatedRight: Vector3 { Vector3(z, x, y) }
}
