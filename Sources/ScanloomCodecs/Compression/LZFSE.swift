import ScanloomCore

/// Apple's LZFSE: a series of blocks that are stored, packed with LZVN, or entropy-coded.
package enum LZFSE {
  /// Neither kind of packed block can expand more: a match is at most 2,359 bytes.
  private static let maxMatchBytes = 2359

  /// Refuses a stream that would unpack to more than `maxBytes`, before making room for it.
  package static func unpack(_ bytes: [UInt8], maxBytes: Int) throws -> [UInt8] {
    var reader = ByteReader(bytes[...])
    var output = MatchOutput()
    while true {
      let magic = try reader.take(4)
      guard magic.starts(with: "bvx".utf8), let kind = magic.last.map(Unicode.Scalar.init) else {
        throw output.count == 0 ? ScanloomError("it is not LZFSE data") : .corruptCompression
      }
      if kind == "$" { return output.bytes }
      let count = try reader.little(UInt32.self)
      guard count <= maxBytes - output.count else {
        throw ScanloomError("it unpacks to more than the limit of \(maxBytes.grouped) bytes")
      }
      try unpackBlock(kind, count: count, from: &reader, into: &output)
      guard output.isFull else { throw ScanloomError.corruptCompression }
    }
  }

  private static func unpackBlock(
    _ kind: Unicode.Scalar, count: Int, from reader: inout ByteReader,
    into output: inout MatchOutput
  ) throws {
    switch kind {
    case "-":
      let stored = Array(try reader.take(count))
      output.grow(by: count)
      try output.copy(count, from: stored, at: 0)
    case "n":
      let packed = Array(try reader.take(reader.little(UInt32.self)))
      guard count / maxMatchBytes <= packed.count else { throw ScanloomError.corruptCompression }
      output.grow(by: count)
      try unpackLZVN(packed, into: &output)
    case "1", "2":
      let block =
        kind == "1" ? try FSEBlock(plainHeader: &reader) : try FSEBlock(packedHeader: &reader)
      guard (count - block.literalCount) / maxMatchBytes <= block.matchCount else {
        throw ScanloomError.corruptCompression
      }
      output.grow(by: count)
      try block.unpack(from: &reader, into: &output)
    default:
      throw ScanloomError.corruptCompression
    }
  }

  /// Each instruction gives some literals, which follow it, and then a match.
  private static func unpackLZVN(_ packed: [UInt8], into output: inout MatchOutput) throws {
    var reader = ByteReader(packed[...])
    var distance = 0
    while true {
      let code = try reader.little(UInt8.self)
      var (literals, match) = (code >> 6, (code >> 3 & 7) + 3)
      switch code {
      case 0x06: return
      case 0x0E, 0x16: continue
      case 0x1E, 0x26, 0x2E, 0x36, 0x3E, 0x70...0x7F, 0xD0...0xDF:
        throw ScanloomError.corruptCompression
      case 0xE0...0xFF:
        let length = code & 15 == 0 ? 16 + (try reader.little(UInt8.self)) : code & 15
        (literals, match) = code < 0xF0 ? (length, 0) : (0, length)
      case 0xA0...0xBF:
        let word = try reader.little(UInt16.self)
        let extra: Int = (code & 7) << 2 | word & 3
        (literals, match, distance) = (code >> 3 & 3, extra + 3, word >> 2)
      case _ where code & 7 == 7: distance = try reader.little(UInt16.self)
      case _ where code & 7 == 6: break
      default: distance = (code & 7) << 8 | (try reader.little(UInt8.self))
      }
      try output.copy(literals, from: packed, at: reader.take(literals).startIndex)
      try output.repeat(match, from: distance)
    }
  }
}
