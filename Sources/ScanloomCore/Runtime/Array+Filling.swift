extension Array where Element: BitwiseCopyable {
  /// An array of `count` values, every one of which `fill` must set unless it throws.
  ///
  /// First touching memory costs more than most ways of filling it, so this leaves that to the
  /// threads that `fill` starts, and asks for huge pages.
  @inlinable @inline(__always)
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

  /// `Array(repeating:count:)` on every core, for one of many megabytes.
  @inlinable package init(inParallel value: Element, count: Int) {
    self.init(count: count) { values in
      Parallel.visitRanges(count, (1 << 21) / MemoryLayout<Element>.stride + 1) {
        values[$0].initialize(repeating: value)
      }
    }
  }

  /// The parts one after another, copied on every core.
  @inlinable package init(joining parts: [[Element]]) {
    var starts = [0]
    for part in parts { starts.append(starts[starts.count - 1] + part.count) }
    self.init(count: starts[parts.count]) { values in
      Parallel.visitRanges(values.count, (1 << 20) / MemoryLayout<Element>.stride + 1) { range in
        let first = (starts.firstIndex { $0 > range.lowerBound } ?? 1) - 1
        for part in first..<parts.count {
          let own = range.clamped(to: starts[part]..<starts[part + 1])
          guard starts[part] < range.upperBound else { break }
          _ = values[own].initialize(
            fromContentsOf: parts[part][
              own.lowerBound - starts[part]..<own.upperBound - starts[part]])
        }
      }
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
