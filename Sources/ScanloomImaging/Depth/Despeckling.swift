import ScanloomCore

/// Gives each pixel that stands out from its 3×3 neighbourhood the median there. A grainy
/// photograph frays the edges that it guides, and this mends them. Pixels beside a hole or the
/// border stay as they are.
func despeckled(_ depth: PixelRows<Float>, pool: RasterPool?) -> Raster<Float> {
  let (width, height) = (depth.width, depth.height)
  return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
    for y in rows {
      let target = pixels + y * width
      UnsafeMutableRawPointer(target).copyMemory(from: depth.row(y), byteCount: 4 * width)
      guard y > 0, y < height - 1, width > 2 else { continue }
      despeckleRow(depth.row(y - 1), depth.row(y), depth.row(y + 1), into: target, width: width)
    }
  }
}

@inline(never)
private func despeckleRow(
  _ above: UnsafeRawPointer, _ row: UnsafeRawPointer, _ below: UnsafeRawPointer,
  into target: UnsafeMutablePointer<Float>, width: Int
) {
  let agreement = EdgeCosts().agreement
  for x in 1..<width - 1 {
    let left = Sorted(above.element(x &- 1), row.element(x &- 1), below.element(x &- 1))
    let centre = Sorted(above.element(x), row.element(x), below.element(x))
    let right = Sorted(above.element(x &+ 1), row.element(x &+ 1), below.element(x &+ 1))
    let lows = Sorted(left.low, centre.low, right.low)
    let middles = Sorted(left.middle, centre.middle, right.middle)
    let highs = Sorted(left.high, centre.high, right.high)
    let median = Sorted(lows.high, middles.middle, highs.low).middle
    let meters: Float = row.element(x)
    let mended = choose(abs(median - meters) > agreement * meters, median, else: meters)
    target[x] = choose(lows.low > 0, mended, else: meters)
  }
}

private struct Sorted {
  let low, middle, high: Float

  @inline(__always) init(_ a: Float, _ b: Float, _ c: Float) {
    let (lower, higher) = (lesser(a, b), greater(a, b))
    (low, middle, high) = (lesser(lower, c), greater(lower, lesser(higher, c)), greater(higher, c))
  }
}
