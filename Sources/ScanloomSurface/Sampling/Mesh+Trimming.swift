import ScanloomCore

extension MeshPieces {
  /// For each vertex, the sum of `value` over the vertices of its piece.
  func sums<Value: AdditiveArithmetic>(of value: (_ vertex: Int) -> Value) -> [Value] {
    var totals = [Value](repeating: .zero, count: count)
    for (vertex, piece) in ofVertex.enumerated() { totals[Int(piece)] += value(vertex) }
    return ofVertex.map { totals[Int($0)] }
  }
}

extension Mesh {
  /// Removes the pieces in which fewer than `minimum` vertices count, except the best piece.
  mutating func removePieces(
    smallerThan minimum: Int, counting counts: (Int) -> Bool = { _ in true }
  ) {
    let tallies = pieces().sums { counts($0) ? Int32(1) : 0 }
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
