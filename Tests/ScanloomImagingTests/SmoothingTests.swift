import ScanloomCore
import ScanloomImaging
import ScanloomSimulation
import TestSupport
import XCTest

final class SmoothingTests: XCTestCase {
  /// The camera moves 4 cm a frame, which is several pixels.
  private func scan(noiseMeters: Float = 0) -> SimulatedScan {
    SimulatedScan(
      .redBoxBeforeWall(), poses: Array(CameraPath.sweep(frameCount: 40)[10..<22]),
      realism: Realism(depthNoiseMeters: noiseMeters), depthWidth: 128, photographInterval: 0)
  }

  private func smooth(_ frames: [Frame], memoryFrames: Int = 5) throws -> [Frame] {
    var smoother = DepthSmoother(memoryFrames: memoryFrames)
    return try frames.map { try smoother.smooth($0) }
  }

  private func errors(_ frame: Frame, from truth: Frame) -> [Float] {
    zip(frame.depthMeters.pixels, truth.depthMeters.pixels).map { abs($0 - $1) }
  }

  private func still(_ meters: Float, _ level: Confidence = .high) -> Frame {
    Frame(
      depthMeters: Raster(width: 4, height: 4, repeating: meters),
      confidence: Raster(width: 4, height: 4, repeating: level),
      intrinsics: Intrinsics(fx: 4, fy: 4, cx: 1.5, cy: 1.5, width: 4, height: 4))
  }

  func testNoiseHalvesWhileTheCameraMoves() throws {
    let (noisy, truth) = (scan(noiseMeters: 0.004).frames(), scan().frame(at: 11))
    let before = errors(noisy[11], from: truth).reduce(0, +)
    let after = errors(try smooth(noisy)[11], from: truth).reduce(0, +)
    XCTAssertLessThan(after, 0.5 * before)
  }

  func testExactDepthAndItsEdgesStayAsTheyAre() throws {
    let frames = scan().frames()
    let errors = errors(try smooth(frames)[11], from: frames[11]).sorted()
    XCTAssertLessThan(errors[errors.count * 98 / 100], 0.001)
    XCTAssertLessThan(errors[errors.count - 1], 0.02)
  }

  func testHolesAreFilledFromWhereTheSurfacesNowAre() throws {
    let truth = scan().frames()
    var frames = truth
    let hole = (20..<76).flatMap { y in (20..<108).map { y * 128 + $0 } }
    for index in hole { frames[11].depthMeters.pixels[index] = .nan }
    let result = try smooth(frames)[11]
    let filled = hole.filter { result.depthMeters.pixels[$0] > 0 }
    // The strip of wall that has just come out from behind the box was never seen.
    XCTAssertGreaterThan(filled.count, hole.count * 95 / 100)
    XCTAssertTrue(filled.allSatisfy { result.confidence?.pixels[$0] == .low })
    XCTAssertEqual(result.confidence?[10, 48], .high)
    // An outline may be half a pixel out, but nothing hangs between the box and the wall.
    let errors = errors(result, from: truth[11])
    let scene = scan().scene
    XCTAssertLessThan(filled.filter { errors[$0] > 0.01 }.count, hole.count / 50)
    for index in filled {
      let seen = result.intrinsics.unproject(
        x: Float(index % 128), y: Float(index / 128), depthMeters: result.depthMeters.pixels[index])
      XCTAssertLessThan(scene.distance(to: result.worldFromCamera * seen), 0.02)
    }
  }

  func testAFillExpiresAndAMovedThingLeavesNoTrail() throws {
    let depths = try smooth([2, 0, 0, 0, 2, 1].map { still($0) }, memoryFrames: 2)
    XCTAssertEqual(depths.map { $0.depthMeters[1, 1] }, [2, 2, 2, 0, 2, 1])
  }

  func testReadingsCountByTheirConfidence() throws {
    let even = try smooth([still(2), still(2.002)])[1].depthMeters[1, 1]
    let uneven = try smooth([still(2), still(2.002, .low)])[1].depthMeters[1, 1]
    XCTAssertEqual(even, 2.001, accuracy: 1e-5)
    XCTAssertEqual(uneven, 2.0004, accuracy: 1e-5)
  }

  func testABadFrameIsRefusedAndResetForgets() throws {
    var (smoother, bad) = (DepthSmoother(), still(9))
    bad.worldFromCamera.translation.x = .nan
    _ = try smoother.smooth(still(2))
    assertError(mentions: "pose") { try smoother.smooth(bad) }
    XCTAssertEqual(try smoother.smooth(still(0)).depthMeters[0, 0], 2)
    smoother.reset()
    XCTAssertEqual(try smoother.smooth(still(0)).depthMeters[0, 0], 0)
  }

  func testASmoothedSourceRepeatsOnAnyThreadCount() throws {
    let frames = scan(noiseMeters: 0.004).frames()
    let (source, expected) = (FrameArray(frames).smoothed(), try smooth(frames).map(\.depthMeters))
    for threads in [1, 3] {
      var depths: [Raster<Float>] = []
      try withThreads(threads) {
        try source.forEachFrame(at: Array(0..<12), photographs: .omitted, reporter: Reporter()) {
          depths.append($1.depthMeters)
        }
      }
      XCTAssertTrue(depths == expected)
    }
  }
}
