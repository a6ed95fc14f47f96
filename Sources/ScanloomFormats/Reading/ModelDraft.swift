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
  /// Warnings about a file that is sound, but may not be what it is taken for.
  var doubts: [String] = []
  var unit = ModelReading.Unit.unstated
  /// What stands for full brightness in the faces' colours.
  var faceColorRange = VertexLayout.ColorRange.whole
  /// Vertices that take a plain colour, if other vertices have colours of their own.
  var plainParts: [(vertices: Range<Int>, color: RGBA)] = []
  var colorsMultiplyTexture = false
  /// Whether vertices are known to be split only for the format's sake.
  var joinsSeams = false
  /// Whether the format marks gaps with NaN, so that they deserve no warning.
  var expectsGaps = false

  mutating func noteUnread(_ value: String) {
    if !unreadValues.contains(value) { unreadValues.append(value) }
  }

  mutating func warnOnce(_ warning: String) {
    if !warnings.suffix(16).contains(warning) { warnings.append(warning) }
  }

  consuming func finish(path: String, keepsLooseVertices: Bool, reporter: Reporter) throws
    -> ModelReading
  {
    faces.resolvePolygons(positions: mesh.positions)
    mesh.triangles = faces.triangles
    mesh.texture = loadTexture()
    if colorsMultiplyTexture { multiplyColorsByTexture() }
    paintPlainColors()
    repairNormals()
    // Some programs fill an opacity that they do not use with zero.
    if mesh.colors.allSatisfy({ $0.a == 0 }) {
      for index in mesh.colors.indices { mesh.colors[index].a = 255 }
    }
    if let warning = mesh.removeNonFiniteVertices(), !expectsGaps { warnings.append(warning) }
    guard !mesh.positions.isEmpty else { throw ScanloomError("it holds no points") }
    if joinsSeams { mesh.joinSeams() }
    if !keepsLooseVertices, let doubt = mesh.removeLooseVertices() { doubts.append(doubt) }
    for warning in warnings { reporter.warn(.damagedFile, "\(path): \(warning)") }
    for doubt in doubts { reporter.warn(.doubtfulModel, "\(path): \(doubt)") }
    return ModelReading(
      model: mesh.triangles.isEmpty ? .cloud(mesh.vertices) : .mesh(mesh), unread: unreadValues,
      unit: unit)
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
