/// The stages that turn a scan into the object that it circled.
struct ObjectStages {
  /// An object is looked at closely, so it is simplified as if its voxels were this much finer.
  private static let detailShare: Float = 0.4

  let job: Job
  let frames: any FrameSource
  let keyframes: [Int]

  private var options: ReconstructionOptions { job.options }

  func site() throws -> ObjectSite {
    try job.reporter.timing(.find) {
      try ObjectSite(in: frames, keyframes: keyframes, limits: options.fusion.limits)
    }
  }

  func object() throws -> ScannedObject {
    try site().fused(
      from: frames, options: options.object ?? ObjectOptions(), limits: options.fusion.limits,
      isOnePiece: options.isClosed, budget: options.budget, reporter: job.reporter)
  }

  /// The object made light, and painted.
  func textured(_ object: ScannedObject, by painting: TextureStages) throws -> Mesh {
    painting.startReading()
    var fine = options
    fine.fusion.voxelMeters = object.voxelMeters * Self.detailShare
    var mesh = try limited(object.mesh.lightened(fine, reporter: job.reporter))
    let placed = mesh.transformed(by: object.objectFromWorld.inverse)
    mesh.texture = try painting.painted(placed, isCutOut: true).texture
    return mesh
  }

  /// With no more triangles than were asked for.
  func limited(_ mesh: Mesh) throws -> Mesh {
    var mesh = try mesh.limited(to: options.maxTriangles, reporter: job.reporter)
    // Simplifying can push the base's rim into the ground.
    for vertex in mesh.positions.indices {
      mesh.positions[vertex].y = max(0, mesh.positions[vertex].y)
    }
    return mesh
  }

  /// Back in the scan's world, if that was asked for.
  func placed(_ mesh: Mesh, of object: ScannedObject) -> Mesh {
    options.object?.keepsPlace == true ? mesh.transformed(by: object.objectFromWorld.inverse) : mesh
  }
}
