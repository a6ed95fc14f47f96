import ScanloomCore
import XCTest

final class BackgroundTests: XCTestCase {
  func testTheResultIsHandedOverOnce() throws {
    let work = Background { _ in 42 }
    XCTAssertEqual(try work.take(), 42)
    XCTAssertNil(try work.take())
  }

  func testAnErrorReachesTheCaller() {
    let work = Background<Int> { _ in throw ScanloomError("no light") }
    XCTAssertThrowsError(try work.take()) {
      XCTAssertEqual(($0 as? ScanloomError)?.cause, "no light")
    }
  }

  func testLettingGoStopsTheWorkAndWaitsForIt() {
    let hasEnded = Locked(false)
    _ = Background<Void> { checkStop in
      defer { hasEnded.withLock { $0 = true } }
      while true { try checkStop() }
    }
    XCTAssertTrue(hasEnded.withLock { $0 })
  }
}
