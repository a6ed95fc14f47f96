import ScanloomCore

/// Eight points or directions, an axis at a time.
struct LaneVector {
  var x, y, z: Lanes

  @inline(__always) var lengthSquared: Lanes {
    let planar: Lanes = x * x + y * y
    return planar + z * z
  }

  @inline(__always) func scaled(by factor: Lanes) -> LaneVector {
    LaneVector(x: x * factor, y: y * factor, z: z * factor)
  }

  @inline(__always) func shifted(by offset: Vector3) -> LaneVector {
    LaneVector(x: x + offset.x, y: y + offset.y, z: z + offset.z)
  }

  @inline(__always) func transformed(by matrix: Matrix3) -> LaneVector {
    @inline(__always) func row(_ first: Float, _ second: Float, _ third: Float) -> Lanes {
      let planar: Lanes = x * first + y * second
      return planar + z * third
    }
    return LaneVector(
      x: row(matrix.x.x, matrix.y.x, matrix.z.x), y: row(matrix.x.y, matrix.y.y, matrix.z.y),
      z: row(matrix.x.z, matrix.y.z, matrix.z.z))
  }
}
