import ScanloomCore

/// Zstandard frames, through libzstd.
package enum Zstandard {
  private typealias Decoder =
    @convention(c) (
      UnsafeMutableRawPointer?, Int, UnsafeRawPointer?, Int
    ) -> Int

  /// Four bytes can stand for a block of 128 kB.
  private static let maxRatio = 32_768

  /// Unpacks exactly `count` bytes.
  package static func unpack(_ bytes: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    let decode: Decoder = try OptionalTool.zstd.function("ZSTD_decompress")
    return try unpackExactly(count, from: bytes, maxRatio: maxRatio) {
      decode($1.baseAddress, $1.count, $0.baseAddress, $0.count)
    }
  }
}
