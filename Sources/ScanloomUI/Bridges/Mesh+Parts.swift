/// A mesh's triangles on one page of its texture, or on none, as RealityKit takes them.
package struct MeshPart: Sendable {
  package var page: Raster<RGBA>?
  package var positions: [Vector3] = []
  package var normals: [Vector3] = []
  /// From the page's bottom left corner; empty without a page.
  package var uvs: [SIMD2<Float>] = []
  package var indices: [UInt32] = []
}

extension Mesh {
  private struct Seam: Hashable {
    let vertex: UInt32
    let uv: SIMD2<Float>
  }

  /// A vertex is split where the texture has a seam, since RealityKit keeps coordinates by vertex.
  package func parts() throws -> [MeshPart] {
    try validate()
    var shaded = self
    if normals.isEmpty { shaded.computeNormals() }
    var parts = ([nil] + (texture?.pages ?? [])).map { MeshPart(page: $0) }
    var numbers = [[Seam: UInt32]](repeating: [:], count: parts.count)
    for (face, triangle) in triangles.enumerated() {
      let part = Int(texture?.trianglePages[face] ?? -1) + 1
      for corner in 0..<3 {
        let uv = part == 0 ? nil : texture?.cornerUVs[3 * face + corner]
        let seam = Seam(vertex: triangle[corner], uv: uv ?? .zero)
        let number = numbers[part][seam] ?? UInt32(parts[part].positions.count)
        parts[part].indices.append(number)
        guard numbers[part].updateValue(number, forKey: seam) == nil else { continue }
        parts[part].positions.append(positions[Int(seam.vertex)])
        parts[part].normals.append(shaded.normals[Int(seam.vertex)])
        if let uv { parts[part].uvs.append(SIMD2(uv.x, 1 - uv.y)) }
      }
    }
    return parts.filter { !$0.indices.isEmpty }
  }
}
