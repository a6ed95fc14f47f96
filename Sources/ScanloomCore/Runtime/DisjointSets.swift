/// The numbers `0..<count` in sets that can be joined: union-find with path halving.
///
/// A set's root is its least member, so the result does not depend on the order of the joins.
package struct DisjointSets: Sendable {
  private static let triplesPerTask = 1 << 16

  private var parents: [UInt32]

  /// Sets in which the three members of each of `triples` are together.
  ///
  /// A mesh's faces and vertices come in much the same order. So each task joins the members of a
  /// range of its own, and leaves the few triples that reach beyond it for the end.
  package init(count: Int, joining triples: [Triangle] = []) {
    var limits = [0]
    for first in stride(from: Self.triplesPerTask, to: triples.count, by: Self.triplesPerTask) {
      limits.append(max(limits[limits.count - 1], Int(triples[first].min())))
    }
    limits.append(count)
    parents = Array(count: count) { parents in
      for member in parents.indices { parents[member] = UInt32(truncatingIfNeeded: member) }
      let leftOver = Parallel.mapRanges(triples.count, size: Self.triplesPerTask) { range in
        let task = range.lowerBound / Self.triplesPerTask
        let (first, end) = (UInt32(limits[task]), UInt32(limits[task + 1]))
        var beyond: [Triangle] = []
        for triple in triples[range] {
          if min(min(triple.x, triple.y), triple.z) >= first,
            max(max(triple.x, triple.y), triple.z) < end
          {
            parents.join(triple)
          } else {
            beyond.append(triple)
          }
        }
        return beyond
      }
      for triple in leftOver.joined() { parents.join(triple) }
    }
  }

  package mutating func root(of member: Int) -> Int {
    precondition(parents.indices.contains(member))
    return parents.withUnsafeMutableBufferPointer { Int($0.root(of: UInt32(member))) }
  }

  package mutating func join(_ first: Int, _ second: Int) {
    let (first, second) = (root(of: first), root(of: second))
    parents[max(first, second)] = UInt32(min(first, second))
  }

  /// Each member's set, with the sets numbered in the order of their roots.
  package consuming func numbered() -> (ofMember: [UInt32], count: Int) {
    var (numbers, count) = ((consume self).parents, UInt32(0))
    numbers.withUnsafeMutableBufferPointer { numbers in
      // A parent is never greater than its child, so it has its number already.
      for member in numbers.indices {
        let parent = Int(numbers[member])
        numbers[member] = parent == member ? count : numbers[parent]
        if parent == member { count += 1 }
      }
    }
    return (numbers, Int(count))
  }
}

extension UnsafeMutableBufferPointer<UInt32> {
  @inline(__always) fileprivate func root(of start: UInt32) -> UInt32 {
    var member = start
    while self[Int(member)] != member {
      self[Int(member)] = self[Int(self[Int(member)])]
      member = self[Int(member)]
    }
    return member
  }

  @inline(__always) fileprivate func join(_ triple: Triangle) {
    let (first, second, third) = (root(of: triple.x), root(of: triple.y), root(of: triple.z))
    let least = Swift.min(Swift.min(first, second), third)
    (self[Int(first)], self[Int(second)], self[Int(third)]) = (least, least, least)
  }
}
