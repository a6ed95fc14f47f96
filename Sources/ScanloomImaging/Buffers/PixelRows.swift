import ScanloomCore

/// A borrowed image whose rows may be padded, such as one plane of a locked camera buffer.
///
/// It owns nothing: use it only while the memory that it points to stays valid and unchanged.
public struct PixelRows<Pixel: BitwiseCopyable & Sendable> {
  /// The size in pixels.
  public let width, height: Int
  /// The distance from the start of one row to the start of the next.
  public let bytesPerRow: Int
  @usableFromInline let start: UnsafeRawPointer

  /// Borrows `bytes`, after checking that they hold every row. The last row needs no padding.
  public init(_ bytes: UnsafeRawBufferPointer, width: Int, height: Int, bytesPerRow: Int) throws {
    try ImageSize.check(width: width, height: height)
    let rowBytes = width * MemoryLayout<Pixel>.stride
    guard bytesPerRow >= rowBytes else {
      throw ScanloomError(
        "a row of \(width) pixels takes \(rowBytes) bytes, but bytes per row is \(bytesPerRow)",
        remedy: "check the buffer's pixel format")
    }
    let (leadingBytes, overflowed) = bytesPerRow.multipliedReportingOverflow(by: height - 1)
    guard let start = bytes.baseAddress, !overflowed, leadingBytes <= bytes.count - rowBytes else {
      throw ScanloomError(
        "a buffer of \(bytes.count) bytes is too short for \(width)x\(height) pixels "
          + "at \(bytesPerRow) bytes per row")
    }
    (self.start, self.width, self.height, self.bytesPerRow) = (start, width, height, bytesPerRow)
  }

  /// The pixels without their padding, in memory of their own.
  public func copy(pool: RasterPool? = nil) -> Raster<Pixel> {
    Raster.filled(width: width, height: height, pool: pool) { pixels in
      copy(to: UnsafeMutableRawPointer(pixels))
    }
  }

  /// Writes the rows end to end at `destination`, which must have room for them.
  package func copy(to destination: UnsafeMutableRawPointer) {
    let rowBytes = width * MemoryLayout<Pixel>.stride
    for y in 0..<height {
      (destination + y * rowBytes).copyMemory(from: row(y), byteCount: rowBytes)
    }
  }

  /// The start of row `y`, which may have any alignment.
  @inlinable @inline(__always)
  package func row(_ y: Int) -> UnsafeRawPointer { start + y &* bytesPerRow }
}

extension Raster {
  /// Lends the pixels to `body`. Throws if the image is empty or has lost pixels.
  public func withRows<Result>(_ body: (PixelRows<Pixel>) throws -> Result) throws -> Result {
    try pixels.withUnsafeBytes { bytes in
      let bytesPerRow = width * MemoryLayout<Pixel>.stride
      return try body(PixelRows(bytes, width: width, height: height, bytesPerRow: bytesPerRow))
    }
  }
}

/// The sizes that filters accept.
package enum ImageSize {
  /// Larger than any camera image, and small enough that no size overflows.
  package static let maxSide = 16384

  package static func check(width: Int, height: Int) throws {
    guard (1...maxSide).contains(width), (1...maxSide).contains(height) else {
      throw ScanloomError(
        "an image cannot be \(width)x\(height) pixels",
        remedy: "each side must be from 1 to \(maxSide)")
    }
  }
}
