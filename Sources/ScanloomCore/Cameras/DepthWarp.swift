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
  private static let maxTrianglePixels: Float = 16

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
        fill(first, vertices[x, y - 1], last)
        fill(first, last, vertices[x - 1, y])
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
    let (left, right) = (max(min(a.x, b.x, c.x), 0), min(max(a.x, b.x, c.x), Float(view.width - 1)))
    let (top, bottom) = (
      max(min(a.y, b.y, c.y), 0), min(max(a.y, b.y, c.y), Float(view.height - 1))
    )
    let area: Float = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
    guard area > 0, left <= right, top <= bottom,
      max(right - left, bottom - top) < Self.maxTrianglePixels
    else { return }
    for y in Int(top.rounded(.up))..<Int(bottom) + 1 {
      for x in Int(left.rounded(.up))..<Int(right) + 1 {
        let (dx, dy) = (Float(x) - a.x, Float(y) - a.y)
        let shareB: Float = (dx * (c.y - a.y) - dy * (c.x - a.x)) / area
        let shareC: Float = (dy * (b.x - a.x) - dx * (b.y - a.y)) / area
        let shares = Vector3(1 - shareB - shareC, shareB, shareC)
        // Inverse depth is linear across the image of a plane.
        let inverse = shares.dot(inverses)
        guard min(shares.x, shareB, shareC) > -1e-3, inverse > inverseDepth[x, y] else { continue }
        inverseDepth[x, y] = inverse
        sources[x, y] =
          shares.x >= max(shareB, shareC) ? a.source : (shareB > shareC ? b : c).source
      }
    }
  }
}
