import ScanloomCore

extension Array {
  /// At most `limit` elements from seeded places, in their order. A regular stride would fall in
  /// step with a scanner's rows.
  func thinned(to limit: Int) -> [Element] {
    guard count > limit else { return self }
    var random = SeededRandom(seed: 1)
    return (0..<limit).map { run in
      let (start, end) = (run * count / limit, (run + 1) * count / limit)
      return self[start + Int(random.next() % UInt64(end - start))]
    }
  }
}

extension Array where Element == Float {
  /// The value with this share of the others below it, judged from a few thousand; 0 if empty.
  func roughQuantile(_ share: Float) -> Float {
    let sorted = thinned(to: 4096).sorted()
    return sorted.isEmpty ? 0 : sorted[sorted.rank(of: share)]
  }

  /// The exact quantile, in linear time, of values none of which is negative or NaN; 0 if empty.
  func quantile(_ share: Float) -> Float {
    guard !isEmpty else { return 0 }
    // Such floats sort as their bits do, so the answer can be counted out half a word at a time.
    var (rank, bits) = (rank(of: share), UInt32(0))
    for (shift, known) in [(UInt32(16), UInt32(0)), (0, 0xFFFF_0000)] {
      var tally = [Int](repeating: 0, count: 1 << 16)
      for value in self where value.bitPattern & known == bits {
        tally[Int(value.bitPattern >> shift & 0xFFFF)] += 1
      }
      var digit = 0
      while rank >= tally[digit] { (rank, digit) = (rank - tally[digit], digit + 1) }
      bits |= UInt32(digit) << shift
    }
    return Float(bitPattern: bits)
  }

  private func rank(of share: Float) -> Int { Int(Double(share) * Double(count - 1) + 0.5) }
}
