import ScanloomCore

/// The vertices of a mesh, grouped by which are joined through faces.
struct Pieces {
  /// For each vertex, the first vertex of its piece.
  private var roots: [Int32]

  init(of faces: [Triangle], vertexCount: Int) {
    roots = Array(0..<Int32(vertexCount))
    for face in faces {
      let (a, b, c) = (root(of: face.x), root(of: face.y), root(of: face.z))
      let first = Int32(min(a, b, c))
      (roots[a], roots[b], roots[c]) = (first, first, first)
    }
    for vertex in roots.indices { roots[vertex] = roots[Int(roots[vertex])] }
  }

  /// For each vertex, the sum of `value` over the vertices of its piece.
  func sums<Value: AdditiveArithmetic>(of value: (_ vertex: Int) -> Value) -> [Value] {
    var totals = [Value](repeating: .zero, count: roots.count)
    for vertex in roots.indices { totals[Int(roots[vertex])] += value(vertex) }
    return roots.map { totals[Int($0)] }
  }

  private mutating func root(of vertex: UInt32) -> Int {
    var node = Int(vertex)
    while Int(roots[node]) != node {
      roots[node] = roots[Int(roots[node])]
      node = Int(roots[node])
    }
    return node
  }
}

extension Mesh {
  /// Removes the pieces in which fewer than `minimum` vertices count, except the best piece.
  mutating func removePieces(
    smallerThan minimum: Int, counting counts: (Int) -> Bool = { _ in true }
  ) {
    let tallies = Pieces(of: triangles, vertexCount: positions.count).sums {
      counts($0) ? Int32(1) : 0
    }
    let limit = min(minimum, Int(tallies.max() ?? 0))
    removeVertices(tallies.map { $0 < limit })
  }

  /// Removes the marked vertices, their faces, and any vertex that is left without a face.
  mutating func removeVertices(_ isRemoved: [Bool]) {
    guard isRemoved.contains(true) else { return }
    let isKept = triangles.map {
      !(isRemoved[Int($0.x)] || isRemoved[Int($0.y)] || isRemoved[Int($0.z)])
    }
    keepTriangles { isKept[$0] }
  }
}
