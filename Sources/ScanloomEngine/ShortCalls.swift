// One call for each of the commonest jobs. Each is the pipeline with a single product.

extension FrameSource {
  /// The frames' points merged into one cloud, with normals, and colours where there are
  /// photographs. Poses are corrected first. Throws if there is not a single point.
  public func pointCloud(
    _ options: CloudOptions = CloudOptions(), reporter: Reporter = Reporter()
  ) throws -> PointCloud {
    var all = ReconstructionOptions()
    all.cloudVoxelMeters = options.voxelMeters
    all.fusion = FusionOptions(
      limits: options.limits, keyframes: options.keyframes, maxMemoryBytes: options.maxMemoryBytes)
    return try Reconstructor(all, gpu: nil, reporter: reporter).prepare(self, for: .cloud).cloud()
  }

  /// The frames fused on the CPU into one mesh, with normals, and vertex colours where there are
  /// photographs. Poses are corrected first. Throws if there is no surface.
  public func fusedMesh(
    _ options: FusionOptions = FusionOptions(), reporter: Reporter = Reporter()
  ) throws -> Mesh {
    var all = ReconstructionOptions()
    all.fusion = options
    all.color = options.usesColor && headers.contains(where: \.hasPhotograph) ? .vertex : .none
    return try Reconstructor(all, gpu: nil, reporter: reporter).prepare(self, for: .mesh).mesh()
  }

  /// The frames with the best poses to be had: refined where they drift or jump, and tracked where
  /// a source has none. Frames that have been through this already come back as they are.
  public func correctingPoses(
    _ refinement: PoseOptions.Refinement = .automatic, limits: DepthLimits = DepthLimits(),
    reporter: Reporter = Reporter()
  ) throws -> PosedFrames {
    var options = ReconstructionOptions()
    (options.refinement, options.fusion.limits) = (refinement, limits)
    let scan = try Reconstructor(options, gpu: nil, reporter: reporter).prepare(self)
    return PosedFrames(
      scan.frames, poses: scan.frames.headers.map(\.worldFromCamera), report: scan.poses)
  }
}

extension TextureOptions {
  /// Twenty million texels, with which texturing a flat fits in a phone's memory.
  public static let phone = TextureOptions(maxTexels: 20_000_000)
}

extension Scan {
  /// The mesh made light and painted with the scan's photographs, ready to write as USDZ or GLB.
  ///
  /// It takes some seconds, off the caller's actor. If it throws or is cancelled, the scan is
  /// still whole. Without photographs, the mesh keeps its vertex colours.
  public func texturedMesh(
    maxTriangles: Int? = nil, options texture: TextureOptions = .phone,
    reporter: Reporter = Reporter()
  ) async throws -> Mesh {
    SystemMemory.returnFreedPages()
    var options = ReconstructionOptions()
    (options.maxTriangles, options.texture) = (maxTriangles, texture)
    let scan = try Reconstructor(options, gpu: nil, reporter: reporter).prepare(self)
    guard photographs.headers.isEmpty else { return try scan.texturedMesh() }
    reporter.warn(.noPhotographs, "the scan has no photographs, so the model has no texture")
    return try scan.mesh()
  }
}
