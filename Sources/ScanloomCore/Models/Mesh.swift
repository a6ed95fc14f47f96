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
  /// The mesh must pass `validate()`.
  public mutating func computeNormals() {
    let owners = VertexOwners(of: self)
    normals = Array(count: positions.count) { sums in
      owners.forEachOwner { owned in
        for vertex in owned { sums.initializeElement(at: vertex, to: .zero) }
        owners.forEachFace(near: owned) { triangle in
          let normal = areaNormal(of: triangle)
          for corner in 0..<3 where owned.contains(Int(triangle[corner])) {
            sums[Int(triangle[corner])] += normal
          }
        }
        for vertex in owned {
          let unit = sums[vertex].normalized
          sums[vertex] = unit == .zero ? Vector3(0, 1, 0) : unit
        }
      }
    }
  }

  /// Throws unless the arrays fit together and every triangle's vertices exist.
  public func validate() throws {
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
