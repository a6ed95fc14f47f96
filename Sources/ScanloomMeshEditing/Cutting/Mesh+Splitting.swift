import ScanloomCore

extension Mesh {
  /// Halves the edges that pass, again and again, and leaves no crack. Colours and texture follow.
  ///
  /// - Parameter isTooLong: It must give the same answer for both senses of an edge.
  package mutating func splitEdges(where isTooLong: (Vector3, Vector3) -> Bool) {
    typealias Corner = (vertex: UInt32, uv: SIMD2<Float>)
    let maxRounds = 24
    let kinds = self
    var middles = KeyIndex()
    var pending = Array(triangles.indices)
    for _ in 0..<maxRounds where !pending.isEmpty {
      let splits = Parallel.map(pending.count, size: 2048) { [self] place -> Int? in
        let face = triangles[pending[place]]
        func ends(_ edge: Int) -> (Vector3, Vector3) {
          (positions[Int(face[edge])], positions[Int(face[(edge + 1) % 3])])
        }
        return (0..<3).filter { isTooLong(ends($0).0, ends($0).1) }
          .max { (ends($0).0 - ends($0).1).length < (ends($1).0 - ends($1).1).length }
      }
      var next: [Int] = []
      for case (let face, let edge?) in zip(pending, splits) {
        func corner(_ offset: Int) -> Corner {
          let place = (edge + offset) % 3
          return (triangles[face][place], texture?.cornerUVs[3 * face + place] ?? .zero)
        }
        let (a, b, c) = (corner(0), corner(1), corner(2))
        let number = kinds.positions.count + middles.insert(edgeKey(a.vertex, b.vertex))
        if number == positions.count {
          let (from, to) = (Int(a.vertex), Int(b.vertex))
          appendVertex(
            at: (positions[from] + positions[to]) / 2,
            attributes(of: from).mixed(with: attributes(of: to), share: 0.5), like: kinds)
        }
        let middle: Corner = (UInt32(number), (a.uv + b.uv) / 2)
        next += [face, triangles.count]
        triangles[face] = Triangle(a.vertex, middle.vertex, c.vertex)
        triangles.append(Triangle(middle.vertex, b.vertex, c.vertex))
        guard let page = texture?.trianglePages[face] else { continue }
        texture?.cornerUVs.replaceSubrange(3 * face..<3 * face + 3, with: [a.uv, middle.uv, c.uv])
        texture?.cornerUVs += [middle.uv, b.uv, c.uv]
        texture?.trianglePages.append(page)
      }
      pending = next
    }
  }
}
