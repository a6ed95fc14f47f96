import ScanloomCore
import ScanloomLive
import TestSupport
import XCTest

final class SynchronizerTests: XCTestCase {
  private typealias Synchronizer = StreamSynchronizer<Double, Double>

  func testEachDepthGetsTheNearestColourAtAnyRatesAndDelays() throws {
    var random = SeededRandom(seed: 7)
    for (depthRate, colorRate) in [(15.0, 60.0), (30, 30), (60, 24), (24, 30)] {
      for colorDelay in [-0.02, 0, 0.02] {
        func times(_ rate: Double) -> [Double] {
          (0..<Int(2 * rate)).map { Double($0) / rate + Double(random.uniform(0...0.004)) }
        }
        let (depths, colors) = (times(depthRate), times(colorRate))
        let arrivals = depths.map { ($0, $0, true) } + colors.map { ($0 + colorDelay, $0, false) }
        var synchronizer = Synchronizer()
        var pairs: [Synchronizer.Pair] = []
        for (_, time, isDepth) in arrivals.sorted(by: { $0.0 < $1.0 }) {
          pairs +=
            try isDepth
            ? synchronizer.add(depth: time, timeSeconds: time)
            : synchronizer.add(color: time, timeSeconds: time)
        }
        pairs += synchronizer.flush()
        let nearest = depths.map { (time: Double) -> Double? in
          colors.filter { abs($0 - time) <= 0.02 }.min { abs($0 - time) < abs($1 - time) }
        }
        XCTAssertEqual(pairs.map(\.depth), depths)
        XCTAssertEqual(pairs.map(\.color), nearest)
      }
    }
  }

  func testDepthFlowsOnWhenColourStalls() throws {
    var synchronizer = Synchronizer(capacity: 3)
    let pairs = try (0..<10).flatMap { try synchronizer.add(depth: 0, timeSeconds: Double($0)) }
    XCTAssertEqual(pairs.map(\.timeSeconds), [0, 1, 2, 3, 4, 5, 6])
    XCTAssertTrue(pairs.allSatisfy { $0.color == nil })
  }

  func testTimeRunningBackwardsThrowsAndChangesNothing() throws {
    var synchronizer = Synchronizer()
    _ = try synchronizer.add(color: 1, timeSeconds: 1)
    assertError(mentions: "backwards") { try synchronizer.add(color: 2, timeSeconds: 0.999) }
    assertError(mentions: "nan") { try synchronizer.add(depth: 2, timeSeconds: .nan) }
    XCTAssertEqual(try synchronizer.add(depth: 0, timeSeconds: 0.999).map(\.color), [1])
  }
}
