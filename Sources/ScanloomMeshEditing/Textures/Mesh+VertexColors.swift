import ScanloomCore

extension Mesh {
  /// The mesh with its texture turned into vertex colours, for formats that hold none. Edges are
  /// split until none is longer than `spacingMeters`, so that a flat wall keeps its picture.
  public func vertexColored(spacingMeters: Float = 0.04) throws -> Mesh {
    try validate()
    guard spacingMeters >= 0.001 else {
      throw ScanloomError(
        .invalidOption, "the spacing must be 1 mm or more, not \(spacingMeters) m")
    }
    guard texture != nil else { return self }
    var mesh = self
    mesh.splitEdges { ($0 - $1).length > spacingMeters }
    var colors = mesh.positions.map { _ in RGBA.neutral }
    for (index, face) in mesh.triangles.enumerated() {
      for corner in 0..<3 {
        var weights = Vector3(repeating: 0.05)
        weights[corner] = 0.9
        colors[Int(face[corner])] = mesh.color(ofTriangle: index, at: weights)
      }
    }
    (mesh.colors, mesh.texture) = (colors, nil)
    return mesh
  }
}
