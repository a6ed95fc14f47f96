extension PointCloud {
  /// The cloud moved by `pose`, which acts on its coordinates with `origin` added.
  public func transformed(by pose: Pose) -> PointCloud {
    var moved = self
    let turn = pose.rotation
    // A survey's large offset stays in the origin, and so keeps its millimetres.
    let local = origin == .zero ? pose : Pose(rotation: turn)
    if origin != .zero {
      moved.origin = (0..<3).reduce(pose.translation.widened) {
        $0 + [turn.x, turn.y, turn.z][$1].widened * origin[$1]
      }
    }
    moved.positions = positions.map { local * $0 }
    moved.normals = normals.map { turn * $0 }
    return moved
  }
}

extension Mesh {
  /// The mesh moved by `pose`, which acts on its coordinates with `origin` added.
  public func transformed(by pose: Pose) -> Mesh {
    var (moved, points) = (self, vertices)
    points = points.transformed(by: pose)
    (moved.positions, moved.normals, moved.origin) = (
      points.positions, points.normals, points.origin
    )
    return moved
  }
}

extension Model {
  /// The model moved by `pose`, which acts on its coordinates with `origin` added.
  public func transformed(by pose: Pose) -> Model {
    switch self {
    case .cloud(let cloud): .cloud(cloud.transformed(by: pose))
    case .mesh(let mesh): .mesh(mesh.transformed(by: pose))
    }
  }
}
