import ScanloomCore

/// For each view, a smooth shift of spots, interpolated in a square grid laid over the photograph.
/// It takes up pose error, rolling shutter and lens distortion alike.
package struct Warps {
  package static let maxSide = 17

  /// Grid points each way.
  package let side: Int
  /// View after view, and row by row.
  package var shifts: [SIMD2<Float>]

  package init(side: Int, viewCount: Int) {
    self.side = side
    shifts = Array(repeating: .zero, count: viewCount * side * side)
  }

  @inline(__always) package func shift(ofView view: Int, at spot: SIMD2<Float>) -> SIMD2<Float> {
    let last = Float(side - 1)
    let limits = 0...last - 1e-3
    let (x, y) = ((spot.x * last).clamped(to: limits), (spot.y * last).clamped(to: limits))
    let (column, row) = (Int(x), Int(y))
    let (first, right) = ((view &* side &+ row) &* side &+ column, x - Float(column))
    let top: Vector2 = shifts[first] + (shifts[first &+ 1] - shifts[first]) * right
    let below = first &+ side
    let bottom: Vector2 = shifts[below] + (shifts[below &+ 1] - shifts[below]) * right
    return top + (bottom - top) * (y - Float(row))
  }

  /// The same warps in grids with cells half the size.
  var refined: Warps {
    var finer = Warps(side: 2 * side - 1, viewCount: shifts.count / (side * side))
    for index in finer.shifts.indices {
      let (view, point) = index.quotientAndRemainder(dividingBy: finer.side * finer.side)
      let place = Vector2(Float(point % finer.side), Float(point / finer.side))
      finer.shifts[index] = shift(ofView: view, at: place / Float(finer.side - 1))
    }
    return finer
  }
}
