import ScanloomCore

/// A number for each of eight points, which are sampled together.
package typealias Lanes = SIMD8<Float>

/// Reads an image of at least 2×2 pixels at any spots, with bilinear interpolation.
package struct Sampler {
  typealias Words = SIMD8<UInt32>

  let bytes: UnsafeRawBufferPointer
  let width, height: Int
  /// Pixels to one unit of spot.
  let scale: Vector2

  /// Colours on the 0 to 255 scale. Beyond the border, and at NaN, a colour of the border.
  @inline(__always)
  package func colors(x: Lanes, y: Lanes) -> (red: Lanes, green: Lanes, blue: Lanes) {
    let column = Self.fixedPoint(x, scale: scale.x, below: width - 1)
    let row = Self.fixedPoint(y, scale: scale.y, below: height - 1)
    let starts: Words = (row &>> 8) &* UInt32(truncatingIfNeeded: width) &+ column &>> 8
    var (topLeft, topRight, bottomLeft, bottomRight) = (
      Words.zero, Words.zero, Words.zero, Words.zero
    )
    for lane in 0..<8 {
      let (top, bottom) = (4 &* Int(starts[lane]), 4 &* (Int(starts[lane]) &+ width))
      topLeft[lane] = bytes.loadUnaligned(fromByteOffset: top, as: UInt32.self)
      topRight[lane] = bytes.loadUnaligned(fromByteOffset: top &+ 4, as: UInt32.self)
      bottomLeft[lane] = bytes.loadUnaligned(fromByteOffset: bottom, as: UInt32.self)
      bottomRight[lane] = bytes.loadUnaligned(fromByteOffset: bottom &+ 4, as: UInt32.self)
    }
    let (right, down) = (column & 255, row & 255)
    // Every other byte has room above it for its weight, so a word blends two channels at once.
    @inline(__always) func blend(shift: UInt32) -> Words {
      let top = Self.mix(topLeft &>> shift, topRight &>> shift, right)
      let bottom = Self.mix(bottomLeft &>> shift, bottomRight &>> shift, right)
      return Self.mix(top, bottom, down)
    }
    let redBlue = blend(shift: 0)
    return (Self.level(redBlue), Self.level(blend(shift: 8)), Self.level(redBlue &>> 16))
  }

  /// Bytes 0 and 2 of the result lie `share` 256ths of the way between those of the two words.
  @inline(__always)
  private static func mix(_ first: Words, _ second: Words, _ share: Words) -> Words {
    let near: Words = (first & 0x00FF_00FF) &* (256 &- share)
    let far: Words = (second & 0x00FF_00FF) &* share
    return (near &+ far &+ 0x0080_0080) &>> 8
  }

  @inline(__always)
  private static func level(_ words: Words) -> Lanes {
    let bits: Words = words & 255 | 0x4B00_0000
    return unsafeBitCast(bits, to: Lanes.self) - 0x1p23
  }

  /// The pixel coordinate in 256ths, from zero to just under `limit`.
  @inline(__always)
  private static func fixedPoint(_ spot: Lanes, scale: Float, below limit: Int) -> Words {
    let scaled: Lanes = spot * (256 * scale) - 128
    return scaled.roundedWords(atMost: Float(min(256 * limit, 1 << 23) - 1))
  }
}

extension Lanes {
  /// The nearest whole numbers from zero to `limit`, which must be below 2²³. NaN gives zero.
  @inline(__always)
  func roundedWords(atMost limit: Float) -> SIMD8<UInt32> {
    var bounded = self
    for lane in 0..<8 {
      let positive = bounded[lane] > 0 ? bounded[lane] : 0
      bounded[lane] = positive < limit ? positive : limit
    }
    return unsafeBitCast(bounded + 0x1p23, to: SIMD8<UInt32>.self) & 0x7F_FFFF
  }
}
