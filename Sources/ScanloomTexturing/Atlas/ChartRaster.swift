import ScanloomCore

/// The surface under each texel of a chart.
struct ChartRaster {
  /// Texels this far outside a face still belong to it, so even a sliver has some.
  private static let marginTexels: Float = 0.75
  /// The margin of a sharp corner would reach far, so it ends this far beyond the face's box.
  private static let tipTexels: Float = 1.25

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
      func flat(_ point: Vector3) -> Vector3 { Vector3(chart.texel(of: point) - 0.5, 1) }
      draw(
        flat(a), flat(b), flat(c), heights: Vector3(rise(a), rise(b), rise(c)),
        normal: mesh.areaNormal(of: triangle).normalized)
    }
  }

  private mutating func draw(
    _ a: Vector3, _ b: Vector3, _ c: Vector3, heights corners: Vector3, normal: Vector3
  ) {
    let triangle = ScreenTriangle(a, b, c)
    // Lane by lane: the edges that face corners a, b and c.
    let lengths = Vector3((c - b).length, (a - c).length, (b - a).length)
      .greater(Vector3(repeating: 1e-9))
    let perColumn = triangle.perX.narrowed / lengths
    let risePerInset: Vector3 = (corners - corners.x) * lengths / max(Float(triangle.volume), 1e-9)
    let heightRange = min(corners.x, corners.y, corners.z)...max(corners.x, corners.y, corners.z)
    let (columns, rows) = Bounds(min: a.lesser(b).lesser(c), max: a.greater(b).greater(c))
      .pixels(within: Self.tipTexels, width: heights.width, height: heights.height)
    for row in rows {
      let span = triangle.span(of: columns, y: row, slack: (lengths * Self.marginTexels).widened)
      let first = triangle.edges(span.lowerBound, row).narrowed / lengths
      for column in span {
        let edges: Vector3 = first + perColumn * Float(column - span.lowerBound)
        let (index, inset) = (row * heights.width + column, min(edges.x, edges.y, edges.z))
        guard inset > insets[index] else { continue }
        insets[index] = inset
        heights.pixels[index] = (corners.x + edges.dot(risePerInset)).clamped(to: heightRange)
        tileNormals[column / Chart.tileSide, row / Chart.tileSide] += normal
      }
    }
  }
}
