import ScanloomCore

extension Mesh {
  /// The mesh, welded, with its small holes closed by triangles about as large as those around them.
  ///
  /// The outer border of a piece is no hole, however small the piece. Colours, normals and densities
  /// are blended in from the rim; on a textured mesh a patch takes the colours of the rim's texels.
  ///
  /// - Parameters:
  ///   - maxDiameterMeters: A hole with two points of its rim farther apart than this stays open,
  ///     as doors and windows should.
  ///   - reporter: Receives progress and the time of the stage "fill".
  public func fillingHoles(maxDiameterMeters: Float = 0.25, reporter: Reporter = Reporter()) throws
    -> Mesh
  {
    guard maxDiameterMeters >= 0 else {
      throw ScanloomError(
        .invalidOption, "a hole's diameter must be zero or more, not \(maxDiameterMeters)")
    }
    return try reporter.timing(.fill) {
      try reporter.progress(.fill, 0, of: 2)
      let source = try welded()
      let finder = HoleFinder(source)
      let holes = finder.holes(maxDiameter: maxDiameterMeters)
      var edges = finder.edgesBetweenRimVertices()
      try reporter.progress(.fill, 1, of: 2)
      let patches = Parallel.map(holes.count) { [edges] in
        HolePatch(closing: holes[$0], in: source, avoiding: edges)
      }
      var mesh = source
      for (hole, first) in zip(holes, patches) {
        // Holes that touch at two vertices might each have joined them.
        let clashes = first?.chords.contains { edges[$0] != nil } ?? false
        guard let patch = clashes ? HolePatch(closing: hole, in: source, avoiding: edges) : first
        else { continue }
        for chord in patch.chords { edges.insert(chord) }
        mesh.append(patch, closing: hole, in: source)
      }
      try reporter.progress(.fill, 2, of: 2)
      return mesh
    }
  }

  private mutating func append(_ patch: HolePatch, closing hole: Hole, in source: Mesh) {
    let rimCount = hole.vertices.count
    let firstNew = positions.count
    for vertex in rimCount..<patch.positions.count {
      appendVertex(at: patch.meters(of: vertex), patch.attributes[vertex], like: source)
    }
    func number(_ vertex: Int) -> UInt32 {
      vertex < rimCount ? hole.vertices[vertex] : UInt32(firstNew + vertex - rimCount)
    }
    for face in patch.faces {
      triangles.append(Triangle(number(face.x), number(face.y), number(face.z)))
      guard let old = source.texture else { continue }
      let halfEdge = hole.halfEdges[patch.rimVertex(nearest: face)]
      let rimFace = halfEdge / 3
      let uv = old.cornerUVs[3 * rimFace..<3 * rimFace + 3].reduce(.zero, +) / 3
      texture?.cornerUVs += [uv, uv, uv]
      texture?.trianglePages.append(old.trianglePages[rimFace])
    }
  }
}
