extension Reconstructor {
  /// Makes a pipeline that may use a Vulkan GPU, as `options.backend` says.
  public init(_ options: ReconstructionOptions = .init(), reporter: Reporter = .init()) {
    self.init(options, gpu: .vulkan, reporter: reporter)
  }
}

extension FrameSource {
  /// The whole pipeline: frames in, finished model out.
  public func reconstruct(
    _ options: ReconstructionOptions = ReconstructionOptions(), reporter: Reporter = Reporter()
  ) throws -> Mesh {
    let pipeline = Reconstructor(options, reporter: reporter)
    return options.color == .texture
      ? try pipeline.prepare(self, for: .texturedMesh).texturedMesh()
      : try pipeline.prepare(self, for: .mesh).mesh()
  }

  /// Corrects the poses, fuses the depth and measures the rooms.
  public func floorPlan(
    _ options: ReconstructionOptions = ReconstructionOptions(), reporter: Reporter = Reporter()
  ) throws -> FloorPlan {
    try Reconstructor(options, reporter: reporter).prepare(self, for: .floorPlan).floorPlan()
  }
}
