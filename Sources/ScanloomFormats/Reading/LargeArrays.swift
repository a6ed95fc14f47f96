import ScanloomCodecs
import ScanloomCore

extension Array where Element: BitwiseCopyable {
  /// The arrays one after another, copied on all cores.
  init(joining parts: [[Element]]) {
    var starts = [0]
    for part in parts { starts.append(starts[starts.count - 1] + part.count) }
    self.init(count: starts[parts.count]) { values in
      Parallel.forEach(parts.count) { values.set(parts[$0], at: starts[$0]) }
    }
  }
}

extension UnsafeMutableBufferPointer {
  fileprivate func set(_ part: [Element], at start: Int) {
    _ = Self(rebasing: self[start..<start + part.count]).initialize(fromContentsOf: part)
  }
}

extension ByteSource {
  /// The same as `readAll`, on all cores.
  func readAllInPieces() throws -> [UInt8] {
    try [UInt8](count: byteCount) { bytes in
      let size = 1 << 16
      // Each thread takes a huge page's worth, through a buffer that stays in the cache.
      let results = Parallel.mapRanges(byteCount, size: 1 << 21) { range in
        Result {
          for start in stride(from: range.lowerBound, to: range.upperBound, by: size) {
            bytes.set(
              try read(offset: start, count: min(size, range.upperBound - start)), at: start)
          }
        }
      }
      for result in results { try result.get() }
    }
  }
}
