import ScanloomCore

/// Which faces meet at each edge of a welded mesh.
///
/// Half-edge `3 * face + corner` runs from that corner to the face's next one. An edge of three or
/// more faces joins none of them, so walks over the mesh treat it as a wall.
package struct EdgeAdjacency: Sendable {
  private static let border: Int32 = -1
  private static let nonManifold: Int32 = -2

  private let triangles: [Triangle]
  private let twins: [Int32]
  /// The edges that belong to one face only.
  package let borderEdgeCount: Int
  /// The edges that belong to three or more faces.
  package let nonManifoldEdgeCount: Int

  /// The mesh must be valid.
  package init(_ mesh: Mesh) {
    let triangles = mesh.triangles
    let lowerEnds = Parallel.map(3 * triangles.count, size: 65536) { halfEdge -> UInt32 in
      let (from, to) = triangles.ends(of: halfEdge)
      return min(from, to)
    }
    let byLowerEnd = Buckets(keys: lowerEnds, keyCount: mesh.positions.count)
    func upperEnd(_ halfEdge: Int) -> UInt64 {
      let (from, to) = triangles.ends(of: halfEdge)
      return UInt64(max(from, to))
    }
    var twins = [Int32](repeating: Self.border, count: lowerEnds.count)
    let nonManifoldCounts = twins.withUnsafeMutableBufferPointer { buffer in
      let twins = buffer
      return Parallel.mapRanges(mesh.positions.count, size: 8192) { vertices -> Int in
        var count = 0
        byLowerEnd.forEachRun(inKeys: vertices, subkey: upperEnd) { run in
          if run.count == 2 {
            let (first, second) = (run[run.startIndex].number, run[run.startIndex + 1].number)
            (twins[first], twins[second]) = (Int32(second), Int32(first))
          } else if run.count > 2 {
            for entry in run { twins[entry.number] = Self.nonManifold }
            count += 1
          }
        }
        return count
      }
    }
    self.triangles = triangles
    self.twins = twins
    borderEdgeCount = twins.reduce(0) { $0 + ($1 == Self.border ? 1 : 0) }
    nonManifoldEdgeCount = nonManifoldCounts.reduce(0, +)
  }

  /// Every half-edge's number.
  package var halfEdges: Range<Int> { twins.indices }

  package func ends(of halfEdge: Int) -> (from: UInt32, to: UInt32) { triangles.ends(of: halfEdge) }

  /// The other face's half-edge, where exactly two faces meet.
  package func twin(of halfEdge: Int) -> Int? { twins[halfEdge] < 0 ? nil : Int(twins[halfEdge]) }

  /// The face across the edge that starts at `corner` of `face`, where exactly two faces meet.
  package func neighbor(of face: Int, across corner: Int) -> Int? {
    twin(of: 3 * face + corner).map { $0 / 3 }
  }

  package func isBorder(_ halfEdge: Int) -> Bool { twins[halfEdge] == Self.border }

  /// Whether the two faces at this edge disagree about which side is the front.
  package func isMiswound(_ halfEdge: Int) -> Bool {
    twin(of: halfEdge).map { ends(of: $0).from == ends(of: halfEdge).from } ?? false
  }

  /// The pieces that hang together by edges: each face's piece, numbered in order of first face,
  /// and whether the face must be turned over to agree with that first face.
  package func pieces() -> (ofFace: [Int32], isTurned: [Bool], count: Int) {
    var pieces = [Int32](repeating: -1, count: triangles.count)
    var isTurned = [Bool](repeating: false, count: triangles.count)
    var count: Int32 = 0
    var pending: [Int] = []
    for seed in pieces.indices where pieces[seed] < 0 {
      pieces[seed] = count
      pending.append(seed)
      while let face = pending.popLast() {
        for corner in 0..<3 {
          guard let next = neighbor(of: face, across: corner), pieces[next] < 0 else { continue }
          pieces[next] = count
          isTurned[next] = isTurned[face] != isMiswound(3 * face + corner)
          pending.append(next)
        }
      }
      count += 1
    }
    return (pieces, isTurned, Int(count))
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
