/// The marching-cubes triangles for each of the 256 ways a surface can cut a cube.
///
/// Corner `c` lies at (c & 1, c >> 1 & 1, c >> 2), and bit `c` of a case is set where the corner is
/// inside. Edge `3 * c + axis` runs from corner `c` along that axis. Triangles face outward.
///
/// The table is derived, not typed in. How a face is cut depends on that face's corners alone, so
/// neighbours agree and leave no cracks; and no triangle edge runs across a face except those cuts,
/// so the surface is a manifold.
package enum CubeCases {
  /// For each case, three edges for each triangle.
  package static let triangleEdges: [[UInt8]] = (0..<256).map { inside in
    loops(inside: inside).flatMap { triangulation(of: $0[...]).edges.map { UInt8($0) } }
  }

  /// Each face's corners, anticlockwise from outside the cube.
  private static let faces = [
    [0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6],
  ]

  /// The closed paths, from edge to edge, along which the surface meets the cube's faces.
  package static func loops(inside: Int) -> [[Int]] {
    var successor = [Int?](repeating: nil, count: 24)
    for face in faces {
      func isInside(_ step: Int) -> Bool { inside >> face[step % 4] & 1 == 1 }
      func edge(_ step: Int) -> Int {
        let (from, to) = (face[step % 4], face[(step + 1) % 4])
        return 3 * min(from, to) + (from ^ to).trailingZeroBitCount
      }
      // Each run of inside corners is cut off by itself, which settles the ambiguous faces.
      for entry in 0..<4 where !isInside(entry) && isInside(entry + 1) {
        var exit = entry + 1
        while isInside(exit + 1) { exit += 1 }
        successor[edge(entry)] = edge(exit)
      }
    }
    var loops: [[Int]] = []
    while var edge = successor.firstIndex(where: { $0 != nil }) {
      var loop: [Int] = []
      while let next = successor[edge] {
        loop.append(edge)
        successor[edge] = nil
        edge = next
      }
      loops.append(loop)
    }
    return loops
  }

  /// The triangles over a path and its closing side that have the shortest diagonals.
  private static func triangulation(of path: ArraySlice<Int>) -> (cost: Float, edges: [Int]) {
    guard path.count > 2, let first = path.first, let last = path.last else { return (0, []) }
    var best: (cost: Float, edges: [Int]) = (.infinity, [])
    for apex in path.indices.dropFirst().dropLast() {
      let (before, after) = (path[...apex], path[apex...])
      let (left, right) = (triangulation(of: before), triangulation(of: after))
      var cost = left.cost + right.cost
      if before.count > 2 { cost += diagonalCost(first, path[apex]) }
      if after.count > 2 { cost += diagonalCost(path[apex], last) }
      if cost < best.cost { best = (cost, [first, path[apex], last] + left.edges + right.edges) }
    }
    return best
  }

  private static func diagonalCost(_ first: Int, _ second: Int) -> Float {
    let (from, to) = (midpoint(of: first), midpoint(of: second))
    let liesInFace = (0..<3).contains { from[$0] == to[$0] && from[$0] != 0.5 }
    return (to - from).length + (liesInFace ? 100 : 0)
  }

  private static func midpoint(of edge: Int) -> Vector3 {
    let corner = edge / 3
    var point = Vector3(Float(corner & 1), Float(corner >> 1 & 1), Float(corner >> 2))
    point[edge % 3] = 0.5
    return point
  }
}
