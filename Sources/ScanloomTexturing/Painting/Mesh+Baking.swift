import ScanloomCore

extension Mesh {
  /// The mesh with each vertex in the colour of the nearest texel of `painted`, if that has a texture.
  package func colored(like painted: Mesh) -> Mesh {
    guard let texture = painted.texture else { return self }
    let tree = TriangleTree(painted)
    var mesh = self
    mesh.colors = Parallel.map(positions.count, size: 4096) { vertex in
      guard let hit = tree.nearest(to: positions[vertex]), texture.trianglePages[hit.triangle] >= 0
      else { return .neutral }
      let page = texture.pages[Int(texture.trianglePages[hit.triangle])]
      let uv = (0..<3).reduce(SIMD2<Float>.zero) {
        $0 + texture.cornerUVs[3 * hit.triangle + $1] * hit.weights[$1]
      }
      return page.texel(at: uv)
    }
    return mesh
  }
}
