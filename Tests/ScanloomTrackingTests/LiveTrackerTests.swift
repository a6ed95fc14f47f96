import ScanloomCore
import ScanloomTracking
import TestSupport
import XCTest

final class LiveTrackerTests: XCTestCase {
  private let room = Scan.room.withoutPoses

  func testALostCameraIsFoundAgainWhereItHasBeenAndNowhereElse() throws {
    var tracker = LiveTracker()
    let first = try XCTUnwrap(tracker.locate(room.frames[0]))
    assertNear(first.inverse.rotation.y, room.truth[0].inverse.rotation.y, within: 0.04)
    var seconds = room.frames[0].timeSeconds
    func timed(_ frame: Frame) -> Frame {
      var frame = frame
      seconds += 0.1
      frame.timeSeconds = seconds
      return frame
    }
    func locate(_ index: Int) throws -> Bool {
      guard let pose = try tracker.locate(timed(room.frames[index])) else { return false }
      let (found, truth) = (first.inverse * pose, room.truth[0].inverse * room.truth[index])
      assertNear(found.translation, truth.translation, within: 0.05)
      XCTAssertLessThan(found.angleRadians(to: truth), 0.03, "frame \(index)")
      return true
    }
    XCTAssertEqual(try (1..<24).count(where: locate), 23)
    for stranger in Scan.passing(.plain(.neutral), count: 8).frames {
      XCTAssertNil(try tracker.locate(timed(stranger)))
    }
    XCTAssertTrue(try repeatElement(2, count: 24).contains(where: locate))
    XCTAssertEqual(try (3..<8).count(where: locate), 5)
    // After an interruption, any view of the room is placed rightly or not at all.
    for index in stride(from: 10, to: room.frames.count, by: 9) {
      seconds += 5
      _ = try locate(index)
    }
  }

  func testTheWorldStartsAtTheFirstFrameWithDepth() throws {
    var frame = room.frames[0]
    frame.depthMeters = frame.depthMeters.map { _ in 0 }
    var tracker = LiveTracker()
    XCTAssertNil(try tracker.locate(frame))
    XCTAssertEqual(try tracker.locate(room.frames[0])?.translation, .zero)
  }
}
