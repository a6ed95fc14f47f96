import ScanloomCore

/// Moves data of any size to and from the device through one buffer on the host. Reusing that is
/// much cheaper than sharing more memory.
struct Transfer {
  private static let bytesPerTask = 1 << 18

  let device: any GPUDevice
  let commands: any GPUCommands
  let staging: any GPUBuffer

  func upload<Value: BitwiseCopyable>(_ values: [Value]) throws -> any GPUBuffer {
    let byteCount = values.count * MemoryLayout<Value>.stride
    let buffer = try device.makeBuffer(byteCount: byteCount, in: .device)
    try upload(values, to: buffer)
    return buffer
  }

  func upload<Value: BitwiseCopyable>(_ values: [Value], to buffer: any GPUBuffer) throws {
    try values.withUnsafeBytes { bytes in
      for first in stride(from: 0, to: bytes.count, by: staging.byteCount) {
        let piece = UnsafeRawBufferPointer(rebasing: bytes[first...].prefix(staging.byteCount))
        try commands.run {
          staging.bytes.copyMemory(from: piece)
          $0.copy(staging, byteCount: piece.count, to: buffer, atByte: first)
        }
      }
    }
  }

  func download<Value: BitwiseCopyable>(_: Value.Type, count: Int, from buffer: any GPUBuffer)
    throws -> [Value]
  {
    try Array(count: count) { values in
      try download(count, ofBytes: MemoryLayout<Value>.stride, from: buffer) { range, bytes in
        UnsafeMutableRawBufferPointer(.init(rebasing: values[range])).copyMemory(from: bytes)
      }
    }
  }

  /// Fetches a buffer's first `count` records, and lends ranges of them to `take` on every core.
  func download(
    _ count: Int, ofBytes recordBytes: Int, from buffer: any GPUBuffer,
    take: (_ records: Range<Int>, _ bytes: UnsafeRawBufferPointer) -> Void
  ) throws {
    let capacity = staging.byteCount / recordBytes
    for first in stride(from: 0, to: count, by: capacity) {
      let pieceCount = min(capacity, count - first)
      try commands.run {
        $0.copy(
          buffer, fromByte: first * recordBytes, byteCount: pieceCount * recordBytes, to: staging)
      }
      Parallel.forEachRange(pieceCount, size: Self.bytesPerTask / recordBytes) { range in
        let bytes = staging.bytes[range.lowerBound * recordBytes..<range.upperBound * recordBytes]
        take(first + range.lowerBound..<first + range.upperBound, .init(rebasing: bytes))
      }
    }
  }
}
