#if canImport(CoreGraphics)
  import CoreGraphics

  extension Raster<RGBA> {
    /// An sRGB image with a copy of the pixels, or nil if there are none.
    public var cgImage: CGImage? {
      let bytes = pixels.withUnsafeBytes { Data($0) }
      guard let provider = CGDataProvider(data: bytes as CFData),
        let space = CGColorSpace(name: CGColorSpace.sRGB)
      else { return nil }
      return CGImage(
        width: width, height: height, bitsPerComponent: 8, bitsPerPixel: 32, bytesPerRow: 4 * width,
        space: space, bitmapInfo: CGBitmapInfo(rawValue: CGImageAlphaInfo.last.rawValue),
        provider: provider, decode: nil, shouldInterpolate: true, intent: .defaultIntent)
    }

    /// Any image in sRGB, over black where it is transparent. Nil if it cannot be drawn.
    public init?(_ image: CGImage) {
      let (width, height) = (image.width, image.height)
      var pixels = [RGBA](repeating: RGBA(0, 0, 0), count: width * height)
      let isDrawn = pixels.withUnsafeMutableBytes { bytes -> Bool in
        guard let space = CGColorSpace(name: CGColorSpace.sRGB),
          let context = CGContext(
            data: bytes.baseAddress, width: width, height: height, bitsPerComponent: 8,
            bytesPerRow: 4 * width, space: space,
            bitmapInfo: CGImageAlphaInfo.premultipliedLast.rawValue)
        else { return false }
        context.draw(image, in: CGRect(x: 0, y: 0, width: width, height: height))
        return true
      }
      guard isDrawn else { return nil }
      self.init(width: width, height: height, pixels: pixels)
    }
  }
#endif
