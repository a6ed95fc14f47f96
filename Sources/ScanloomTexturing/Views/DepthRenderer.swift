import ScanloomCore

/// Draws a mesh's depth.
struct DepthRenderer {
  private static let clusterSize = 64
  private static let nearestMeters: Float = 1e-3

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
    let (columns, rows) = ScreenTriangle.extent(a, b, c, nearestDepth: nearestMeters)
      .pixels(width: image.width, height: image.height)
    guard !columns.isEmpty, !rows.isEmpty else { return }
    let triangle = ScreenTriangle(a, b, c)
    guard triangle.volume > 1e-12 else { return }
    // Inverse depth is linear across the image of a plane.
    let scale = 1 / triangle.volume
    let perColumn = Float(triangle.perX.dot(.one) * scale)
    for row in rows {
      let span = triangle.span(of: columns, y: row)
      let first = Float(triangle.edges(span.lowerBound, row).dot(.one) * scale)
      let offset = row * image.width + span.lowerBound
      for step in 0..<span.count {
        let value = first + perColumn * Float(step)
        if value > image.pixels[offset + step] { image.pixels[offset + step] = value }
      }
    }
  }
}
