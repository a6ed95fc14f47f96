import ScanloomCore

/// One least-squares step for a photograph's pose, in pixels of a band.
///
/// A misplaced camera shifts near things more than the far ones beside them, which no smooth warp
/// can follow. And all of the picture is evidence for the pose, so a lone sign is carried along.
struct PoseFit {
  /// A turn and a shift of what the camera sees, in its own axes; then two unused lanes.
  private typealias Twist = SIMD8<Float>

  /// The pull towards the given pose, for each pixel that the picture has moved from it.
  private static let anchoring: Float = 6

  /// `correctedFromCamera` so far.
  private let correction: Pose
  private let focalPixels: Vector2
  /// The normal equations, with their right side in lane 6.
  private var rows = [Twist](repeating: .zero, count: 6)
  private var (inverseDepths, count): (Float, Float) = (0, 0)

  init(_ correction: Pose, focalPixels: Vector2) {
    (self.correction, self.focalPixels) = (correction, focalPixels)
  }

  /// `point` is in the corrected camera's axes.
  @inline(__always)
  mutating func add(at point: Vector3, slope: Vector2, error: Float, weight: Float) {
    let inverse = 1 / point.z
    let flat: Vector2 = slope * focalPixels * inverse
    let along = Vector3(flat, -(flat.x * point.x + flat.y * point.y) * inverse)
    let about = point.cross(along)
    let row = Twist(about.x, about.y, about.z, along.x, along.y, along.z, error, 0)
    for lane in 0..<6 { rows[lane] += row * (weight * row[lane]) }
    inverseDepths += inverse
    count += 1
  }

  mutating func solved() -> Pose {
    guard count > 0 else { return correction }
    let (turn, shift) = (correction.rotation.rotationVector, correction.translation)
    for lane in 0..<6 {
      let pixels = focalPixels.x * (lane < 3 ? 1 : inverseDepths / count)
      let pull = Self.anchoring * pixels * pixels
      rows[lane][lane] += pull
      rows[lane][6] -= pull * (lane < 3 ? turn[lane] : shift[lane - 3])
    }
    // Positive definite, so Gauss-Jordan needs no pivoting.
    for pivot in 0..<6 {
      let unit: Twist = rows[pivot] / rows[pivot][pivot]
      for row in 0..<6 { rows[row] = row == pivot ? unit : rows[row] - unit * rows[row][pivot] }
    }
    let step = (0..<2).map { Vector3(rows[3 * $0][6], rows[3 * $0 + 1][6], rows[3 * $0 + 2][6]) }
    guard step[0].isFinite, step[1].isFinite else { return correction }
    return Pose(rotation: Matrix3(rotationVector: step[0]), translation: step[1]) * correction
  }
}
