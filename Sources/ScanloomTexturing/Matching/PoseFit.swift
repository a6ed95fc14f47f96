import ScanloomCore

/// One least-squares step for a photograph's pose, in pixels of a band.
///
/// A misplaced camera shifts near things more than the far ones beside them, which no smooth warp
/// can follow. And all of the picture is evidence for the pose, so a lone sign is carried along.
package enum PoseFit {
  /// For each view: six rows of the normal equations, each from its diagonal to its right side; the
  /// sum of the probes' inverse depths; and their count.
  package static let sumCount = 29

  /// The pull towards the given pose, for each pixel that the picture has moved from it.
  private static let anchoring: Float = 6

  /// A view's new `correctedFromCamera`.
  static func solved(view: Int, from correction: Pose, sums: [Float], focalPixels: Float) -> Pose {
    // The unknowns are a turn and a shift of what the camera sees, in its own axes.
    var (rows, next) = ([Lanes](repeating: .zero, count: 6), view * sumCount)
    for row in 0..<6 {
      for column in row...6 {
        rows[row][column] = sums[next]
        if column < 6 { rows[column][row] = sums[next] }
        next += 1
      }
    }
    let (inverseDepths, count) = (sums[next], sums[next + 1])
    guard count > 0 else { return correction }
    let (turn, shift) = (correction.rotation.rotationVector, correction.translation)
    for lane in 0..<6 {
      let pixels = focalPixels * (lane < 3 ? 1 : inverseDepths / count)
      let pull = anchoring * pixels * pixels
      rows[lane][lane] += pull
      rows[lane][6] -= pull * (lane < 3 ? turn[lane] : shift[lane - 3])
    }
    // Positive definite, so Gauss-Jordan needs no pivoting.
    for pivot in 0..<6 {
      let unit: Lanes = rows[pivot] / rows[pivot][pivot]
      for row in 0..<6 { rows[row] = row == pivot ? unit : rows[row] - unit * rows[row][pivot] }
    }
    let step = (0..<2).map { Vector3(rows[3 * $0][6], rows[3 * $0 + 1][6], rows[3 * $0 + 2][6]) }
    guard step[0].isFinite, step[1].isFinite else { return correction }
    return Pose(rotation: Matrix3(rotationVector: step[0]), translation: step[1]) * correction
  }
}
