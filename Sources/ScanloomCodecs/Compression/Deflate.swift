import ScanloomCore

/// Whole-buffer DEFLATE (RFC 1951) and the CRC-32 that its containers use.
package enum Deflate {
  package enum Wrapper: Sendable {
    /// The bare stream, as in a zip.
    case raw
    /// With zlib's header and checksum (RFC 1950), as in a PNG.
    case zlib
  }

  /// No stream unpacks to more than this many times its own size.
  package static let maxRatio = 1032

  /// Unpacks exactly `count` bytes. An impossible `count` is refused before any allocation.
  package static func unpack(_ bytes: ArraySlice<UInt8>, wrapper: Wrapper, count: Int) throws
    -> [UInt8]
  {
    try unpackExactly(count, from: bytes, maxRatio: maxRatio) {
      systemUnpack($0, wrapper: wrapper, into: $1)
    }
  }

  /// Packs with an effort from 1 (fastest) to 9 (smallest).
  package static func pack(_ bytes: [UInt8], wrapper: Wrapper, level: Int = 3) throws -> [UInt8] {
    guard let packed = systemPack(bytes, wrapper: wrapper, level: level.clamped(to: 1...9)) else {
      throw ScanloomError(.outOfMemory, "out of memory")
    }
    return packed
  }

  /// The checksum of zip and PNG. Pass an earlier result as `start` to go on from it.
  package static func crc32(_ bytes: ArraySlice<UInt8>, continuing start: UInt32 = 0) -> UInt32 {
    bytes.withUnsafeBytes { systemCRC32($0, continuing: start) }
  }
}
