import ScanloomCore

typealias Vector2 = SIMD2<Float>

/// Three directions at right angles through a point: a plane, and heights above it.
struct ChartPlane {
  var origin: Vector3
  var right, down: Vector3
  let normal: Vector3

  /// The plane with `down` as near to the world's down as it can be.
  @inline(__always) init(origin: Vector3, normal: Vector3) {
    let up = abs(normal.y) < 0.9 ? Vector3(0, 1, 0) : Vector3(0, 0, -1)
    self.origin = origin
    self.normal = normal
    right = up.cross(normal).normalized
    down = right.cross(normal)
  }

  @inline(__always)
  func flattened(_ point: Vector3) -> Vector2 {
    let offset = point - origin
    return Vector2(offset.dot(right), offset.dot(down))
  }

  func turned(byRadians angle: Float) -> ChartPlane {
    var plane = self
    plane.right = right * cos(angle) + down * sin(angle)
    plane.down = plane.right.cross(normal)
    return plane
  }
}

/// Faces that lie side by side when projected on one plane, and so form a height field over it.
struct Chart {
  /// The side in texels of the squares by which charts are sized, packed and painted.
  static let tileSide = 8
  /// Spare texels on every side. They keep other charts out of mipmap levels 0 to 3.
  static let gutter = 4

  let faces: [Int32]
  /// Its origin is the top left corner of the rectangle around the faces.
  let plane: ChartPlane
  let sizeMeters: Vector2
  var texelMeters: Float = 1

  /// Turns `plane` so that the rectangle around the faces is small, and wider than tall.
  init(faces: [Int32], of mesh: Mesh, on plane: ChartPlane) {
    var points: [Vector2] = []
    for face in faces {
      let triangle = mesh.triangles[Int(face)]
      for corner in 0..<3 { points.append(plane.flattened(mesh.positions[Int(triangle[corner])])) }
    }
    var best = (angle: Float(0), area: Float.infinity)
    for step in 0..<16 {
      let angle = Float(step) * .pi / 32
      let size = Self.rectangle(around: points, turnedBy: angle).size
      if size.x * size.y < best.area {
        best = (size.x < size.y ? angle + .pi / 2 : angle, size.x * size.y)
      }
    }
    let (corner, size) = Self.rectangle(around: points, turnedBy: best.angle)
    var turned = plane.turned(byRadians: best.angle)
    turned.origin += turned.right * corner.x + turned.down * corner.y
    (self.faces, self.plane, sizeMeters) = (faces, turned, size)
  }

  private static func rectangle(around points: [Vector2], turnedBy angle: Float)
    -> (corner: Vector2, size: Vector2)
  {
    let (cosine, sine) = (cos(angle), sin(angle))
    var bounds = Bounds.empty
    for point in points {
      let x: Float = point.x * cosine + point.y * sine
      let y: Float = point.y * cosine - point.x * sine
      bounds.include(Vector3(x, y, 0))
    }
    return (Vector2(bounds.min.x, bounds.min.y), Vector2(bounds.size.x, bounds.size.y))
  }

  func ball(on mesh: Mesh) -> Ball {
    var bounds = Bounds.empty
    for face in faces {
      for corner in 0..<3 { bounds.include(mesh.positions[Int(mesh.triangles[Int(face)][corner])]) }
    }
    return Ball(around: bounds)
  }

  var columns: Int { Self.tileCount(spanning: sizeMeters.x / texelMeters) }
  var rows: Int { Self.tileCount(spanning: sizeMeters.y / texelMeters) }

  static func tileCount(spanning texels: Float) -> Int {
    (Int(texels.clamped(to: 0...1e6)) + 2 * gutter) / tileSide + 1
  }

  /// Where a point lies in the chart's image, whose first texel has its centre at (0.5, 0.5).
  @inline(__always)
  func texel(of point: Vector3) -> Vector2 {
    plane.flattened(point) / texelMeters + Float(Self.gutter)
  }

  /// The point at a height above a place in the chart's image.
  @inline(__always)
  func point(atTexel texel: Vector2, heightMeters: Float) -> Vector3 {
    let offset: Vector2 = (texel - Float(Self.gutter)) * texelMeters
    let inPlane: Vector3 = plane.right * offset.x + plane.down * offset.y
    return plane.origin + inPlane + plane.normal * heightMeters
  }
}
