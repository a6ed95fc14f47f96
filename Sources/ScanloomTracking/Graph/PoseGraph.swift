import ScanloomCore

/// Two frames, by their places in a list in time order.
package struct FramePair: Sendable, Hashable {
  package var earlier, later: Int

  package init(earlier: Int, later: Int) { (self.earlier, self.later) = (earlier, later) }

  func earlierFromLater(in poses: [Pose]) -> Pose { poses[earlier].inverse * poses[later] }
}

/// A measured motion between two frames.
package struct Link: Sendable {
  let pair: FramePair
  let earlierFromLater: Pose
  /// Of a twist in the earlier camera's axes. Directions that were not measured have none.
  let information: Matrix6

  package init(_ pair: FramePair, earlierFromLater: Pose, information: Matrix6) {
    (self.pair, self.earlierFromLater, self.information) = (pair, earlierFromLater, information)
  }

  init(_ pair: FramePair, fit: PairFit) {
    self.init(pair, earlierFromLater: fit.improvedPose, information: fit.cost.information)
  }

  fileprivate func error(in poses: [Pose]) -> Twist {
    Twist(pair.earlierFromLater(in: poses) * earlierFromLater.inverse)
  }

  /// The root mean square distance by which `poses` part the surfaces that were matched.
  func misfitMeters(in poses: [Pose]) -> Float {
    let error = error(in: poses)
    let squared = error.dot(information.combiningRows(error)) / (information.shiftTrace + 1e-9)
    return Float(max(squared, 0).squareRoot())
  }
}

/// Camera poses held together by their recorded motion, by gravity and by measured links.
package struct PoseGraph {
  /// Each `worldFromCamera`. The first keeps its place and heading.
  package private(set) var poses: [Pose]
  /// The motion from each pose to the next.
  private let priors: [Link]
  private let up: Vector3?
  private let upInCameras: [Vector3]

  /// How far a phone's sense of gravity is off in one frame.
  private static let tiltRadians = 0.004

  /// With `up`, each camera keeps the tilt that it has in `poses`.
  package init(poses: [Pose], priors: [Link], up: Vector3?) {
    (self.poses, self.priors, self.up) = (poses, priors, up)
    upInCameras = poses.map { $0.rotation.transposed * (up ?? .zero) }
    for prior in priors {
      let chained = self.poses[prior.pair.earlier] * prior.earlierFromLater
      self.poses[prior.pair.later] = chained.orthonormalized
    }
  }

  /// The poses, moved as one so that the point in `centers` that each camera looks at lies nearest
  /// to where `reference` puts it. Up stays up.
  func poses(restingOn reference: [Pose], centers: [Vector3]) -> [Pose] {
    var motion = Pose.identity
    for _ in 0..<3 {
      var sum = ResidualSum()
      for index in poses.indices {
        for point in [centers[index], .zero] {
          let place = motion * (poses[index] * point)
          let gap = place - reference[index] * point
          for axis in [Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1)] {
            sum.add(gap.dot(axis), at: place, slope: axis, weight: 100)
          }
        }
      }
      let level = up.map { Matrix6(tiltFrom: $0).scaled(by: 1e12) } ?? .zero
      motion = motion.moved(by: sum.quadratic.adding(Quadratic(information: level)).minimizer)
    }
    return poses.map { motion * $0 }
  }

  /// Moves the poses to fit `links`, and ignores those left much more than `toleranceMeters` off.
  ///
  /// The tolerance starts wide enough for every link and narrows, so a loop can close across a
  /// large drift and a false link is then outvoted (graduated non-convexity). Only then may a recorded
  /// step give way, or a false link would tear it.
  package mutating func relax(with links: [Link], toleranceMeters: Float) {
    var tolerance = min(links.map { $0.misfitMeters(in: poses) }.max() ?? 0, 1)
    while tolerance > toleranceMeters {
      step(with: links, toleranceMeters: tolerance, priorsYield: false)
      tolerance /= 2
    }
    for _ in 0..<2 { step(with: links, toleranceMeters: toleranceMeters, priorsYield: true) }
  }

  private mutating func step(with links: [Link], toleranceMeters: Float, priorsYield: Bool) {
    var system = TwistSystem(count: poses.count)
    func add(_ link: Link, weight: Double) {
      let cost = Quadratic(information: link.information, error: link.error(in: poses))
      let inWorld = cost.scaled(by: weight).substituting(poses[link.pair.earlier].inverse.adjoint)
      system.add(inWorld, of: link.pair.later, minus: link.pair.earlier)
    }
    for prior in priors {
      // Huber's loss: a step may give way, but tearing it is never cheaper than bending several.
      let error = prior.error(in: poses)
      let deviations = error.dot(prior.information.combiningRows(error)).squareRoot()
      add(prior, weight: priorsYield && deviations > 4 ? 4 / deviations : 1)
    }
    for link in links {
      let ratio = Double(link.misfitMeters(in: poses) / toleranceMeters)
      add(link, weight: 1 / pow(1 + ratio * ratio, 2))
    }
    addAnchors(to: &system)
    poses = zip(poses, system.solved()).map { $0.moved(by: $1) }
  }

  private func addAnchors(to system: inout TwistSystem) {
    var anchor = Matrix6(turn: 1, shift: 1)
    if let up {
      anchor = Matrix6(turn: 0, shift: 1).adding(Matrix6(outer: Twist(turn: up, shift: .zero)))
      let level = Matrix6(tiltFrom: up).scaled(by: 1 / pow(Self.tiltRadians, 2))
      for (node, pose) in poses.enumerated() {
        let tilt = Twist(turn: up.cross(pose.rotation * upInCameras[node]), shift: .zero)
        system.add(Quadratic(information: level, error: tilt), of: node)
      }
    }
    let atCamera = Pose(translation: -poses[0].translation).adjoint
    system.add(Quadratic(information: anchor.scaled(by: 1e7)).substituting(atCamera), of: 0)
  }
}

extension Link {
  /// A motion known to `meters` in the camera's place and `radians` in its direction.
  package init(_ pair: FramePair, earlierFromLater: Pose, meters: Float, radians: Float) {
    let atCamera = Matrix6(turn: 1 / Double(radians * radians), shift: 1 / Double(meters * meters))
    let cost = Quadratic(information: atCamera)
      .substituting(Pose(translation: -earlierFromLater.translation).adjoint)
    self.init(pair, earlierFromLater: earlierFromLater, information: cost.information)
  }
}
