import ScanloomCore

/// The surface under each texel of a chart.
struct ChartRaster {
  /// Texels this far outside a face still belong to it, so even a sliver has some.
  private static let marginTexels: Float = 0.75

  /// Metres above the chart's plane; NaN where there is no surface.
  private(set) var heights: Raster<Float>
  /// For each tile, the sum of its texels' normals.
  private(set) var tileNormals: Raster<Vector3>
  /// How far inside its face each texel lies.
  private var insets: [Float]

  init(_ chart: Chart, of mesh: Mesh) {
    let (width, height) = (chart.columns * Chart.tileSide, chart.rows * Chart.tileSide)
    heights = Raster(width: width, height: height, repeating: .nan)
    tileNormals = Raster(width: chart.columns, height: chart.rows, repeating: .zero)
    insets = Array(repeating: -Self.marginTexels, count: width * height)
    for face in chart.faces {
      let triangle = mesh.triangles[Int(face)]
      let (a, b, c) = mesh.corners(of: triangle)
      func rise(_ point: Vector3) -> Float { (point - chart.plane.origin).dot(chart.plane.normal) }
      draw(
        FlatTriangle(a: chart.texel(of: a), b: chart.texel(of: b), c: chart.texel(of: c)),
        heights: Vector3(rise(a), rise(b), rise(c)),
        normal: mesh.areaNormal(of: triangle).normalized)
    }
  }

  private mutating func draw(_ flat: FlatTriangle, heights corners: Vector3, normal: Vector3) {
    // Lane by lane: the edges that face corners a, b and c.
    let lengths = Vector3(
      Vector3(flat.c - flat.b, 0).length, Vector3(flat.a - flat.c, 0).length,
      Vector3(flat.b - flat.a, 0).length
    ).greater(Vector3(repeating: 1e-9))
    let perColumn = Vector3(flat.c.y - flat.b.y, flat.a.y - flat.c.y, flat.b.y - flat.a.y) / lengths
    let doubleArea = max(FlatTriangle.side(of: flat.a, from: flat.b, to: flat.c), 1e-9)
    let risePerInset: Vector3 = (corners - corners.x) * lengths / doubleArea
    let heightRange = min(corners.x, corners.y, corners.z)...max(corners.x, corners.y, corners.z)
    let columns = Self.span(flat.low.x, flat.high.x, within: heights.width)
    for row in Self.span(flat.low.y, flat.high.y, within: heights.height) {
      let start = Vector2(Float(columns.lowerBound) + 0.5, Float(row) + 0.5)
      let first =
        Vector3(
          FlatTriangle.side(of: start, from: flat.b, to: flat.c),
          FlatTriangle.side(of: start, from: flat.c, to: flat.a),
          FlatTriangle.side(of: start, from: flat.a, to: flat.b)) / lengths
      for step in steps(count: columns.count, where: first + Self.marginTexels, growsBy: perColumn)
      {
        let edges: Vector3 = first + perColumn * Float(step)
        let (column, inset) = (columns.lowerBound + step, min(edges.x, edges.y, edges.z))
        let index = row * heights.width + column
        guard inset > insets[index] else { continue }
        insets[index] = inset
        heights.pixels[index] = (corners.x + edges.dot(risePerInset)).clamped(to: heightRange)
        tileNormals[column / Chart.tileSide, row / Chart.tileSide] += normal
      }
    }
  }

  private static func span(_ low: Float, _ high: Float, within count: Int) -> Range<Int> {
    let limits = 0...Float(count)
    return Int((low - marginTexels).clamped(to: limits))..<Int((high + 1.5).clamped(to: limits))
  }
}

/// The steps below `count` at which no lane of `first + step * slope` is negative.
@inline(__always)
func steps(count: Int, where first: Vector3, growsBy slope: Vector3) -> Range<Int> {
  var (low, high): (Float, Float) = (0, Float(count - 1))
  for lane in 0..<3 {
    let crossing = -first[lane] / slope[lane]
    if slope[lane] > 0 {
      if crossing > low { low = crossing }
    } else if slope[lane] < 0 {
      if crossing < high { high = crossing }
    } else if first[lane] < 0 {
      return 0..<0
    }
  }
  guard low <= high else { return 0..<0 }
  return Int(low.rounded(.up))..<Int(high) + 1
}
