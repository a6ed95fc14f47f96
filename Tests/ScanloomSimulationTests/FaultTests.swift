import ScanloomCore
import ScanloomSimulation
import TestSupport
import XCTest

/// What real sensors and real rooms do to a scan.
final class FaultTests: XCTestCase {
  private let grey = RGBA(128, 128, 128)
  /// A room 4 m wide and 7 m long, with a window in the wall z = 0 and a door in the wall x = 0.
  private let layout = FlatLayout(
    rooms: [.init(from: [0, 0], to: [4, 7])], openings: [.window(at: [2, 0]), .door(at: [0, 3])])
  private var room: SimulatedScene {
    SimulatedScene(solids: layout.shell { _, _ in .plain(grey) }, layout: layout)
  }

  private func rms(_ values: [Float]) -> Float {
    (values.reduce(0) { $0 + $1 * $1 } / Float(values.count)).squareRoot()
  }

  /// Many frames from one pose.
  private func frames(of scene: SimulatedScene, from pose: Pose, _ realism: Realism) -> [Frame] {
    SimulatedScan(
      scene, poses: Array(repeating: pose, count: 300), realism: realism, depthWidth: 48
    ).frames(photographs: .omitted)
  }

  func testScaleErrorIsOneNumberForAFrameAndGrowsWithRange() {
    for (range, expected): (Float, Float) in [(2, 0.01), (6, 0.02)] {
      let pose = Pose(eye: [0, 0, range], target: .zero)
      let depths = frames(of: .wall(), from: pose, Realism(depthScaleError: 0.01))
        .map(\.depthMeters)
      XCTAssertEqual(
        rms(depths.map { $0[24, 18] / range - 1 }), expected, accuracy: 0.12 * expected)
      XCTAssertLessThan(rms(depths.map { $0[24, 18] - $0[30, 12] }), 1e-5)
    }
  }

  func testWarpHasItsStatedSizeAndVariesSlowlyOverThePicture() {
    let pose = Pose(eye: [0, 0, 2], target: .zero)
    let depths = frames(of: .wall(), from: pose, Realism(depthWarp: 0.01)).map(\.depthMeters)
    XCTAssertEqual(rms(depths.map { $0[24, 18] - 2 }), 0.02, accuracy: 0.003)
    XCTAssertLessThan(rms(depths.map { $0[24, 18] - $0[25, 18] }), 0.003)
    XCTAssertEqual(rms(depths.map { $0[4, 18] - $0[44, 18] }), 0.028, accuracy: 0.004)
  }

  func testWindowsGetASmoothFalseSheetThatMovesBetweenFrames() {
    let pose = Pose(eye: [2, 1.5, 2], target: [2, 1.5, 0])
    XCTAssertEqual(frames(of: room, from: pose, .exact)[0].depthMeters[24, 18], 0)
    let frames = frames(of: room, from: pose, Realism(inventsDepth: true))
    XCTAssertEqual(rms(frames.map { $0.depthMeters[24, 18] - 2.06 }), 0.12, accuracy: 0.025)
    XCTAssertLessThan(rms(frames.map { $0.depthMeters[24, 18] - $0.depthMeters[25, 18] }), 0.025)
    for frame in frames {
      XCTAssertEqual(frame.depthMeters[2, 18], 2, accuracy: 1e-5)
      XCTAssertEqual([frame.confidence?[2, 18], frame.confidence?[24, 18]], [.high, .low])
    }
  }

  func testDepthIsInventedOnlyPastFourMetres() {
    for (range, expected): (Float, Float) in [(3.9, 0), (6, 0.36)] {
      let pose = Pose(eye: [2, 1.3, 7 - range], target: [2, 1.3, 7])
      let frames = frames(of: room, from: pose, Realism(inventsDepth: true))
      XCTAssertEqual(
        rms(frames.map { $0.depthMeters[24, 18] - range }), expected,
        accuracy: 0.12 * expected + 1e-5)
      XCTAssertEqual(frames[0].confidence?[24, 18], expected > 0 ? .low : .high)
    }
  }

  func testRawPhoneIsDenseHasNoConfidenceAndDiffersByAPercentBetweenFrames() throws {
    let frames = frames(of: room, from: Pose(eye: [2, 1.5, 2], target: [2, 1, 0]), .rawPhone)
    XCTAssertTrue(frames.allSatisfy { $0.confidence == nil && !$0.depthMeters.pixels.contains(0) })
    let changes = zip(frames, frames.dropFirst()).flatMap { first, second in
      zip(first.depthMeters.pixels, second.depthMeters.pixels).map { abs($0 / $1 - 1) }
    }
    XCTAssertEqual(try XCTUnwrap(changes.median), 0.01, accuracy: 0.002)
  }

  func testAPersonIsSeenOnlyWhileThereAndIsNoPartOfTheTruth() {
    let pose = Pose(eye: [2, 1.2, 4], target: [2, 1.2, 7])
    let scan = SimulatedScan(
      room, poses: [pose, pose, pose], visitors: [.person(at: [2, 0, 6], frames: 1..<2)],
      depthWidth: 64)
    for (position, frame) in scan.frames(photographs: .depth).enumerated() {
      XCTAssertEqual(frame.depthMeters[32, 24], position == 1 ? 1.88 : 3, accuracy: 1e-4)
      XCTAssertEqual(frame.color?[32, 24], position == 1 ? Visitor.clothes : grey)
    }
    XCTAssertEqual(scan.scene.distance(to: [2, 1.2, 6]), 1, accuracy: 1e-5)
  }

  func testVisitorsLeaveTheLightOfTheRoomAsItWas() {
    let pose = Pose(eye: [2.3, 1.2, 4], target: [2.3, 1.2, 0])
    let scan = SimulatedScan(
      demoRoom, poses: [pose, pose], visitors: [.person(at: [2.3, 0, 2.5], frames: 0..<1)],
      depthWidth: 64)
    let frames = scan.frames(photographs: .depth)
    XCTAssertEqual(frames[0].color?[32, 24], Visitor.clothes)
    XCTAssertEqual(frames[0].color?[4, 24], frames[1].color?[4, 24])
  }

  func testADoorIsClosedAndThenStandsOpenInTheRoom() {
    let pose = Pose(eye: [2, 1, 3], target: [0, 1, 3])
    let scan = SimulatedScan(
      room, poses: [pose, pose],
      visitors: Visitor.leaf(of: layout.doors[0], in: layout, opensAt: 1),
      depthWidth: 64)
    let frames = scan.frames(photographs: .depth)
    XCTAssertEqual(frames[0].depthMeters[32, 24], 2, accuracy: 1e-5)
    XCTAssertEqual(frames[0].color?[32, 24], Visitor.doorPaint)
    XCTAssertEqual(frames[1].depthMeters[32, 24], 0)
    XCTAssertEqual(scan.scene(at: 1).distance(to: [0.5, 1, 3]), 0.41, accuracy: 1e-5)
    XCTAssertEqual(scan.scene(at: 0).distance(to: [0.5, 1, 3]), 0.5, accuracy: 1e-5)
  }

  func testAMirrorShowsTheRoomReflectedBehindItsWall() {
    let ball = { (z: Float) in
      Solid.sphere(center: [2.3, 1.4, z], radius: 0.2, paint: .plain(RGBA(255, 0, 0)))
    }
    let mirror = Mirror(center: [2, 1.3, 7], facing: [0, 0, -1])
    let pose = Pose(eye: [1.7, 1.3, 5], target: [2, 1.3, 7])
    func frame(_ scene: SimulatedScene) -> Frame {
      SimulatedScan(scene, poses: [pose], depthWidth: 128).frame(at: 0, photographs: .depth)
    }
    let seen = frame(room.adding([ball(5)]).adding(mirror))
    let image = frame(SimulatedScene(solids: [ball(8.998)])).depthMeters.pixels
    let onBall = image.indices.filter { image[$0] > 0 }
    XCTAssertGreaterThan(onBall.count, 50)
    for pixel in onBall {
      XCTAssertEqual(seen.depthMeters.pixels[pixel], image[pixel], accuracy: 0.001)
      XCTAssertEqual(seen.color?.pixels[pixel], RGBA(255, 0, 0))
    }
    XCTAssertEqual(seen.depthMeters[20, 48], frame(room).depthMeters[20, 48], "beside the glass")
    let hidden = frame(room.adding([ball(6.5)]).adding(mirror))
    XCTAssertLessThan(hidden.depthMeters[41, 41], 1.6, "before the glass")
  }

  func testPhotographsAreBlackBlownOutOrSmearedWhereTold() throws {
    let halves = SimulatedScene(solids: [
      .box(from: [-2, -2, -1], to: [0, 2, 0], paint: .plain(RGBA(100, 100, 100))),
      .box(from: [0, -2, -1], to: [2, 2, 0], paint: .plain(RGBA(200, 200, 200))),
    ])
    let faults: [Int: PhotographFault] = [
      1: .black, 2: .blownOut, 3: .blurred(degrees: [3, 0]), 4: .blurred(degrees: [0, 3]),
    ]
    let scan = SimulatedScan(
      halves, poses: Array(repeating: Pose(eye: [0, 0, 1], target: .zero), count: 5),
      realism: Realism(photographFaults: faults))
    let rows = try scan.frames(photographs: .depth).map { frame in
      try (0..<256).map { try XCTUnwrap(frame.color)[$0, 96].g }
    }
    XCTAssertEqual(Set(rows[0]), [100, 200])
    XCTAssertEqual(Set(rows[1]), [4, 9])
    XCTAssertEqual(Set(rows[2]), [255])
    let rampPixels = rows[3].filter { $0 > 100 && $0 < 200 }.count
    XCTAssertEqual(Float(rampPixels), 212 * 3 * .pi / 180, accuracy: 1.5)
    XCTAssertEqual(rows[4], rows[0], "a smear along the edge leaves it sharp")
  }
}
