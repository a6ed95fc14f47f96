import ScanloomCore

extension Reporter {
  /// `transform` of consecutive ranges that cover `0..<count`, in parallel, with progress between
  /// batches.
  func mapRanges<Value>(_ stage: Stage, _ count: Int, _ transform: (Range<Int>) -> Value) throws
    -> [Value]
  {
    var results: [Value] = []
    for start in stride(from: 0, to: count, by: 1 << 18) {
      try progress(stage, start, of: count)
      results += Parallel.mapRanges(min(1 << 18, count - start), size: 1024) {
        transform(start + $0.lowerBound..<start + $0.upperBound)
      }
    }
    return results
  }
}

extension Array {
  /// The parts end to end, with one allocation.
  init(joining parts: [[Element]]) {
    self.init()
    reserveCapacity(parts.reduce(0) { $0 + $1.count })
    for part in parts { self += part }
  }
}
