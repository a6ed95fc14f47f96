import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import TestSupport
import XCTest

final class RefinementTests: XCTestCase {
  private static let drifted = Scan.room.drifting(meters: [0.1, 0.03, -0.08], radians: 0.03)
  private static let refined = Result { try withThreads(3) { try drifted.source.refiningPoses() } }
  private var drifted: Scan { Self.drifted }

  func testDriftIsNoticedAndRemovedAndGravityIsKept() throws {
    let refined = try Self.refined.get()
    XCTAssertEqual(refined.report.outcome, .refined)
    XCTAssertGreaterThan(drifted.worstErrorMeters(of: drifted.source), 0.1)
    XCTAssertLessThan(drifted.worstErrorMeters(of: refined), 0.015)
    XCTAssertLessThan(drifted.worstTiltRadians(of: refined), 0.005)
    XCTAssertGreaterThan(refined.report.loopClosures, 10)
    XCTAssertEqual(refined.report.jumps, [])
    let before = try XCTUnwrap(refined.report.disagreementBeforeMeters)
    XCTAssertLessThan(try XCTUnwrap(refined.report.disagreementAfterMeters), before / 3)
  }

  func testALoopClosesAcrossHalfAMetre() throws {
    let scan = Scan.room.drifting(meters: [0.4, 0, 0.3], radians: 0.06)
    XCTAssertLessThan(scan.worstErrorMeters(of: try scan.source.refiningPoses()), 0.03)
  }

  func testTheSceneStaysWhereItWasOnAverage() throws {
    let refined = try Self.refined.get()
    let shifts = zip(refined.headers, drifted.frames).map {
      $0.worldFromCamera.translation - $1.worldFromCamera.translation
    }
    assertNear(shifts.reduce(.zero, +) / Float(shifts.count), .zero, within: 0.02)
  }

  func testTiltIsCorrectedOnlyWhereGravityIsUnknown() throws {
    let scan = Scan.room.misplaced {
      Pose(rotation: Matrix3(rotationVector: [Float($0) * 2e-4, 0, 0]))
    }
    let free = try scan.source.refiningPoses(PoseOptions(refinement: .always, up: nil))
    XCTAssertLessThan(scan.worstErrorMeters(of: free), 0.015)
    let held = try scan.source.refiningPoses(.always)
    XCTAssertGreaterThan(scan.worstErrorMeters(of: held), scan.worstErrorMeters(of: free))
  }

  func testAGoodRecordingCostsAFewDepthImages() throws {
    let source = WatchedSource(base: Scan.room.source)
    let checked = try source.refiningPoses()
    XCTAssertEqual(checked.report.outcome, .consistent)
    XCTAssertEqual(checked.headers, source.headers)
    let requests = source.requests.withLock { $0 }
    XCTAssertEqual(requests.map(\.photographs), [.omitted])
    XCTAssertLessThanOrEqual(requests[0].count, 38)
  }

  func testSlightDriftBetweenDifferentlyTiltedTurnsIsNoticed() throws {
    let scan = Scan.room.drifting(meters: [0.05, 0, 0.05])
    XCTAssertEqual(try scan.source.refiningPoses().report.outcome, .refined)
  }

  /// A short stretch is up to 4.5 cm out: enough for the check to notice, too little of the whole to count.
  func testPosesThatAgreeWithinACentimetreMoveOnlyOnRequest() throws {
    let scan = Scan.room.misplaced { frame in
      Pose(translation: Vector3(0.03, 0.015, 0.03) * max(0, 1 - Float(frame) / 13))
    }
    let automatic = try scan.source.refiningPoses()
    XCTAssertEqual(automatic.report.outcome, .keptRecorded)
    XCTAssertEqual(automatic.headers, scan.source.headers)
    XCTAssertLessThan(try XCTUnwrap(automatic.report.disagreementBeforeMeters), 0.01)
    XCTAssertEqual(try scan.source.refiningPoses(.always).report.outcome, .refined)
  }

  func testExactPosesAreKept() throws {
    let refined = try Scan.room.source.refiningPoses(.always)
    XCTAssertEqual(refined.report.outcome, .keptRecorded)
    XCTAssertEqual(refined.headers, Scan.room.source.headers)
    XCTAssertNotNil(refined.report.disagreementAfterMeters)
  }

  func testNeverReadsNothing() throws {
    let source = WatchedSource(base: drifted.source)
    let result = try source.refiningPoses(PoseOptions(refinement: .never))
    XCTAssertEqual(result.headers, source.headers)
    XCTAssertEqual(source.requests.withLock { $0.count }, 0)
  }

  func testJumpsAreReportedAndRepaired() throws {
    let turned = Pose(rotation: Matrix3(rotationVector: [0, 0.3, 0]), translation: [0.5, 0, 0.5])
    let jumps = [
      (37, Pose(translation: [0.2, 0, 0])), (120, Pose(translation: [0, 0.2, 0])), (90, turned),
    ]
    for (frame, jump) in jumps {
      let (scan, log) = (Scan.room.jumping(at: frame, by: jump), WarningLog())
      let refined = try scan.source.refiningPoses(reporter: log.reporter)
      let place = scan.truth[frame].translation
      XCTAssertEqual(refined.report.jumps.map(\.frameNumber), [frame])
      XCTAssertEqual(
        refined.report.jumps.first?.meters ?? 0, (jump * place - place).length, accuracy: 0.01)
      XCTAssertLessThan(scan.worstErrorMeters(of: refined), 0.015)
      XCTAssertEqual(log.warnings.count { $0.contains("jump") && $0.contains("frame \(frame)") }, 1)
    }
  }

  func testAJumpAlongABlankWallIsFoundFromTheMotion() throws {
    let scan = Scan.passing(.plain(.neutral)).jumping(at: 20, by: Pose(translation: [0.2, 0, 0]))
    let refined = try scan.source.refiningPoses()
    XCTAssertEqual(refined.report.jumps.map(\.frameNumber), [20])
    XCTAssertLessThan(scan.worstErrorMeters(of: refined), 0.015)
  }

  func testMissingFramesAreNotAJump() throws {
    var scan = Scan.room.keeping { !(50..<54).contains($0) && !(100..<130).contains($0) }
    for index in scan.frames.indices { scan.frames[index].timeSeconds = Double(index) / 10 }
    let log = WarningLog()
    let refined = try scan.source.refiningPoses(.always, reporter: log.reporter)
    XCTAssertTrue(log.warnings.contains { $0.contains("leaps at frame 130") })
    XCTAssertEqual(refined.report.jumps, [])
    XCTAssertLessThan(scan.worstErrorMeters(of: refined), 0.015)
  }

  func testABlankWallDoesNotSlide() throws {
    let scan = Scan.passing(.plain(.neutral)).drifting(meters: [0, 0, 0.05])
    let refined = try scan.source.refiningPoses(.always)
    XCTAssertEqual(refined.report.outcome, .refined)
    XCTAssertLessThan(scan.worstErrorMeters(of: refined), 0.008)
  }

  func testPhotographsRemoveDriftAlongAWall() throws {
    let scan = Scan.passing(.mottled(blotchMeters: 0.15)).drifting(meters: [0.06, 0, 0])
    XCTAssertLessThan(scan.worstErrorMeters(of: try scan.source.refiningPoses(.always)), 0.02)
    var blind = PoseOptions.always
    blind.usesPhotographs = false
    XCTAssertEqual(try scan.source.refiningPoses(blind).report.outcome, .keptRecorded)
  }

  func testALongCorridorKeepsItsLength() throws {
    let sides: [(Vector3, Vector3)] = [
      ([-1.2, 0, -5], [-1, 2.5, 30]), ([1, 0, -5], [1.2, 2.5, 30]), ([-1, -0.2, -5], [1, 0, 30]),
      ([-1, 2.5, -5], [1, 2.7, 30]),
    ]
    let scene = SimulatedScene(
      solids: sides.map { .box(from: $0, to: $1, paint: .plain(.neutral)) })
    let poses = (0..<120).map { frame -> Pose in
      let eye = Vector3(0, 1.4, 0.12 * Float(frame))
      return Pose(eye: eye, target: eye + Vector3(0.4 * sin(0.2 * Float(frame)), -0.2, 1))
    }
    let scan = Scan(scene, poses: poses, hasPhotographs: false).drifting(meters: [0.3, 0.1, 0])
    let refined = try scan.source.refiningPoses(.always)
    XCTAssertEqual(refined.report.outcome, .refined)
    let ends = [0, 119].map { refined.headers[$0].worldFromCamera.translation }
    XCTAssertEqual((ends[1] - ends[0]).length, 0.12 * 119, accuracy: 0.02)
  }

  func testFramesCarryTheRefinedPosesAndUnusableOnesAreLeftOut() throws {
    var scan = drifted
    scan.frames[3].worldFromCamera.translation.x = .nan
    let refined = try scan.source.refiningPoses()
    var numbers: [Int] = []
    try refined.forEachFrame(at: [2, 3, 70], photographs: .depth, reporter: Reporter()) {
      numbers.append($1.number)
      XCTAssertEqual($1.worldFromCamera, refined.headers[$0].worldFromCamera)
    }
    XCTAssertEqual(numbers, [2, 4, 71])
  }

  func testTooLittleToCompareKeepsTheRecord() throws {
    var blank = drifted.keeping { $0 < 10 }
    for index in blank.frames.indices {
      blank.frames[index].depthMeters = blank.frames[index].depthMeters.map { _ in .nan }
    }
    let camera = Intrinsics(fx: 1, fy: 1, cx: 0, cy: 0, width: 1, height: 1)
    let dot = Frame(
      depthMeters: Raster(width: 1, height: 1, repeating: 1),
      color: Raster(width: 1, height: 1, repeating: .neutral), intrinsics: camera)
    for frames in [[], [drifted.frames[0]], blank.frames, [dot, dot]] {
      for options in [PoseOptions(), .always] {
        let source = FrameArray(frames)
        XCTAssertEqual(try source.refiningPoses(options).headers, source.headers)
      }
    }
  }

  func testKeyframesStayWithinTheirLimit() {
    let path = RecordedPath(Scan.room.source.headers)
    XCTAssertGreaterThan(path.keyframes(maxCount: 1000).count, 40)
    let few = path.keyframes(maxCount: 20)
    XCTAssertTrue((10...20).contains(few.count))
    XCTAssertEqual([few.first, few.last], [0, Scan.room.frames.count - 1])
  }

  func testTheResultDoesNotDependOnThreads() throws {
    let alone = try withThreads(1) { try drifted.source.refiningPoses() }
    XCTAssertEqual(alone.headers, try Self.refined.get().headers)
  }

  func testCancellingStopsRefinement() {
    let reporter = Reporter(onProgress: { if $0.stage == "refine" { throw CancellationError() } })
    XCTAssertThrowsError(try drifted.source.refiningPoses(reporter: reporter))
  }
}
