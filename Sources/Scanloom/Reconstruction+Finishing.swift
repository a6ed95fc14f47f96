extension ReconstructionOptions {
  /// Unless a count is given, a textured mesh strays from the fused one by this share of a voxel.
  private static let errorPerVoxel: Float = 0.25
  /// A surface too rough to simplify that way is cut down to this many triangles, or to one in
  /// `roughReduction` of the fused mesh's if that is more.
  private static let roughTriangles = 100_000
  private static let roughReduction = 20
  /// A loose piece with less area than this many voxel faces is noise, and would need its own chart.
  private static let speckVoxels: Float = 8
  /// What texturing was measured to need: for the photographs in flight, and for each texel.
  private static let paintingBytes = 200 << 20
  private static let bytesPerTexel = 14

  /// A fused mesh with its small holes filled, made light and painted with the photographs.
  func texturedModel(of fused: Mesh, from source: some FrameSource, reporter: Reporter) throws
    -> Mesh
  {
    var mesh = fused
    // Vertex colours would be replaced, and must not sway which edges collapse.
    mesh.colors = []
    mesh = try mesh.fillingHoles(reporter: reporter)
    if maxTriangles == nil {
      let ample = max(Self.roughTriangles, mesh.triangles.count / Self.roughReduction)
      mesh = try mesh.simplified(
        maxErrorMeters: fusion.voxelMeters * Self.errorPerVoxel, reporter: reporter)
      mesh.removeSpecks(smallerThan: Self.speckVoxels * fusion.voxelMeters * fusion.voxelMeters)
      mesh = try mesh.simplified(maxTriangles: ample, reporter: reporter)
    }
    return try limitingTriangles(of: mesh, reporter: reporter)
      .textured(from: source, options: affordableTexture(reporter), reporter: reporter)
  }

  /// `texture`, made smaller if `fusion.maxMemoryBytes` demands it.
  package func affordableTexture(_ reporter: Reporter) -> TextureOptions {
    guard let limit = fusion.maxMemoryBytes else { return texture }
    let texels = max(512 * 512, (max(0, limit) - Self.paintingBytes) / Self.bytesPerTexel)
    guard texels < texture.maxTexels else { return texture }
    let side = Int(Double(texels).squareRoot())
    reporter.warn(
      .memoryLimit, "to fit in \(limit >> 20) MB, the texture has at most \(side)x\(side) texels")
    var smaller = texture
    smaller.maxTexels = texels
    return smaller
  }

  package func limitingTriangles(of mesh: Mesh, reporter: Reporter) throws -> Mesh {
    try maxTriangles.map { try mesh.simplified(maxTriangles: $0, reporter: reporter) } ?? mesh
  }
}

extension Mesh {
  /// Removes the pieces below an area, unless that is all of them. The mesh must be welded.
  fileprivate mutating func removeSpecks(smallerThan squareMeters: Float) {
    let pieces = EdgeAdjacency(self).pieces()
    var areas = [Float](repeating: 0, count: pieces.count)
    for (triangle, piece) in zip(triangles, pieces.ofFace) {
      areas[Int(piece)] += areaNormal(of: triangle).length / 2
    }
    guard areas.contains(where: { $0 >= squareMeters }) else { return }
    keepTriangles { areas[Int(pieces.ofFace[$0])] >= squareMeters }
  }
}
