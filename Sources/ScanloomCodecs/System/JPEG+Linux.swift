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

    /// `quality` runs from 1 to 100. A large picture is encoded in strips on every core, which
    /// restart markers join into one scan.
    static func systemEncode(_ image: Raster<RGBA>, quality: Int) throws -> [UInt8] {
      // At the highest qualities, halved colour resolution would be the largest error left.
      let (sampling, unitSide) = quality > 90 ? (TJSAMP_444, 8) : (TJSAMP_420, 16)
      let unitRows = max(stripPixels / image.width / unitSide, 1)
      let strips = try Parallel.mapRanges(image.height, size: unitRows * unitSide) { rows in
        Result { try encode(rows: rows, of: image, sampling: sampling, quality: quality) }
      }.map { try $0.get() }
      guard strips.count > 1 else { return strips[0] }
      func word(_ value: Int) -> [UInt8] { [UInt8(value >> 8), UInt8(value & 255)] }
      var bytes: [UInt8] = []
      for (number, strip) in strips.enumerated() {
        let scan = segment(startOfScan, in: strip)
        if number == 0 {
          bytes = Array(strip[..<scan.lowerBound])
          let height = segment(startOfFrame, in: strip).lowerBound + 5
          bytes[height..<height + 2] = word(image.height)[...]
          let interval = unitRows * ((image.width + unitSide - 1) / unitSide)
          bytes += [0xFF, restartInterval, 0, 4] + word(interval) + strip[scan]
        }
        bytes += strip[scan.upperBound..<strip.count - 1]
        bytes.append(number + 1 < strips.count ? firstRestart + UInt8(number % 8) : endOfImage)
      }
      return bytes
    }

    private static let stripPixels = 1 << 20
    private static let (startOfFrame, startOfScan, endOfImage): (UInt8, UInt8, UInt8) = (
      0xC0, 0xDA, 0xD9
    )
    private static let (restartInterval, firstRestart): (UInt8, UInt8) = (0xDD, 0xD0)

    /// Where a segment lies, with its marker, in what the encoder has just written.
    private static func segment(_ marker: UInt8, in bytes: [UInt8]) -> Range<Int> {
      var place = 0..<signature.count
      while bytes[place.lowerBound + 1] != marker {
        let start = place.upperBound
        place = start..<start + 2 + Int(bytes[start + 2]) << 8 + Int(bytes[start + 3])
      }
      return place
    }

    private static func encode(
      rows: Range<Int>, of image: Raster<RGBA>, sampling: TJSAMP, quality: Int
    )
      throws -> [UInt8]
    {
      guard let encoder = tjInitCompress() else {
        throw ScanloomError(.outOfMemory, "out of memory")
      }
      defer { tjDestroy(encoder) }
      var output: UnsafeMutablePointer<UInt8>?
      var count: UInt = 0
      defer { tjFree(output) }
      let status = image.pixels[(rows.lowerBound * image.width)...].withUnsafeBytes { pixels in
        tjCompress2(
          encoder, pixels.assumingMemoryBound(to: UInt8.self).baseAddress, Int32(image.width), 0,
          Int32(rows.count), TJPF_RGBA.rawValue, &output, &count, Int32(sampling.rawValue),
          Int32(quality), 0)
      }
      guard status == 0 else {
        throw ScanloomError("cannot encode a JPEG (\(String(cString: tjGetErrorStr2(encoder))))")
      }
      return Array(UnsafeBufferPointer(start: output, count: Int(count)))
    }
  }
#endif
