import ScanloomCore
import TestSupport
import XCTest

final class PoseTests: XCTestCase {
  func testQuarterTurnAboutZTakesXToY() {
    let turn = Matrix3(rotationVector: Vector3(0, 0, .pi / 2))
    assertNear(turn * Vector3(1, 0, 0), Vector3(0, 1, 0), within: 1e-6)
  }

  func testRotationsSurviveTheirOtherForms() {
    var random = SeededRandom(seed: 1)
    for _ in 0..<200 {
      let axis = Vector3(random.gaussian(), random.gaussian(), random.gaussian()).normalized
      let vector = axis * random.uniform(0...3.1)
      let pose = Pose(rotation: Matrix3(rotationVector: vector), translation: axis * 3)
      assertNear(pose.rotation.rotationVector, vector, within: 1e-4)
      assertNear(pose.inverse * (pose * Vector3(1, 2, 3)), Vector3(1, 2, 3), within: 1e-5)
      XCTAssertTrue(pose.isUsable)
    }
  }

  func testCameraLooksAlongZWithYDown() {
    let pose = Pose(eye: Vector3(0, 1, 0), target: Vector3(0, 1, -2))
    assertNear(pose * Vector3(0.1, 0.2, 2), Vector3(0.1, 0.8, -2), within: 1e-6)
    XCTAssertEqual(pose.flippingCameraAxes.rotation, .identity)
  }

  func testInterpolationTakesTheShorterArc() {
    let start = Pose(rotation: Matrix3(rotationVector: Vector3(0, 3, 0)))
    let end = Pose(rotation: Matrix3(rotationVector: Vector3(0, -3, 0)), translation: [2, 0, 0])
    let middle = start.interpolated(to: end, fraction: 0.5)
    assertNear(middle * Vector3(0, 0, 1), Vector3(1, 0, -1), within: 1e-5)
  }

  func testBrokenPosesAreUnusable() {
    XCTAssertFalse(Pose(translation: Vector3(.nan, 0, 0)).isUsable)
    XCTAssertFalse(Pose(translation: Vector3(1e20, 0, 0)).isUsable)
    XCTAssertFalse(Pose(rotation: Matrix3(quaternion: .zero)).isUsable)
    XCTAssertFalse(Pose(rotation: Matrix3(columns: [1, 0, 0], [0, -1, 0], [0, 0, 1])).isUsable)
  }

  func testResizingKeepsPixelCentresOnIntegers() {
    let large = Intrinsics(fx: 1500, fy: 1500, cx: 959.5, cy: 719.5, width: 1920, height: 1440)
    let small = large.resized(width: 256, height: 192)
    XCTAssertEqual(small.fx, 200, accuracy: 1e-4)
    XCTAssertEqual(small.cx, 127.5, accuracy: 1e-4)
    XCTAssertEqual(small.cy, 95.5, accuracy: 1e-4)
  }
}
