/// What a model file holds.
@frozen public enum Model: Sendable, Equatable {
  case cloud(PointCloud)
  case mesh(Mesh)

  /// The cloud's points, or the mesh's vertices.
  public var points: PointCloud {
    switch self {
    case .cloud(let cloud): cloud
    case .mesh(let mesh): mesh.vertices
    }
  }

  /// The mesh, if the model has faces.
  public var mesh: Mesh? {
    if case .mesh(let mesh) = self { mesh } else { nil }
  }

  package func validate() throws {
    switch self {
    case .cloud(let cloud): try cloud.validate()
    case .mesh(let mesh): try mesh.validate()
    }
  }
}
