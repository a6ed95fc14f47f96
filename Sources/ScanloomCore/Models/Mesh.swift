/// Three vertex indices, anticlockwise when seen from the front.
public typealias Triangle = SIMD3<UInt32>

/// A triangle mesh in metres. Each per-vertex array is empty or as long as `positions`.
public struct Mesh: Sendable, Equatable {
  /// The vertices, relative to `origin`.
  public var positions: [Vector3]
  /// The faces.
  public var triangles: [Triangle]
  /// Unit normals, one for each vertex.
  public var normals: [Vector3]
  /// sRGB colours, one for each vertex.
  public var colors: [RGBA]
  /// How densely the input points lay around each vertex, where the mesh was made from a cloud.
  public var densities: [Float]
  /// The images painted on the faces.
  public var texture: MeshTexture?
  /// Added to every position. It keeps the millimetres of survey coordinates, and is otherwise zero.
  public var origin: SIMD3<Double>

  /// Makes a mesh from its arrays.
  public init(
    positions: [Vector3] = [], triangles: [Triangle] = [], normals: [Vector3] = [],
    colors: [RGBA] = [], densities: [Float] = [], texture: MeshTexture? = nil,
    origin: SIMD3<Double> = .zero
  ) {
    self.positions = positions
    self.triangles = triangles
    self.normals = normals
    self.colors = colors
    self.densities = densities
    self.texture = texture
    self.origin = origin
  }

  /// The box around the vertices, relative to `origin`.
  public var bounds: Bounds { Bounds(of: positions) }

  /// The vertices as a cloud.
  public var vertices: PointCloud {
    PointCloud(positions: positions, normals: normals, colors: colors, origin: origin)
  }

  @inlinable @inline(__always)
  package func corners(of triangle: Triangle) -> (Vector3, Vector3, Vector3) {
    (positions[Int(triangle.x)], positions[Int(triangle.y)], positions[Int(triangle.z)])
  }

  /// The triangle's normal, with twice its area as the length.
  @inlinable @inline(__always)
  package func areaNormal(of triangle: Triangle) -> Vector3 {
    let (a, b, c) = corners(of: triangle)
    return (b - a).cross(c - a)
  }

  /// Sets each vertex's normal to the area-weighted mean of its faces', or +Y where it has none.
  package mutating func computeNormals() {
    var sums = [Vector3](repeating: .zero, count: positions.count)
    for triangle in triangles {
      let normal = areaNormal(of: triangle)
      for corner in 0..<3 { sums[Int(triangle[corner])] += normal }
    }
    for index in sums.indices {
      let unit = sums[index].normalized
      sums[index] = unit == .zero ? Vector3(0, 1, 0) : unit
    }
    normals = sums
  }

  /// Keeps the triangles whose index passes, and only the vertices that they use.
  package mutating func keepTriangles(where isKept: (Int) -> Bool) {
    let kept = triangles.indices.filter(isKept)
    var newIndex = [UInt32](repeating: .max, count: positions.count)
    for face in kept {
      for corner in 0..<3 { newIndex[Int(triangles[face][corner])] = 0 }
    }
    let used = newIndex.indices.filter { newIndex[$0] == 0 }
    for (new, old) in used.enumerated() { newIndex[old] = UInt32(new) }
    func compact<Value>(_ values: inout [Value]) {
      guard !values.isEmpty else { return }
      for (new, old) in used.enumerated() { values[new] = values[old] }
      values.removeLast(values.count - used.count)
    }
    compact(&positions)
    compact(&normals)
    compact(&colors)
    compact(&densities)
    for (new, old) in kept.enumerated() {
      let face = triangles[old]
      triangles[new] = Triangle(newIndex[Int(face.x)], newIndex[Int(face.y)], newIndex[Int(face.z)])
    }
    triangles.removeLast(triangles.count - kept.count)
    texture = texture?.selectingTriangles(kept)
  }

  /// Throws unless the arrays fit together. Kernels rely on this for their bounds.
  package func validate() throws {
    try vertices.validate()
    guard densities.isEmpty || densities.count == positions.count else {
      throw ScanloomError(
        "the mesh has \(positions.count) vertices but \(densities.count) densities")
    }
    if let bad = triangles.firstIndex(where: { Int(max($0.x, $0.y, $0.z)) >= positions.count }) {
      throw ScanloomError("triangle \(bad) uses a vertex beyond the mesh's \(positions.count)")
    }
    try texture?.validate(triangleCount: triangles.count)
  }
}
