import ScanloomCore

/// Nested boxes around solids, stored depth first so that a search needs no stack.
struct SolidTree: Sendable {
  private struct Node {
    let bounds: Bounds
    /// Negative for a branch.
    let solid: Int
    /// The node that follows this one's descendants.
    var next = 0
  }

  private var nodes: [Node] = []

  init(_ solids: [Solid]) {
    if !solids.isEmpty { add(solids.enumerated().map { Node(bounds: $1.bounds, solid: $0) }) }
  }

  var bounds: Bounds { nodes.first?.bounds ?? .empty }

  /// Calls `body` with each solid whose box, and every box around that, passes `mayMatter`.
  @inline(__always) func search(where mayMatter: (Bounds) -> Bool, _ body: (Int) -> Void) {
    var index = 0
    while index < nodes.count {
      let node = nodes[index]
      guard mayMatter(node.bounds) else {
        index = node.next
        continue
      }
      if node.solid >= 0 { body(node.solid) }
      index += 1
    }
  }

  private mutating func add(_ leaves: [Node]) {
    let index = nodes.count
    if leaves.count == 1 {
      nodes.append(leaves[0])
    } else {
      let bounds = Bounds(of: leaves.flatMap { [$0.bounds.min, $0.bounds.max] })
      nodes.append(Node(bounds: bounds, solid: -1))
      let (first, second) = Self.split(leaves)
      add(first)
      add(second)
    }
    nodes[index].next = nodes.count
  }

  /// The division along an axis that a random ray pays least for.
  private static func split(_ leaves: [Node]) -> ([Node], [Node]) {
    func runningAreas(_ leaves: [Node]) -> [Float] {
      var bounds = Bounds.empty
      return leaves.map { leaf in
        bounds.include(leaf.bounds.min)
        bounds.include(leaf.bounds.max)
        return bounds.size.dot(Vector3(bounds.size.y, bounds.size.z, bounds.size.x))
      }
    }
    var best = (cost: Float.infinity, order: leaves, count: 1)
    for axis in 0..<3 {
      let order = leaves.sorted { $0.bounds.center[axis] < $1.bounds.center[axis] }
      let (before, after) = (runningAreas(order), runningAreas(order.reversed()))
      for count in 1..<order.count {
        let rest = order.count - count
        let cost: Float = before[count - 1] * Float(count) + after[rest - 1] * Float(rest)
        if cost < best.cost { best = (cost, order, count) }
      }
    }
    return (Array(best.order[..<best.count]), Array(best.order[best.count...]))
  }
}
