/// A lens's magnification at even steps from its centre to the image's farthest corner.
package struct RadialTable: Sendable, Equatable {
  /// Zero means no change.
  private let magnifications: [Float]
  /// On the plane at a depth of one.
  private let center: SIMD2<Float>
  private let focalPixels: SIMD2<Float>
  private let stepsPerPixel: Float

  /// `centerPixel` refers to the same image size as `camera`.
  package init(magnifications: [Float], centerPixel: SIMD2<Float>, camera: Intrinsics) throws {
    let size = SIMD2(Float(camera.width), Float(camera.height))
    guard magnifications.count >= 2, magnifications.allSatisfy({ abs($0) < 1 }),
      all(centerPixel .>= 0), all(centerPixel .<= size)
    else {
      throw ScanloomError(.missingIntrinsics, "the distortion table does not describe a real lens")
    }
    self.magnifications = magnifications
    focalPixels = SIMD2(camera.fx, camera.fy)
    center = (centerPixel - SIMD2(camera.cx, camera.cy)) / focalPixels
    let corner = pointwiseMax(centerPixel, size - centerPixel)
    stepsPerPixel = Float(magnifications.count - 1) / Vector3(corner, 0).length
  }

  /// Where the lens shows the point (x, y, 1).
  @inline(__always) func distorted(_ point: SIMD2<Float>) -> SIMD2<Float> {
    let offset = point - center
    let last = magnifications.count - 1
    let radiusPixels = Vector3(offset * focalPixels, 0).length
    let step = (radiusPixels * stepsPerPixel).clamped(to: 0...Float(last))
    let below = min(Int(step), last - 1)
    let rise = (magnifications[below + 1] - magnifications[below]) * (step - Float(below))
    return center + offset * (1 + magnifications[below] + rise)
  }
}
