extension Array where Element: Comparable {
  /// The value with this share of the others below it, in linear time (Hoare's selection); nil if
  /// there are none. Between two values it is the nearer, or the upper.
  @inlinable package func quantile(_ share: Double) -> Element? {
    guard !isEmpty else { return nil }
    let rank = Int(share * Double(count - 1) + 0.5)
    var (values, low, high) = (self, 0, count - 1)
    while low < high {
      let pivot = values[rank]
      var (left, right) = (low, high)
      while left <= right {
        while values[left] < pivot { left += 1 }
        while pivot < values[right] { right -= 1 }
        guard left <= right else { break }
        values.swapAt(left, right)
        (left, right) = (left + 1, right - 1)
      }
      if right < rank { low = left }
      if rank < left { high = right }
    }
    return values[rank]
  }

  @inlinable package var median: Element? { quantile(0.5) }
}

extension [Float] {
  package var mean: Float? { isEmpty ? nil : reduce(0, +) / Float(count) }

  /// The quantile of a few thousand of the values; 0 if there are none.
  package func roughQuantile(_ share: Double) -> Float { thinned(to: 4096).quantile(share) ?? 0 }
}

extension Array {
  /// At most `limit` elements, evenly spaced.
  @inlinable package func spread(_ limit: Int) -> [Element] {
    count <= limit ? self : (0..<limit).map { self[(2 * $0 + 1) * count / (2 * limit)] }
  }

  /// At most `limit` elements from seeded places, in their order. A regular stride would fall in
  /// step with a scanner's rows.
  package func thinned(to limit: Int) -> [Element] {
    guard count > limit else { return self }
    var random = SeededRandom(seed: 1)
    return (0..<limit).map { run in
      let (start, end) = (run * count / limit, (run + 1) * count / limit)
      return self[start + Int(random.next() % UInt64(end - start))]
    }
  }
}
