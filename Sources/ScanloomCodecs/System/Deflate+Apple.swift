// Apple's systems ship zlib, which unlike their Compression framework has checksums, levels and
// zlib's own wrapper.

#if canImport(Darwin) || APPLE_STAND_INS
  #if canImport(Darwin)
    import zlib
  #else
    import CZlib
  #endif

  extension Deflate {
    /// Unpacks into `output` and returns the byte count, or nil if `input` is corrupt or too long.
    static func systemUnpack(
      _ input: UnsafeRawBufferPointer, wrapper: Wrapper, into output: UnsafeMutableRawBufferPointer
    ) -> Int? {
      withStream { stream in
        guard inflateInit2_(stream, wrapper.windowBits, ZLIB_VERSION, streamBytes) == Z_OK else {
          return nil
        }
        defer { inflateEnd(stream) }
        return run(stream, from: input, into: output) { inflate(stream, Z_FINISH) }
      }
    }

    /// Packs `input` with an effort from 1 to 9; nil if memory runs out.
    static func systemPack(_ input: [UInt8], wrapper: Wrapper, level: Int) -> [UInt8]? {
      withStream { stream in
        let status = deflateInit2_(
          stream, Int32(level), Z_DEFLATED, wrapper.windowBits, 8, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
          streamBytes)
        guard status == Z_OK else { return nil }
        defer { deflateEnd(stream) }
        var packed = [UInt8](repeating: 0, count: Int(deflateBound(stream, uLong(input.count))))
        let count = input.withUnsafeBytes { input in
          packed.withUnsafeMutableBytes { output in
            run(stream, from: input, into: output) { deflate(stream, Z_FINISH) }
          }
        }
        return count.map { Array(packed[..<$0]) }
      }
    }

    static func systemCRC32(_ bytes: UnsafeRawBufferPointer, continuing start: UInt32) -> UInt32 {
      guard let first = bytes.assumingMemoryBound(to: UInt8.self).baseAddress else { return start }
      return UInt32(crc32_z(uLong(start), first, numericCast(bytes.count)))
    }

    private static let streamBytes = Int32(MemoryLayout<z_stream>.size)

    /// zlib keeps the stream's address, so it must not move.
    private static func withStream<Value>(_ body: (z_streamp) -> Value?) -> Value? {
      var stream = z_stream()
      return withUnsafeMutablePointer(to: &stream, body)
    }

    /// The bytes that `step` made, if it reached the end of the stream.
    private static func run(
      _ stream: z_streamp, from input: UnsafeRawBufferPointer,
      into output: UnsafeMutableRawBufferPointer, step: () -> Int32
    ) -> Int? {
      guard let inputCount = uInt(exactly: input.count), let space = uInt(exactly: output.count)
      else { return nil }
      // zlib refuses a null output even when there is nothing to write.
      var spare: UInt8 = 0
      return withUnsafeMutablePointer(to: &spare) { spare in
        let source = input.assumingMemoryBound(to: UInt8.self).baseAddress
        stream.pointee.next_in = UnsafeMutablePointer(mutating: source)
        stream.pointee.avail_in = inputCount
        stream.pointee.next_out = output.assumingMemoryBound(to: UInt8.self).baseAddress ?? spare
        stream.pointee.avail_out = space
        return step() == Z_STREAM_END ? Int(stream.pointee.total_out) : nil
      }
    }
  }

  extension Deflate.Wrapper {
    fileprivate var windowBits: Int32 { self == .raw ? -MAX_WBITS : MAX_WBITS }
  }
#endif
