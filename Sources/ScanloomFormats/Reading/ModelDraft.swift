import ScanloomCore

/// What a reader found, before the clean-up that all formats share.
struct ModelDraft {
  /// The vertices' arrays and the origin. The faces and texture are added by `finish`.
  var mesh = Mesh()
  var faces = FaceList()
  /// Texture coordinates for files that store them by vertex and not by corner.
  var vertexUVs: [SIMD2<Float>] = []
  var materials: [Material] = []
  /// The material of faces that name none.
  var defaultMaterial = -1
  /// What the file stores besides, such as "intensity".
  var unreadValues: [String] = []
  var warnings: [String] = []
  /// The unit that the file declares, where the positions are still in it and it is not the metre.
  var unitMeters: Double?
  /// Whether the format marks gaps with NaN, so that they deserve no warning.
  var expectsGaps = false

  consuming func finish(path: String, reporter: Reporter) throws -> (model: Model, unread: [String])
  {
    faces.resolvePolygons(positions: mesh.positions)
    mesh.triangles = faces.triangles
    mesh.texture = loadTexture()
    repairNormals()
    // Some programs fill an opacity that they do not use with zero.
    if mesh.colors.allSatisfy({ $0.a == 0 }) {
      for index in mesh.colors.indices { mesh.colors[index].a = 255 }
    }
    if let warning = mesh.removeNonFiniteVertices(), !expectsGaps { warnings.append(warning) }
    guard !mesh.positions.isEmpty else { throw ScanloomError("it holds no points") }
    for warning in warnings { reporter.warn(.damagedFile, "\(path): \(warning)") }
    if let unitMeters {
      let unit = abs(unitMeters - 0.3048) < 1e-4 ? "feet" : "units of \(unitMeters) m"
      reporter.warn(.doubtfulModel, "\(path): it is in \(unit), which are taken for metres")
    }
    return (mesh.triangles.isEmpty ? .cloud(mesh.vertices) : .mesh(mesh), unreadValues)
  }

  /// Brings normals to length one, and drops them if none has a direction. Where only some lack
  /// one, a mesh's faces supply it.
  private mutating func repairNormals() {
    mesh.normals.withUnsafeMutableBufferPointer { buffer in
      let normals = buffer
      Parallel.forEachRange(normals.count, size: 1 << 16) { range in
        for index in range where !normals[index].isUnit {
          normals[index] = normals[index].normalized
        }
      }
    }
    if mesh.normals.allSatisfy({ $0 == .zero }) { mesh.normals = [] }
    guard !mesh.triangles.isEmpty, mesh.normals.contains(.zero) else { return }
    let stored = mesh.normals
    mesh.computeNormals()
    for index in stored.indices where stored[index] != .zero { mesh.normals[index] = stored[index] }
  }
}
