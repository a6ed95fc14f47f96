import ScanloomCore

/// Reads an image of at least 2×2 pixels at any spots, with bilinear interpolation.
package struct Sampler {
  let bytes: UnsafeRawBufferPointer
  let width, height: Int
  /// Pixels to one unit of spot.
  let scale: Vector2

  /// Colours on the 0 to 255 scale. Beyond the border, and at NaN, a colour of the border.
  @inline(__always)
  package func colors(x: Lanes, y: Lanes) -> (red: Lanes, green: Lanes, blue: Lanes) {
    let column = Self.fixedPoint(x, scale: scale.x, below: width - 1)
    let row = Self.fixedPoint(y, scale: scale.y, below: height - 1)
    let starts: LaneBits = (row &>> 8) &* UInt32(truncatingIfNeeded: width) &+ column &>> 8
    var (topLeft, topRight, bottomLeft, bottomRight) = (
      LaneBits.zero, LaneBits.zero, LaneBits.zero, LaneBits.zero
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
    @inline(__always) func blend(shift: UInt32) -> LaneBits {
      let top = Self.mix(topLeft &>> shift, topRight &>> shift, right)
      let bottom = Self.mix(bottomLeft &>> shift, bottomRight &>> shift, right)
      return Self.mix(top, bottom, down)
    }
    let redBlue = blend(shift: 0)
    let green = Lanes(byteOf: blend(shift: 8), at: 0)
    return (Lanes(byteOf: redBlue, at: 0), green, Lanes(byteOf: redBlue, at: 16))
  }

  /// Bytes 0 and 2 of the result lie `share` 256ths of the way between those of the two words.
  @inline(__always)
  private static func mix(_ first: LaneBits, _ second: LaneBits, _ share: LaneBits) -> LaneBits {
    let near: LaneBits = (first & 0x00FF_00FF) &* (256 &- share)
    let far: LaneBits = (second & 0x00FF_00FF) &* share
    return (near &+ far &+ 0x0080_0080) &>> 8
  }

  /// The pixel coordinate in 256ths, from zero to just under `limit`.
  @inline(__always)
  private static func fixedPoint(_ spot: Lanes, scale: Float, below limit: Int) -> LaneBits {
    let scaled: Lanes = spot * (256 * scale) - 128
    return scaled.roundedWords(atMost: Float(min(256 * limit, 1 << 23) - 1))
  }
}
