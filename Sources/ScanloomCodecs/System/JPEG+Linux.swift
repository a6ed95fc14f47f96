#if os(Linux)
  import CTurboJPEG
  import ScanloomCore

  extension JPEG {
    /// Decodes at 1/`reduction` (1, 2, 4 or 8) of the size in `header`, rounded up.
    static func systemDecode(_ bytes: [UInt8], header: ImageHeader, reduction: Int) throws
      -> Raster<RGBA>
    {
      guard let decoder = tjInitDecompress() else {
        throw ScanloomError(.outOfMemory, "out of memory")
      }
      defer { tjDestroy(decoder) }
      let width = (header.width + reduction - 1) / reduction
      let height = (header.height + reduction - 1) / reduction
      var status: Int32 = 0
      let pixels = [RGBA](unsafeUninitializedCapacity: width * height) { buffer, count in
        buffer.withMemoryRebound(to: UInt8.self) { output in
          status = tjDecompress2(
            decoder, bytes, UInt(bytes.count), output.baseAddress, Int32(width), 0, Int32(height),
            TJPF_RGBA.rawValue, TJFLAG_LIMITSCANS)
        }
        count = width * height
      }
      if status != 0 {
        let message = String(cString: tjGetErrorStr2(decoder))
        guard tjGetErrorCode(decoder) == TJERR_WARNING.rawValue, isHarmless(warning: message) else {
          throw ScanloomError("the JPEG cannot be decoded (\(message))")
        }
      }
      return Raster(width: width, height: height, pixels: pixels)
    }

    /// Some cameras write odd headers, or pad the data by a few bytes, and the picture is whole.
    private static func isHarmless(warning: String) -> Bool {
      let words = warning.split(separator: " ")
      if let place = words.firstIndex(of: "extraneous"), place > 0 {
        return Int(words[place - 1]).map { $0 <= 16 } ?? false
      }
      return words.contains { $0 == "SOS" || $0 == "JFIF" || $0 == "Adobe" }
    }

    /// `quality` runs from 1 to 100.
    static func systemEncode(_ image: Raster<RGBA>, quality: Int) throws -> [UInt8] {
      guard let encoder = tjInitCompress() else {
        throw ScanloomError(.outOfMemory, "out of memory")
      }
      defer { tjDestroy(encoder) }
      var output: UnsafeMutablePointer<UInt8>?
      var count: UInt = 0
      defer { tjFree(output) }
      // At the highest qualities, halved colour resolution would be the largest error left.
      let sampling = quality > 90 ? TJSAMP_444 : TJSAMP_420
      let status = image.pixels.withUnsafeBytes { pixels in
        tjCompress2(
          encoder, pixels.assumingMemoryBound(to: UInt8.self).baseAddress, Int32(image.width), 0,
          Int32(image.height), TJPF_RGBA.rawValue, &output, &count, Int32(sampling.rawValue),
          Int32(quality), 0)
      }
      guard status == 0 else {
        throw ScanloomError("cannot encode a JPEG (\(String(cString: tjGetErrorStr2(encoder))))")
      }
      return Array(UnsafeBufferPointer(start: output, count: Int(count)))
    }
  }
#endif
