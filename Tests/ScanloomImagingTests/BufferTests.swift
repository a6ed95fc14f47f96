import ScanloomCore
import ScanloomImaging
import TestSupport
import XCTest

final class BufferTests: XCTestCase {
  func testCopyDropsThePadding() throws {
    let image: Raster<UInt16> = noise(7, 5)
    XCTAssertEqual(try withPaddedRows(image) { $0.copy() }, image)
  }

  func testBuffersThatDoNotHoldTheirImageAreRefused() {
    func borrow(_ count: Int, _ width: Int, _ height: Int, _ bytesPerRow: Int) throws {
      try [UInt8](repeating: 0, count: count).withUnsafeBytes {
        _ = try PixelRows<Float>($0, width: width, height: height, bytesPerRow: bytesPerRow)
      }
    }
    XCTAssertNoThrow(try borrow(56, 4, 3, 20))
    assertError(mentions: "55 bytes", "4x3") { try borrow(55, 4, 3, 20) }
    assertError(mentions: "too short") { try borrow(56, 4, 3, .max) }
    assertError(mentions: "too short") { try borrow(0, 1, 1, 4) }
    assertError(mentions: "16 bytes", "is 8") { try borrow(56, 4, 3, 8) }
    assertError(mentions: "is -20") { try borrow(56, 4, 3, -20) }
    assertError(mentions: "0x3") { try borrow(56, 0, 3, 20) }
    assertError(mentions: "each side") { try borrow(56, .max, 3, 20) }
  }

  func testARasterThatLostPixelsIsRefused() {
    var image: Raster<RGBA> = noise(4, 4)
    image.pixels.removeLast()
    assertError(mentions: "too short") { try ColorMatrix.rosy.apply(to: image) }
  }

  func testRecycledMemoryIsWrittenAgain() throws {
    let (pool, image): (_, Raster<RGBA>) = (RasterPool(), noise(64, 64))
    // A mark in a pixel that nothing rewrites tells reuse from the allocator's own recycling.
    pool.recycle(Raster(width: 64, height: 64, repeating: RGBA(1, 2, 3)))
    pool.recycle(Raster(width: 64, height: 64, repeating: Float(1)))
    pool.recycle(Raster(width: 8, height: 8, repeating: RGBA(4, 5, 6)))
    let reused = Raster<RGBA>.filled(width: 64, height: 64, pool: pool) { _ in }
    XCTAssertEqual(reused[63, 63], RGBA(1, 2, 3))
    let address = reused.pixels.withUnsafeBytes { UInt(bitPattern: $0.baseAddress) }
    pool.recycle(consume reused)
    let result = try ColorMatrix.rosy.apply(to: image, pool: pool)
    XCTAssertEqual(result.pixels.withUnsafeBytes { UInt(bitPattern: $0.baseAddress) }, address)
  }

  func testRecyclingAnImageThatIsStillHeldLeavesItAlone() throws {
    let (pool, held): (_, Raster<RGBA>) = (RasterPool(), noise(9, 9))
    pool.recycle(held)
    _ = try ColorMatrix.rosy.apply(to: noise(9, 9, seed: 2), pool: pool)
    XCTAssertEqual(held, noise(9, 9))
  }

  func testAChainEqualsItsStepsAndRecyclesWhatLayBetween() throws {
    let (pool, image): (_, Raster<BGRA>) = (RasterPool(), noise(31, 17))
    let scaling = BilinearScaling(width: 50, height: 60)
    let converted = try BGRAConversion().apply(to: image)
    let chain = BGRAConversion().then(scaling).then(ColorMatrix.rosy)
    XCTAssertEqual(
      try chain.apply(to: image, pool: pool),
      try ColorMatrix.rosy.apply(to: scaling.apply(to: converted)))
    XCTAssertEqual(Raster<RGBA>.filled(width: 31, height: 17, pool: pool) { _ in }, converted)
  }
}
