import ScanloomCore

/// A triangle in homogeneous pixel coordinates (Olano and Greer, 1997): it needs no clipping, and
/// its weights are correct in perspective.
struct ScreenTriangle {
  /// At pixel (x, y), `perX` x + `perY` y + `constant` is proportional to the corners' weights.
  private let perX, perY, constant: SIMD3<Double>
  private let volume: Double
  let facesCamera: Bool

  /// The corners are as `Shot.homogeneous` gives them.
  @inline(__always) init(_ a: Vector3, _ b: Vector3, _ c: Vector3) {
    // Two triangles get exactly opposite values for the edge that they share, so no crack opens.
    let (a, b, c) = (a.widened, b.widened, c.widened)
    let (first, second, third) = (b.cross(c), c.cross(a), a.cross(b))
    let signed = a.dot(first)
    let sign: Double = signed < 0 ? -1 : 1
    perX = SIMD3(first.x, second.x, third.x) * sign
    perY = SIMD3(first.y, second.y, third.y) * sign
    constant = SIMD3(first.z, second.z, third.z) * sign
    volume = abs(signed)
    facesCamera = signed < 0
  }

  @inline(__always) private func edges(_ x: Int, _ y: Int) -> SIMD3<Double> {
    let row: SIMD3<Double> = perY * Double(y) + constant
    return perX * Double(x) + row
  }

  /// The depth at a pixel that the triangle covers.
  @inline(__always) func depth(_ x: Int, _ y: Int) -> Float? {
    let edges = edges(x, y)
    guard edges.x >= 0, edges.y >= 0, edges.z >= 0 else { return nil }
    return Float(volume / (edges.x + edges.y + edges.z))
  }

  /// The corners' shares at a pixel, inside the triangle or not.
  @inline(__always) func weights(_ x: Int, _ y: Int) -> Vector3 {
    let edges = edges(x, y)
    return (edges / (edges.x + edges.y + edges.z)).narrowed
  }

  /// The part of `columns` that the triangle may cover in row `y`.
  @inline(__always) func span(of columns: Range<Int>, y: Int) -> Range<Int> {
    guard columns.count > 8 else { return columns }
    let crossings: SIMD3<Double> = -edges(0, y) / perX
    var (low, high) = (Double(columns.lowerBound), Double(columns.upperBound))
    for edge in 0..<3 {
      if perX[edge] > 0 { low = (crossings[edge] - 1).clamped(to: low...high) }
      if perX[edge] < 0 { high = (crossings[edge] + 2).clamped(to: low...high) }
    }
    return Int(low)..<Int(high)
  }
}

extension Shot {
  /// A model's point as (x z, y z, z), for the pixel (x, y) that sees it at depth z.
  @inline(__always) func homogeneous(_ position: Vector3) -> Vector3 {
    let point = cameraFromModel * position
    return Vector3(
      point.x * intrinsics.fx + point.z * intrinsics.cx,
      point.y * intrinsics.fy + point.z * intrinsics.cy, point.z)
  }

  /// The box, in pixels, around the part of a triangle that is far enough ahead to be drawn.
  @inline(__always) func extent(_ a: Vector3, _ b: Vector3, _ c: Vector3) -> Bounds {
    var extent = Bounds.empty
    @inline(__always) func include(_ from: Vector3, _ to: Vector3) {
      if from.z >= nearestDepth { extent.include(from / from.z) }
      guard (from.z >= nearestDepth) != (to.z >= nearestDepth) else { return }
      let crossing: Vector3 = from + (to - from) * ((nearestDepth - from.z) / (to.z - from.z))
      extent.include(crossing / nearestDepth)
    }
    include(a, b)
    include(b, c)
    include(c, a)
    return extent
  }
}
