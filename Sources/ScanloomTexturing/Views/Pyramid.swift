import ScanloomCore

/// A photograph at its own size, half of it, a quarter and so on.
package struct Pyramid: Sendable {
  private static let pixelsPerTask = 1 << 16

  package private(set) var levels: [Raster<RGBA>]

  package init(_ photograph: Raster<RGBA>, lastLevel: Int = .max) {
    levels = [photograph]
    // Interpolation needs two pixels each way.
    if min(photograph.width, photograph.height) < 2 {
      levels[0] = Raster(width: 2 * photograph.width, height: 2 * photograph.height) {
        photograph[$0 / 2, $1 / 2]
      }
    }
    while levels.count <= lastLevel, let last = levels.last, min(last.width, last.height) >= 8 {
      levels.append(Self.halved(last))
    }
  }

  /// Pixels to one unit of spot. It is not whole where halving has dropped an odd pixel.
  package func scale(ofLevel level: Int) -> SIMD2<Float> {
    Vector2(Float(levels[0].width), Float(levels[0].height)) / Float(1 << level)
  }

  /// The coarsest level whose pixels are no larger than a patch of this many of the finest.
  @inline(__always) static func level(forPixels area: Float) -> Int {
    Int(area.clamped(to: 1...1e9).bitPattern >> 23 &- 127) / 2
  }

  /// Lends one level for sampling.
  @inline(__always)
  package func withSampler<Result>(level: Int, _ body: (Sampler) -> Result) -> Result {
    let (width, height, scale) = (levels[level].width, levels[level].height, scale(ofLevel: level))
    return levels[level].pixels.withUnsafeBytes {
      guard let pixels = $0.baseAddress else { preconditionFailure("a level is never empty") }
      return body(Sampler(pixels: pixels, width: width, height: height, scale: scale))
    }
  }

  private static func halved(_ image: Raster<RGBA>) -> Raster<RGBA> {
    let (width, height, rowBytes) = (image.width / 2, image.height / 2, 4 * image.width)
    let pixels = [RGBA](count: width * height) { halves in
      image.pixels.withUnsafeBytes { source in
        guard let source = source.baseAddress, let target = halves.baseAddress else { return }
        Parallel.forEachRange(height, size: pixelsPerTask / width + 1) { rows in
          for y in rows {
            let top = source + 2 * y * rowBytes
            halve(top, top + rowBytes, into: UnsafeMutableRawPointer(target + y * width), width)
          }
        }
      }
    }
    return Raster(width: width, height: height, pixels: pixels)
  }

  /// Two pixels side by side are one 64-bit word, in which every other byte has room for a sum.
  private static func halve(
    _ top: UnsafeRawPointer, _ bottom: UnsafeRawPointer, into row: UnsafeMutableRawPointer,
    _ count: Int
  ) {
    let mask: UInt64 = 0x00FF_00FF_00FF_00FF
    for x in 0..<count {
      let upper = top.loadUnaligned(fromByteOffset: 8 &* x, as: UInt64.self)
      let lower = bottom.loadUnaligned(fromByteOffset: 8 &* x, as: UInt64.self)
      @inline(__always) func mean(_ sums: UInt64) -> UInt64 {
        (sums &+ sums &>> 32 &+ 0x0002_0002) &>> 2 & mask
      }
      let even = mean((upper & mask) &+ (lower & mask))
      let odd = mean((upper &>> 8 & mask) &+ (lower &>> 8 & mask))
      row.storeBytes(
        of: UInt32(truncatingIfNeeded: even | odd &<< 8), toByteOffset: 4 &* x, as: UInt32.self)
    }
  }
}
