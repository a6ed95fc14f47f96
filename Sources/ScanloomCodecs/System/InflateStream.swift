#if os(Linux)
  import CZlib
#else
  import zlib
#endif

/// Raw DEFLATE, unpacked a piece at a time, which libdeflate cannot do.
final class InflateStream {
  // zlib keeps this address, so the stream must not move.
  private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)

  init() {
    stream.initialize(to: z_stream())
    inflateInit2_(stream, -MAX_WBITS, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
  }

  /// A stream that goes on from where `other` stands.
  init(copying other: InflateStream) {
    stream.initialize(to: z_stream())
    inflateCopy(stream, other.stream)
  }

  deinit {
    inflateEnd(stream)
    stream.deallocate()
  }

  /// Takes what it can from `input` and returns how many bytes it made, or nil if it could do
  /// neither because the stream is corrupt, over or starved.
  func unpack(_ input: inout ArraySlice<UInt8>, into output: UnsafeMutableRawBufferPointer)
    -> Int?
  {
    let space = uInt(clamping: output.count)
    input.withUnsafeBufferPointer { input in
      stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
      stream.pointee.avail_in = uInt(input.count)
      stream.pointee.next_out = output.assumingMemoryBound(to: UInt8.self).baseAddress
      stream.pointee.avail_out = space
      inflate(stream, Z_NO_FLUSH)
    }
    let taken = input.count - Int(stream.pointee.avail_in)
    let made = Int(space - stream.pointee.avail_out)
    input = input.dropFirst(taken)
    return taken + made > 0 ? made : nil
  }
}
