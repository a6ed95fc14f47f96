import ScanloomCodecs
import ScanloomCore
import TestSupport
import XCTest

/// Here `Deflate`, `LZ4` and `JPEG` are the Apple builds, and `ScanloomCodecs` has the Linux ones.
final class AppleCodecsTests: XCTestCase {
  private typealias LinuxDeflate = ScanloomCodecs.Deflate

  private let text: [UInt8] = (0..<20_000).map { (index: Int) in UInt8(index * index % 23) }

  func testDeflateAgreesWithLinuxBothWays() throws {
    let wrappers: [(Deflate.Wrapper, LinuxDeflate.Wrapper)] = [(.raw, .raw), (.zlib, .zlib)]
    for (apple, linux) in wrappers {
      for bytes in [text, [9], []] {
        let ours = try Deflate.pack(bytes, wrapper: apple)
        XCTAssertEqual(
          try LinuxDeflate.unpack(ours[...], wrapper: linux, count: bytes.count), bytes)
        let theirs = try LinuxDeflate.pack(bytes, wrapper: linux)
        XCTAssertEqual(try Deflate.unpack(theirs[...], wrapper: apple, count: bytes.count), bytes)
      }
    }
  }

  func testDeflateRefusesDamage() throws {
    var packed = try Deflate.pack(text, wrapper: .zlib)
    for length in 20..<packed.count {
      assertError(mentions: "corrupt") {
        try Deflate.unpack(packed[..<length], wrapper: .zlib, count: text.count)
      }
    }
    for count in [text.count - 1, text.count + 1] {
      assertError(mentions: "corrupt") {
        try Deflate.unpack(packed[...], wrapper: .zlib, count: count)
      }
    }
    packed[packed.count - 1] ^= 1
    assertError(mentions: "corrupt") {
      try Deflate.unpack(packed[...], wrapper: .zlib, count: text.count)
    }
  }

  func testChecksumIsTheStandardOneAndContinues() {
    let digits = Array("123456789".utf8)
    XCTAssertEqual(Deflate.crc32(digits[...]), 0xCBF4_3926)
    XCTAssertEqual(
      Deflate.crc32(digits[4...], continuing: Deflate.crc32(digits[..<4])), 0xCBF4_3926)
    XCTAssertEqual(Deflate.crc32([], continuing: 5), 5)
  }

  func testLZ4NeedsTheExactLength() throws {
    // One literal, repeated eleven times more, and then five literals.
    let block: [UInt8] = [0x17, 8, 1, 0, 0x50, 1, 2, 3, 4, 5]
    let expected = [UInt8](repeating: 8, count: 12) + [1, 2, 3, 4, 5]
    XCTAssertEqual(try LZ4.unpack(block[...], count: 17), expected)
    for count in [16, 18] {
      assertError(mentions: "corrupt") { try LZ4.unpack(block[...], count: count) }
    }
  }

  func testJPEGPassesSizeQualityAndPixelsThrough() throws {
    let image = Raster(width: 64, height: 48) { x, y in RGBA(UInt8(4 * x), UInt8(5 * y), 90) }
    let file = try JPEG.systemEncode(image, quality: 83)
    XCTAssertEqual(file, try ImageCodec.encodeJPEG(image, quality: 83))
    let header = try ImageCodec.header(file)
    for reduction in [1, 2, 4, 8] {
      XCTAssertEqual(
        try JPEG.systemDecode(file, header: header, reduction: reduction),
        try ImageCodec.decodeColor(file, longSideAtLeast: 64 / reduction))
    }
    assertError(mentions: "cannot be decoded") {
      try JPEG.systemDecode(Array(file.prefix(30)), header: header, reduction: 1)
    }
  }
}
