import ScanloomCore
import XCTest

final class FrameCacheTests: XCTestCase {
  private let cache = FrameCache()

  /// Each frame is 400 bytes, and its depth is its position.
  private func offerFrames(numbered numbers: [Int]) {
    for (position, number) in numbers.enumerated() {
      var images = FrameCache.Images()
      images.depthMeters = Raster(width: 10, height: 10) { _, _ in Float(position) }
      cache.offer(images, at: position, number: number)
    }
  }

  private var keptDepths: [Float?] { (0..<4).map { cache.images(at: $0).depthMeters?[0, 0] } }

  func testOnlyWantedFramesAreKeptAndOnlyAsFarAsTheyFit() {
    withExtendedLifetime(cache.keep([10, 30, 40], maxBytes: 1000)) {
      offerFrames(numbered: [10, 20, 30, 40])
      XCTAssertEqual(keptDepths, [0, nil, 2, nil])
    }
  }

  func testNothingOutlivesTheClaim() {
    withExtendedLifetime(cache.keep([10], maxBytes: 1000)) { offerFrames(numbered: [10]) }
    XCTAssertEqual(keptDepths, [nil, nil, nil, nil])
  }
}
