import ScanloomCore
import ScanloomMeshEditing

/// Colours each sample of a visibility buffer, and averages them into pixels.
struct PixelShading {
  let seen: VisibilityBuffer
  /// Nil for a cloud.
  let mesh: Mesh?
  let points: PointCloud
  let style: PictureOptions.Style

  private static let clay = Vector3(226, 221, 212)

  func image(background: RGBA) -> Raster<RGBA> {
    let side = seen.shot.oversampling
    let (width, height) = (seen.depths.width / side, seen.depths.height / side)
    let behind = SIMD4(background.levels, 1) * (Float(background.a) / 255)
    let rows = Parallel.map(height) { row in
      // Colours times opacity, and opacity.
      var sums = [SIMD4<Float>](repeating: .zero, count: width)
      for y in row * side..<(row + 1) * side {
        var face: Face?
        for column in 0..<width {
          for x in column * side..<(column + 1) * side {
            let index = Int(seen.primitives[x, y])
            sums[column] += index < 0 ? behind : SIMD4(levels(of: index, x, y, face: &face), 1)
          }
        }
      }
      return sums.map { sum in
        var pixel = RGBA(levels: Vector3(sum.x, sum.y, sum.z) / sum.w)
        pixel.a = UInt8((255 * sum.w / Float(side * side)).rounded().clamped(to: 0...255))
        return pixel
      }
    }
    return Raster(width: width, height: height, pixels: Array(rows.joined()))
  }

  /// A triangle set up for shading, kept while neighbouring samples see the same one.
  private struct Face {
    let index: Int
    let screen: ScreenTriangle
    /// A column for each corner.
    var colors = Matrix3(columns: clay, clay, clay)
    var normals = Matrix3.identity
  }

  @inline(__always)
  private func levels(of index: Int, _ x: Int, _ y: Int, face kept: inout Face?) -> Vector3 {
    guard let mesh else {
      let color = style == .shaded ? Self.clay : points.colors[index].levels
      let normal = points.normals.isEmpty ? .zero : points.normals[index]
      return style == .color ? color : color * light(normal: normal, x, y)
    }
    if kept?.index != index { kept = nil }
    let face = kept ?? face(index, of: mesh)
    kept = face
    let weights = face.screen.weights(x, y)
    var color = face.colors * weights
    if style != .shaded, let painted = mesh.texture?.levels(of: index, face.screen, x, y) {
      color = painted
    }
    return style == .color ? color : color * light(normal: face.normals * weights, x, y)
  }

  @inline(__always) private func face(_ index: Int, of mesh: Mesh) -> Face {
    let triangle = mesh.triangles[index]
    @inline(__always) func columns(_ value: (Int) -> Vector3) -> Matrix3 {
      Matrix3(columns: value(Int(triangle.x)), value(Int(triangle.y)), value(Int(triangle.z)))
    }
    let corners = columns { seen.shot.homogeneous(mesh.positions[$0]) }
    var face = Face(index: index, screen: ScreenTriangle(corners.x, corners.y, corners.z))
    if style != .shaded {
      face.colors = columns { mesh.colors.isEmpty ? RGBA.neutral.levels : mesh.colors[$0].levels }
    }
    if style != .color {
      let flat = mesh.areaNormal(of: triangle)
      face.normals = columns { mesh.normals.isEmpty ? flat : mesh.normals[$0] }
    }
    return face
  }

  /// A lamp above and to the left of the camera, which lights both sides of a surface alike.
  @inline(__always) private func light(normal: Vector3, _ x: Int, _ y: Int) -> Float {
    var facing = (seen.shot.cameraFromModel.rotation * normal).normalized
    guard facing != .zero else { return 0.95 * openness(x, y, strength: 0.3) }
    let ray = seen.shot.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: 1)
    if facing.dot(ray) > 0 { facing = -facing }
    let key = max(facing.dot(Vector3(-0.45, -0.65, -0.61)), 0)
    return (0.36 + 0.54 * key + 0.2 * abs(facing.z)) * openness(x, y, strength: 0.07)
  }

  /// Darkens a sample that lies deeper than the samples on both sides of it, as in a crease or
  /// behind an edge. This is what gives shape to a cloud that has no normals.
  @inline(__always) private func openness(_ x: Int, _ y: Int, strength: Float) -> Float {
    let here = seen.depths[x, y]
    let unit = seen.shot.oversampling * (1 + seen.depths.width / seen.shot.oversampling / 2000)
    @inline(__always) func hollow(_ right: Int, _ down: Int) -> Float {
      let (dx, dy) = (right * unit, down * unit)
      guard x >= dx, x + dx < seen.depths.width, y >= abs(dy), y + abs(dy) < seen.depths.height
      else { return 0 }
      let (before, after) = (seen.depths[x - dx, y - dy], seen.depths[x + dx, y + dy])
      let reach = Float(dx + abs(dy)) * here / seen.shot.intrinsics.fx
      return ((2 * here - before - after) / reach).clamped(to: 0...2)
    }
    let close: Float = hollow(3, 0) + hollow(0, 3)
    return 1 / (1 + strength * (close + hollow(5, 5) + hollow(5, -5)))
  }
}
