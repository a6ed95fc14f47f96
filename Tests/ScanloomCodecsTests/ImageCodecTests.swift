import ScanloomCodecs
import ScanloomCore
import TestSupport
import XCTest

final class ImageCodecTests: XCTestCase {
  private let gradient = Raster(width: 64, height: 48) { x, y in
    RGBA(UInt8(4 * x), UInt8(5 * y), 90)
  }

  func testPNGKeepsEverySample() throws {
    var random = SeededRandom(seed: 1)
    let noise = Raster(width: 37, height: 11) { _, _ in UInt16(truncatingIfNeeded: random.next()) }
    XCTAssertEqual(try ImageCodec.decodeGray16(ImageCodec.encodePNG(noise)), noise)
    let bytes = noise.map { UInt8($0 >> 8) }
    XCTAssertEqual(try ImageCodec.decodeGray16(ImageCodec.encodePNG(bytes)), bytes.map(UInt16.init))
    let clear = bytes.map { RGBA($0, $0 &* 3, $0 &+ 9, ~$0) }
    for image in [clear, gradient] {
      XCTAssertEqual(try ImageCodec.decodeColor(ImageCodec.encodePNG(image)), image)
    }
    assertError(mentions: "colour image") {
      try ImageCodec.decodeGray16(ImageCodec.encodePNG(gradient))
    }
  }

  func testPNGRowsOfAFewPixelsAreWhole() throws {
    var random = SeededRandom(seed: 2)
    for width in 1...5 {
      let noise = Raster(width: width, height: 9) { _, _ in random.next() }
      let grays = noise.map { UInt16(truncatingIfNeeded: $0) }
      XCTAssertEqual(try ImageCodec.decodeGray16(ImageCodec.encodePNG(grays)), grays)
      let colors = noise.map { RGBA(UInt8($0 & 255), UInt8($0 >> 8 & 255), UInt8($0 >> 16 & 255)) }
      XCTAssertEqual(try ImageCodec.decodeColor(ImageCodec.encodePNG(colors)), colors)
    }
  }

  func testJPEGDecodesAtTheSmallestSizeThatIsEnough() throws {
    let file = try ImageCodec.encodeJPEG(gradient, quality: 95)
    for (wanted, width) in [(8, 8), (9, 16), (32, 32), (33, 64), (500, 64)] {
      XCTAssertEqual(try ImageCodec.decodeColor(file, longSideAtLeast: wanted).width, width)
    }
    assertNear(try ImageCodec.decodeColor(file)[20, 30].levels, Vector3(80, 150, 90), within: 4)
    let quarter = try ImageCodec.decodeColor(file, longSideAtLeast: 16)
    assertNear(quarter[5, 5].levels, Vector3(86, 107.5, 90), within: 4)
  }

  func testALargeJPEGIsWholeAcrossItsStrips() throws {
    // Neither side is a multiple of a block, and the restart markers come round again.
    let image = Raster(width: 4099, height: 2500) { (x: Int, y: Int) in
      RGBA(UInt8(x / 17), UInt8(y / 10), UInt8(abs((x + y) % 400 - 200)))
    }
    for quality in [85, 95] {
      let decoded = try ImageCodec.decodeColor(ImageCodec.encodeJPEG(image, quality: quality))
      XCTAssertEqual(decoded.size, image.size)
      let worst = zip(decoded.pixels, image.pixels).reduce(0) {
        max($0, ($1.0.levels - $1.1.levels).length)
      }
      XCTAssertLessThan(worst, 10)
    }
  }

  func testTruncatedFilesAreErrors() throws {
    let jpeg = try ImageCodec.encodeJPEG(gradient, quality: 80)
    // A PNG that lacks only its closing chunk is whole.
    let png = try ImageCodec.encodePNG(gradient).dropLast(12)
    for file in [jpeg[...], png] {
      for length in 0..<file.count {
        assertError { try ImageCodec.decodeColor(Array(file.prefix(length))) }
      }
    }
  }

  func testClaimedSizesAreCheckedFirst() throws {
    var jpeg = try ImageCodec.encodeJPEG(gradient, quality: 80)
    let frame = try XCTUnwrap(jpeg.indices.first { jpeg[$0] == 0xFF && jpeg[$0 + 1] == 0xC0 })
    jpeg.replaceSubrange(frame + 5..<frame + 9, with: [0x40, 0, 0x40, 0])
    assertError(mentions: "cut short") { try ImageCodec.decodeColor(jpeg) }
    jpeg[frame + 5] = 0x80
    assertError(mentions: "over the limit") { try ImageCodec.decodeColor(jpeg) }
  }
}
