/// How a recording becomes a model. The defaults need no tuning for rooms and furniture.
public struct ReconstructionOptions: Sendable {
  /// The voxel size, and which frames and readings to use.
  public var fusion = FusionOptions()
  /// Where frames are fused.
  public var backend = Backend.automatic
  /// When drift and jumps are taken out of the poses.
  public var refinement = PoseOptions.Refinement.automatic

  /// The defaults.
  public init() {}
}

extension FrameSource {
  /// The whole pipeline: frames in, finished model out.
  public func reconstruct(
    _ options: ReconstructionOptions = ReconstructionOptions(), reporter: Reporter = Reporter()
  ) throws -> Mesh {
    try Reconstruction(of: self, options: options, reporter: reporter).mesh
  }
}

/// A finished model, with what the command reports about its making.
package struct Reconstruction {
  package let mesh: Mesh
  package let frames: FrameCounts
  package let backendName: String

  package init(of source: any FrameSource, options: ReconstructionOptions, reporter: Reporter)
    throws
  {
    let fusion = options.fusion
    let source = try source.correctingPoses(
      options.refinement, limits: fusion.limits, reporter: reporter)
    let backend = try reporter.timing("start") {
      try options.backend.start(
        frameCount: fusion.keyframes.positions(in: source.headers).count,
        voxelMeters: fusion.voxelMeters)
    }
    (mesh, frames) = try source.countedMesh(fusion, backend: backend, reporter: reporter)
    backendName = backend.name
  }
}
