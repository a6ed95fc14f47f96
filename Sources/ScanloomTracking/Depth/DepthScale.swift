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
    let cells = (0..<depth.width).map {
      Self.cell(of: $0, among: depth.width, points: Self.columns)
    }
    for y in 0..<depth.height {
      let (row, down) = Self.cell(of: y, among: depth.height, points: Self.rows)
      let line = (0..<Self.columns).map {
        shares[$0, row] * (1 - down) + shares[$0, row + 1] * down
      }
      for (x, (column, right)) in cells.enumerated() {
        let point: SIMD4<Float> = line[column] * (1 - right) + line[column + 1] * right
        depth[x, y] *= 1 + (point * Self.knotWeights(atDepth: depth[x, y])).sum()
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
