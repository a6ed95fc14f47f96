import ScanloomCore
import ScanloomImaging
import TestSupport
import XCTest

final class PictureTests: XCTestCase {
  private let black = RGBA(0, 0, 0)
  private let holes: [Float] = [0, -1, .nan, .infinity, -.infinity]

  /// Repeats the values along a row, so that both the vector loop and its remainder see each.
  private func assertMaps<Filter: ImageFilter>(
    _ filter: Filter, _ inputs: [Filter.Input], to colors: [RGBA], line: UInt = #line
  ) throws where Filter.Output == RGBA {
    let image = Raster(width: 79, height: inputs.count) { inputs[($0 + $1) % inputs.count] }
    let expected = Raster(width: 79, height: inputs.count) { colors[($0 + $1) % inputs.count] }
    XCTAssertEqual(try filter.applyPadded(image), expected, line: line)
  }

  func testJetRunsFromBlueToRed() throws {
    try assertMaps(
      JetDepth(), [0.0001, 0.3125, 0.9375, 1.5625, 2.1875, 40],
      to: [
        RGBA(0, 0, 128), RGBA(0, 0, 255), RGBA(0, 255, 255), RGBA(255, 255, 0), RGBA(255, 0, 0),
        RGBA(128, 0, 0),
      ])
    try assertMaps(JetDepth(maxDepthMeters: 8), [3], to: [RGBA(0, 255, 255)])
    try assertMaps(JetDepth(), holes, to: holes.map { _ in black })
  }

  func testGreyFollowsOffsetAndRange() throws {
    try assertMaps(
      GrayDepth(offsetMeters: 1, rangeMeters: 2), [0.5, 1, 1.4, 3, 9],
      to: [black, black, RGBA(51, 51, 51), RGBA(255, 255, 255), RGBA(255, 255, 255)])
    try assertMaps(GrayDepth(offsetMeters: -2), holes, to: holes.map { _ in black })
  }

  func testConfidenceIsRedGreenAndBlue() throws {
    try assertMaps(
      ConfidenceColors(), [.low, .medium, .high],
      to: [RGBA(255, 0, 0), RGBA(0, 255, 0), RGBA(0, 0, 255)])
  }

  func testRosyDropsGreenAlone() throws {
    let image: Raster<RGBA> = noise(61, 50)
    XCTAssertEqual(try ColorMatrix.rosy.applyPadded(image), image.map { RGBA($0.r, 0, $0.b, $0.a) })
  }

  func testAColorMatrixAppliesRowsThenOffsetAndClamps() throws {
    let image: Raster<RGBA> = noise(61, 50)
    let matrix = Matrix3(rows: Vector3(0, 2, 0), Vector3(0.5, 0, 0.25), Vector3(-1, 0, 0))
    let filter = ColorMatrix(matrix, offset: Vector3(-0.2, 0, 1))
    assertColors(try filter.applyPadded(image), within: 0.51) {
      let old = image[$0, $1].channels
      let green: Double = old.x / 2 + old.z / 4
      return SIMD4<Double>(2 * old.y - 51, green, 255 - old.x, old.w)
    }
  }

  func testMixBlendsAnOverlayOfAnySize() throws {
    let photograph: Raster<RGBA> = noise(90, 70)
    for overlay: Raster<RGBA> in [noise(90, 70, seed: 2), noise(12, 9, seed: 3)] {
      let exact = overlay.map(\.channels)
      XCTAssertEqual(try Mix(overlay: overlay, factor: 0).applyPadded(photograph), photograph)
      for factor in [0.25, 1] {
        let mixed = try Mix(overlay: overlay, factor: Float(factor)).applyPadded(photograph)
        assertColors(mixed, within: 2) {
          let over: SIMD4<Double> = bilinear(exact, x: $0, y: $1, width: 90, height: 70) * factor
          return over + photograph[$0, $1].channels * (1 - factor)
        }
      }
    }
  }

  func testSettingsWithoutMeaningAreRefused() {
    let (depth, photograph): (Raster<Float>, Raster<RGBA>) = (noise(2, 2), noise(2, 2))
    assertError(mentions: "0.0 m") { try JetDepth(maxDepthMeters: 0).apply(to: depth) }
    assertError(mentions: "nan m") { try GrayDepth(rangeMeters: .nan).apply(to: depth) }
    assertError(mentions: "inf m") { try GrayDepth(offsetMeters: .infinity).apply(to: depth) }
    assertError(mentions: "factor") {
      try Mix(overlay: photograph, factor: .nan).apply(to: photograph)
    }
    assertError(mentions: "matrix") {
      try ColorMatrix(.identity, offset: Vector3(.nan, 0, 0)).apply(to: photograph)
    }
    assertError(mentions: "frame rate") { try FrameRateLimiter(maxFramesPerSecond: 0) }
  }

  private func admitted(_ times: [Double], rate: Double) throws -> [Int] {
    var limiter = try FrameRateLimiter(maxFramesPerSecond: rate)
    return times.indices.filter { limiter.admits(timeSeconds: times[$0]) }
  }

  func testTheRateLimitHoldsThroughJitter() throws {
    var random = SeededRandom(seed: 4)
    let times = (0..<600).map { 1000 + Double($0) / 60 + Double(random.uniform(0...0.0005)) }
    XCTAssertEqual(try admitted(times, rate: 15), Array(stride(from: 0, to: 600, by: 4)))
    XCTAssertEqual(try admitted(times, rate: 25).count, 250)
    XCTAssertEqual(try admitted(times, rate: 60).count, 600)
    XCTAssertEqual(try admitted(times, rate: .infinity).count, 600)
  }

  func testTheRateLimitStartsAgainAfterAGapOrARewind() throws {
    XCTAssertEqual(try admitted([0, 0.5, 9, 9.1, 9.2, .nan, 10, 3, 3.5], rate: 1), [0, 2, 6, 7])
  }
}
