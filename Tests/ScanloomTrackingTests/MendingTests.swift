import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import TestSupport
import XCTest

final class MendingTests: XCTestCase {
  private let up = Vector3(0, 1, 0)
  private let elsewhere = Pose(
    rotation: Matrix3(rotationVector: [0, 2.2, 0]), translation: [4, -1, 2])
  private static let otherRoom = Scan(.generatedFlat(seed: 4, roomCount: 1), hasPhotographs: false)

  private func joined(_ scans: [Scan], reporter: Reporter = Reporter()) throws -> PosedFrames {
    try JoinedFrames(scans.map(\.source), ups: scans.map { _ in up }, names: ["first", "second"])
      .placed(PoseOptions(), reporter: reporter)
  }

  func testAfterAResetThePartsAreJoined() throws {
    let scan = Scan.room.jumping(at: 100, by: elsewhere).keeping { !(88..<100).contains($0) }
    let log = WarningLog()
    let mended = try scan.source.refiningPoses(reporter: log.reporter)
    XCTAssertEqual(mended.headers.count, scan.frames.count)
    XCTAssertEqual(mended.report.jumps.map(\.frameNumber), [100])
    XCTAssertLessThan(scan.worstErrorMeters(of: mended), 0.02)
    XCTAssertEqual(log.warnings.count { $0.contains("frame 100") && $0.contains("joining") }, 1)
  }

  func testAPartThatFitsNowhereIsLeftOutWithAWarning() throws {
    let count = Scan.room.frames.count
    let stray = Self.otherRoom.misplaced { _ in elsewhere }.frames.prefix(50).map { frame in
      var frame = frame
      (frame.number, frame.timeSeconds) = (frame.number + count, frame.timeSeconds + 30)
      frame.worldFromCamera.translation.x += 40
      return frame
    }
    let log = WarningLog()
    let mended = try FrameArray(Scan.room.frames + stray).refiningPoses(reporter: log.reporter)
    XCTAssertEqual(mended.report.lostFrames, [count...count + 49])
    XCTAssertEqual(mended.headers.map(\.number), Array(0..<count))
    XCTAssertLessThan(Scan.room.worstErrorMeters(of: mended), 0.01)
    XCTAssertEqual(log.warnings.count { $0.contains("frames \(count) to \(count + 49)") }, 1)
  }

  func testAPartIsNotPutWhereTheCameraCannotHaveGone() throws {
    // The second part shows the same room, from a place 3 m away a tenth of a second later.
    func panning(at eye: Vector3) -> [Pose] {
      (0..<40).map { Pose(eye: eye, target: [1 + 0.06 * Float($0), 0.6, 0.5]) }
    }
    let poses = panning(at: [1, 1.5, 3.2]) + panning(at: [4.4, 1.5, 2])
    let scan = Scan(.demoRoom(), poses: poses, hasPhotographs: false)
      .jumping(at: 40, by: Pose(translation: [40, 0, 0]) * elsewhere)
    let mended = try scan.source.refiningPoses(.always)
    XCTAssertEqual(mended.headers.count, 40)
    XCTAssertEqual(mended.report.lostFrames.count, 1)
  }

  func testStalledPosesAreTrackedFromTheImages() throws {
    var scan = Scan.room
    for index in 61..<85 { scan.frames[index].worldFromCamera = scan.truth[60] }
    let log = WarningLog()
    let mended = try scan.source.refiningPoses(reporter: log.reporter)
    XCTAssertEqual(mended.report.stalls, [61...84])
    XCTAssertEqual(mended.headers.count, scan.frames.count)
    XCTAssertLessThan(scan.worstErrorMeters(of: mended), 0.03)
    XCTAssertEqual(log.warnings.count { $0.contains("stand still in frames 61 to 84") }, 1)
    let before = try XCTUnwrap(mended.report.disagreementBeforeMeters)
    XCTAssertLessThanOrEqual(try XCTUnwrap(mended.report.disagreementAfterMeters), before)
  }

  func testACameraThatRestsHasNotStalled() throws {
    let poses = Array(Scan.room.truth[..<20]) + repeatElement(Scan.room.truth[20], count: 10)
    let scan = Scan(.demoRoom(), poses: poses)
    let checked = try scan.source.refiningPoses()
    XCTAssertEqual(checked.report.stalls, [])
    XCTAssertEqual(checked.headers, scan.source.headers)
  }

  func testRecordingsAreJoinedWithLoopsClosedAcrossThem() throws {
    let first = Scan.room.keeping { $0 < 90 }
    let second = Scan.room.misplaced { frame in
      elsewhere * Pose(translation: Vector3(0.001, 0, 0.0005) * Float(max(frame - 70, 0)))
    }.keeping { $0 >= 70 }
    let whole = try joined([first, second])
    let join = try XCTUnwrap(whole.report.joins.last)
    XCTAssertEqual(whole.headers.count, first.frames.count + second.frames.count)
    XCTAssertEqual(join.frameOffset, 90)
    XCTAssertLessThan((join.worldFromRecording * elsewhere).angleRadians(to: .identity), 0.02)
    XCTAssertGreaterThan(join.overlap, 0.3)
    let truth = (first.frames + second.frames).map { Scan.room.truth[$0.number] }
    let trueFromWorld = truth[0] * whole.headers[0].worldFromCamera.inverse
    for (header, pose) in zip(whole.headers, truth) {
      assertNear(trueFromWorld * header.worldFromCamera.translation, pose.translation, within: 0.02)
    }
    assertNear(trueFromWorld.translation, .zero, within: 0.1)
  }

  func testARecordingOfAnotherPlaceIsRefusedByName() {
    assertError(.noOverlap, mentions: "second", "different places") {
      try joined([Scan.room, Self.otherRoom])
    }
  }
}
