import ScanloomCore

extension Mesh {
  /// One mesh of several that have the same origin. It has normals only if all of them do.
  package init(joining parts: [Mesh]) {
    let parts = parts.filter { !$0.triangles.isEmpty }
    self.init(origin: parts.first?.origin ?? .zero)
    let hasNormals = parts.allSatisfy { !$0.normals.isEmpty }
    let hasColors = parts.contains { !$0.colors.isEmpty }
    if parts.contains(where: { $0.texture != nil }) {
      texture = MeshTexture(pages: [], cornerUVs: [], trianglePages: [])
    }
    for part in parts {
      let (firstVertex, firstPage) = (UInt32(positions.count), Int32(texture?.pages.count ?? 0))
      triangles += part.triangles.map { $0 &+ firstVertex }
      positions += part.positions
      if hasNormals { normals += part.normals }
      if hasColors {
        colors += part.colors.isEmpty ? part.positions.map { _ in .neutral } : part.colors
      }
      let own = part.texture ?? .bare(triangleCount: part.triangles.count)
      texture?.pages += own.pages
      texture?.cornerUVs += own.cornerUVs
      texture?.trianglePages += own.trianglePages.map { $0 < 0 ? $0 : $0 + firstPage }
    }
  }
}

extension MeshTexture {
  fileprivate static func bare(triangleCount: Int) -> MeshTexture {
    MeshTexture(
      pages: [], cornerUVs: Array(repeating: .zero, count: 3 * triangleCount),
      trianglePages: Array(repeating: -1, count: triangleCount))
  }
}
