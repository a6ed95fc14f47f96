import ScanloomCodecs
import ScanloomCore

/// Niantic's SPZ: all positions, then all opacities, then all colours, and the rest. Up to version
/// 3 they are one gzip stream; from 4 each is a Zstandard frame.
enum SPZReader {
  private static let magic = "NGSP".utf8
  private static let headerBytes = 16
  /// The harmonics are multiplied by this to fit a byte.
  private static let colorScale: Float = 0.15
  /// Real splats take ten bytes each or more, so a file far denser is a trap for memory.
  private static let maxSplatsInByte = 50

  private struct Header {
    let version, count, degree, fractionBits, streamCount: Int

    init(_ reader: inout ByteReader, fileBytes: Int) throws {
      guard try reader.take(4).elementsEqual(magic) else { throw notSPZ }
      (version, count) = try (reader.little(UInt32.self), reader.little(UInt32.self))
      let bytes = try reader.take(4).map(Int.init)
      (degree, fractionBits, streamCount) = (bytes[0], bytes[1], bytes[3])
      guard (1...4).contains(version) else {
        throw ScanloomError(.unsupportedFormat, "it is SPZ \(version); 1 to 4 can be read")
      }
      guard degree <= 4, fractionBits <= 24, count / maxSplatsInByte <= fileBytes else {
        throw ScanloomError("it is damaged: its header declares more than it can hold")
      }
    }

    /// Half floats in version 1, and then 24-bit fixed point.
    var positionBytes: Int { version == 1 ? 6 : 9 }

    /// Opacity, colour, size, turn and harmonics.
    var otherBytes: Int { 7 + (version < 3 ? 3 : 4) + 3 * ((degree + 1) * (degree + 1) - 1) }
  }

  private static var notSPZ: ScanloomError { ScanloomError("it is not an SPZ file") }

  static func read(_ source: ModelSource) throws -> ModelDraft {
    let bytes = try source.file.readAll()
    let (header, positions, colors) = try bytes.starts(with: magic) ? frames(bytes) : stream(bytes)
    let unit = 1 / Double(1 << header.fractionBits)
    return Splats.draft(count: header.count, origin: source.origin) { index in
      var (position, harmonics) = (SIMD3<Double>.zero, Vector3.zero)
      for axis in 0..<3 {
        let first = (3 * index + axis) * header.positionBytes / 3
        let low = UInt16(positions[first]) | UInt16(positions[first + 1]) << 8
        position[axis] =
          header.version == 1
          ? Double(Float(halfBits: low))
          : Double(Int(Int8(bitPattern: positions[first + 2])) << 16 | Int(low)) * unit
        harmonics[axis] = (Float(colors[3 * index + axis]) / 255 - 0.5) / colorScale
      }
      return (position, Splats.color(harmonics: harmonics))
    }
  }

  private static func stream(_ bytes: [UInt8]) throws -> (Header, [UInt8], [UInt8]) {
    var gzip = ByteReader(bytes[...])
    guard try gzip.take(3) == [0x1F, 0x8B, 8] else { throw notSPZ }
    let flags = try gzip.little(UInt8.self)
    try gzip.skip(6)
    // An extra field, a name, a comment and a checksum may follow (RFC 1952).
    if flags & 4 != 0 { try gzip.skip(gzip.little(UInt16.self)) }
    for flag in [8, 16] where flags & flag != 0 { _ = try gzip.terminatedString() }
    if flags & 2 != 0 { try gzip.skip(2) }
    let packed = gzip.rest.dropLast(8)
    var start = try InflatedSource(MemoryBytes(Array(packed.prefix(4096))), byteCount: .max)
      .reader(at: 0, upTo: headerBytes)
    let header = try Header(&start, fileBytes: bytes.count)
    var trailer = ByteReader(gzip.rest.suffix(8))
    let (checksum, size) = try (trailer.little(UInt32.self), trailer.little(UInt32.self))
    guard size >= headerBytes + header.count * (header.positionBytes + header.otherBytes) else {
      throw ScanloomError("it is cut short: it declares \(header.count.counting("splat"))")
    }
    let content = try Deflate.unpack(packed, wrapper: .raw, count: size)
    guard Deflate.crc32(content[...]) == checksum else {
      throw ScanloomError("it is corrupt: its checksum does not match")
    }
    var rest = ByteReader(content.dropFirst(headerBytes))
    let positions = try rest.take(header.count * header.positionBytes)
    try rest.skip(header.count)
    return (header, Array(positions), Array(try rest.take(3 * header.count)))
  }

  private static func frames(_ bytes: [UInt8]) throws -> (Header, [UInt8], [UInt8]) {
    var start = ByteReader(bytes[...])
    let header = try Header(&start, fileBytes: bytes.count)
    var rest = ByteReader(bytes.dropFirst(try start.little(UInt32.self)))
    let sizes = try (0..<2 * header.streamCount).map { _ in try rest.little(UInt64.self) }
    let frames = try (0..<header.streamCount).map { try rest.take(sizes[2 * $0]) }
    guard frames.count >= 3 else { throw ScanloomError("it lacks its positions or colours") }
    return (
      header, try Zstandard.unpack(frames[0], count: header.count * header.positionBytes),
      try Zstandard.unpack(frames[2], count: 3 * header.count)
    )
  }
}
