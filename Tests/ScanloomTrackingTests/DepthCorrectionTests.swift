import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import TestSupport
import XCTest

final class DepthCorrectionTests: XCTestCase {
  private static let scene = SimulatedScene.demoRoom()
  /// Slow enough that many frames are no keyframes.
  private static let raw = Scan(
    scene, poses: CameraPath.handHeld(through: scene, frameCount: 280),
    realism: .rawPhone, hasPhotographs: false)
  private static let corrected = Result { try withThreads(3) { try raw.source.refiningPoses() } }

  private func depths(of source: some FrameSource, at positions: [Int]) throws -> [[Float]] {
    var depths: [[Float]] = []
    try source.forEachFrame(at: positions, photographs: .omitted, reporter: Reporter()) {
      depths.append($1.depthMeters.pixels)
    }
    return depths
  }

  /// How far readings in `meters` lie in front of the true surface.
  private func heights(
    of source: some FrameSource, at positions: [Int], meters: Range<Float> = 0.1..<5
  ) throws -> [Float] {
    var heights: [Float] = []
    try source.forEachFrame(at: positions, photographs: .omitted, reporter: Reporter()) {
      _, frame in
      for (pixel, depth) in frame.depthMeters.pixels.enumerated()
      where pixel % 37 == 0 && meters.contains(depth) {
        let (y, x) = pixel.quotientAndRemainder(dividingBy: frame.intrinsics.width)
        let point = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depth)
        heights.append(Self.scene.signedDistance(to: frame.worldFromCamera * point))
      }
    }
    return heights
  }

  func testWarpedDepthComesCloserToTheTruthInKeyframesAndBetweenThem() throws {
    let corrected = try Self.corrected.get()
    let keyframes = Set(RecordedPath(corrected.headers).keyframes(maxCount: 1000))
    let all = corrected.headers.indices
    for positions in [all.filter(keyframes.contains), all.filter { !keyframes.contains($0) }] {
      XCTAssertGreaterThan(positions.count, 20)
      let before = try heights(of: Self.raw.source, at: positions)
      let after = try heights(of: corrected, at: positions)
      XCTAssertLessThan(
        try XCTUnwrap(after.map(abs).median), try XCTUnwrap(before.map(abs).median) / 2)
      XCTAssertEqual(try XCTUnwrap(after.median), 0, accuracy: 0.002, "the room keeps its size")
    }
    XCTAssertLessThan(
      try XCTUnwrap(corrected.report.disagreementWithDepthCorrectedMeters),
      try XCTUnwrap(corrected.report.disagreementAfterMeters) / 2)
  }

  func testFarReadingsMoveAndNearOnesInTheSameFrameStay() throws {
    var scan = Scan.room
    let all = Array(scan.frames.indices)
    for index in all {
      // True up to 2.8 m, and 15 cm short at 3.8 m.
      scan.frames[index].depthMeters = scan.frames[index].depthMeters.map {
        $0 - 0.15 * max($0 - 2.8, 0)
      }
    }
    let corrected = try scan.source.refiningPoses(.always)
    XCTAssertEqual(corrected.headers, scan.source.headers, "the true poses are kept")
    func error(_ source: some FrameSource, _ meters: Range<Float>) throws -> Float {
      try XCTUnwrap(heights(of: source, at: all, meters: meters).map(abs).median)
    }
    XCTAssertLessThan(try error(corrected, 3.3..<5), try error(scan.source, 3.3..<5) / 3)
    XCTAssertLessThan(try error(corrected, 0.1..<2.5), 0.004)
  }

  func testDepthStaysAsRecordedWhereItAgreesOrRefiningIsOff() throws {
    let exact = Scan(Self.scene, realism: .exact, hasPhotographs: false)
    let cases = [
      (exact, PoseOptions.always), (Scan.room.drifting(meters: [0.1, 0, 0]), PoseOptions()),
      (Self.raw, PoseOptions(refinement: .never)),
    ]
    for (scan, options) in cases {
      let posed = try scan.source.refiningPoses(options)
      XCTAssertNil(posed.report.disagreementWithDepthCorrectedMeters)
      XCTAssertTrue(try depths(of: posed, at: [5, 90]) == depths(of: scan.source, at: [5, 90]))
    }
  }

  func testDepthIsTheSameOnAnyNumberOfThreadsAndOnEveryRead() throws {
    let positions = Array(40..<46)
    let alone = try withThreads(1) {
      try depths(of: Self.raw.source.refiningPoses(), at: positions)
    }
    for _ in 0..<2 { XCTAssertTrue(try depths(of: Self.corrected.get(), at: positions) == alone) }
  }
}
