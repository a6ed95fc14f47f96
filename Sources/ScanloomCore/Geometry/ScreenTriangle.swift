/// The rasteriser: a triangle in homogeneous pixel coordinates (Olano and Greer, 1997). It needs no
/// clipping, and its weights are correct in perspective.
///
/// A corner is (x z, y z, z), for the pixel (x, y) that sees it at depth z. A flat one has z = 1.
@usableFromInline package struct ScreenTriangle {
  /// At pixel (x, y), `perX` x + `perY` y + `constant` is proportional to the corners' weights.
  @usableFromInline package let perX, perY, constant: SIMD3<Double>
  /// Of a flat triangle, twice its area.
  @usableFromInline package let volume: Double
  @usableFromInline package let facesCamera: Bool

  @inlinable @inline(__always) package init(_ a: Vector3, _ b: Vector3, _ c: Vector3) {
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

  /// The edge functions at a pixel. Each faces a corner, and is negative outside the triangle.
  @inlinable @inline(__always) package func edges(_ x: Int, _ y: Int) -> SIMD3<Double> {
    let row: SIMD3<Double> = perY * Double(y) + constant
    return perX * Double(x) + row
  }

  @inlinable @inline(__always) package func depth(_ x: Int, _ y: Int) -> Float {
    let edges = edges(x, y)
    return Float(volume / (edges.x + edges.y + edges.z))
  }

  /// The corners' shares at a pixel, inside the triangle or not.
  @inlinable @inline(__always) package func weights(_ x: Int, _ y: Int) -> Vector3 {
    let edges = edges(x, y)
    return (edges / (edges.x + edges.y + edges.z)).narrowed
  }

  /// The part of `columns` that is covered in row `y`, where no edge function is below -`slack`.
  @inlinable @inline(__always)
  package func span(of columns: Range<Int>, y: Int, slack: SIMD3<Double> = .zero) -> Range<Int> {
    let row: SIMD3<Double> = perY * Double(y) + constant + slack
    var (low, high) = (Double(columns.lowerBound), Double(columns.upperBound &- 1))
    @inline(__always) func cut(_ value: Double, _ slope: Double) {
      // An edge along the row crosses it infinitely far to the left if it hides nothing.
      let crossing = -value / (slope + 0)
      let (start, end) = (slope < 0 ? -.infinity : crossing, slope < 0 ? crossing : .infinity)
      (low, high) = (start > low ? start : low, end < high ? end : high)
    }
    cut(row.x, perX.x)
    cut(row.y, perX.y)
    cut(row.z, perX.z)
    guard low <= high else { return 0..<0 }
    return Int(low.rounded(.up))..<Int(high) + 1
  }

  /// The box, in pixels, around the part of a triangle that lies at `nearestDepth` or beyond.
  @inlinable @inline(__always)
  package static func extent(_ a: Vector3, _ b: Vector3, _ c: Vector3, nearestDepth: Float)
    -> Bounds
  {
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

extension Bounds {
  /// The pixels of an image whose centres lie within `margin` of this box, measured in pixels.
  @inlinable @inline(__always)
  package func pixels(within margin: Float = 0, width: Int, height: Int) -> (
    columns: Range<Int>, rows: Range<Int>
  ) {
    @inline(__always) func covered(_ low: Float, _ high: Float, of side: Int) -> Range<Int> {
      let first = (low - margin).rounded(.up).clamped(to: 0...Float(side))
      return Int(first)..<Int((high + margin + 1).clamped(to: first...Float(side)))
    }
    return (covered(min.x, max.x, of: width), covered(min.y, max.y, of: height))
  }
}
