import ScanloomCore

/// The numbers `0..<count` grouped by a small key, ascending within each group: a counting sort.
package struct Buckets: Sendable {
  /// Every number, by key.
  package let members: [UInt32]
  private let starts: [UInt32]

  /// `keys` holds one key below `keyCount` for each number.
  package init(keys: [UInt32], keyCount: Int) {
    var starts = [UInt32](repeating: 0, count: keyCount + 2)
    for key in keys { starts[Int(key) + 2] &+= 1 }
    for key in 0..<keyCount { starts[key + 2] &+= starts[key + 1] }
    var members = [UInt32](repeating: 0, count: keys.count)
    for (number, key) in keys.enumerated() {
      members[Int(starts[Int(key) + 1])] = UInt32(truncatingIfNeeded: number)
      starts[Int(key) + 1] &+= 1
    }
    self.members = members
    self.starts = starts
  }

  /// Where the numbers with this key lie in `members`.
  package func places(of key: Int) -> Range<Int> { Int(starts[key])..<Int(starts[key + 1]) }

  /// Calls `body` with each run of numbers that share both their key and their `subkey`, ascending.
  func forEachRun(
    inKeys keys: Range<Int>, subkey: (Int) -> UInt64, _ body: (ArraySlice<Entry>) -> Void
  ) {
    var entries: [Entry] = []
    for key in keys {
      entries.removeAll(keepingCapacity: true)
      for place in places(of: key) {
        let number = Int(members[place])
        entries.append((subkey(number), number))
      }
      entries.sort { $0.subkey < $1.subkey }
      var start = 0
      for end in entries.indices
      where end + 1 == entries.count || entries[end + 1].subkey != entries[end].subkey {
        body(entries[start...end])
        start = end + 1
      }
    }
  }

  typealias Entry = (subkey: UInt64, number: Int)
}

extension Buckets {
  /// Points grouped by the cells of a Morton curve, so that near numbers are near in space.
  package init(alongCurveThrough points: [Vector3]) {
    let bits = ((Int.bitWidth - points.count.leadingZeroBitCount) / 3).clamped(to: 1...7)
    let bounds = Bounds(of: points)
    let lastCell = Float(1 << bits - 1)
    let cellsPerMeter = (lastCell + 1) / bounds.size.max()
    let spread: [UInt32] = (0..<UInt32(128)).map { cell in
      (0..<UInt32(7)).reduce(0) { $0 | (cell >> $1 & 1) << (3 * $1) }
    }
    let keys = Parallel.map(points.count, size: 16384) { index -> UInt32 in
      let cell = (points[index] - bounds.min) * cellsPerMeter
      func code(_ value: Float) -> UInt32 { spread[Int(value.clamped(to: 0...lastCell))] }
      return code(cell.x) | code(cell.y) << 1 | code(cell.z) << 2
    }
    self.init(keys: keys, keyCount: 1 << (3 * bits))
  }
}
