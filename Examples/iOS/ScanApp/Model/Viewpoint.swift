import Scanloom

/// Where a picture was taken from, so that the cloud can be drawn exactly over it.
struct Viewpoint: Sendable {
  /// Laid out as `Uniforms` in Cloud.metal.
  struct Uniforms {
    /// The rows of the matrix from the world to Metal's clip space.
    var x, y, z, w: SIMD4<Float>
    /// How far the picture reaches, where the view's edges are at ±1.
    var pictureReach: SIMD2<Float>
    /// A point's size in pixels at a depth of one metre.
    var pointPixels: Float
  }

  private static let nearMeters: Float = 0.05

  let intrinsics: Intrinsics
  let worldFromCamera: Pose

  /// For a portrait view of `size` pixels, which the upright picture fills.
  func uniforms(viewSize size: SIMD2<Float>, pointMeters: Float) -> Uniforms {
    let picture = SIMD2(Float(intrinsics.height), Float(intrinsics.width))
    let zoom = (size / picture).max()
    let reach: SIMD2<Float> = picture * zoom / size
    let forward = row(worldFromCamera.rotation.z)
    // Times depth, these run from −1 to 1 along the sensor's rows and down its columns.
    let along = span(row(worldFromCamera.rotation.x), intrinsics.fx, intrinsics.cx, picture.y)
    let down = span(row(worldFromCamera.rotation.y), intrinsics.fy, intrinsics.cy, picture.x)
    return Uniforms(
      x: down * -reach.x, y: along * -reach.y, z: forward - SIMD4(0, 0, 0, Self.nearMeters),
      w: forward, pictureReach: reach, pointPixels: pointMeters * intrinsics.fx * zoom)
  }

  /// Measures a point of the world along one of the camera's axes.
  private func row(_ axis: Vector3) -> SIMD4<Float> {
    SIMD4(axis, -(axis * worldFromCamera.translation).sum())
  }

  private func span(_ sideways: SIMD4<Float>, _ focal: Float, _ center: Float, _ pixels: Float)
    -> SIMD4<Float>
  {
    let shift: Float = (2 * center + 1) / pixels - 1
    let scale: Float = 2 * focal / pixels
    return sideways * scale + row(worldFromCamera.rotation.z) * shift
  }
}
