import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import TestSupport
import XCTest

final class TrackingTests: XCTestCase {
  private let room = Scan.room.withoutPoses

  func testARoomIsTrackedAndSetUpright() throws {
    let tracked = try room.source.trackingPoses()
    XCTAssertEqual(tracked.report.outcome, .tracked)
    XCTAssertEqual(tracked.report.lostFrames, [])
    XCTAssertLessThan(room.worstErrorMeters(of: tracked), 0.03)
    XCTAssertLessThan(room.worstTiltRadians(of: tracked), 0.04)
    assertNear(tracked.headers[0].worldFromCamera.translation, .zero, within: 1e-5)
  }

  /// For a dozen frames only one face of the box is in view, so its outline has to serve.
  func testDepthAloneTracksAnObject() throws {
    let solids: [Solid] = [
      .box(center: [0, -0.3, 0], size: [1.2, 0.1, 1.2], paint: .plain(.neutral)),
      .box(
        center: [0.2, 0, 0], size: [0.3, 0.5, 0.4], turn: [0, 0.5, 0], paint: .plain(.neutral)),
      .sphere(center: [-0.25, -0.05, 0.1], radius: 0.2, paint: .plain(.neutral)),
    ]
    let poses = (0..<60).map { frame -> Pose in
      let angle = 0.05 * Float(frame)
      return Pose(eye: [1.1 * sin(angle), 0.6, 1.1 * cos(angle)], target: .zero)
    }
    let scan = Scan(SimulatedScene(solids: solids), poses: poses, hasPhotographs: false)
      .withoutPoses
    let tracked = try scan.source.trackingPoses()
    XCTAssertEqual(tracked.headers.count, 60)
    XCTAssertLessThan(scan.worstErrorMeters(of: tracked), 0.04)
  }

  func testPhotographsTrackAlongAFlatWall() throws {
    let scan = Scan.passing(.mottled(blotchMeters: 0.15)).withoutPoses
    let tracked = try scan.source.trackingPoses()
    XCTAssertEqual(tracked.headers.count, 40)
    XCTAssertLessThan(scan.worstErrorMeters(of: tracked), 0.015)
  }

  func testWithoutAnUpDirectionTheFirstCameraKeepsItsPose() throws {
    let scan = Scan.room.keeping { $0 < 6 }
    let tracked = try scan.source.trackingPoses(PoseOptions(up: nil))
    for (header, truth) in zip(tracked.headers, scan.truth) {
      assertNear(header.worldFromCamera * Vector3(0, 0, 1), truth * Vector3(0, 0, 1), within: 0.01)
    }
  }

  func testABlankWallIsReportedAsGuessed() throws {
    let log = WarningLog()
    _ = try Scan.passing(.plain(.neutral)).withoutPoses.source.trackingPoses(reporter: log.reporter)
    XCTAssertTrue(log.warnings.contains { $0.contains("too little shape or texture") })
  }

  func testForeignAndEmptyFramesAreLeftOutAndTrackingRecovers() throws {
    var (scan, log) = (room, WarningLog())
    let foreign = Scan(.sphere(), poses: CameraPath.orbit(frameCount: 6))
    for (offset, frame) in foreign.frames.enumerated() {
      scan.frames[60 + offset] = frame
      scan.frames[60 + offset].number = 60 + offset
    }
    scan.frames[100].depthMeters = scan.frames[100].depthMeters.map { _ in 0 }
    let tracked = try scan.source.trackingPoses(reporter: log.reporter)
    XCTAssertEqual(tracked.report.lostFrames, [60...65, 100...100])
    XCTAssertEqual(tracked.headers.count, scan.frames.count - 7)
    XCTAssertLessThan(scan.worstErrorMeters(of: tracked), 0.03)
    XCTAssertTrue(log.warnings.contains { $0.contains("lost in frames 60 to 65") })
  }

  func testAStretchThatSharesNothingIsLeftOut() throws {
    let scan = room.keeping { $0 < 18 || (32..<38).contains($0) }
    let tracked = try scan.source.trackingPoses()
    XCTAssertEqual(tracked.report.lostFrames, [32...37])
    XCTAssertLessThan(scan.worstErrorMeters(of: tracked), 0.03)
  }

  func testFewerKeyframesStillPlaceEveryFrame() throws {
    let tracked = try room.source.trackingPoses(
      PoseOptions(), maxKeyframes: 90, reporter: Reporter())
    XCTAssertEqual(tracked.headers.count, room.frames.count)
    XCTAssertLessThan(room.worstErrorMeters(of: tracked), 0.05)
  }

  func testNoDepthIsAnError() {
    let nothing = PoseOptions(limits: DepthLimits(maxDepthMeters: 0.05))
    assertError(mentions: "no poses", "enough depth") {
      try room.keeping { $0 < 5 }.source.trackingPoses(nothing)
    }
  }

  func testTheResultDoesNotDependOnThreads() throws {
    let source = room.keeping { $0 < 40 }.source
    let results = try [1, 3].map { try withThreads($0) { try source.trackingPoses() } }
    XCTAssertEqual(results[0].headers, results[1].headers)
  }
}
