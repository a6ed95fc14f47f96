import ScanloomCore

/// How to draw a model. Whatever is nil is chosen to suit the model.
package struct PictureOptions: Sendable {
  package enum Style: String, Sendable {
    /// The model's own colours, which already hold the light that it was scanned in.
    case color
    /// Grey clay under a lamp, which shows the shape.
    case shaded
    /// The model's colours under that lamp.
    case lit
  }

  package enum Viewpoint: Sendable {
    /// From outside, with the whole model in the picture. Azimuth 0° is on the +z side and 90° on
    /// the +x side, once `up` has been turned to +y; elevation 90° is straight above.
    case orbit(azimuthDegrees: Float? = nil, elevationDegrees: Float? = nil)
    /// From a given place, in the model's coordinates with its origin added.
    case eye(SIMD3<Double>, target: SIMD3<Double>? = nil)
  }

  package static let sideRange = 1...8192

  package var width = 1600
  package var height = 1200
  package var style: Style?
  package var viewpoint = Viewpoint.orbit()
  /// The angle seen across the picture from a given eye.
  package var fieldOfViewDegrees: Float = 70
  /// Whether to take away the ceiling and the near walls. By default, for a room seen from outside.
  package var cutsAway: Bool?
  /// The model's direction that is up in the picture.
  package var up = Vector3(0, 1, 0)
  /// The width in pixels of a cloud's points. By default they just close the gaps between them.
  package var pointPixels: Float?
  package var background = RGBA(36, 40, 48)

  package init() {}

  func validate() throws {
    guard Self.sideRange.contains(width), Self.sideRange.contains(height) else {
      throw ScanloomError("a picture's sides must be from 1 to \(Self.sideRange.upperBound) pixels")
    }
    guard (1...170).contains(fieldOfViewDegrees), up.normalized != .zero else {
      throw ScanloomError("the field of view must be from 1 to 170 degrees, and up a direction")
    }
  }

  /// The least turn that takes `up` to +y.
  var uprightFromModel: Matrix3 {
    let unit = up.normalized
    let axis = unit.cross(Vector3(0, 1, 0)).normalized
    let angle = acos(unit.y.clamped(to: -1...1))
    return Matrix3(rotationVector: (axis == .zero ? Vector3(1, 0, 0) : axis) * angle)
  }
}
