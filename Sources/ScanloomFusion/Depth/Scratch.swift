import ScanloomCore

/// Working memory that a kernel reuses from frame to frame. It is zero until first written.
final class Scratch<Element: BitwiseCopyable> {
  let base: UnsafeMutablePointer<Element>
  let count: Int

  init(count: Int) {
    let byteCount = count * MemoryLayout<Element>.stride
    let bytes = UnsafeMutableRawPointer.allocate(byteCount: byteCount, alignment: 64)
    bytes.initializeMemory(as: UInt8.self, repeating: 0, count: byteCount)
    base = bytes.bindMemory(to: Element.self, capacity: count)
    self.count = count
  }

  deinit { base.deallocate() }
}

/// Undefined memory in huge pages, which on Linux are many times cheaper to touch for the first
/// time and to read at random.
final class HugePages {
  static let pageBytes = 2 << 20

  let bytes: UnsafeMutableRawPointer

  init(byteCount: Int) {
    let rounded = (byteCount + Self.pageBytes - 1) / Self.pageBytes * Self.pageBytes
    bytes = .allocate(byteCount: rounded, alignment: Self.pageBytes)
    #if os(Linux)
      madvise(bytes, rounded, MADV_HUGEPAGE)
    #endif
  }

  deinit { bytes.deallocate() }
}

extension Array where Element: BitwiseCopyable {
  /// An array whose every element `fill` writes, from as many threads as it likes.
  @inlinable package static func filled(
    count: Int, _ fill: (UnsafeMutableBufferPointer<Element>) throws -> Void
  ) rethrows -> Self {
    // Without this, the count would be written to the storage that all empty arrays share.
    guard count > 0 else { return [] }
    return try Array(unsafeUninitializedCapacity: count) { buffer, initialized in
      try fill(buffer)
      initialized = count
    }
  }
}
