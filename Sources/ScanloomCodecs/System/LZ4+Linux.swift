#if os(Linux)
  import CLZ4

  extension LZ4 {
    /// Unpacks a bare block and returns the byte count, or nil if it is corrupt or too long.
    static func systemUnpack(
      _ input: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer
    ) -> Int? {
      let count = LZ4_decompress_safe(
        input.assumingMemoryBound(to: CChar.self).baseAddress,
        output.assumingMemoryBound(to: CChar.self).baseAddress, Int32(clamping: input.count),
        Int32(clamping: output.count))
      return count < 0 ? nil : Int(count)
    }
  }
#endif
