import SampleFiles
import ScanloomCodecs
import ScanloomCore
import TestSupport
import XCTest

final class DepthCodecTests: XCTestCase {
  func testEachKindOfFileGivesItsValues() throws {
    for file in try EncodedSamples.depthFiles() {
      XCTAssertEqual(try DepthImage.decode(file), EncodedSamples.depth)
    }
    assertError(mentions: "only 8 bits") {
      try DepthImage.decode(ImageCodec.encodePNG(Raster<UInt8>(width: 2, height: 2, repeating: 9)))
    }
  }

  func testLZFSEFromApplesEncoder() throws {
    XCTAssertEqual(
      try LZFSE.unpack(EncodedSamples.lzvn, maxBytes: 600), EncodedSamples.pattern(count: 600))
    XCTAssertEqual(
      try LZFSE.unpack(EncodedSamples.lzfse, maxBytes: 6000), EncodedSamples.pattern(count: 6000))
    assertError(mentions: "limit") { try LZFSE.unpack(EncodedSamples.lzfse, maxBytes: 5999) }
  }

  func testLZ4() throws {
    // Two literals, eight bytes repeated from two back, and the closing literals.
    let block: [UInt8] = [0x24, 7, 9, 2, 0, 0x50, 1, 2, 3, 4, 5]
    XCTAssertEqual(
      try LZ4.unpack(block[...], count: 15), [7, 9, 7, 9, 7, 9, 7, 9, 7, 9, 1, 2, 3, 4, 5])
    assertError(mentions: "corrupt") { try LZ4.unpack(block[...], count: 16) }
  }

  /// Damage must be noticed at times, and must never trap or hang.
  private func damage<Value>(_ file: [UInt8], _ decode: ([UInt8]) throws -> Value) {
    let results = damagedCopies(of: file, corruptions: 1500).map { copy in
      Result { try decode(copy) }
    }
    let errors = results.compactMap { result -> (any Error)? in
      if case .failure(let error) = result { error } else { nil }
    }
    XCTAssertGreaterThan(errors.count, file.count / 2)
    XCTAssertTrue(errors.allSatisfy { $0 is ScanloomError })
  }

  func testEveryTruncationAndSeededCorruptionEndsInAResultOrAnError() throws {
    for file in try EncodedSamples.depthFiles() { damage(file, DepthImage.decode) }
    for file in [EncodedSamples.lzvn, EncodedSamples.lzfse] {
      damage(file) { try LZFSE.unpack($0, maxBytes: 1 << 20) }
    }
    let picture = Raster(width: 24, height: 16) { RGBA(UInt8(9 * $0), UInt8(9 * $1), 0) }
    damage(try ImageCodec.encodeJPEG(picture, quality: 80)) { try ImageCodec.decodeColor($0) }
  }
}
