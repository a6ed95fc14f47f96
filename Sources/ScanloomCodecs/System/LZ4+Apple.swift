#if canImport(Darwin) || APPLE_STAND_INS
  #if canImport(Darwin)
    import Compression
  #endif

  extension LZ4 {
    /// Unpacks a bare block and returns the byte count, or nil if it is corrupt or too long.
    static func systemUnpack(
      _ input: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer
    ) -> Int? {
      guard let source = input.assumingMemoryBound(to: UInt8.self).baseAddress else { return nil }
      // Compression silently cuts off what does not fit, so a spare byte shows a block too long.
      let capacity = output.count + 1
      let unpacked = UnsafeMutablePointer<UInt8>.allocate(capacity: capacity)
      defer { unpacked.deallocate() }
      let count = compression_decode_buffer(
        unpacked, capacity, source, input.count, nil, COMPRESSION_LZ4_RAW)
      guard count < capacity else { return nil }
      output.copyMemory(from: UnsafeRawBufferPointer(start: unpacked, count: count))
      return count
    }
  }
#endif
