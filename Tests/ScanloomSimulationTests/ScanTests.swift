import ScanloomCore
import ScanloomSimulation
import TestSupport
import XCTest

final class ScanTests: XCTestCase {
  private let headOn = Pose(eye: [0, 0, 1], target: .zero)

  func testFramesRepeatOnAnyThreadCountAndInAnyOrder() throws {
    let scan = SimulatedScan(
      demoRoom, frameCount: 12, realism: .phone, photographWidth: 320, photographInterval: 3)
    var positions: [Int] = []
    try withThreads(3) {
      try scan.forEachFrame(at: [1, 3, 9], photographs: .full, reporter: Reporter()) { at, frame in
        let alone = withThreads(1) { scan.frame(at: at) }
        try frame.validate()
        XCTAssertTrue(frame.depthMeters == alone.depthMeters && frame.color == alone.color)
        XCTAssertEqual(frame.color?.width, at == 1 ? nil : 320)
        positions.append(at)
      }
    }
    XCTAssertEqual(positions, [1, 3, 9])
  }

  func testNoiseHasItsStatedSizeAndIsSmooth() {
    let scan = SimulatedScan(.wall(), poses: [headOn], realism: Realism(depthNoiseMeters: 0.004))
    let errors = scan.frame(at: 0).depthMeters.pixels.map { $0 - 1 }
    func rms(_ values: [Float]) -> Float {
      (values.reduce(0) { $0 + $1 * $1 } / Float(values.count)).squareRoot()
    }
    XCTAssertEqual(rms(errors), 0.004, accuracy: 0.0004)
    XCTAssertLessThan(rms(zip(errors, errors.dropFirst()).map { $0 - $1 }), 0.0015)
  }

  func testBlurredEdgesFlyAndMostlyLoseConfidence() throws {
    let pose = Pose(eye: [0, 0, 2], target: .zero)
    let scan = SimulatedScan(.redBoxBeforeWall(), poses: [pose], realism: Realism(blursEdges: true))
    let frame = scan.frame(at: 0)
    let pixels = zip(frame.depthMeters.pixels, try XCTUnwrap(frame.confidence).pixels)
    let flying = pixels.filter { $0.0 > 1.31 && $0.0 < 1.99 }
    XCTAssertEqual(Float(flying.count), 8 * 65, accuracy: 16, "two pixels along each edge")
    XCTAssertLessThan(flying.filter { $0.1 == .high }.count, flying.count / 10)
    XCTAssertLessThanOrEqual(pixels.filter { $0.1 != .high }.count, flying.count)
  }

  func testExposureVariesWithinItsStatedShareOfLight() {
    let scan = SimulatedScan(
      .wall(paint: .plain(RGBA(128, 128, 128))), poses: Array(repeating: headOn, count: 60),
      realism: Realism(exposureVariation: 0.3), depthWidth: 16)
    let light = scan.frames(photographs: .depth).map {
      SRGB.linearByLevel[Int($0.color?[0, 0].g ?? 0)] / SRGB.linearByLevel[128]
    }
    XCTAssertEqual(light.min() ?? 0, 0.7, accuracy: 0.04)
    XCTAssertEqual(light.max() ?? 0, 1.3, accuracy: 0.04)
  }

  func testDriftGrowsWithDistanceKeepsGravityAndJumpsWhereTold() {
    let walk = (0...100).map { Pose(translation: [0.1 * Float($0), 0, 0]) * headOn }
    let drifted = SimulatedScan(.wall(), poses: walk, realism: Realism(drift: 0.01))
    let last = drifted.headers[100].worldFromCamera
    XCTAssertEqual(drifted.truePoses, walk)
    XCTAssertEqual((last.translation - walk[100].translation).length, 0.1, accuracy: 0.1)
    XCTAssertEqual(last.angleRadians(to: walk[100]), 0.02, accuracy: 0.001)
    assertNear(last.rotation.y, walk[100].rotation.y, within: 1e-5)
    let jumped = SimulatedScan(.wall(), poses: walk, realism: Realism(jumps: [50: [0, 0, 0.2]]))
    XCTAssertEqual(jumped.headers[49].worldFromCamera, walk[49])
    assertNear(jumped.headers[60].worldFromCamera.translation, [6, 0, 1.2], within: 1e-6)
  }

  func testAccuracyWeighsAMeshByAreaAndCountsWhatIsMissing() {
    let scan = SimulatedScan(.wall(), poses: [headOn])
    // Left of centre, 4 m² that are 2 mm off; far to the right, 1 m² that is 12 mm off.
    let corners: [Vector3] = [
      [0, -1, 0.002], [0, 1, 0.002], [-2, 1, 0.002], [-2, -1, 0.002],
      [1, -1, 0.012], [2, -1, 0.012], [2, 1, 0.012],
    ]
    let mesh = Mesh(positions: corners, triangles: [[0, 1, 2], [0, 2, 3], [4, 5, 6]])
    let accuracy = Accuracy(of: .mesh(mesh), in: scan.scene, seen: scan.seenSurface())
    XCTAssertEqual(accuracy.meanErrorMeters, 0.004, accuracy: 1e-6)
    XCTAssertEqual(accuracy.precision, 0.8, accuracy: 1e-6)
    XCTAssertEqual(accuracy.recall, 0.5, accuracy: 0.03)
    XCTAssertEqual(accuracy.fScore, 0.615, accuracy: 0.03)
  }

  func testHandHeldPathStaysClearAndSeesEveryRoomOfAGeneratedFlat() {
    for seed: UInt64 in [1, 2] {
      let layout = FlatLayout.generated(seed: seed)
      XCTAssertEqual(layout.rooms.map(\.outline.count).sorted(), [4, 5, 6])
      let scene = SimulatedScene(solids: layout.shell { _, _ in .plain(.neutral) }, layout: layout)
      let scan = SimulatedScan(
        scene, poses: CameraPath.handHeld(through: scene, isThorough: seed == 2))
      for (from, to) in zip(scan.truePoses, scan.truePoses.dropFirst()) {
        XCTAssertGreaterThan(scene.signedDistance(to: to.translation), 0.2)
        XCTAssertLessThan(
          from.angleRadians(to: to) + (to.translation - from.translation).length, 0.3)
      }
      let seen = KDTree(scan.seenSurface().positions)
      let surface = scene.surfaceMesh(spacingMeters: 0.2).positions.filter { point in
        point.y > -0.001 && point.y < layout.ceilingHeight + 0.001
          && layout.rooms.contains { $0.clearance(at: [point.x, point.z]) > -0.001 }
      }
      let covered = surface.filter { seen.nearest(to: $0, within: 0.08) != nil }
      XCTAssertGreaterThan(Float(covered.count) / Float(surface.count), 0.93)
    }
  }
}
