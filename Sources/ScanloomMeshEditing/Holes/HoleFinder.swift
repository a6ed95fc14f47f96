import ScanloomCore

/// A closed border with no repeated vertex, in the order in which faces that close it must run.
struct Hole {
  let vertices: [UInt32]
  /// For each vertex, the border half-edge that leaves it.
  let halfEdges: [Int]
}

/// Tells the holes of a welded mesh from its other borders.
struct HoleFinder {
  /// Closing a hole takes time in proportion to the cube of this.
  private static let maxEdges = 600
  /// A border that spans more than this share of its piece's area is that piece's outline.
  private static let maxShareOfPiece = 0.3

  private let mesh: Mesh
  private let adjacency: EdgeAdjacency
  private let borders: [Int]

  init(_ mesh: Mesh) {
    self.mesh = mesh
    adjacency = EdgeAdjacency(mesh)
    borders = adjacency.halfEdges.filter(adjacency.isBorder)
  }

  func holes(maxDiameter: Float) -> [Hole] {
    let small = loops().filter { $0.vertices.count <= Self.maxEdges && fits($0, maxDiameter) }
    guard !small.isEmpty else { return [] }
    let pieces = adjacency.pieces()
    var areas = [Double](repeating: 0, count: pieces.count)
    for face in mesh.triangles.indices {
      areas[Int(pieces.ofFace[face])] += normal(of: face).length
    }
    return small.filter { loop in
      let span = spanNormal(of: loop)
      let faces = loop.halfEdges.map { $0 / 3 }
      let pieceArea = faces.map { areas[Int(pieces.ofFace[$0])] }.max() ?? 0
      // A lid on an outline would face the other way from the faces beside it.
      let agreement = faces.reduce(0.0) { $0 + normal(of: $1).normalized.dot(span.normalized) }
      return span.length <= Self.maxShareOfPiece * pieceArea
        && agreement > -0.5 * Double(faces.count)
    }
  }

  /// The mesh's edges with both ends on a border, which a patch must not repeat.
  func edgesBetweenRimVertices() -> KeyIndex {
    var isOnRim = [Bool](repeating: false, count: mesh.positions.count)
    for halfEdge in borders { isOnRim[Int(adjacency.ends(of: halfEdge).from)] = true }
    var edges = KeyIndex()
    for halfEdge in adjacency.halfEdges {
      let (from, to) = adjacency.ends(of: halfEdge)
      if isOnRim[Int(from)] && isOnRim[Int(to)] { edges.insert(edgeKey(from, to)) }
    }
    return edges
  }

  /// Walks the borders, cutting off a loop whenever the walk meets itself.
  private func loops() -> [Hole] {
    var leaving = [Int32](repeating: -1, count: mesh.positions.count)
    var nextLeaving = [Int32](repeating: -1, count: borders.count)
    for (index, halfEdge) in borders.enumerated() {
      let from = Int(adjacency.ends(of: halfEdge).from)
      (nextLeaving[index], leaving[from]) = (leaving[from], Int32(index))
    }
    var placeInWalk = [Int32](repeating: -1, count: mesh.positions.count)
    var walk: [Int] = []
    var loops: [Hole] = []
    func cut(from place: Int) -> Hole {
      let halfEdges = Array(walk[place...].reversed())
      let vertices = halfEdges.map { adjacency.ends(of: $0).from }
      for vertex in vertices { placeInWalk[Int(vertex)] = -1 }
      walk.removeLast(halfEdges.count)
      return Hole(vertices: vertices, halfEdges: halfEdges)
    }
    for start in borders {
      var vertex = Int(adjacency.ends(of: start).from)
      while leaving[vertex] >= 0 {
        let index = Int(leaving[vertex])
        leaving[vertex] = nextLeaving[index]
        placeInWalk[vertex] = Int32(walk.count)
        walk.append(borders[index])
        vertex = Int(adjacency.ends(of: borders[index]).to)
        if placeInWalk[vertex] >= 0 { loops.append(cut(from: Int(placeInWalk[vertex]))) }
      }
      // What is left ends at a non-manifold edge or a face that is wound the other way.
      _ = cut(from: 0)
    }
    return loops
  }

  private func fits(_ loop: Hole, _ diameter: Float) -> Bool {
    let points = loop.vertices.map { mesh.positions[Int($0)].widened }
    let limit = Double(diameter) * Double(diameter)
    return points.allSatisfy { point in points.allSatisfy { ($0 - point).lengthSquared <= limit } }
  }

  /// Newell's normal of the loop, twice as long as the area that it spans.
  private func spanNormal(of loop: Hole) -> SIMD3<Double> {
    let points = loop.vertices.map { mesh.positions[Int($0)].widened }
    return zip(points, points.dropFirst()).reduce(.zero) {
      $0 + ($1.0 - points[0]).cross($1.1 - points[0])
    }
  }

  private func normal(of face: Int) -> SIMD3<Double> {
    let (a, b, c) = mesh.corners(of: mesh.triangles[face])
    return (b.widened - a.widened).cross(c.widened - a.widened)
  }
}

/// The same for both directions of an edge.
func edgeKey(_ first: UInt32, _ second: UInt32) -> UInt64 {
  UInt64(min(first, second)) << 32 | UInt64(max(first, second))
}
