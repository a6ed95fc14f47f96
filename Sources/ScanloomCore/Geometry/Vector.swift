/// A position in metres, or a direction.
public typealias Vector3 = SIMD3<Float>

// Members rather than free functions, which would collide with Apple's `simd` module.
extension SIMD3 where Scalar: BinaryFloatingPoint {
  @inlinable @inline(__always)
  package func dot(_ other: Self) -> Scalar { x * other.x + y * other.y + z * other.z }

  @inlinable @inline(__always)
  package func cross(_ other: Self) -> Self {
    Self(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x)
  }

  @inlinable @inline(__always)
  package var lengthSquared: Scalar { dot(self) }

  @inlinable @inline(__always)
  package var length: Scalar { lengthSquared.squareRoot() }

  /// The same direction at length one, or zero where there is no direction.
  @inlinable @inline(__always)
  package var normalized: Self {
    let length = length
    return length > 0 && length.isFinite ? self / length : .zero
  }

  @inlinable @inline(__always)
  package var isFinite: Bool { x.isFinite && y.isFinite && z.isFinite }

  /// Per-axis minimum. Much faster than `pointwiseMin`, which pays to order NaNs.
  @inlinable @inline(__always)
  package func lesser(_ other: Self) -> Self {
    Self(other.x < x ? other.x : x, other.y < y ? other.y : y, other.z < z ? other.z : z)
  }

  /// Per-axis maximum.
  @inlinable @inline(__always)
  package func greater(_ other: Self) -> Self {
    Self(other.x > x ? other.x : x, other.y > y ? other.y : y, other.z > z ? other.z : z)
  }
}

extension SIMD3 where Scalar == Float {
  /// Converts lane by lane; the standard library's generic conversion is many times slower.
  @inlinable @inline(__always)
  package var widened: SIMD3<Double> { SIMD3<Double>(Double(x), Double(y), Double(z)) }
}

extension SIMD3 where Scalar == Double {
  @inlinable @inline(__always)
  package var narrowed: Vector3 { Vector3(Float(x), Float(y), Float(z)) }
}

extension Comparable {
  /// The nearest value in `range`. NaN gives the lower bound, so the result converts safely.
  @inlinable @inline(__always)
  package func clamped(to range: ClosedRange<Self>) -> Self {
    self > range.lowerBound ? (self < range.upperBound ? self : range.upperBound) : range.lowerBound
  }
}
