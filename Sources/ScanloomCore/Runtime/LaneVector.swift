/// Eight points or directions, an axis at a time.
@usableFromInline package struct LaneVector: BitwiseCopyable, Sendable {
  @usableFromInline package var x, y, z: Lanes

  @inlinable @inline(__always) package init(x: Lanes, y: Lanes, z: Lanes) {
    self.x = x
    self.y = y
    self.z = z
  }

  @inlinable @inline(__always) package static var zero: LaneVector {
    LaneVector(x: .zero, y: .zero, z: .zero)
  }

  /// Each lane's multiple of `step`.
  @inlinable @inline(__always) package init(_ step: Vector3, times counts: Lanes) {
    self.init(x: counts * step.x, y: counts * step.y, z: counts * step.z)
  }

  @inlinable @inline(__always) package subscript(lane: Int) -> Vector3 {
    get { Vector3(x[lane], y[lane], z[lane]) }
    set { (x[lane], y[lane], z[lane]) = (newValue.x, newValue.y, newValue.z) }
  }

  @inlinable @inline(__always) package var lengthSquared: Lanes { dot(self) }

  @inlinable @inline(__always) package func dot(_ other: LaneVector) -> Lanes {
    let planar: Lanes = x * other.x + y * other.y
    return planar + z * other.z
  }

  @inlinable @inline(__always) package func dot(_ other: Vector3) -> Lanes {
    let planar: Lanes = x * other.x + y * other.y
    return planar + z * other.z
  }

  @inlinable @inline(__always) package func cross(_ other: LaneVector) -> LaneVector {
    @inline(__always) func minor(_ a: Lanes, _ b: Lanes, _ c: Lanes, _ d: Lanes) -> Lanes {
      a * b - c * d
    }
    return LaneVector(
      x: minor(y, other.z, z, other.y), y: minor(z, other.x, x, other.z),
      z: minor(x, other.y, y, other.x))
  }

  @inlinable @inline(__always) package func scaled(by factor: Lanes) -> LaneVector {
    LaneVector(x: x * factor, y: y * factor, z: z * factor)
  }

  @inlinable @inline(__always) package func shifted(by offset: Vector3) -> LaneVector {
    LaneVector(x: x + offset.x, y: y + offset.y, z: z + offset.z)
  }

  /// The way from `start` to each of these points.
  @inlinable @inline(__always) package func seen(from start: Vector3) -> LaneVector {
    LaneVector(x: x - start.x, y: y - start.y, z: z - start.z)
  }

  @inlinable @inline(__always) package func seen(from starts: LaneVector) -> LaneVector {
    LaneVector(x: x - starts.x, y: y - starts.y, z: z - starts.z)
  }

  @inlinable @inline(__always) package func transformed(by matrix: Matrix3) -> LaneVector {
    LaneVector(
      x: dot(Vector3(matrix.x.x, matrix.y.x, matrix.z.x)),
      y: dot(Vector3(matrix.x.y, matrix.y.y, matrix.z.y)),
      z: dot(Vector3(matrix.x.z, matrix.y.z, matrix.z.z)))
  }

  @inlinable @inline(__always) package func moved(by pose: Pose) -> LaneVector {
    transformed(by: pose.rotation).shifted(by: pose.translation)
  }
}
