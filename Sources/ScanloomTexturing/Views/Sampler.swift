import ScanloomCore

/// Reads an image of at least 2×2 pixels at any spots, with bilinear interpolation.
package struct Sampler {
  private typealias Pairs = SIMD4<UInt64>
  private typealias Halves = SIMD16<UInt16>

  private let pixels: UnsafeRawPointer
  private let width: Int
  /// In 256ths of a pixel: one unit of spot, and the last place that has a neighbour beyond it.
  private let scale, last: Vector2

  /// `scale` is the pixels to one unit of spot.
  init(pixels: UnsafeRawPointer, width: Int, height: Int, scale: Vector2) {
    (self.pixels, self.width, self.scale) = (pixels, width, scale * 256)
    last = Vector2(
      Float(min(256 * (width - 1), 1 << 23) - 1), Float(min(256 * (height - 1), 1 << 23) - 1))
  }

  /// Colours on the 0 to 255 scale.
  package func colors(x: Lanes, y: Lanes) -> (red: Lanes, green: Lanes, blue: Lanes) {
    let (redBlue, green) = levels(x: x, y: y)
    return (
      Lanes(byteOf: redBlue, at: 0), Lanes(byteOf: green, at: 0), Lanes(byteOf: redBlue, at: 16)
    )
  }

  /// The mean colour on the 0 to 255 scale, with 1 in the last lane.
  @inline(__always) func meanColor(x: Lanes, y: Lanes) -> SIMD4<Float> {
    let (redBlue, green) = levels(x: x, y: y)
    let (outer, middle) = (redBlue.wrappedSum(), green.wrappedSum())
    return SIMD4(Float(outer & 0xFFFF), Float(middle & 0xFFFF), Float(outer >> 16), 8) / 8
  }

  /// Reads the pixels at some spots, only to bring them into the cache.
  @inline(__always) func touch(x: Lanes, y: Lanes) -> LaneBits {
    let column = (x * scale.x - 128).roundedWords(atMost: last.x)
    let row = (y * scale.y - 128).roundedWords(atMost: last.y)
    let starts: LaneBits = (row &>> 8) &* UInt32(truncatingIfNeeded: width) &+ column &>> 8
    return LaneBits(gathering: pixels, at: starts)
      ^ LaneBits(gathering: pixels + 4 &* width, at: starts)
  }

  /// A channel in each half of a word, which has room there for its weight. Beyond the border, and
  /// at NaN, it is a colour of the border.
  @_transparent func levels(x: Lanes, y: Lanes) -> (redBlue: LaneBits, green: LaneBits) {
    let column = (x * scale.x - 128).roundedWords(atMost: last.x)
    let row = (y * scale.y - 128).roundedWords(atMost: last.y)
    let starts: LaneBits = (row &>> 8) &* UInt32(truncatingIfNeeded: width) &+ column &>> 8
    let (top, bottom) = (pairs(at: starts, in: pixels), pairs(at: starts, in: pixels + 4 &* width))
    let (right, down) = (Self.weights(of: column), Self.weights(of: row))
    let even = Self.mix(
      Self.mix(top.left & 255, top.right & 255, right),
      Self.mix(bottom.left & 255, bottom.right & 255, right), down)
    let odd = Self.mix(
      Self.mix(top.left &>> 8, top.right &>> 8, right),
      Self.mix(bottom.left &>> 8, bottom.right &>> 8, right), down)
    return (unsafeBitCast(even, to: LaneBits.self), unsafeBitCast(odd, to: LaneBits.self))
  }

  /// Each pixel and the next, in one load.
  @inline(__always) private func pairs(at starts: LaneBits, in pixels: UnsafeRawPointer) -> (
    left: Halves, right: Halves
  ) {
    @inline(__always) func load(_ start: UInt32) -> UInt64 {
      pixels.loadUnaligned(fromByteOffset: 4 &* Int(start), as: UInt64.self)
    }
    let even = Pairs(load(starts[0]), load(starts[2]), load(starts[4]), load(starts[6]))
    let odd = Pairs(load(starts[1]), load(starts[3]), load(starts[5]), load(starts[7]))
    let low = Pairs(repeating: 0xFFFF_FFFF)
    return (
      unsafeBitCast((even & low) | (odd &<< 32), to: Halves.self),
      unsafeBitCast((even &>> 32) | (odd & ~low), to: Halves.self)
    )
  }

  @inline(__always) private static func weights(of places: LaneBits) -> Halves {
    let share: LaneBits = places & 255
    return unsafeBitCast(share | share &<< 16, to: Halves.self)
  }

  /// `share` 256ths of the way from one level to another.
  @inline(__always) private static func mix(_ first: Halves, _ second: Halves, _ share: Halves)
    -> Halves
  {
    let rise: Halves = (second &- first) &* share
    return (first &<< 8 &+ rise &+ 128) &>> 8
  }
}
