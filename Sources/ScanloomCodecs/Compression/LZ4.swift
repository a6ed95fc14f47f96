import ScanloomCore

/// Bare LZ4 blocks, which have no header.
package enum LZ4 {
  /// Unpacks exactly `count` bytes.
  package static func unpack(_ bytes: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    try unpackExactly(count, from: bytes, maxRatio: 256, systemUnpack)
  }
}
