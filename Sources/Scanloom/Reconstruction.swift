/// How a recording becomes a model. The defaults need no tuning for rooms and furniture.
public struct ReconstructionOptions: Sendable {
  /// How a model is coloured.
  public enum Coloring: Sendable, CaseIterable {
    /// Images painted from the photographs, on a simplified mesh with its small holes filled.
    case texture
    /// A colour for each vertex of the fused mesh.
    case vertex
    /// The fused mesh alone. No photograph is read.
    case none
  }

  /// How the model is coloured. This decides `fusion.usesColor`.
  public var color = Coloring.texture
  /// The most triangles to keep. Without it only a textured mesh is simplified, as far as a
  /// quarter of a voxel allows.
  public var maxTriangles: Int?
  /// The texture's size, and which photographs it uses.
  public var texture = TextureOptions()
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
  /// With `keepingVertexColors`, the model as `Coloring.vertex` gives it; otherwise `mesh`.
  package let untexturedMesh: Mesh
  package let frames: FrameCounts
  package let backendName: String

  /// `posing` stands in for the usual correction of poses. It runs after the quick checks.
  package init(
    of recorded: any FrameSource, options: ReconstructionOptions,
    keepingVertexColors: Bool = false, reporter: Reporter, posing: (() throws -> PosedFrames)? = nil
  ) throws {
    try options.texture.validate()
    var fusion = options.fusion
    fusion.usesColor = options.color == .vertex || keepingVertexColors
    func startBackend(for source: any FrameSource) throws -> any FusionBackend {
      try reporter.timing(.start) {
        try options.backend.start(
          frameCount: fusion.keyframes.positions(in: source.headers).count,
          voxelMeters: fusion.voxelMeters)
      }
    }
    var demandedGPU = options.backend == .gpu ? try startBackend(for: recorded) : nil
    try reporter.timing(.check) { try MemoryBudget(fusion).check(recorded) }
    let source =
      try posing?()
      ?? recorded.correctingPoses(options.refinement, limits: fusion.limits, reporter: reporter)
    if options.color == .vertex, !source.headers.contains(where: \.hasPhotograph) {
      reporter.warn(.noPhotographs, "the recording has no photographs, so the model has no colours")
    }
    let backend = try demandedGPU.take() ?? startBackend(for: source)
    backendName = backend.name
    // Consumed, so that the voxels are freed before the later stages need their memory.
    let (fused, counts) = try source.countedMesh(
      fusion, backend: consume backend, reporter: reporter)
    frames = counts
    mesh =
      options.color == .texture
      ? try options.texturedModel(of: fused, from: source, reporter: reporter)
      : try options.limitingTriangles(of: fused, reporter: reporter)
    untexturedMesh =
      keepingVertexColors ? try options.limitingTriangles(of: fused, reporter: reporter) : mesh
  }
}
