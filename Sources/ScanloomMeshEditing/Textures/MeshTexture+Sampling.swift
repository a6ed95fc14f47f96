import ScanloomCore

extension MeshTexture {
  /// The mean colour over the patch of texture that a sample covers, or nil for a bare triangle.
  ///
  /// Taps spread over the patch take the place of mipmaps, which would blur slanting surfaces.
  @inlinable @inline(__always)
  package func levels(of index: Int, _ triangle: ScreenTriangle, _ x: Int, _ y: Int)
    -> Vector3?
  {
    guard trianglePages[index] >= 0 else { return nil }
    let page = pages[Int(trianglePages[index])]
    let (a, b, c) = (cornerUVs[3 * index], cornerUVs[3 * index + 1], cornerUVs[3 * index + 2])
    @inline(__always) func uv(_ weights: Vector3) -> SIMD2<Float> {
      let partial: SIMD2<Float> = a + (b - a) * weights.y
      return partial + (c - a) * weights.z
    }
    let size = SIMD2(Float(page.width), Float(page.height))
    @inline(__always) func taps(_ step: SIMD2<Float>) -> Int {
      let texels = step * size
      return Int((max(abs(texels.x), abs(texels.y)) + 0.5).clamped(to: 1...6))
    }
    let center = uv(triangle.weights(x, y))
    let right = uv(triangle.weights(x + 1, y)) - center
    let down = uv(triangle.weights(x, y + 1)) - center
    let (columns, rows) = (taps(right), taps(down))
    var sum = Vector3.zero
    for row in 0..<rows {
      let line: SIMD2<Float> = center + down * ((Float(row) + 0.5) / Float(rows) - 0.5)
      for column in 0..<columns {
        sum += page.bilinear(line + right * ((Float(column) + 0.5) / Float(columns) - 0.5))
      }
    }
    return sum / Float(columns * rows)
  }
}

extension Raster<RGBA> {
  /// Coordinates clearly outside 0 to 1 repeat the image; those just outside stay at its border.
  @inlinable @inline(__always) func bilinear(_ uv: SIMD2<Float>) -> Vector3 {
    @inline(__always) func place(_ share: Float, _ side: Int) -> (Int, Int, Float) {
      let wrapped = abs(share - 0.5) < 0.505 ? share : share - share.rounded(.down)
      let texel = (wrapped * Float(side) - 0.5).clamped(to: 0...Float(side - 1))
      let first = Swift.min(Int(texel), side - 1)
      return (first, Swift.min(first + 1, side - 1), texel - Float(first))
    }
    let (left, right, across) = place(uv.x, width)
    let (top, bottom, down) = place(uv.y, height)
    @inline(__always) func row(_ y: Int) -> Vector3 {
      let first = self[left, y].levels
      return first + (self[right, y].levels - first) * across
    }
    let upper = row(top)
    return upper + (row(bottom) - upper) * down
  }
}
