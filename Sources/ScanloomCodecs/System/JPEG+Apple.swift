#if canImport(Darwin) || APPLE_STAND_INS
  import ScanloomCore

  #if canImport(Darwin)
    import CoreGraphics
    import ImageIO
  #endif

  extension JPEG {
    /// Decodes at 1/`reduction` (1, 2, 4 or 8) of the size in `header`, rounded up.
    static func systemDecode(_ bytes: [UInt8], header: ImageHeader, reduction: Int) throws
      -> Raster<RGBA>
    {
      let options: [CFString: Int] =
        reduction > 1 ? [kCGImageSourceSubsampleFactor: reduction] : [:]
      guard let source = CGImageSourceCreateWithData(Data(bytes) as CFData, nil),
        let image = CGImageSourceCreateImageAtIndex(source, 0, options as CFDictionary)
      else { throw ScanloomError("the JPEG cannot be decoded") }
      let width = (header.width + reduction - 1) / reduction
      let height = (header.height + reduction - 1) / reduction
      var raster = Raster(width: width, height: height, repeating: RGBA(0, 0, 0))
      // Drawing in the picture's own colour space leaves its samples as they are.
      let space = image.colorSpace?.model == .rgb ? image.colorSpace : nil
      try withContext(on: &raster, space: space) {
        $0.draw(image, in: CGRect(x: 0, y: 0, width: width, height: height))
      }
      // Core Graphics leaves the skipped byte undefined.
      for index in raster.pixels.indices { raster.pixels[index].a = 255 }
      return raster
    }

    /// `quality` runs from 1 to 100. ImageIO chooses the colour's resolution itself.
    static func systemEncode(_ image: Raster<RGBA>, quality: Int) throws -> [UInt8] {
      var raster = image
      let failure = ScanloomError("cannot encode a JPEG")
      guard let picture = try withContext(on: &raster, space: nil, { $0.makeImage() }),
        let file = CFDataCreateMutable(nil, 0),
        let destination = CGImageDestinationCreateWithData(file, "public.jpeg" as CFString, 1, nil)
      else { throw failure }
      let options = [kCGImageDestinationLossyCompressionQuality: Double(quality) / 100]
      // The picture may still share the raster's memory, and the bytes belong to the file.
      return try withExtendedLifetime((raster, file)) {
        CGImageDestinationAddImage(destination, picture, options as CFDictionary)
        guard CGImageDestinationFinalize(destination) else { throw failure }
        return Array(
          UnsafeBufferPointer(start: CFDataGetBytePtr(file), count: CFDataGetLength(file)))
      }
    }

    /// Lends a context that draws into `raster`, in sRGB unless `space` is given.
    private static func withContext<Value>(
      on raster: inout Raster<RGBA>, space: CGColorSpace?, _ body: (CGContext) -> Value
    ) throws -> Value {
      let (width, height) = (raster.width, raster.height)
      return try raster.pixels.withUnsafeMutableBytes { pixels in
        guard let space = space ?? CGColorSpace(name: CGColorSpace.sRGB),
          let context = CGContext(
            data: pixels.baseAddress, width: width, height: height, bitsPerComponent: 8,
            bytesPerRow: 4 * width, space: space, bitmapInfo: CGImageAlphaInfo.noneSkipLast.rawValue
          )
        else { throw ScanloomError(.outOfMemory, "out of memory") }
        return body(context)
      }
    }
  }
#endif
