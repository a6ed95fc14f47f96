import ScanloomCore
import ScanloomSurface

/// A 6×6 matrix over twists, stored by rows.
package struct Matrix6: Sendable {
  private var row0, row1, row2, row3, row4, row5: Twist

  package static var zero: Matrix6 { Matrix6 { _ in .zero } }

  @inline(__always)
  package init(row: (Int) -> Twist) {
    (row0, row1, row2) = (row(0), row(1), row(2))
    (row3, row4, row5) = (row(3), row(4), row(5))
  }

  /// The diagonal matrix with one value for the three turns and one for the three shifts.
  package init(turn: Double, shift: Double) {
    self.init { Twist.unit($0) * ($0 < 3 ? turn : shift) }
  }

  /// The outer product of `vector` with itself.
  package init(outer vector: Twist) { self.init { vector * vector[$0] } }

  /// Unit information on the turns that are not about `up`.
  init(tiltFrom up: Vector3) {
    let (first, second) = up.tangents
    self = Matrix6(outer: Twist(turn: first, shift: .zero))
      .adding(Matrix6(outer: Twist(turn: second, shift: .zero)))
  }

  @inline(__always)
  subscript(row: Int) -> Twist {
    switch row {
    case 0: row0
    case 1: row1
    case 2: row2
    case 3: row3
    case 4: row4
    default: row5
    }
  }

  var transposed: Matrix6 {
    Matrix6 { Twist(row0[$0], row1[$0], row2[$0], row3[$0], row4[$0], row5[$0], 0, 0) }
  }

  var turnTrace: Double { row0[0] + row1[1] + row2[2] }
  var shiftTrace: Double { row3[3] + row4[4] + row5[5] }

  /// The transpose times `weights`; for a symmetric matrix, the plain product.
  @inline(__always)
  package func combiningRows(_ weights: Twist) -> Twist {
    var sum: Twist = row0 * weights[0]
    sum += row1 * weights[1]
    sum += row2 * weights[2]
    sum += row3 * weights[3]
    sum += row4 * weights[4]
    sum += row5 * weights[5]
    return sum
  }

  package func adding(_ other: Matrix6) -> Matrix6 { Matrix6 { self[$0] + other[$0] } }

  func scaled(by factor: Double) -> Matrix6 { Matrix6 { self[$0] * factor } }

  func times(_ inner: Matrix6) -> Matrix6 { Matrix6 { inner.combiningRows(self[$0]) } }

  /// The inverse of a positive definite matrix, which needs no pivoting.
  var inverse: Matrix6 {
    var left = (0..<6).map { self[$0] }
    var right = (0..<6).map(Twist.unit)
    for pivot in 0..<6 {
      let scale = 1 / left[pivot][pivot]
      left[pivot] *= scale
      right[pivot] *= scale
      for row in 0..<6 where row != pivot {
        let factor = left[row][pivot]
        left[row] -= left[pivot] * factor
        right[row] -= right[pivot] * factor
      }
    }
    return Matrix6 { right[$0] }
  }

  /// The eigenvectors of a positive semidefinite matrix, each as long as its eigenvalue.
  ///
  /// One-sided Jacobi: rows are turned in pairs until they are orthogonal.
  package var scaledEigenvectors: [Twist] {
    var rows = (0..<6).map { self[$0] }
    let negligible = pow((turnTrace + shiftTrace) * 1e-6, 2)
    for _ in 0..<12 {
      var isOrthogonal = true
      for first in 0..<5 {
        for second in first + 1..<6 {
          let (a, b) = (rows[first], rows[second])
          let (aa, bb, ab) = (a.dot(a), b.dot(b), a.dot(b))
          guard ab * ab > 1e-10 * aa * bb, abs(ab) > negligible else { continue }
          isOrthogonal = false
          let ratio: Double = (bb - aa) / (2 * ab)
          let root: Double = (1 + ratio * ratio).squareRoot()
          let tangent: Double = 1 / (ratio < 0 ? ratio - root : ratio + root)
          let cosine: Double = 1 / (1 + tangent * tangent).squareRoot()
          let (aTurned, bTurned): (Twist, Twist) = (a * tangent, b * tangent)
          rows[first] = (a - bTurned) * cosine
          rows[second] = (b + aTurned) * cosine
        }
      }
      if isOrthogonal { break }
    }
    return rows
  }
}
