/// A rigid motion in metres. Name values `aFromB`, so that `aFromB * bFromC` is `aFromC`.
///
/// A camera has x right, y down and z forward.
public struct Pose: Sendable, Equatable, BitwiseCopyable {
  /// The turn, applied first.
  public var rotation: Matrix3
  /// The shift; for `worldFromCamera`, where the camera is.
  public var translation: Vector3

  /// The pose that moves nothing.
  @inlinable public static var identity: Pose { Pose() }

  /// Makes a pose from its parts.
  @inlinable public init(rotation: Matrix3 = .identity, translation: Vector3 = .zero) {
    self.rotation = rotation
    self.translation = translation
  }

  /// `worldFromCamera` for a camera at `eye` that looks at `target`, level with respect to `up`.
  public init(eye: Vector3, target: Vector3, up: Vector3 = Vector3(0, 1, 0)) {
    let forward = (target - eye).normalized
    let right = forward.cross(up).normalized
    self.init(rotation: Matrix3(columns: right, forward.cross(right), forward), translation: eye)
  }

  /// The motion that undoes this one.
  @inlinable public var inverse: Pose {
    let back = rotation.transposed
    return Pose(rotation: back, translation: -(back * translation))
  }

  /// Converts `worldFromCamera` between our camera axes and those of ARKit and OpenGL (y up,
  /// looking along −z). The conversion is its own inverse.
  public var flippingCameraAxes: Pose {
    Pose(rotation: Matrix3(columns: rotation.x, -rotation.y, -rotation.z), translation: translation)
  }

  /// Farther out than this, 32-bit coordinates are coarser than a millimetre.
  package static let reachMeters: Float = 8192

  /// Whether the pose is a rotation, give or take rounding, at a place that can be fused.
  package var isUsable: Bool {
    let product = rotation.transposed * rotation
    let unit = Matrix3.identity
    let skew =
      (product.x - unit.x).length + (product.y - unit.y).length + (product.z - unit.z).length
    return skew < 0.05 && rotation.determinant > 0 && translation.length < Self.reachMeters
  }

  package func angleRadians(to other: Pose) -> Float {
    (rotation.transposed * other.rotation).rotationVector.length
  }

  /// The pose `fraction` of the way to `other`, turning along the shorter arc.
  package func interpolated(to other: Pose, fraction: Float) -> Pose {
    let turn = (rotation.transposed * other.rotation).rotationVector
    return Pose(
      rotation: rotation * Matrix3(rotationVector: turn * fraction),
      translation: translation + (other.translation - translation) * fraction)
  }

  /// Moves a point.
  @inlinable @inline(__always)
  public static func * (pose: Pose, point: Vector3) -> Vector3 {
    pose.rotation * point + pose.translation
  }

  /// The pose that applies `inner` and then `outer`.
  @inlinable public static func * (outer: Pose, inner: Pose) -> Pose {
    Pose(rotation: outer.rotation * inner.rotation, translation: outer * inner.translation)
  }
}
