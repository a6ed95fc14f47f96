/// A balanced binary tree of boxes, the skeleton of `KDTree` and `TriangleTree`.
///
/// Node 1 is the root and node n has the children 2n and 2n + 1. Every split is at the median, so
/// the depth is bounded whatever the input, and a node's items follow from its number alone.
struct BoxTree: Sendable {
  /// A position, and the number of the thing that it stands for.
  struct Item: Sendable {
    var x, y, z: Float
    var index: UInt32

    init(_ position: Vector3, index: Int) {
      (x, y, z, self.index) = (position.x, position.y, position.z, UInt32(index))
    }

    @inline(__always) var position: Vector3 { Vector3(x, y, z) }
  }

  /// In the order of the leaves.
  let items: [Item]
  let boxes: [Bounds]
  private let depth: Int

  /// Sorts `items` into leaves of at most `leafSize`, whose boxes `extend` grows item by item.
  @inline(__always)
  init(_ items: consuming [Item], leafSize: Int, extend: (inout Bounds, Item) -> Void) {
    var depth = 0
    while items.count > leafSize << depth { depth += 1 }
    items.withUnsafeMutableBufferPointer { Self.sort($0, depth: depth) }
    let sorted = items
    let leaves = Parallel.map(1 << depth, size: 1024) { leaf in
      var box = Bounds.empty
      for place in Self.span(leaf, level: depth, count: sorted.count) {
        extend(&box, sorted[place])
      }
      return box
    }
    var boxes = [Bounds](repeating: .empty, count: 1 << depth) + leaves
    for node in (1..<1 << depth).reversed() {
      let (left, right) = (boxes[2 * node], boxes[2 * node + 1])
      boxes[node] = Bounds(min: left.min.lesser(right.min), max: left.max.greater(right.max))
    }
    (self.items, self.boxes, self.depth) = (sorted, boxes, depth)
  }

  /// Visits the leaves whose `cost` is under `limit`, cheapest branch first. `visit` takes the
  /// places of a leaf's items and returns the limit from then on.
  @inline(__always)
  func search(under limit: Float, cost: (Bounds) -> Float, visit: (Range<Int>) -> Float) {
    let firstLeaf = 1 &<< depth
    withUnsafeTemporaryAllocation(of: (node: Int, cost: Float).self, capacity: 40) { stack in
      var (limit, height) = (limit, 1)
      stack[0] = (1, 0)
      while height > 0 {
        height &-= 1
        var (node, least) = stack[height]
        while least < limit && node < firstLeaf {
          let (left, right) = (cost(boxes[2 &* node]), cost(boxes[2 &* node &+ 1]))
          node = 2 &* node &+ (right < left ? 1 : 0)
          least = right < left ? right : left
          stack[height] = (node ^ 1, right < left ? left : right)
          height &+= stack[height].cost < limit ? 1 : 0
        }
        if least < limit {
          limit = visit(Self.span(node &- firstLeaf, level: depth, count: items.count))
        }
      }
    }
  }

  /// The places of the items under the `offset`th node of a level.
  @inline(__always)
  private static func span(_ offset: Int, level: Int, count: Int) -> Range<Int> {
    Range(uncheckedBounds: ((offset &* count) &>> level, ((offset &+ 1) &* count) &>> level))
  }

  private static func sort(_ items: UnsafeMutableBufferPointer<Item>, depth: Int) {
    func split(_ offset: Int, level: Int, until lastLevel: Int) {
      guard level < lastLevel else { return }
      let range = span(offset, level: level, count: items.count)
      let middle = span(2 * offset, level: level + 1, count: items.count).upperBound
      switch widestAxis(of: items, in: range) {
      case 0: select(items, range, rank: middle) { $0.x }
      case 1: select(items, range, rank: middle) { $0.y }
      default: select(items, range, rank: middle) { $0.z }
      }
      split(2 * offset, level: level + 1, until: lastLevel)
      split(2 * offset + 1, level: level + 1, until: lastLevel)
    }
    // Level by level until there are enough subtrees to share out, then a subtree at a time.
    let shared = (depth - 8).clamped(to: 0...6)
    for level in 0...shared {
      Parallel.forEach(1 << level) {
        split($0, level: level, until: level < shared ? level + 1 : depth)
      }
    }
  }

  private static func widestAxis(of items: UnsafeMutableBufferPointer<Item>, in range: Range<Int>)
    -> Int
  {
    var box = Bounds.empty
    for place in stride(from: range.lowerBound, to: range.upperBound, by: 1 + range.count / 61) {
      box.include(items[place].position)
    }
    let size = box.size
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2
  }

  /// Quickselect: afterwards no key before `rank` exceeds one from `rank` on.
  @inline(__always)
  private static func select(
    _ items: UnsafeMutableBufferPointer<Item>, _ range: Range<Int>, rank: Int, key: (Item) -> Float
  ) {
    var (low, high) = (range.lowerBound, range.upperBound)
    var random = SeededRandom(seed: UInt64(rank))
    while low < rank && rank < high {
      let bits = random.next()
      @inline(__always) func sample(_ shift: UInt64) -> Float {
        key(items[low &+ (Int((bits &>> shift) & 0xFFFFF) &* (high &- low)) &>> 20])
      }
      let (a, b, c) = (sample(0), sample(20), sample(40))
      let pivot = max(min(a, b), min(max(a, b), c))
      var cut = partition(items, low..<high) { key($0) < pivot }
      if cut == low {
        // The pivot is the least key. Setting its equals aside keeps duplicates linear.
        cut = partition(items, low..<high) { key($0) <= pivot }
        if cut >= rank { return }
      }
      if cut <= rank { low = cut } else { high = cut }
    }
  }

  /// Moves the items that pass to the front, without branches, and returns where they end.
  @inline(__always)
  private static func partition(
    _ items: UnsafeMutableBufferPointer<Item>, _ range: Range<Int>, passes: (Item) -> Bool
  ) -> Int {
    var cut = range.lowerBound
    let bits = UnsafeMutableRawBufferPointer(items)
    for place in range {
      let step = passes(items[place]) ? 1 : 0
      let moved = bits.loadUnaligned(fromByteOffset: place &* 16, as: SIMD4<UInt32>.self)
      let first = bits.loadUnaligned(fromByteOffset: cut &* 16, as: SIMD4<UInt32>.self)
      bits.storeBytes(of: first, toByteOffset: place &* 16, as: SIMD4<UInt32>.self)
      bits.storeBytes(of: moved, toByteOffset: cut &* 16, as: SIMD4<UInt32>.self)
      cut &+= step
    }
    return cut
  }
}

extension Bounds {
  /// Zero inside the box.
  @inline(__always)
  func distanceSquared(to point: Vector3) -> Float {
    // Comparing three lanes compiles to a loop, and four do not.
    let (above, below) = (SIMD4(point - max, 0), SIMD4(min - point, 0))
    var gap = above.replacing(with: below, where: below .> above)
    gap.replace(with: SIMD4.zero, where: gap .< SIMD4.zero)
    return (gap * gap).x + (gap * gap).y + (gap * gap).z
  }
}
