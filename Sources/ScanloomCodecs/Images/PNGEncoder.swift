import ScanloomCore

/// Writes PNGs for speed: one filter for every row, and light compression.
enum PNGEncoder {
  static func encode(_ image: Raster<RGBA>) throws -> [UInt8] {
    let header = ImageHeader(width: image.width, height: image.height, bitsPerSample: 8)
    guard image.pixels.allSatisfy({ $0.a == 255 }) else {
      return try image.pixels.withUnsafeBytes {
        try file(samples: $0, layout: PNGLayout(header: header, colorType: .rgba))
      }
    }
    let opaque = image.pixels.map { ($0.r, $0.g, $0.b) }
    return try opaque.withUnsafeBytes {
      try file(samples: $0, layout: PNGLayout(header: header, colorType: .rgb))
    }
  }

  /// Samples of two bytes must have the high byte first.
  static func encodeGray<Sample: FixedWidthInteger>(_ image: Raster<Sample>) throws -> [UInt8] {
    let header = ImageHeader(
      width: image.width, height: image.height, bitsPerSample: Sample.bitWidth)
    return try image.pixels.withUnsafeBytes {
      try file(samples: $0, layout: PNGLayout(header: header, colorType: .gray))
    }
  }

  private static func file(samples: UnsafeRawBufferPointer, layout: PNGLayout) throws -> [UInt8] {
    var file = PNGLayout.signature
    func append(_ name: String, _ content: [UInt8]) {
      file += bigEndian(content.count)
      let start = file.count
      file += name.utf8
      file += content
      file += bigEndian(Int(Deflate.crc32(file[start...])))
    }
    let header = layout.header
    let kind = [UInt8(header.bitsPerSample), UInt8(layout.colorType.rawValue), 0, 0, 0]
    append("IHDR", bigEndian(header.width) + bigEndian(header.height) + kind)
    append("IDAT", try Deflate.pack(filtered(samples, layout: layout), wrapper: .zlib, level: 2))
    append("IEND", [])
    return file
  }

  private static func bigEndian(_ value: Int) -> [UInt8] {
    withUnsafeBytes(of: UInt32(value).bigEndian, Array.init)
  }

  private static func filtered(_ samples: UnsafeRawBufferPointer, layout: PNGLayout) -> [UInt8] {
    let (rowBytes, step) = (layout.rowBytes(width: layout.header.width), layout.pixelBytes)
    let total = (rowBytes + 1) * layout.header.height
    return [UInt8](unsafeUninitializedCapacity: total) { output, count in
      guard let source = samples.assumingMemoryBound(to: UInt8.self).baseAddress,
        let target = output.baseAddress
      else { return }
      for y in 0..<layout.header.height {
        let (row, result) = (source + y * rowBytes, target + y * (rowBytes + 1) + 1)
        result[-1] = y == 0 ? 0 : PNGFilter.paethType
        guard y > 0 else {
          result.update(from: row, count: rowBytes)
          continue
        }
        let above = row - rowBytes
        for index in 0..<step { result[index] = row[index] &- above[index] }
        for index in step..<rowBytes {
          let prediction = PNGFilter.paeth(
            left: row[index &- step], above: above[index], corner: above[index &- step])
          result[index] = row[index] &- prediction
        }
      }
      count = total
    }
  }
}
