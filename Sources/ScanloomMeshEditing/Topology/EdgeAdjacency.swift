import ScanloomCore

/// Which faces meet at each edge of a welded mesh.
///
/// Half-edge `3 * face + corner` runs from that corner to the face's next one. An edge of three or
/// more faces has no twins, so walks over the mesh treat it as a wall.
package struct EdgeAdjacency: Sendable {
  private let triangles: [Triangle]
  /// The next in the ring of half-edges with the same ends; complemented in a ring of over two.
  private let links: [Int32]
  /// The edges that belong to one face only.
  package let borderEdgeCount: Int
  /// The edges that belong to three or more faces.
  package let nonManifoldEdgeCount: Int

  /// The mesh must be valid.
  package init(_ mesh: Mesh) { self.init(mesh.triangles, vertexCount: mesh.positions.count) }

  package init(_ triangles: [Triangle], vertexCount: Int) {
    let lowerEnds = Parallel.map(3 * triangles.count, size: 65536) { halfEdge -> UInt32 in
      let (from, to) = triangles.ends(of: halfEdge)
      return min(from, to)
    }
    let byLowerEnd = Buckets(keys: lowerEnds, keyCount: vertexCount)
    func upperEnd(_ halfEdge: Int) -> UInt64 {
      let (from, to) = triangles.ends(of: halfEdge)
      return UInt64(max(from, to))
    }
    var counts: [SIMD2<Int>] = []
    links = Array(count: lowerEnds.count) { links in
      counts = Parallel.mapRanges(vertexCount, size: 8192) { vertices in
        var (borders, nonManifolds) = (0, 0)
        byLowerEnd.forEachRun(inKeys: vertices, subkey: upperEnd) { ring in
          var previous = Int32(ring[ring.endIndex - 1].number)
          for entry in ring {
            links[entry.number] = ring.count > 2 ? ~previous : previous
            previous = Int32(entry.number)
          }
          if ring.count == 1 { borders += 1 } else if ring.count > 2 { nonManifolds += 1 }
        }
        return SIMD2(borders, nonManifolds)
      }
    }
    self.triangles = triangles
    borderEdgeCount = counts.reduce(0) { $0 + $1.x }
    nonManifoldEdgeCount = counts.reduce(0) { $0 + $1.y }
  }

  /// Every half-edge's number.
  package var halfEdges: Range<Int> { links.indices }

  package func ends(of halfEdge: Int) -> (from: UInt32, to: UInt32) { triangles.ends(of: halfEdge) }

  /// The other face's half-edge, where exactly two faces meet.
  package func twin(of halfEdge: Int) -> Int? {
    links[halfEdge] < 0 || isBorder(halfEdge) ? nil : Int(links[halfEdge])
  }

  /// The next half-edge with the same ends, however many faces meet there; itself on a border.
  package func next(around halfEdge: Int) -> Int { Int(max(links[halfEdge], ~links[halfEdge])) }

  package func isBorder(_ halfEdge: Int) -> Bool { links[halfEdge] == halfEdge }

  /// Whether the two faces at this edge disagree about which side is the front.
  package func isMiswound(_ halfEdge: Int) -> Bool {
    twin(of: halfEdge).map { ends(of: $0).from == ends(of: halfEdge).from } ?? false
  }

  /// Each face's piece, where faces that share only a vertex are apart.
  package func pieces() -> (ofFace: [UInt32], count: Int) {
    var faces = DisjointSets(count: triangles.count)
    for halfEdge in halfEdges {
      if let twin = twin(of: halfEdge), twin < halfEdge { faces.join(halfEdge / 3, twin / 3) }
    }
    let (ofFace, count) = faces.numbered()
    return (ofFace, count)
  }

  /// Whether each face must be turned over to agree with the first of its piece.
  func turnedFaces() -> [Bool] {
    // Member `2 * face` is the face's front, and the next is its back.
    var sides = DisjointSets(count: 2 * triangles.count)
    for halfEdge in halfEdges {
      guard let twin = twin(of: halfEdge), twin < halfEdge else { continue }
      let turn = isMiswound(halfEdge) ? 1 : 0
      for side in 0..<2 { sides.join(halfEdge / 3 * 2 + side, twin / 3 * 2 + (side ^ turn)) }
    }
    return triangles.indices.map { sides.root(of: 2 * $0) % 2 == 1 }
  }
}

extension [Triangle] {
  @inline(__always)
  fileprivate func ends(of halfEdge: Int) -> (from: UInt32, to: UInt32) {
    let face = self[halfEdge / 3]
    switch halfEdge % 3 {
    case 0: return (face.x, face.y)
    case 1: return (face.y, face.z)
    default: return (face.z, face.x)
    }
  }
}
