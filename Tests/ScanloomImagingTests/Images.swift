import ScanloomCore
import ScanloomImaging
import XCTest

/// An image of random bytes.
func noise<Pixel>(_ width: Int, _ height: Int, seed: UInt64 = 1) -> Raster<Pixel> {
  var random = SeededRandom(seed: seed)
  return Raster(width: width, height: height) { _, _ in
    withUnsafeBytes(of: random.next()) { $0.loadUnaligned(as: Pixel.self) }
  }
}

/// Lends `image` with junk after each row but the last, at an odd address.
func withPaddedRows<Pixel, Result>(
  _ image: Raster<Pixel>, _ body: (PixelRows<Pixel>) throws -> Result
) throws -> Result {
  let (rowBytes, padding) = (image.width * MemoryLayout<Pixel>.stride, 13)
  let tight = image.pixels.withUnsafeBytes { Array($0) }
  let padded = (0..<image.height).flatMap {
    [UInt8](repeating: 0xAB, count: padding) + tight[$0 * rowBytes..<($0 + 1) * rowBytes]
  }
  return try padded[padding...].withUnsafeBytes {
    try body(
      PixelRows($0, width: image.width, height: image.height, bytesPerRow: rowBytes + padding))
  }
}

extension ImageFilter {
  func applyPadded(_ image: Raster<Input>) throws -> Raster<Output> {
    try withPaddedRows(image) { try apply(to: $0, pool: nil) }
  }
}

extension RGBA {
  var channels: SIMD4<Double> { SIMD4(Double(r), Double(g), Double(b), Double(a)) }
}

/// Asserts that every channel is within `tolerance` levels of `expected`, once that is clamped.
func assertColors(
  _ image: Raster<RGBA>, within tolerance: Double, file: StaticString = #filePath,
  line: UInt = #line, of expected: (_ x: Int, _ y: Int) -> SIMD4<Double>
) {
  for (index, pixel) in image.pixels.enumerated() {
    let (x, y) = (index % image.width, index / image.width)
    let wanted = expected(x, y)
    for channel in 0..<4
    where !(abs(pixel.channels[channel] - wanted[channel].clamped(to: 0...255)) <= tolerance) {
      return XCTFail("(\(x), \(y)) is \(pixel), not \(wanted)", file: file, line: line)
    }
  }
}

/// Plain bilinear sampling of the pixel (`x`, `y`) of `image` scaled to `width` × `height`.
func bilinear(
  _ image: Raster<SIMD4<Double>>, x: Int, y: Int, width: Int, height: Int
) -> SIMD4<Double> {
  func centre(_ index: Int, _ from: Int, _ to: Int) -> Double {
    let position: Double = (Double(index) + 0.5) * Double(from) / Double(to) - 0.5
    return position.clamped(to: 0...Double(from - 1))
  }
  let (u, v) = (centre(x, image.width, width), centre(y, image.height, height))
  var sum = SIMD4<Double>.zero
  for row in Int(v)...min(Int(v) + 1, image.height - 1) {
    for column in Int(u)...min(Int(u) + 1, image.width - 1) {
      let weight: Double = (1 - abs(u - Double(column))) * (1 - abs(v - Double(row)))
      sum += image[column, row] * weight
    }
  }
  return sum
}

/// The exact mean under the pixel (`x`, `y`) of `image` scaled to `width` × `height`.
func areaMean(
  _ image: Raster<SIMD4<Double>>, x: Int, y: Int, width: Int, height: Int
) -> SIMD4<Double> {
  func shares(_ index: Int, _ from: Int, _ to: Int) -> [(Int, Double)] {
    (index * from / to..<((index + 1) * from + to - 1) / to).map { source in
      let overlap: Int = min((index + 1) * from, (source + 1) * to) - max(index * from, source * to)
      return (source, Double(overlap) / Double(from))
    }
  }
  var sum = SIMD4<Double>.zero
  for (row, down) in shares(y, image.height, height) {
    for (column, across) in shares(x, image.width, width) {
      sum += image[column, row] * (down * across)
    }
  }
  return sum
}
