extension Array where Element: BitwiseCopyable {
  /// An array of `count` values, every one of which `fill` must set unless it throws.
  ///
  /// First touching memory costs more than most ways of filling it, so this leaves that to the
  /// threads that `fill` starts, and asks for huge pages.
  @inlinable
  package init(count: Int, fill: (UnsafeMutableBufferPointer<Element>) throws -> Void) rethrows {
    // Without this, the count would be written to the storage that all empty arrays share.
    guard count > 0 else {
      try fill(UnsafeMutableBufferPointer(start: nil, count: 0))
      self.init()
      return
    }
    try self.init(unsafeUninitializedCapacity: count) { buffer, initialized in
      let values = UnsafeMutableBufferPointer(rebasing: buffer[..<count])
      UnsafeMutableRawBufferPointer(values).askForHugePages()
      try fill(values)
      initialized = count
    }
  }
}

extension UnsafeMutableRawBufferPointer {
  /// On Linux, huge pages are many times cheaper to touch for the first time and to read at random.
  @usableFromInline package func askForHugePages() {
    #if os(Linux)
      let hugePage = 1 << 21
      let lead = -Int(bitPattern: baseAddress) & (hugePage - 1)
      guard let start = baseAddress, count - lead >= hugePage else { return }
      madvise(start + lead, (count - lead) & -hugePage, MADV_HUGEPAGE)
    #endif
  }
}
