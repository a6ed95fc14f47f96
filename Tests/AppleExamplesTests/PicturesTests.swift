import Scanloom
import ScanloomApple
import XCTest

final class PicturesTests: XCTestCase {
  private func pictures(_ controls: Controls) throws -> Pictures {
    try Pictures(of: XCTUnwrap(Wall.arFrame().withRawFrame { try $0.frame() }), controls: controls)
  }

  func testPicturesAreUprightAndHideDoubtfulDepth() throws {
    let shown = try pictures(Controls())
    XCTAssertEqual([shown.camera.width, shown.camera.height], [192, 256])
    // A quarter turn clockwise takes the top left to the top right, and the bottom to the left.
    XCTAssertEqual([0, 191].map { shown.camera[$0, 0].r > 170 }, [false, true])
    XCTAssertEqual([0, 1].map { shown.confidence[$0, 9] }, [RGBA(0, 255, 0), RGBA(0, 0, 255)])
    XCTAssertEqual([0, 1].map { shown.depth[$0, 9] == RGBA(0, 0, 0) }, [true, false])
    XCTAssertEqual(try pictures(Controls(minConfidence: .medium)).depth[0, 9], shown.depth[1, 9])
  }

  func testUpsamplingAndMixing() throws {
    let shown = try pictures(Controls(upsampling: 4, filter: .depth, mix: 1))
    XCTAssertEqual([shown.depth.width, shown.confidence.height], [192, 256])
    XCTAssertEqual(shown.camera[90, 200], shown.depth[90, 200])
    XCTAssertEqual(try pictures(Controls(filter: .rosy, mix: 0.5)).camera[0, 0], RGBA(128, 64, 128))
  }

  func testCloudFallsOnThePixelsThatSawIt() {
    let camera = Intrinsics(fx: 210, fy: 190, cx: 120, cy: 99, width: 256, height: 192)
    let pose = Pose(eye: Vector3(1, 2, 3), target: Vector3(-2, 1, 0.5))
    let viewpoint = Viewpoint(intrinsics: camera, worldFromCamera: pose)
    // The upright picture, 192x256, is doubled and loses 42 pixels at each side.
    let uniforms = viewpoint.uniforms(viewSize: SIMD2(300, 512), pointMeters: 0.01)
    XCTAssertEqual(uniforms.pictureReach.x, 1.28, accuracy: 1e-6)
    XCTAssertEqual(uniforms.pictureReach.y, 1, accuracy: 1e-6)
    let world = SIMD4(pose * camera.unproject(x: 10, y: 30, depthMeters: 2), 1)
    let clip = [uniforms.x, uniforms.y, uniforms.z, uniforms.w].map { ($0 * world).sum() }
    let (right, up, depth) = (clip[0] / clip[3], clip[1] / clip[3], clip[2] / clip[3])
    XCTAssertEqual(150 * (1 + right), 281, accuracy: 0.01)
    XCTAssertEqual(256 * (1 - up), 21, accuracy: 0.01)
    XCTAssertEqual(depth, 0.975, accuracy: 1e-5)
  }

  func testLayoutsAreThoseOfTheShader() {
    XCTAssertEqual(MemoryLayout<LiveCloud.Point>.stride, 16)
    XCTAssertEqual(MemoryLayout<Viewpoint.Uniforms>.stride, 80)
    XCTAssertEqual(MemoryLayout<Viewpoint.Uniforms>.offset(of: \.pointPixels), 72)
  }
}
