/// A viewpoint that circles a model, as fingers move it.
package struct Orbit: Sendable, Equatable {
  package static let fieldOfViewDegrees: Float = 60
  private static let radiansPerPoint: Float = 0.008
  /// Short of straight down, where left and right would be undefined.
  private static let maxPitchRadians: Float = 1.5

  private var yawRadians: Float = 0.6
  private var pitchRadians: Float = 0.7
  private var zoom: Float = 1

  package init() {}

  package func dragged(byPoints drag: SIMD2<Float>) -> Orbit {
    var next = self
    next.yawRadians -= drag.x * Self.radiansPerPoint
    let pitch = pitchRadians + drag.y * Self.radiansPerPoint
    next.pitchRadians = max(-Self.maxPitchRadians, min(pitch, Self.maxPitchRadians))
    return next
  }

  package func magnified(by factor: Float) -> Orbit {
    var next = self
    next.zoom = (zoom * factor).clamped(to: 0.5...50)
    return next
  }

  /// At first, the whole of `bounds` is in a view that is half as wide as it is high.
  package func eye(lookingAt bounds: Bounds) -> Vector3 {
    let halfAngle = atan(tan(Self.fieldOfViewDegrees * Float.pi / 360) / 2)
    let distance = max(bounds.size.length / 2, 0.01) / sin(halfAngle) / zoom
    let level = cos(pitchRadians)
    let outward = Vector3(level * sin(yawRadians), sin(pitchRadians), level * cos(yawRadians))
    return bounds.center + outward * distance
  }
}
