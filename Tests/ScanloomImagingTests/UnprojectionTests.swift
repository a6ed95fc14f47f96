import ScanloomCore
import ScanloomImaging
import TestSupport
import XCTest

final class UnprojectionTests: XCTestCase {
  private let camera = Intrinsics(fx: 150, fy: 140, cx: 70, cy: 55, width: 150, height: 120)

  func testEachReadingBecomesItsPointAndAHoleBecomesNaN() throws {
    let pose = Pose(eye: Vector3(1, 2, 3), target: Vector3(-1, 0, 0))
    let depth = Raster<Float>(width: 75, height: 60) { x, y in Float((x + y) % 5) }
    let points = try Unprojection(intrinsics: camera, worldFromCamera: pose).applyPadded(depth)
    let halved = camera.resized(width: 75, height: 60)
    for (index, meters) in depth.pixels.enumerated() {
      let seen = halved.unproject(x: Float(index % 75), y: Float(index / 75), depthMeters: meters)
      if meters > 0 { assertNear(points.pixels[index], pose * seen, within: 1e-5) }
      XCTAssertEqual(points.pixels[index].x.isNaN, meters == 0)
    }
  }

  func testAnImpossibleCameraIsRefused() {
    let lost = Unprojection(
      intrinsics: camera, worldFromCamera: Pose(translation: Vector3(.nan, 0, 0)))
    assertError(mentions: "pose") { try lost.apply(to: noise(2, 2)) }
  }
}
