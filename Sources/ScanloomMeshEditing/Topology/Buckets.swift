import ScanloomCore

/// The numbers `0..<count` grouped by a small key, ascending within each group: a counting sort,
/// in parallel where the keys are few.
package struct Buckets: Sendable {
  /// The numbers, by key.
  package let members: [UInt32]
  /// Where each key's members begin, and then their count.
  package let starts: [UInt32]

  /// `keys` holds a key for each number. One that is not below `keyCount` leaves its number out.
  package init(keys: [UInt32], keyCount: Int) {
    let size = max(1 << 16, 8 * keyCount, keys.count / 64)
    var cursors = Parallel.mapRanges(keys.count, size: size) { range in
      var tally = [UInt32](repeating: 0, count: keyCount)
      for key in keys[range] where key < keyCount { tally[Int(key)] &+= 1 }
      return tally
    }
    var starts = [UInt32](repeating: 0, count: keyCount + 1)
    for tally in cursors {
      for key in 0..<keyCount { starts[key + 1] &+= tally[key] }
    }
    for key in 0..<keyCount { starts[key + 1] &+= starts[key] }
    var places = starts
    for part in cursors.indices {
      cursors[part].withUnsafeMutableBufferPointer { tally in
        for key in 0..<keyCount {
          (tally[key], places[key]) = (places[key], places[key] &+ tally[key])
        }
      }
    }
    self.starts = starts
    members = [UInt32](unsafeUninitializedCapacity: Int(starts[keyCount])) { buffer, initialized in
      let members = buffer
      Parallel.forEachRange(keys.count, size: size) { [cursors] range in
        var next = cursors[range.lowerBound / size]
        for number in range where keys[number] < keyCount {
          members[Int(next[Int(keys[number])])] = UInt32(truncatingIfNeeded: number)
          next[Int(keys[number])] &+= 1
        }
      }
      initialized = Int(starts[keyCount])
    }
  }

  /// The numbers with this key.
  package subscript(key: Int) -> ArraySlice<UInt32> { members[places(of: key)] }

  private func places(of key: Int) -> Range<Int> { Int(starts[key])..<Int(starts[key + 1]) }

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
    let keys = Parallel.map(points.count, size: 16384) { index in
      ((points[index] - bounds.min) * cellsPerMeter).mortonCode(lastCell: lastCell)
    }
    self.init(keys: keys, keyCount: 1 << (3 * bits))
  }
}
