import SampleFiles
import ScanloomCore
import ScanloomRecordings
import ScanloomTracking
import TestSupport
import XCTest

final class DiagnosisTests: XCTestCase {
  private let layouts = Layouts(count: 20)

  private func findings(_ change: (inout Frame) -> Void) throws -> [Finding] {
    try open(layouts.redwood(change: change)).diagnose(pairCount: 8).findings
  }

  private func misread(_ options: (inout Recording.Options) -> Void) throws -> [Finding] {
    try open(layouts.redwood(), change: options).diagnose(pairCount: 8).findings
  }

  private func assert(
    _ findings: [Finding], _ cause: Finding.Cause, _ phrase: String = " ",
    line: UInt = #line
  ) {
    XCTAssertEqual(findings.map(\.cause), [cause], line: line)
    XCTAssertTrue(
      findings.allSatisfy { $0.warning.description.contains(phrase) }, "\(findings)", line: line)
  }

  func testASoundRecordingAgreesToItsNoise() throws {
    XCTAssertLessThan(
      try XCTUnwrap(open(layouts.redwood()).diagnose(pairCount: 8).agreementMeters), 0.0005)
    var random = SeededRandom(seed: 3)
    let noisy = try layouts.redwood {
      $0.depthMeters = $0.depthMeters.map { $0 + 0.02 * random.gaussian() }
    }
    let diagnosis = try open(noisy).diagnose(pairCount: 8)
    // One noisy reading against the blend of four: 0.674 × 20 mm × √(1 + 4/9).
    XCTAssertEqual(try XCTUnwrap(diagnosis.agreementMeters), 0.0162, accuracy: 0.002)
    XCTAssertTrue(diagnosis.findings.isEmpty)
  }

  func testWrongUnits() throws {
    assert(
      try findings { $0.depthMeters = $0.depthMeters.map { 5 * $0 } }, .units,
      "the depth scale 5000")
    assert(
      try misread({ $0.depthUnitsPerMeter = 1 }), .units,
      "times too large for the poses; try the depth scale 1000")
    assert(
      try findings { $0.worldFromCamera.translation *= 100 }, .units,
      "not in metres; divide them by 100")
  }

  func testAFewPercentOfScaleAreNotBlamedOnUnits() throws {
    let drifting = try findings { $0.depthMeters = $0.depthMeters.map { 1.05 * $0 } }
    XCTAssertFalse(drifting.contains { $0.cause == .units }, "\(drifting)")
    var options = Recording.Options()
    options.frameStep = 10
    let sparse = try Recording(
      contentsOf: sharedSample("recordings/stray-glassroom"), options: options)
    XCTAssertEqual(try sparse.diagnose(pairCount: 40).findings.map(\.warning), [])
  }

  func testWrongPoses() throws {
    assert(try findings { $0.worldFromCamera = $0.worldFromCamera.inverse }, .invertedPoses)
    assert(try findings { $0.worldFromCamera = $0.worldFromCamera.flippingCameraAxes }, .cameraAxes)
    assert(
      try findings { frame in
        let pose = Layouts.zUpFromRoom * frame.worldFromCamera
        frame.worldFromCamera = Pose(
          rotation: pose.rotation.transposed, translation: pose.translation)
      }, .rotationOrder, "transposed")
    assert(
      try findings { frame in
        let turn = frame.worldFromCamera.rotation.quaternion
        frame.worldFromCamera.rotation = Matrix3(quaternion: SIMD4(turn.w, turn.x, turn.y, turn.z))
      }, .rotationOrder, "quaternions")
    assert(
      try findings { $0.worldFromCamera = Room.pose($0.number + 2) }, .timing, "2 frames earlier")
  }

  func testWrongIntrinsics() throws {
    assert(
      try misread({ $0.intrinsics = SIMD4(96, 97, 31.8, 23.1) }), .intrinsics,
      "2 times too long")
  }

  func testAJumpIsPlacedAndAFastMoveIsNotOne() throws {
    let jumped = try findings {
      if $0.number >= 13 { $0.worldFromCamera.translation += Vector3(0.2, 0.1, 0.2) }
    }
    assert(jumped, .poseJump, "at frame 13 ")
    let hurried = try findings { frame in
      let shift = Pose(translation: frame.number >= 13 ? Vector3(0.2, 0.1, 0.2) : .zero)
      frame = Room.frame(frame.number, pose: shift * frame.worldFromCamera)
    }
    XCTAssertTrue(hurried.isEmpty, "\(hurried)")
  }

  /// The floor and the wall beside the path still fit, and they are most of the view.
  func testALevelJumpAlongAWallIsFound() throws {
    let frames = (0..<20).map { (number: Int) -> Frame in
      let eye = Vector3(0.8, -0.3, 0.03 * Float(number) - 1)
      var frame = Room.frame(number, pose: Pose(eye: eye, target: eye + Vector3(0.35, -0.6, 1)))
      if number >= 9 { frame.worldFromCamera.translation.z -= 0.15 }
      return frame
    }
    let findings = try open(Layouts(frames: frames).redwood()).diagnose(pairCount: 8).findings
    assert(findings, .poseJump, "at frame 9 ")
  }

  func testAJumpAlongARealCorridorIsFound() throws {
    let corridor = try Recording(contentsOf: sharedSample("recordings/3dscanner-corridor"))
    let folder = try temporaryFolder()
    let writer = try ScannerAppWriter(folder: folder)
    try corridor.forEachFrame(at: Array(45..<75), photographs: .omitted, reporter: .init()) {
      var frame = $1
      if frame.number >= 60 { frame.worldFromCamera.translation.z += 0.3 }
      try writer.append(frame)
    }
    let findings = try Recording(contentsOf: folder).diagnose(pairCount: 8).findings
    assert(findings, .poseJump, "at frame 60 ")
  }

  func testWildPosesAreLeftOut() throws {
    for wild in [[7], [7, 8], [0], [19], [1, 12]] {
      let log = WarningLog()
      let files = try layouts.redwood {
        if wild.contains($0.number) { $0.worldFromCamera.translation.x += 2 }
      }
      let recording = try open(files, log: log) { $0.keepsAxes = true }
      let frames = try recording.allFrames()
      XCTAssertEqual(frames.map(\.number), (0..<20).filter { !wild.contains($0) })
      XCTAssertEqual(recording.skippedFrameCount, wild.count)
      XCTAssertTrue(log.warnings.joined().contains(" \(wild[0])"), "\(log.warnings)")
      Room.assertSeen(by: frames)
    }
    let glance = try layouts.redwood { frame in
      let shift = Pose(translation: Vector3(frame.number == 7 ? 0.6 : 0, 0, 0))
      frame = Room.frame(frame.number, pose: shift * frame.worldFromCamera)
    }
    XCTAssertEqual(try open(glance).headers.count, 20)
  }

  func testOnePoseThroughoutIsAPlaceholderUnlessTheViewStandsStill() throws {
    let log = WarningLog()
    let moving = try roomRecording(frameCount: 20) { $0.worldFromCamera = .identity }
    XCTAssertFalse(try Recording(contentsOf: moving, reporter: log.reporter).hasPoses)
    let still = try roomRecording(frameCount: 20) { $0 = Room.frame($0.number, pose: Room.pose(0)) }
    XCTAssertTrue(try Recording(contentsOf: still, reporter: log.reporter).hasPoses)
    XCTAssertEqual(log.warnings.count { $0.contains("the same pose") }, 1)
  }

  func testRealRecordingsAgreeAndRaiseNoAlarm() throws {
    let limits: [String: Float] = [
      "3dscanner-chair": 8, "3dscanner-corridor": 14, "arkitscenes-kitchen": 30,
      "stray-glassroom": 17,
      "record3d-exr-desk": 7, "tum-fr1-rpy": 14, "7scenes-kitchen": 10, "redwood-livingroom": 2.5,
    ]
    for (name, millimeters) in limits {
      let diagnosis = try Recording(contentsOf: sharedSample("recordings/" + name)).diagnose(
        pairCount: 12)
      XCTAssertLessThan(try XCTUnwrap(diagnosis.agreementMeters) * 1000, millimeters, name)
      XCTAssertEqual(diagnosis.findings.map(\.warning), [], name)
    }
  }
}
