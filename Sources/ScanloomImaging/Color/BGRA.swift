import ScanloomCore

/// A pixel of a `32BGRA` camera buffer.
@frozen public struct BGRA: Sendable, Hashable, BitwiseCopyable {
  /// Blue, green, red and a fourth byte, in their order in memory.
  public var b, g, r, a: UInt8

  /// Makes a pixel from its channels.
  public init(b: UInt8, g: UInt8, r: UInt8, a: UInt8 = 255) {
    (self.b, self.g, self.r, self.a) = (b, g, r, a)
  }
}

/// Turns a BGRA camera image into an opaque photograph. Cameras do not all fill the fourth byte.
public struct BGRAConversion: ImageFilter, PixelMap {
  private var size: (width: Int, height: Int)?

  /// Keeps the image's size.
  public init() {}

  /// Goes straight to another size, each pixel being the mean of the area that it covers.
  public init(width: Int, height: Int) { size = (width, height) }

  /// Converts the image.
  public func apply(to input: PixelRows<BGRA>, pool: RasterPool?) throws -> Raster<RGBA> {
    guard let (width, height) = size, (width, height) != (input.width, input.height) else {
      return map(input, pool: pool)
    }
    var image = try AreaMean.fourChannels(input, width: width, height: height, pool: pool)
    image.pixels.withUnsafeMutableBytes { bytes in
      guard let pixels = bytes.baseAddress else { return }
      for index in 0..<width * height {
        pixels.setWord(index, to: colorWord(for: UnsafeRawPointer(pixels).element(index)))
      }
    }
    return image
  }

  @inline(__always) func colorWord(for pixel: UInt32) -> UInt32 {
    pixel.byteSwapped >> 8 | ColorWord.opaqueBlack
  }
}
