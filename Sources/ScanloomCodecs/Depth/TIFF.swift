import ScanloomCore

/// The first image of a one-channel TIFF in strips, stored plainly or with LZW or deflate.
struct TIFF {
  private enum Tag: Int {
    case width = 256
    case height = 257
    case bitsPerSample = 258
    case compression = 259
    case stripOffsets = 273
    case samplesPerPixel = 277
    case rowsPerStrip = 278
    case stripByteCounts = 279
    case predictor = 317
    case sampleFormat = 339
  }

  static let signatures: [[UInt8]] = [[0x49, 0x49, 42, 0], [0x4D, 0x4D, 0, 42]]

  private let bytes: [UInt8]
  private let isBigEndian: Bool
  private var tags: [Tag: [Int]] = [:]

  static func decode(_ bytes: [UInt8]) throws -> Raster<Float> { try TIFF(bytes).image() }

  private init(_ bytes: [UInt8]) throws {
    (self.bytes, isBigEndian) = (bytes, bytes[0] == 0x4D)
    let directory = try number(at: 4, byteCount: 4)
    for index in 0..<(try number(at: directory, byteCount: 2)) {
      let entry = directory + 2 + 12 * index
      guard let tag = Tag(rawValue: try number(at: entry, byteCount: 2)), tags[tag] == nil else {
        continue
      }
      let size = try number(at: entry + 2, byteCount: 2) == 3 ? 2 : 4
      let count = min(try number(at: entry + 4, byteCount: 4), ImageCodec.maxSide)
      let start = size * count <= 4 ? entry + 8 : try number(at: entry + 8, byteCount: 4)
      tags[tag] = try (0..<count).map { try number(at: start + size * $0, byteCount: size) }
    }
  }

  private func slice(at offset: Int, count: Int) throws -> ArraySlice<UInt8> {
    var reader = ByteReader(bytes.dropFirst(offset))
    return try reader.take(count)
  }

  private func number(at offset: Int, byteCount: Int) throws -> Int {
    let field = try slice(at: offset, count: byteCount)
    return (isBigEndian ? Array(field) : field.reversed()).reduce(0) { $0 << 8 | Int($1) }
  }

  private subscript(tag: Tag) -> Int { tags[tag]?.first ?? 1 }

  private func sampleType() throws -> SampleType {
    switch (self[.bitsPerSample], isFloat: self[.sampleFormat] == 3) {
    case (16, let isFloat): isFloat ? .half : .uint16
    case (32, let isFloat): isFloat ? .float : .uint32
    case (64, true): .double
    case (let bits, _): throw DepthImage.tooCoarse(bits: bits)
    }
  }

  private func image() throws -> Raster<Float> {
    let (width, height, type) = (self[.width], self[.height], try sampleType())
    try DepthImage.checkSize(width: width, height: height)
    guard self[.samplesPerPixel] == 1, let offsets = tags[.stripOffsets] else {
      throw ScanloomError(
        .unsupportedFormat, "the TIFF is tiled or has several channels", remedy: Self.remedy)
    }
    let (rowBytes, stripRows) = (width * type.byteCount, tags[.rowsPerStrip]?.first ?? height)
    var samples: [UInt8] = []
    for (offset, count) in zip(offsets, tags[.stripByteCounts] ?? []) {
      let wanted = min(stripRows * rowBytes, height * rowBytes - samples.count)
      let strip = try unpack(slice(at: offset, count: count), count: wanted)
      for start in stride(from: 0, to: wanted, by: rowBytes) {
        samples += unpredicted(Array(strip[start..<start + rowBytes]), sampleBytes: type.byteCount)
      }
    }
    return try type.image(
      samples[...], width: width, height: height, isBigEndian: isBigEndian || self[.predictor] == 3)
  }

  private static let remedy = "save one channel in strips, plainly or with LZW or deflate"

  private func unpack(_ strip: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    switch self[.compression] {
    case 1:
      var reader = ByteReader(strip)
      return Array(try reader.take(count))
    case 5: return try Self.unpackLZW(strip, count: count)
    case 8, 32946: return try Deflate.unpack(strip, wrapper: .zlib, count: count)
    case let other:
      throw ScanloomError(
        .unsupportedFormat, "the TIFF uses compression \(other)", remedy: Self.remedy)
    }
  }

  private func unpredicted(_ stored: [UInt8], sampleBytes: Int) -> [UInt8] {
    var row = stored
    switch self[.predictor] {
    case 2:
      // Each sample is its difference from the one before.
      for start in stride(from: sampleBytes, to: row.count, by: sampleBytes) {
        var carry = 0
        for place in 0..<sampleBytes {
          let index = start + (isBigEndian ? sampleBytes - 1 - place : place)
          carry = carry >> 8 + Int(row[index]) + Int(row[index - sampleBytes])
          row[index] = UInt8(truncatingIfNeeded: carry)
        }
      }
      return row
    case 3:
      // Each byte is a difference, and the samples' highest bytes come first.
      for index in row.indices.dropFirst() { row[index] &+= row[index - 1] }
      let width = row.count / sampleBytes
      return row.indices.map { row[$0 % sampleBytes * width + $0 / sampleBytes] }
    default:
      return row
    }
  }

  /// Each new code stands for a stretch of the output: the last one written and a byte more.
  private static func unpackLZW(_ packed: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    let (clear, firstCode, singles) = (256, 258, Array(UInt8.min...UInt8.max))
    guard count / 4096 <= packed.count else { throw ScanloomError.corruptCompression }
    var (reader, output) = (ByteReader(packed), MatchOutput())
    output.grow(by: count)
    var stretches: [Range<Int>] = []
    var (bits, bitCount) = (0, 0)
    while !output.isFull {
      let width = min(12, Int.bitWidth - (firstCode + stretches.count).leadingZeroBitCount)
      while bitCount < width {
        (bits, bitCount) = ((bits & 0xFFFF) << 8 | (try reader.big(UInt8.self)), bitCount + 8)
      }
      bitCount -= width
      let (code, start) = (bits >> bitCount & (1 << width - 1), output.count)
      if code == clear {
        stretches = []
        continue
      } else if code < clear {
        try output.copy(1, from: singles, at: code)
      } else if stretches.indices.contains(code - firstCode) {
        let stretch = stretches[code - firstCode]
        try output.repeat(stretch.count, from: start - stretch.lowerBound)
      } else {
        throw ScanloomError.corruptCompression
      }
      if stretches.count < 4096 { stretches.append(start..<output.count + 1) }
    }
    return output.bytes
  }
}
