import ScanloomCore
import ScanloomImaging
import TestSupport
import XCTest

final class ConversionTests: XCTestCase {
  private let encodings = YCbCrEncoding.Matrix.allCases.flatMap { matrix in
    YCbCrEncoding.Range.allCases.map { YCbCrEncoding(matrix: matrix, range: $0) }
  }

  private func convert(
    _ luma: Raster<UInt8>, _ chroma: Raster<CbCr>, _ encoding: YCbCrEncoding,
    to size: (Int, Int)? = nil
  ) throws -> Raster<RGBA> {
    try withPaddedRows(luma) { luma in
      try withPaddedRows(chroma) { chroma in
        let image = try YCbCrImage(luma: luma, chroma: chroma, encoding: encoding)
        return try size.map { try image.photograph(width: $0, height: $1) } ?? image.photograph()
      }
    }
  }

  /// The standards' equations with their published coefficients, not clamped.
  private func reference(
    _ luma: Raster<UInt8>, _ chroma: Raster<CbCr>, _ encoding: YCbCrEncoding
  ) -> Raster<SIMD4<Double>> {
    let k =
      encoding.matrix == .bt601
      ? [1.402, 0.344136, 0.714136, 1.772] : [1.5748, 0.187324, 0.468124, 1.8556]
    return Raster(width: luma.width, height: luma.height) { column, row in
      let pair = chroma[column / 2, row / 2]
      var (y, cb, cr) = (Double(luma[column, row]), Double(pair.cb) - 128, Double(pair.cr) - 128)
      if encoding.range == .video {
        y = (y - 16) * 255 / 219
        cb *= 255 / 224
        cr *= 255 / 224
      }
      let green: Double = y - k[1] * cb - k[2] * cr
      return SIMD4(y + k[0] * cr, green, y + k[3] * cb, 255)
    }
  }

  func testEveryEncodingFollowsItsStandardAtOddAndEvenSizes() throws {
    for encoding in encodings {
      for (width, height) in [(1, 1), (130, 100), (67, 51)] {
        let luma: Raster<UInt8> = noise(width, height)
        let chroma: Raster<CbCr> = noise((width + 1) / 2, (height + 1) / 2, seed: 2)
        let expected = reference(luma, chroma, encoding)
        assertColors(try convert(luma, chroma, encoding), within: 0.51) { expected[$0, $1] }
      }
    }
  }

  func testTheRedBarOfEachEncodingIsRed() throws {
    let bars: [(UInt8, UInt8, UInt8)] = [
      (76, 85, 255), (81, 90, 240), (54, 99, 255), (63, 102, 240),
    ]
    for (encoding, (y, cb, cr)) in zip(encodings, bars) {
      let image = try convert(
        Raster(width: 2, height: 2, repeating: y),
        Raster(width: 1, height: 1, repeating: CbCr(cb: cb, cr: cr)), encoding)
      assertColors(image, within: 1) { _, _ in SIMD4(255, 0, 0, 255) }
    }
  }

  func testConvertingToASmallerSizeAveragesTheArea() throws {
    for (width, height, size) in [(240, 180, (32, 24)), (67, 51, (20, 50)), (30, 30, (1, 1))] {
      let luma: Raster<UInt8> = noise(width, height)
      let chroma: Raster<CbCr> = noise((width + 1) / 2, (height + 1) / 2, seed: 2)
      let expected = reference(luma, chroma, .arKit)
      assertColors(try convert(luma, chroma, .arKit, to: size), within: 3) {
        areaMean(expected, x: $0, y: $1, width: size.0, height: size.1)
      }
    }
  }

  func testPlanesThatDoNotBelongTogetherAreRefused() {
    assertError(mentions: "8x3", "4x3") { try convert(noise(8, 6), noise(8, 3), .arKit) }
    assertError(mentions: "0x4") { try convert(noise(8, 6), noise(4, 3), .arKit, to: (0, 4)) }
  }

  func testBGRAIsReorderedAndMadeOpaque() throws {
    let image: Raster<BGRA> = noise(75, 60)
    let expected = image.map { RGBA($0.r, $0.g, $0.b) }
    XCTAssertEqual(try BGRAConversion().applyPadded(image), expected)
    XCTAssertEqual(
      try BGRAConversion(width: 10, height: 8).applyPadded(image),
      try AreaScaling(width: 10, height: 8).apply(to: expected))
  }

  func testScalingMatchesPlainReferencesAtAnyRatio() throws {
    var random = SeededRandom(seed: 3)
    for _ in 0..<40 {
      let sides = (0..<4).map { _ in Int.random(in: 1...70, using: &random) }
      let (width, height) = (sides[2], sides[3])
      let image: Raster<RGBA> = noise(sides[0], sides[1])
      let exact = image.map(\.channels)
      assertColors(try BilinearScaling(width: width, height: height).applyPadded(image), within: 2)
      {
        bilinear(exact, x: $0, y: $1, width: width, height: height)
      }
      assertColors(try AreaScaling(width: width, height: height).applyPadded(image), within: 2) {
        areaMean(exact, x: $0, y: $1, width: width, height: height)
      }
    }
  }

  func testScalingToTheSameSizeChangesNothing() throws {
    let image: Raster<RGBA> = noise(33, 101)
    XCTAssertEqual(try BilinearScaling(width: 33, height: 101).apply(to: image), image)
    XCTAssertEqual(try AreaScaling(width: 33, height: 101).apply(to: image), image)
  }

  func testImpossibleSizesAreRefused() {
    let image: Raster<RGBA> = noise(2, 2)
    assertError(mentions: "-1x2") { try BilinearScaling(width: -1, height: 2).apply(to: image) }
    assertError(mentions: "90000x2") { try AreaScaling(width: 90000, height: 2).apply(to: image) }
  }
}
