import ScanloomCore

extension Mesh {
  /// Keeps the cut's vertices apart, so that a closed mesh is still closed after welding.
  private static let minCutShare: Float = 0.01

  /// Cuts a welded mesh off below a `level` of one coordinate, carries the cut straight down to
  /// `baseLevel`, and closes it there with flat faces wherever it forms loops.
  package mutating func cutAndCap(below level: Float, along axis: Int, baseLevel: Float) {
    let uncutCount = positions.count
    clip(toSide: 1, of: level, along: axis, minShare: Self.minCutShare)
    let (rim, cutCount) = (cutHalfEdges(uncutCount: uncutCount), positions.count - uncutCount)
    let hasSkirt = baseLevel < level
    let source = self
    for vertex in uncutCount..<positions.count where hasSkirt {
      var foot = positions[vertex]
      foot[axis] = baseLevel
      appendVertex(at: foot, attributes(of: vertex), like: source)
    }
    let drop = UInt32(hasSkirt ? cutCount : 0)
    // New faces are painted from the rim's half-edges that start at their corners.
    func add(_ face: Triangle, paintedFrom halfEdges: SIMD3<Int>) {
      triangles.append(face)
      guard let old = source.texture else { return }
      texture?.cornerUVs += (0..<3).map { old.cornerUVs[halfEdges[$0]] }
      texture?.trianglePages.append(old.trianglePages[halfEdges.x / 3])
    }
    // The cap runs against the rim, as any face does against its neighbour.
    var (previous, halfEdgeFrom) = ([Int: Int](), [Int: Int]())
    for halfEdge in rim {
      let following = halfEdge / 3 * 3 + (halfEdge + 1) % 3
      let (from, to) = (
        triangles[halfEdge / 3][halfEdge % 3], triangles[halfEdge / 3][following % 3]
      )
      (previous[Int(to + drop)], halfEdgeFrom[Int(from + drop)]) = (Int(from + drop), halfEdge)
      guard hasSkirt else { continue }
      add(Triangle(to, from, from + drop), paintedFrom: SIMD3(following, halfEdge, halfEdge))
      add(Triangle(to, from + drop, to + drop), paintedFrom: SIMD3(following, halfEdge, following))
    }
    var down = Vector3.zero
    down[axis] = -1
    for face in EarClipping.triangulate(loops: Self.loops(previous), of: positions, normal: down) {
      add(
        Triangle(truncatingIfNeeded: face), paintedFrom: SIMD3(repeating: halfEdgeFrom[face.x] ?? 0)
      )
    }
    keepTriangles { _ in true }
    if !normals.isEmpty { computeNormals() }
  }

  /// The chains of `steps` that come back to where they began.
  private static func loops(_ steps: [Int: Int]) -> [[Int]] {
    var left = steps
    return steps.keys.sorted().compactMap { start in
      var chain = [start]
      while let next = left.removeValue(forKey: chain[chain.count - 1]) {
        if next == start { return chain.count > 2 ? chain : nil }
        chain.append(next)
      }
      return nil
    }
  }
}
