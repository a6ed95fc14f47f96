import ScanloomCore

/// The constants that say how a depth pixel changes a voxel. docs/fusion.md gives the formulas;
/// the CPU kernels, the shaders and the tests' scalar reference each follow them.
package struct FusionModel: Sendable {
  package static let blockSide = 8
  package static let voxelsPerBlock = 512
  package static let voxelMetersRange: ClosedRange<Float> = 0.001...10
  /// Readings beyond this are faults, whatever limit the user sets.
  package static let absurdDepthMeters: Float = 1000
  /// The least factor from depth to distance along the normal. Below it, the band would reach far
  /// along grazing rays and fatten objects at their outlines.
  package static let minDistanceScale: Float = 0.5
  /// Beyond this the band widens with the depth, as a sensor's noise does.
  package static let narrowBandDepthMeters: Float = 2.5
  /// Weights fall with the square of the depth beyond this.
  package static let fullWeightDepthMeters: Float = 1

  package let voxelMeters: Float
  package let limits: DepthLimits
  /// How far from a surface, along its normal, distances are kept.
  package let truncationMeters: Float

  package init(voxelMeters: Float, limits: DepthLimits) throws {
    guard Self.voxelMetersRange.contains(voxelMeters) else {
      throw ScanloomError(
        .invalidOption, "a voxel size of \(voxelMeters) m cannot be fused",
        remedy: "give it in metres, from 0.001 to 10, such as 0.02")
    }
    self.voxelMeters = voxelMeters
    self.limits = limits
    // Sensor noise does not shrink with the voxels, and the band has to span it.
    truncationMeters = max(2.5 * voxelMeters, min(0.035, 8 * voxelMeters))
  }

  package var blockMeters: Float { voxelMeters * Float(Self.blockSide) }

  /// How far from a surface its blocks are looked for. The band's outer quarter shapes no mesh.
  private var searchMeters: Float { 0.75 * truncationMeters }

  /// How many points are tried along a ray on each side of the surface when finding blocks.
  package var searchSteps: Int { Int((searchMeters / (0.6 * blockMeters)).rounded(.up)) }

  /// The distance between those points, along the normal.
  package var searchStepMeters: Float { searchMeters / Float(searchSteps) }

  /// How many rays are tried along each side of a pixel, so that none steps over a block.
  package func raysPerPixelSide(for camera: Intrinsics) -> Int {
    Int((farPixelMeters(of: camera) / (0.7 * blockMeters)).clamped(to: 1...4).rounded(.up))
  }

  /// Where blocks are many pixels high, they are looked for from only one row in this many. Nothing
  /// that is fused is less than two pixels high.
  package func searchedRowStep(for camera: Intrinsics) -> Int {
    2 * farPixelMeters(of: camera) < 0.7 * blockMeters ? 2 : 1
  }

  private func farPixelMeters(of camera: Intrinsics) -> Float {
    limits.maxDepthMeters.clamped(to: 0.1...8) / min(camera.fx, camera.fy)
  }

  /// Neighbouring pixels that differ by this share of their depth lie on different surfaces. It
  /// allows a surface seen at 82°, and the coarse depth steps of structured-light sensors.
  package static func edgeRatio(for camera: Intrinsics) -> Float {
    max(7 / min(camera.fx, camera.fy), 0.03)
  }
}
