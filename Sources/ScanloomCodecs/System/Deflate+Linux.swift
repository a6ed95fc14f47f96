// The files in this folder are the only ones that call C libraries. A port supplies the same
// members from its own system's codecs.

#if os(Linux)
  import CDeflate
  import ScanloomCore

  extension Deflate {
    /// Unpacks into `output` and returns the byte count, or nil if `input` is corrupt or too long.
    static func systemUnpack(
      _ input: UnsafeRawBufferPointer, wrapper: Wrapper, into output: UnsafeMutableRawBufferPointer
    ) -> Int? {
      guard let decoder = libdeflate_alloc_decompressor() else { return nil }
      defer { libdeflate_free_decompressor(decoder) }
      let unpack = wrapper == .zlib ? libdeflate_zlib_decompress : libdeflate_deflate_decompress
      var count = 0
      let result = unpack(
        decoder, input.baseAddress, input.count, output.baseAddress, output.count, &count)
      return result == LIBDEFLATE_SUCCESS ? count : nil
    }

    /// Packs `input` with an effort from 1 to 9; nil if memory runs out.
    static func systemPack(_ input: [UInt8], wrapper: Wrapper, level: Int) -> [UInt8]? {
      guard let encoder = libdeflate_alloc_compressor(Int32(level)) else { return nil }
      defer { libdeflate_free_compressor(encoder) }
      let pack = wrapper == .zlib ? libdeflate_zlib_compress : libdeflate_deflate_compress
      let capacity = libdeflate_zlib_compress_bound(encoder, input.count)
      return [UInt8](unsafeUninitializedCapacity: capacity) { output, count in
        count = pack(encoder, input, input.count, output.baseAddress, capacity)
      }
    }

    static func systemCRC32(_ bytes: UnsafeRawBufferPointer, continuing start: UInt32) -> UInt32 {
      bytes.isEmpty ? start : libdeflate_crc32(start, bytes.baseAddress, bytes.count)
    }
  }
#endif
