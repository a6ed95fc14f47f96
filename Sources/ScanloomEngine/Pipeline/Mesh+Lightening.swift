extension Mesh {
  /// Unless a count is given, a textured mesh strays from the fused one by this share of a voxel.
  private static let errorPerVoxel: Float = 0.25
  /// A surface too rough to simplify that way is cut down to this many triangles, or to one in
  /// `roughReduction` of the fused mesh's if that is more.
  private static let roughTriangles = 100_000
  private static let roughReduction = 20

  func limited(to maxTriangles: Int?, reporter: Reporter) throws -> Mesh {
    try maxTriangles.map { try simplified(maxTriangles: $0, reporter: reporter) } ?? self
  }

  /// A fused mesh with no more triangles than a texture needs.
  func lightened(_ options: ReconstructionOptions, reporter: Reporter) throws -> Mesh {
    let mesh = reporter.timing(.simplify, withoutCoplanarVertices)
    guard options.maxTriangles == nil else { return mesh }
    let ample = max(Self.roughTriangles, triangles.count / Self.roughReduction)
    return try mesh.simplified(
      maxErrorMeters: options.fusion.voxelMeters * Self.errorPerVoxel, reporter: reporter
    ).simplified(maxTriangles: ample, reporter: reporter)
  }
}
