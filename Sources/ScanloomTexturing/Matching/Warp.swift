import ScanloomCore

/// A smooth shift of spots, interpolated in a square grid laid over the photograph. It takes up
/// pose error, rolling shutter and lens distortion alike.
struct Warp {
  /// Grid points each way.
  let side: Int
  var shifts: [Vector2]

  init(side: Int = 2) {
    self.side = side
    shifts = Array(repeating: .zero, count: side * side)
  }

  /// The top left of the four grid points around a spot, and their weights row by row.
  @inline(__always)
  func cell(at spot: Vector2) -> (first: Int, weights: SIMD4<Float>) {
    let last = Float(side - 1)
    let limits = 0...last - 1e-3
    let (x, y) = ((spot.x * last).clamped(to: limits), (spot.y * last).clamped(to: limits))
    let (column, row) = (Int(x), Int(y))
    return (row * side + column, bilinearWeights(right: x - Float(column), down: y - Float(row)))
  }

  @inline(__always)
  func shift(at spot: Vector2) -> Vector2 {
    let (first, weights) = cell(at: spot)
    let top: Vector2 = shifts[first] * weights[0] + shifts[first + 1] * weights[1]
    let bottom: Vector2 = shifts[first + side] * weights[2] + shifts[first + side + 1] * weights[3]
    return top + bottom
  }

  /// The same warp in a grid with cells half the size.
  var refined: Warp {
    var finer = Warp(side: 2 * side - 1)
    for index in finer.shifts.indices {
      let point = Vector2(Float(index % finer.side), Float(index / finer.side))
      finer.shifts[index] = shift(at: point / Float(finer.side - 1))
    }
    return finer
  }
}

/// The shares of a square's top left, top right, bottom left and bottom right corners.
@inline(__always)
func bilinearWeights(right: Float, down: Float) -> SIMD4<Float> {
  let across = SIMD4<Float>(1 - right, right, 1 - right, right)
  return across * SIMD4<Float>(1 - down, 1 - down, down, down)
}
