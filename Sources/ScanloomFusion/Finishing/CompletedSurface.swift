import ScanloomCore

/// A surface with every hole guessed shut. It is finished without the voxels, so they can be freed.
package struct CompletedSurface {
  /// Guessed surface may span a gap of twice this, and close a hole of this area beyond.
  private static let (bridgeMeters, holeSquareMeters): (Float, Float) = (0.08, 0.5)
  /// Those limits hold for surface this rough. The more exact a sensor is, the less is guessed.
  private static let roughMeters: Float = 0.005

  var mesh: Mesh
  let regions: [PlaneRegion]
  let roughnessMeters, voxelMeters: Float
  let cameras: [Pose]
  /// As `Occupancy` has it.
  let isDoubtful: Bool
  let reporter: Reporter

  package consuming func finishedMesh(counting cleanup: inout Cleanup) throws -> Mesh {
    let (stopwatch, reporter, voxel) = (Stopwatch(), reporter, voxelMeters)
    defer { reporter.spent(seconds: stopwatch.seconds, on: .fill) }
    try reporter.reach(finishingStep: 2)
    let share = (roughnessMeters / Self.roughMeters).clamped(to: 0.1...1)
    mesh.trimGuesses(
      bridgeHops: Int(min(8, max(share, 0.5) * Self.bridgeMeters / voxel).rounded()),
      holeVertices: Int(share * share * Self.holeSquareMeters / max(voxel * voxel, 1e-4)),
      keepsThinParts: !isDoubtful)
    try reporter.reach(finishingStep: 3)
    mesh = LoosePieces(of: mesh, seenFrom: cameras, voxelMeters: voxel)
      .withoutCrumbs(keepingOne: false, counting: &cleanup)
    mesh.flatten(onto: regions, roughnessMeters: roughnessMeters, voxelMeters: voxel)
    return mesh
  }
}
