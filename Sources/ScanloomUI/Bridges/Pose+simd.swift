#if canImport(simd)
  import simd
#endif

extension Pose {
  /// From a rigid transform, whose axes stay as they are. For ARKit's camera, take
  /// `flippingCameraAxes` of the result.
  public init(_ transform: simd_float4x4) { self.init(columns: transform.columns) }
}

extension simd_float4x4 {
  /// The pose as a transform.
  public init(_ pose: Pose) {
    let axes = pose.rotation
    self.init(
      columns: (SIMD4(axes.x, 0), SIMD4(axes.y, 0), SIMD4(axes.z, 0), SIMD4(pose.translation, 1)))
  }
}
