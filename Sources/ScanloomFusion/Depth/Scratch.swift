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

/// Undefined memory in whole huge pages.
final class HugePages {
  static let pageBytes = 2 << 20

  let bytes: UnsafeMutableRawPointer

  init(byteCount: Int) {
    let rounded = (byteCount + Self.pageBytes - 1) / Self.pageBytes * Self.pageBytes
    bytes = .allocate(byteCount: rounded, alignment: Self.pageBytes)
    UnsafeMutableRawBufferPointer(start: bytes, count: rounded).askForHugePages()
  }

  deinit { bytes.deallocate() }
}
