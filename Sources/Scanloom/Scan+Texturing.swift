extension Scan {
  /// The mesh made light and painted with the scan's photographs, ready to write as USDZ or GLB.
  ///
  /// It takes some seconds, off the caller's actor. If it throws or is cancelled, the scan is
  /// still whole. Without photographs, the mesh keeps its vertex colours.
  public func texturedMesh(
    maxTriangles: Int? = nil, options texture: TextureOptions = TextureOptions(),
    reporter: Reporter = Reporter()
  ) async throws -> Mesh {
    var options = ReconstructionOptions()
    (options.maxTriangles, options.texture) = (maxTriangles, texture)
    options.fusion.voxelMeters = status.voxelMeters
    guard !photographs.headers.isEmpty else {
      reporter.warn(.noPhotographs, "the scan has no photographs, so the model has no texture")
      return try options.limitingTriangles(of: surface(), reporter: reporter)
    }
    return try options.texturedModel(of: surface(), from: photographs, reporter: reporter)
  }

  /// The mesh, which must have triangles.
  package func surface() throws -> Mesh {
    guard !mesh.triangles.isEmpty else {
      throw ScanloomError(
        "the scan has no surface", remedy: "move closer, or allow lower confidence or greater depth"
      )
    }
    return mesh
  }
}
