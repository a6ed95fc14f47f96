import ScanloomCore

/// A colour as the word that an `RGBA` is in memory. Loops over words vectorise; loops over
/// structures of bytes do so badly.
enum ColorWord {
  static let opaqueBlack: UInt32 = 0xFF00_0000

  /// An opaque colour from channels on the 0 to 255 scale, rounded and clamped.
  @inline(__always)
  static func opaque(_ red: Float, _ green: Float, _ blue: Float) -> UInt32 {
    level(red) | level(green) << 8 | level(blue) << 16 | opaqueBlack
  }

  /// The nearest whole number from 0 to 255; zero for NaN.
  @inline(__always)
  static func level(_ value: Float) -> UInt32 {
    lesser(greater(value, 0), 255).nearestInteger & 0xFF
  }

  /// Channel 0 (red), 1, 2 or 3 (alpha) on the 0 to 255 scale.
  @inline(__always)
  static func channel(_ index: UInt32, of word: UInt32) -> Float {
    Float(Int32(truncatingIfNeeded: (word &>> (8 &* index)) & 0xFF))
  }
}

/// A rule that colours each pixel from that pixel alone.
protocol PixelMap {
  /// A number of the input pixel's size.
  associatedtype Word: BitwiseCopyable

  /// Must be free of branches and inlined, for the loop round it to vectorise.
  func colorWord(for pixel: Word) -> UInt32
}

extension PixelMap {
  func map<Pixel>(_ input: PixelRows<Pixel>, pool: RasterPool?) -> Raster<RGBA> {
    Raster.filledInBands(width: input.width, height: input.height, pool: pool) { rows, pixels in
      for y in rows {
        Self.mapRow(self, input.row(y), to: pixels + y * input.width, count: input.width)
      }
    }
  }

  @inline(never)
  private static func mapRow(
    _ rule: consuming Self, _ source: UnsafeRawPointer, to target: UnsafeMutableRawPointer,
    count: Int
  ) {
    for x in 0..<count {
      target.setWord(x, to: rule.colorWord(for: source.element(x)))
    }
  }
}
