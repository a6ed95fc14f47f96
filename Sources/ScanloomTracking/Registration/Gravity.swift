import ScanloomCore

/// Which way is up in each of two scans, as unit vectors.
struct Gravity {
  let moving, fixed: Vector3

  /// A guess from the votes may tilt this far, about 20°, before it is levelled.
  private static let leastCosine: Float = 0.94
  /// The sine of that angle.
  private static let maxRiseDifference: Float = 0.35

  /// Nil unless both are directions.
  init?(moving: Vector3?, fixed: Vector3?) {
    guard let moving = moving?.normalized, let fixed = fixed?.normalized, moving != .zero,
      fixed != .zero
    else { return nil }
    (self.moving, self.fixed) = (moving, fixed)
  }

  func allows(_ rotation: Matrix3) -> Bool { (rotation * moving).dot(fixed) > Self.leastCosine }

  /// Whether a direction in the moving scan rises about as much as one in the fixed scan.
  func allows(turning direction: Vector3, to other: Vector3) -> Bool {
    abs(direction.dot(moving) - other.dot(fixed)) < Self.maxRiseDifference
  }

  /// The nearest rotation that keeps up.
  func levelled(_ rotation: Matrix3) -> Matrix3 {
    Matrix3(turning: rotation * moving, to: fixed) * rotation
  }
}
