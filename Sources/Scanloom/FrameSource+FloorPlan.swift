extension FrameSource {
  /// Corrects the poses, fuses the depth and measures the rooms. The poses must be +Y up.
  public func floorPlan(
    _ options: ReconstructionOptions = ReconstructionOptions(), reporter: Reporter = Reporter()
  ) throws -> FloorPlan {
    var options = options
    (options.color, options.maxTriangles) = (.none, nil)
    return try Model.mesh(reconstruct(options, reporter: reporter))
      .floorPlan(up: Vector3(0, 1, 0), reporter: reporter)
  }
}
