import ScanloomCore

/// The cost δᵀ·information·δ + 2·gradient·δ of a twist δ.
package struct Quadratic: Sendable {
  package var information = Matrix6.zero
  package var gradient = Twist.zero

  package init(information: Matrix6 = .zero, gradient: Twist = .zero) {
    (self.information, self.gradient) = (information, gradient)
  }

  /// The cost of an `error` to which δ is added.
  init(information: Matrix6, error: Twist) {
    self.init(information: information, gradient: information.combiningRows(error))
  }

  func adding(_ other: Quadratic) -> Quadratic {
    Quadratic(
      information: information.adding(other.information), gradient: gradient + other.gradient)
  }

  func scaled(by factor: Double) -> Quadratic {
    Quadratic(information: information.scaled(by: factor), gradient: gradient * factor)
  }

  /// The same cost in terms of x, where δ = `map` x.
  func substituting(_ map: Matrix6) -> Quadratic {
    Quadratic(
      information: map.transposed.times(information.times(map)),
      gradient: map.combiningRows(gradient))
  }

  /// Directions that the cost says nothing about count as known to a metre or a radian.
  var covariance: Matrix6 { information.adding(Matrix6(turn: 1, shift: 1)).inverse }

  /// The twist of least cost. It has no part in the directions that the cost leaves free.
  var minimizer: Twist { -covariance.combiningRows(gradient) }

  /// The cost without the directions that hold less than `share` of its information, for points
  /// spread `radiusMeters` around `center`.
  ///
  /// Noise in the normals of a blank wall looks like a faint grip along it. Summed over thousands
  /// of points it would outweigh the recorded motion, so it has to be removed, not just outvoted.
  func droppingWeakDirections(share: Double, center: Vector3, radiusMeters: Float) -> Quadratic {
    let radius = Double(radiusMeters)
    let balanced = substituting(
      Pose(translation: center).adjoint.times(Matrix6(turn: 1 / radius, shift: 1)))
    let least = share * balanced.information.shiftTrace
    var kept = Quadratic()
    for vector in balanced.information.scaledEigenvectors {
      let value = vector.dot(vector).squareRoot()
      guard value > least else { continue }
      kept.information = kept.information.adding(Matrix6(outer: vector).scaled(by: 1 / value))
      kept.gradient += vector * (vector.dot(balanced.gradient) / (value * value))
    }
    return kept.substituting(
      Matrix6(turn: radius, shift: 1).times(Pose(translation: -center).adjoint))
  }
}

/// Sums weighted residuals of points into a `Quadratic`, one vector operation for each row.
package struct ResidualSum {
  private typealias Row = SIMD8<Float>
  private var (row0, row1, row2) = (Row.zero, Row.zero, Row.zero)
  private var (row3, row4, row5) = (Row.zero, Row.zero, Row.zero)

  package init() {}

  /// Adds a `residual` that grows by `slope` for each metre that `point` moves.
  @inline(__always)
  package mutating func add(_ residual: Float, at point: Vector3, slope: Vector3, weight: Float) {
    let lever = point.cross(slope)
    let row = Row(lever.x, lever.y, lever.z, slope.x, slope.y, slope.z, residual, 0)
    let weighted: Row = row * weight
    row0 += weighted * lever.x
    row1 += weighted * lever.y
    row2 += weighted * lever.z
    row3 += weighted * slope.x
    row4 += weighted * slope.y
    row5 += weighted * slope.z
  }

  package var quadratic: Quadratic {
    let rows = [row0, row1, row2, row3, row4, row5]
    let information = Matrix6 {
      let row = rows[$0]
      return Twist(turn: Vector3(row[0], row[1], row[2]), shift: Vector3(row[3], row[4], row[5]))
    }
    let gradient = Twist(
      turn: Vector3(row0[6], row1[6], row2[6]), shift: Vector3(row3[6], row4[6], row5[6]))
    return Quadratic(information: information, gradient: gradient)
  }
}

extension Quadratic {
  /// Adds the cost measured the other way round, whose twist moves the target in the source's axes.
  func adding(reversed other: Quadratic, sourceFromTarget: Pose) -> Quadratic {
    adding(other.substituting(sourceFromTarget.adjoint.scaled(by: -1)))
  }
}
