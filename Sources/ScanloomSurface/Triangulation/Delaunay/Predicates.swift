import ScanloomCore

/// A point whose coordinates are whole numbers below 2⁴⁶ in size, so that differences are exact.
package typealias LatticePoint = SIMD3<Double>

/// Exact signs of determinants. Doubles decide where their error bound allows, else integers do.
package enum Predicates {
  /// The square of a generous bound on rounding error, relative to the product of the rows' lengths.
  private static var toleranceSquared: Double { 1e-26 }

  /// 1 where `d` lies on the side from which `a`, `b`, `c` run anticlockwise; 0 in their plane.
  @inline(__always)
  package static func orientation(
    _ a: LatticePoint, _ b: LatticePoint, _ c: LatticePoint, _ d: LatticePoint
  ) -> Int {
    let (u, v, w) = (a - d, b - d, c - d)
    let value = u.dot(v.cross(w))
    let scale = u.lengthSquared * v.lengthSquared * w.lengthSquared
    if value * value > toleranceSquared * scale { return value < 0 ? 1 : -1 }
    return -exactVolume(u, v, w).sign
  }

  /// 1 where `point` is inside the sphere through four positively oriented corners; 0 on it.
  @inline(__always)
  package static func sphereSide(
    _ a: LatticePoint, _ b: LatticePoint, _ c: LatticePoint, _ d: LatticePoint,
    of point: LatticePoint
  ) -> Int {
    let (t, u, v, w) = (a - point, b - point, c - point, d - point)
    let (tt, uu, vv, ww) = (t.lengthSquared, u.lengthSquared, v.lengthSquared, w.lengthSquared)
    let first: LatticePoint = u * tt - t * uu
    let second: LatticePoint = w * vv - v * ww
    let value = first.dot(v.cross(w)) + second.dot(t.cross(u))
    let scale: Double = (tt * uu) * (vv * ww) * (tt + uu + vv + ww)
    if value * value > toleranceSquared * scale { return value > 0 ? 1 : -1 }
    return exactSphereSide(t, u, v, w)
  }

  @inline(never)
  private static func exactSphereSide(
    _ t: LatticePoint, _ u: LatticePoint, _ v: LatticePoint, _ w: LatticePoint
  ) -> Int {
    func lift(_ point: LatticePoint) -> WideInteger {
      let (x, y, z) = (WideInteger(point.x), WideInteger(point.y), WideInteger(point.z))
      return x * x + y * y + z * z
    }
    let first: WideInteger = lift(t) * exactVolume(u, v, w) - lift(u) * exactVolume(t, v, w)
    let second: WideInteger = lift(v) * exactVolume(t, u, w) - lift(w) * exactVolume(t, u, v)
    return (first + second).sign
  }

  @inline(never)
  private static func exactVolume(_ u: LatticePoint, _ v: LatticePoint, _ w: LatticePoint)
    -> WideInteger
  {
    func term(_ a: Double, _ b: Double, _ c: Double, _ d: Double, _ e: Double) -> WideInteger {
      let minor: WideInteger = WideInteger(b) * WideInteger(c) - WideInteger(d) * WideInteger(e)
      return WideInteger(a) * minor
    }
    return term(u.x, v.y, w.z, v.z, w.y) + term(u.y, v.z, w.x, v.x, w.z)
      + term(u.z, v.x, w.y, v.y, w.x)
  }
}
