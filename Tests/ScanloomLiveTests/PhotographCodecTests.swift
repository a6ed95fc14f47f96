import ScanloomCore
import ScanloomLive
import TestSupport
import XCTest

final class PhotographCodecTests: XCTestCase {
  private func kept(_ photograph: Raster<RGBA>, by session: ScanSession, reporter: Reporter)
    async throws -> Raster<RGBA>?
  {
    var frame = boxFrames[0]
    frame.color = photograph
    try session.start()
    try await session.feed([frame])
    var kept: Raster<RGBA>?
    try await session.finish().photographs
      .forEachFrame(at: [0], photographs: .full, reporter: reporter) { kept = $1.color }
    return kept
  }

  func testTheBuiltInCodecKeepsGradientsAndSharpEdgesAtAnOddSize() async throws {
    let photograph = Raster(width: 131, height: 98) { (x: Int, y: Int) -> RGBA in
      let (across, down, isLeft) = (UInt8(x), UInt8(y), 3 * x < 210 - y)
      return isLeft ? RGBA(200, down, across) : RGBA(across, 130, down)
    }
    let found = try await kept(photograph, by: ScanSession(), reporter: Reporter())
    let kept = try XCTUnwrap(found)
    XCTAssertEqual(kept.size, photograph.size)
    let errors = zip(kept.pixels, photograph.pixels).map { ($0.levels - $1.levels).length }
    XCTAssertLessThan(errors.reduce(0, +) / Float(errors.count), 2)
    XCTAssertLessThan(errors.max() ?? 0, 12)
  }

  func testAnEmptyPictureFromAnAppsCodecIsSkipped() async throws {
    struct Lossy: PhotographCodec {
      func encode(_ photograph: Raster<RGBA>) -> [UInt8] { [] }
      func decode(_ bytes: [UInt8], longSideAtLeast: Int?) -> Raster<RGBA> {
        Raster(width: 0, height: 0, pixels: [])
      }
    }
    let (log, photograph) = (WarningLog(), try XCTUnwrap(boxFrames[0].color))
    let kept = try await kept(photograph, by: ScanSession(codec: Lossy()), reporter: log.reporter)
    XCTAssertNil(kept)
    XCTAssertEqual(log.warnings.count, 1)
  }
}
