import ScanloomCore

/// A smooth correction of one frame's depth: the share by which readings grow, interpolated in a
/// grid over the picture and over range. So a far wall can move while a table before it stays.
struct DepthScale: Sendable {
  static let (columns, rows) = (9, 7)
  /// The ranges that the four lanes of a grid point stand for.
  static var knotMeters: SIMD4<Float> { SIMD4(1, 2.3, 3.6, 4.9) }

  var shares = Raster<SIMD4<Float>>(width: columns, height: rows, repeating: .zero)

  /// Where a reading lies in the grid.
  struct Place {
    /// The top left of the four grid points around it, and their weights row by row.
    let first: Int
    let corners: SIMD4<Float>
    let knots: SIMD4<Float>

    @inline(__always) init(x: Int, y: Int, depthMeters: Float, in camera: Intrinsics) {
      let (column, right) = cell(of: x, among: camera.width, points: columns)
      let (row, down) = cell(of: y, among: camera.height, points: rows)
      first = row * columns + column
      corners = SIMD4(1 - right, right, 1 - right, right) * SIMD4(1 - down, 1 - down, down, down)
      knots = knotWeights(atDepth: depthMeters)
    }

    @inline(__always) func index(ofCorner corner: Int) -> Int {
      first + corner % 2 + corner / 2 * columns
    }
  }

  @inline(__always) func share(at place: Place) -> Float {
    var sum = SIMD4<Float>.zero
    for corner in 0..<4 {
      sum += shares.pixels[place.index(ofCorner: corner)] * place.corners[corner]
    }
    return (sum * place.knots).sum()
  }

  func apply(to depth: inout Raster<Float>) {
    let (width, height, knots) = (depth.width, depth.height, Self.knotMeters)
    // For each row of the grid and each knot, its share at every column of the picture.
    var lines = [Float](repeating: 0, count: Self.rows * 4 * width)
    for x in 0..<width {
      let (column, right) = Self.cell(of: x, among: width, points: Self.columns)
      for row in 0..<Self.rows {
        let point: SIMD4<Float> =
          shares[column, row] * (1 - right) + shares[column + 1, row] * right
        for knot in 0..<4 { lines[(4 * row + knot) * width + x] = point[knot] }
      }
    }
    lines.withUnsafeBufferPointer { lines in
      depth.pixels.withUnsafeMutableBufferPointer { pixels in
        for y in 0..<height {
          let (row, down) = Self.cell(of: y, among: height, points: Self.rows)
          for x in 0..<width {
            let meters = pixels[y &* width &+ x]
            var place = (meters - knots.x) * (1 / (knots.y - knots.x))
            place = place > 0 ? place : 0
            place = place < 3 ? place : 3
            @inline(__always) func share(ofKnot knot: Int) -> Float {
              let (index, weight) = ((4 &* row &+ knot) &* width &+ x, 1 - abs(place - Float(knot)))
              let above = lines[index]
              return (above + (lines[index &+ 4 &* width] - above) * down)
                * (weight > 0 ? weight : 0)
            }
            let near: Float = share(ofKnot: 0) + share(ofKnot: 1)
            pixels[y &* width &+ x] = meters * (1 + near + share(ofKnot: 2) + share(ofKnot: 3))
          }
        }
      }
    }
  }

  /// The grid point before a pixel's centre, and the share of the way to the next.
  @inline(__always)
  private static func cell(of pixel: Int, among count: Int, points: Int) -> (Int, Float) {
    let place = (Float(pixel) + 0.5) / Float(count) * Float(points - 1)
    let first = min(Int(place), points - 2)
    return (first, place - Float(first))
  }

  @inline(__always) private static func knotWeights(atDepth meters: Float) -> SIMD4<Float> {
    let knots = knotMeters
    let offsets: SIMD4<Float> =
      (knots - meters.clamped(to: knots.x...knots.w)) / (knots.y - knots.x)
    var weights = SIMD4<Float>.zero
    for lane in 0..<4 { weights[lane] = max(1 - abs(offsets[lane]), 0) }
    return weights
  }
}
