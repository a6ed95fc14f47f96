extension Mesh {
  /// Unless a count is given, a textured mesh strays from the fused one by this share of a voxel.
  private static let errorPerVoxel: Float = 0.25
  /// Before that it is thinned by this share as much, or only where it is flat but for rounding.
  private static let (thinningShare, roundingShare): (Float, Float) = (0.4, 0.004)
  private static let detailVoxels: Float = 3
  /// A surface too rough to simplify that way is cut down to this many triangles, or to one in
  /// `roughReduction` of the fused mesh's if that is more.
  private static let roughTriangles = 100_000
  private static let roughReduction = 20

  func limited(to maxTriangles: Int?, reporter: Reporter) throws -> Mesh {
    try maxTriangles.map { try simplified(maxTriangles: $0, reporter: reporter) } ?? self
  }

  /// A fused mesh with no more triangles than a texture needs.
  func lightened(_ options: ReconstructionOptions, reporter: Reporter) throws -> Mesh {
    let boundMeters = options.fusion.voxelMeters * Self.errorPerVoxel
    // Someone who gives a count may want every bump.
    let share = options.maxTriangles == nil ? Self.thinningShare : Self.roundingShare
    let detailMeters = Self.detailVoxels * options.fusion.voxelMeters
    let mesh = reporter.timing(.simplify) {
      thinned(toleranceMeters: share * boundMeters, detailMeters: detailMeters)
    }
    guard options.maxTriangles == nil else { return mesh }
    let ample = max(Self.roughTriangles, triangles.count / Self.roughReduction)
    return try mesh.simplifiedAsWelded(maxErrorMeters: boundMeters, reporter: reporter)
      .simplifiedAsWelded(maxTriangles: ample, reporter: reporter)
  }
}
