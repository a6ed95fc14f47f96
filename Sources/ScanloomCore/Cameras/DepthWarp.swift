/// Draws a depth image as a surface seen from another camera, with the nearest surface winning.
struct DepthWarp {
  /// A reading as the other camera sees it. `inverseDepth` is zero where there is none.
  private struct Vertex {
    var x: Float = 0
    var y: Float = 0
    var inverseDepth: Float = 0
    var source: Int32 = -1
  }

  /// A triangle larger than this comes from a wrong calibration, and would only cost time.
  private static let maxTrianglePixels = 16

  private let view: Intrinsics
  /// Neighbours whose depths differ by a greater ratio lie on different surfaces.
  private let edgeRatio: Float
  private var inverseDepth: Raster<Float>
  /// For each pixel, the index of the reading nearest to it, or -1.
  private(set) var sources: Raster<Int32>

  init(view: Intrinsics) {
    self.view = view
    // A surface seen at 83° from its normal, and a hundredth more for noise.
    edgeRatio = 1.01 + 8 / view.fx
    inverseDepth = Raster(width: view.width, height: view.height, repeating: 0)
    sources = Raster(width: view.width, height: view.height, repeating: -1)
  }

  var depth: Raster<Float> { inverseDepth.map { $0 > 0 ? 1 / $0 : 0 } }

  /// A reading `z` at a pixel lies at `z` times that pixel's ray, plus `shift`.
  mutating func draw(_ depth: Raster<Float>, rays: [Vector3], shift: Vector3) {
    let vertices = Raster(width: depth.width, height: depth.height) { (x, y) -> Vertex in
      let index = y * depth.width + x
      let point = rays[index] * depth.pixels[index] + shift
      let pixel = view.project(point)
      guard depth.pixels[index] > 0, point.z > DepthLimits.minDepthMeters, point.z < .infinity,
        abs(pixel.x) + abs(pixel.y) < 1e6
      else { return Vertex() }
      return Vertex(x: pixel.x, y: pixel.y, inverseDepth: 1 / point.z, source: Int32(index))
    }
    for y in 1..<depth.height {
      for x in 1..<depth.width {
        let (first, last) = (vertices[x - 1, y - 1], vertices[x, y])
        fill(first, last, vertices[x, y - 1])
        fill(first, vertices[x - 1, y], last)
      }
    }
    // Triangles stop half a pixel short of each outline, and miss things one pixel wide.
    for vertex in vertices.pixels where vertex.source >= 0 && min(vertex.x, vertex.y) > -0.5 {
      let (x, y) = (Int(vertex.x + 0.5), Int(vertex.y + 0.5))
      guard x < view.width, y < view.height, vertex.inverseDepth > inverseDepth[x, y] * edgeRatio
      else { continue }
      (inverseDepth[x, y], sources[x, y]) = (vertex.inverseDepth, vertex.source)
    }
  }

  @inline(__always)
  private mutating func fill(_ a: Vertex, _ b: Vertex, _ c: Vertex) {
    let inverses = Vector3(a.inverseDepth, b.inverseDepth, c.inverseDepth)
    guard
      max(inverses.x, inverses.y, inverses.z) < min(inverses.x, inverses.y, inverses.z) * edgeRatio
    else { return }
    let (p, q, r) = (Vector3(a.x, a.y, 1), Vector3(b.x, b.y, 1), Vector3(c.x, c.y, 1))
    let (columns, rows) = Bounds(min: p.lesser(q).lesser(r), max: p.greater(q).greater(r))
      .pixels(width: view.width, height: view.height)
    guard !columns.isEmpty, !rows.isEmpty, max(columns.count, rows.count) <= Self.maxTrianglePixels
    else { return }
    let triangle = ScreenTriangle(p, q, r)
    guard triangle.facesCamera else { return }
    for y in rows {
      for x in triangle.span(of: columns, y: y) {
        // Inverse depth is linear across the image of a plane.
        let shares = triangle.weights(x, y)
        let inverse = shares.dot(inverses)
        guard inverse > inverseDepth[x, y] else { continue }
        inverseDepth[x, y] = inverse
        sources[x, y] =
          shares.x >= max(shares.y, shares.z) ? a.source : (shares.y > shares.z ? b : c).source
      }
    }
  }
}
