import ScanloomCore

/// Bare LZ4 blocks, which have no header.
package enum LZ4 {
  private static let maxRatio = 256

  /// Unpacks exactly `count` bytes.
  package static func unpack(_ bytes: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    try unpackExactly(count, from: bytes, maxRatio: maxRatio, systemUnpack)
  }

  /// Unpacks a block whose size is known only not to pass `limit`.
  package static func unpack(_ bytes: ArraySlice<UInt8>, atMost limit: Int) throws -> [UInt8] {
    let capacity = max(0, min(limit, maxRatio * bytes.count))
    return try [UInt8](unsafeUninitializedCapacity: capacity) { output, filled in
      let target = UnsafeMutableRawBufferPointer(start: output.baseAddress, count: capacity)
      guard let count = bytes.withUnsafeBytes({ systemUnpack($0, into: target) }) else {
        throw ScanloomError.corruptCompression
      }
      filled = count
    }
  }
}
