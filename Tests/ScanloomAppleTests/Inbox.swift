import ScanloomApple
import ScanloomCore
import ScanloomLive
import XCTest

/// Keeps what a source hands over.
final class Inbox: Sendable {
  private let received = Locked<[(frame: Frame, tracking: TrackingState)]>([])
  private let failures = Locked<[String]>([])
  private let changes = Locked<[CameraCondition]>([])

  var conditions: [CameraCondition] { changes.withLock { $0 } }
  var onCondition: ConditionHandler { { new in self.changes.withLock { $0.append(new) } } }
  var frames: [Frame] { received.withLock { $0.map(\.frame) } }
  var tracking: [TrackingState] { received.withLock { $0.map(\.tracking) } }
  var errors: [String] { failures.withLock { $0 } }

  var onError: ErrorHandler { { error in self.failures.withLock { $0.append("\(error)") } } }

  var onFrame: FrameHandler {
    { raw in
      let frame = try raw.frame()
      self.received.withLock { $0.append((frame, raw.tracking)) }
    }
  }
}

func assertColor(_ actual: RGBA?, _ expected: RGBA, line: UInt = #line) {
  let difference = (actual ?? RGBA(0, 0, 0)).levels - expected.levels
  XCTAssertLessThan(difference.length, 2.5, "\(actual as Any) is not \(expected)", line: line)
}
