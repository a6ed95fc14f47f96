import ScanloomCore

extension Recording {
  /// A vertex this near to a frame's depth is borne out by it.
  private static let sightingMeters: Float = 0.05
  private static let (comparedFrames, comparedVertices) = (12, 5000)

  /// A mesh of the same scan, in the world of the poses.
  ///
  /// Polycam levels and centres the meshes that it exports, but not its poses. Such a mesh is moved
  /// back, with a warning. The depth tells whether `mesh` is one; any other comes back as it is.
  public func placing(_ mesh: Mesh, reporter: Reporter = .init()) throws -> Mesh {
    guard let meshFromStored else { return mesh }
    let moved = mesh.transformed(by: metadata.worldFromStored * meshFromStored.inverse)
    let positions = Array(
      stride(from: 0, to: headers.count, by: headers.count / Self.comparedFrames + 1))
    var advantage = 0
    try forEachFrame(at: positions, photographs: .omitted, reporter: reporter.warningsOnly) {
      _, frame in
      advantage += Self.sightings(of: moved, in: frame) - Self.sightings(of: mesh, in: frame)
    }
    guard advantage > 0 else { return mesh }
    reporter.warn(
      .doubtfulModel,
      "the mesh lies in the app's own frame, so the alignment in mesh_info.json is undone to bring it to the poses"
    )
    return moved
  }

  private static func sightings(of mesh: Mesh, in frame: Frame) -> Int {
    let (cameraFromWorld, depth) = (frame.worldFromCamera.inverse, frame.depthMeters)
    let step = mesh.positions.count / comparedVertices + 1
    return stride(from: 0, to: mesh.positions.count, by: step).count { index in
      let point = cameraFromWorld * (mesh.positions[index] + mesh.origin.narrowed)
      let pixel = frame.intrinsics.project(point) + 0.5
      return point.z > 0 && pixel.x >= 0 && pixel.y >= 0 && pixel.x < Float(depth.width)
        && pixel.y < Float(depth.height)
        && abs(depth[Int(pixel.x), Int(pixel.y)] - point.z) < sightingMeters
    }
  }
}
