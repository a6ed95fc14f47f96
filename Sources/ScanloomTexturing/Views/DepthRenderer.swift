import ScanloomCore

/// Draws a mesh's depth. Edges are planes through the camera, so faces that reach behind it need
/// no clipping (Olano and Greer, 1997).
struct DepthRenderer {
  private static let clusterSize = 64

  private let mesh: Mesh
  /// Neighbouring faces, which are skipped together when out of the picture.
  private let clusters: [(faces: [Triangle], bounds: Bounds)]

  init(_ mesh: Mesh, charts: [Chart]) {
    self.mesh = mesh
    clusters = charts.flatMap { chart in
      stride(from: 0, to: chart.faces.count, by: Self.clusterSize).map { start in
        let faces = chart.faces[start...].prefix(Self.clusterSize).map { mesh.triangles[Int($0)] }
        var bounds = Bounds.empty
        for face in faces {
          for corner in 0..<3 { bounds.include(mesh.positions[Int(face[corner])]) }
        }
        return (faces, bounds)
      }
    }
  }

  /// One over the depth of the nearest face at each pixel, whichever way it faces; else zero.
  func inverseDepth(from camera: Camera, width: Int, height: Int) -> Raster<Float> {
    var image = Raster<Float>(width: width, height: height, repeating: 0)
    let size = Vector2(Float(width), Float(height))
    let focal: Vector2 = camera.focal * size
    let center: Vector2 = camera.center * size - 0.5
    let projection = Matrix3(
      columns: Vector3(focal.x, 0, 0), Vector3(0, focal.y, 0), Vector3(center, 1))
    let matrix = projection * camera.cameraFromMesh.rotation
    let shift = projection * camera.cameraFromMesh.translation
    for cluster in clusters where camera.maySee(cluster.bounds) {
      for face in cluster.faces {
        let (a, b, c) = mesh.corners(of: face)
        Self.draw(matrix * a + shift, matrix * b + shift, matrix * c + shift, on: &image)
      }
    }
    return image
  }

  /// The corners are pixels times depth, and depth.
  @inline(__always)
  private static func draw(_ a: Vector3, _ b: Vector3, _ c: Vector3, on image: inout Raster<Float>)
  {
    guard max(a.z, b.z, c.z) > 0 else { return }
    var (low, high) = (Vector3.zero, Vector3(Float(image.width - 1), Float(image.height - 1), 1))
    if min(a.z, b.z, c.z) > 1e-3 {
      let (p, q, r) = (a / a.z, b / b.z, c / c.z)
      low = low.greater(p.lesser(q).lesser(r))
      high = high.lesser(p.greater(q).greater(r))
    }
    let (left, top) = (low.x.rounded(.up), low.y.rounded(.up))
    guard left <= high.x, top <= high.y else { return }
    let normal = (b - a).cross(c - a)
    let volume = normal.dot(a)
    guard abs(volume) > 1e-12 else { return }
    let sign: Float = volume > 0 ? 1 : -1
    let edges = Matrix3(rows: b.cross(c) * sign, c.cross(a) * sign, a.cross(b) * sign)
    let plane = normal / volume
    for row in Int(top)...Int(high.y) {
      let start = Vector3(left, Float(row), 1)
      let (first, offset) = (plane.dot(start), row * image.width + Int(left))
      for step in steps(count: Int(high.x - left) + 1, where: edges * start, growsBy: edges.x) {
        let value = first + plane.x * Float(step)
        if value > image.pixels[offset + step] { image.pixels[offset + step] = value }
      }
    }
  }
}
