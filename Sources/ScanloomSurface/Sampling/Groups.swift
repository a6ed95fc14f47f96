import ScanloomCore

/// Indices sorted into numbered groups by a parallel, stable counting sort.
struct Groups {
  private let starts: [Int]
  private let members: [UInt32]

  /// Puts each index of `labels` into the group that it names; a negative label leaves it out.
  init(labels: [Int32], count: Int) {
    let size = max(1 << 16, 8 * count, labels.count / 64)
    var cursors = Parallel.mapRanges(labels.count, size: size) { range in
      var tally = [Int](repeating: 0, count: count)
      for index in range where labels[index] >= 0 { tally[Int(labels[index])] += 1 }
      return tally
    }
    var starts = [0]
    for group in 0..<count {
      var place = starts[group]
      for part in cursors.indices {
        (cursors[part][group], place) = (place, place + cursors[part][group])
      }
      starts.append(place)
    }
    self.starts = starts
    members = [UInt32](unsafeUninitializedCapacity: starts[count]) { buffer, initialized in
      let members = buffer
      Parallel.forEachRange(labels.count, size: size) { [cursors] range in
        var next = cursors[range.lowerBound / size]
        for index in range where labels[index] >= 0 {
          members[next[Int(labels[index])]] = UInt32(index)
          next[Int(labels[index])] += 1
        }
      }
      initialized = starts[count]
    }
  }

  subscript(group: Int) -> ArraySlice<UInt32> { members[starts[group]..<starts[group + 1]] }
}
