import ScanloomCore

/// The triangles on one texture page, with vertices split along seams, as GPUs want them.
package struct MeshPart {
  /// Positions, triangles and normals; colours only where there is no page.
  package var mesh: Mesh
  package var page: Int?
  /// One for each vertex, where there is a page.
  package var uvs: [SIMD2<Float>] = []
}

extension MeshTexture {
  /// The faces of each page in use, after any that have no page.
  var facesByPage: [(page: Int?, faces: [Int])] {
    var groups = [[Int]](repeating: [], count: pages.count + 1)
    for (face, page) in trianglePages.enumerated() { groups[Int(page) + 1].append(face) }
    return groups.indices.filter { !groups[$0].isEmpty }.map {
      ($0 == 0 ? nil : $0 - 1, groups[$0])
    }
  }
}

extension [SIMD2<Float>] {
  /// Whether these coordinates repeat their image. An atlas must not bleed across its edges.
  var isTiled: Bool { contains { $0.min() < -0.001 || $0.max() > 1.001 } }
}

extension Mesh {
  /// A part for each page in use, after one for any triangles without a page.
  package func partsByPage() -> [MeshPart] {
    guard let texture else { return [MeshPart(mesh: self)] }
    let groups = texture.facesByPage
    return Parallel.map(groups.count) {
      part(groups[$0].faces, page: groups[$0].page, uvs: texture.cornerUVs)
    }
  }

  private func part(_ faces: [Int], page: Int?, uvs: [SIMD2<Float>]) -> MeshPart {
    var distinctUVs = KeyIndex()
    var splitVertices = KeyIndex()
    var partTriangles = [Triangle](repeating: .zero, count: faces.count)
    for (index, face) in faces.enumerated() {
      for corner in 0..<3 {
        let uv = page == nil ? 0 : distinctUVs.insert(uvs[3 * face + corner].finiteKey)
        let key = UInt64(uv) << 32 | UInt64(triangles[face][corner])
        partTriangles[index][corner] = UInt32(splitVertices.insert(key))
      }
    }
    let originals = splitVertices.keys.map { Int($0 & 0xFFFF_FFFF) }
    var part = MeshPart(mesh: Mesh(vertices.selecting(originals)), page: page)
    part.mesh.triangles = partTriangles
    if page != nil {
      part.mesh.colors = []
      part.uvs = splitVertices.keys.map { SIMD2(key: distinctUVs.keys[Int($0 >> 32)]) }
    }
    return part
  }

  /// The normals, with +Y for any that has no direction, for formats that demand unit length.
  var unitNormals: [Vector3] {
    guard normals.contains(where: { !$0.isUnit }) else { return normals }
    return normals.map { $0.normalized.isUnit ? $0.normalized : Vector3(0, 1, 0) }
  }
}

extension SIMD2<Float> {
  /// The bits of a texture coordinate, or those of zero if it is not finite.
  var finiteKey: UInt64 { x.isFinite && y.isFinite ? unsafeBitCast(self, to: UInt64.self) : 0 }

  init(key: UInt64) { self = unsafeBitCast(key, to: Self.self) }
}
