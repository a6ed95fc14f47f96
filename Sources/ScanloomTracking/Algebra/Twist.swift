import ScanloomCore

/// A small rigid motion, which takes a point p to p + turn × p + shift. The last two lanes are zero.
package typealias Twist = SIMD8<Double>

extension SIMD8 where Scalar == Double {
  package init(turn: Vector3, shift: Vector3) {
    let (turn, shift) = (turn.widened, shift.widened)
    self.init(turn.x, turn.y, turn.z, shift.x, shift.y, shift.z, 0, 0)
  }

  /// The twist of a motion that is near the identity.
  init(_ motion: Pose) {
    self.init(turn: motion.rotation.rotationVector, shift: motion.translation)
  }

  static func unit(_ lane: Int) -> Twist {
    var twist = Twist.zero
    twist[lane] = 1
    return twist
  }

  var turn: Vector3 { Vector3(Float(self[0]), Float(self[1]), Float(self[2])) }
  var shift: Vector3 { Vector3(Float(self[3]), Float(self[4]), Float(self[5])) }

  @inline(__always)
  package func dot(_ other: Twist) -> Double {
    let products: Twist = self * other
    let halves: SIMD4<Double> = products.lowHalf + products.highHalf
    return (halves.x + halves.y) + (halves.z + halves.w)
  }
}

extension Pose {
  /// The pose followed by `twist`. The origin moves linearly, so that a turn far from the world's
  /// origin adds no second-order error.
  func moved(by twist: Twist) -> Pose {
    let turn = twist.turn
    let travel: Vector3 = twist.shift + turn.cross(translation)
    return Pose(
      rotation: Matrix3(rotationVector: turn) * rotation, translation: translation + travel
    ).orthonormalized
  }

  /// The pose without the skew that long chains of products, and some recorders, leave.
  var orthonormalized: Pose {
    Pose(rotation: Matrix3(quaternion: rotation.quaternion), translation: translation)
  }

  /// For `bFromA`, the matrix that takes a twist in a's axes to the same motion in b's.
  var adjoint: Matrix6 {
    Matrix6 { column in
      let axis = column % 3 == 0 ? rotation.x : column % 3 == 1 ? rotation.y : rotation.z
      return column < 3
        ? Twist(turn: axis, shift: translation.cross(axis)) : Twist(turn: .zero, shift: axis)
    }.transposed
  }
}
