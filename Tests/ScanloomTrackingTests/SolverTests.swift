import ScanloomCore
import ScanloomTracking
import TestSupport
import XCTest

final class SolverTests: XCTestCase {
  private var random = SeededRandom(seed: 8)

  private func vector() -> Vector3 {
    Vector3(random.gaussian(), random.gaussian(), random.gaussian())
  }

  private func twist() -> Twist { Twist(turn: vector(), shift: vector()) }

  private func matrix(rank: Int) -> Matrix6 {
    (0..<rank).reduce(.zero) { sum, _ in sum.adding(Matrix6(outer: twist())) }
  }

  private func assertEqual(
    _ left: Twist, _ right: Twist, within tolerance: Double, line: UInt = #line
  ) {
    XCTAssertLessThan((left - right).dot(left - right).squareRoot(), tolerance, line: line)
  }

  func testResidualSumMatchesAScalarSum() {
    var sum = ResidualSum()
    let probe = twist()
    var (product, gradient) = (Twist.zero, Twist.zero)
    for _ in 0..<50 {
      let (point, slope, residual, weight) = (
        vector(), vector(), random.gaussian(), random.uniform()
      )
      sum.add(residual, at: point, slope: slope, weight: weight)
      let jacobian = Twist(turn: point.cross(slope), shift: slope)
      for row in 0..<6 {
        let weighted = Double(weight) * jacobian[row]
        gradient[row] += weighted * Double(residual)
        for column in 0..<6 { product[row] += weighted * jacobian[column] * probe[column] }
      }
    }
    assertEqual(sum.quadratic.gradient, gradient, within: 1e-3)
    assertEqual(sum.quadratic.information.combiningRows(probe), product, within: 1e-3)
  }

  func testEigenvectorsOfSingularAndFullMatrices() {
    for rank in 1...7 {
      let matrix = matrix(rank: rank)
      let vectors = matrix.scaledEigenvectors.filter { $0.dot($0) > 1e-6 }
      XCTAssertEqual(vectors.count, min(rank, 6))
      for vector in vectors {
        let value = vector.dot(vector).squareRoot()
        assertEqual(matrix.combiningRows(vector / value), vector, within: 5e-3)
      }
    }
  }

  func testTheSystemRecoversTheTwistsThatItsCostsWereMadeFrom() {
    let truth = (0..<300).map { _ in twist() }
    var system = TwistSystem(count: truth.count)
    func cost(rank: Int, leastAt twist: Twist) -> Quadratic {
      let information = matrix(rank: rank)
      return Quadratic(information: information, gradient: -information.combiningRows(twist))
    }
    system.add(cost(rank: 12, leastAt: truth[0]), of: 0)
    for node in truth.indices.dropFirst() {
      let other = Int(random.next() % UInt64(node))
      system.add(cost(rank: 12, leastAt: truth[node] - truth[node - 1]), of: node, minus: node - 1)
      system.add(cost(rank: 3, leastAt: truth[node] - truth[other]), of: node, minus: other)
    }
    for (found, expected) in zip(system.solved(), truth) {
      assertEqual(found, expected, within: 0.01)
    }
  }

  func testALoopClosesAndAFalseLinkIsIgnored() {
    let truth = (0..<80).map { step -> Pose in
      let angle = Float(step) * .pi / 20
      return Pose(eye: [3 * sin(angle), 0, 3 * cos(angle)], target: .zero)
    }
    func link(_ earlier: Int, _ later: Int, off: Vector3, meters: Float) -> Link {
      let motion = truth[earlier].inverse * Pose(translation: off) * truth[later]
      return Link(
        FramePair(earlier: earlier, later: later), earlierFromLater: motion, meters: meters,
        radians: 0.001)
    }
    let priors = (1..<80).map { link($0 - 1, $0, off: [0.005, 0, 0], meters: 0.005) }
    let loops = (0..<40).map {
      link($0, $0 + 40, off: $0 == 17 ? [0, 0, 0.5] : .zero, meters: 0.002)
    }
    var graph = PoseGraph(poses: truth, priors: priors, up: [0, 1, 0])
    assertNear(graph.poses[40].translation, truth[40].translation + [0.2, 0, 0], within: 1e-3)
    graph.relax(with: loops, toleranceMeters: 0.02)
    for step in 0..<40 {
      assertNear(graph.poses[step].translation, graph.poses[step + 40].translation, within: 0.02)
    }
    assertNear(graph.poses[0].translation, truth[0].translation, within: 1e-3)
  }
}
