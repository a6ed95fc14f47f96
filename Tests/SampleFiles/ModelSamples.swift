import ScanloomCore
import ScanloomFormats

/// Small models whose every value differs, so that a mix-up shows.
package enum ModelSamples {
  package static func cloud(count: Int = 20, origin: SIMD3<Double> = .zero) -> PointCloud {
    var random = SeededRandom(seed: 7)
    func vector(_ range: ClosedRange<Float>) -> Vector3 {
      Vector3(random.uniform(range), random.uniform(range), random.uniform(range))
    }
    return PointCloud(
      positions: (0..<count).map { _ in vector(-3...3) },
      normals: (0..<count).map { _ in vector(-1...1).normalized },
      colors: (0..<count).map { _ in RGBA(levels: vector(0...255)) }, origin: origin)
  }

  package static func mesh(vertexCount: Int = 6, origin: SIMD3<Double> = .zero) -> Mesh {
    let cloud = cloud(count: vertexCount, origin: origin)
    return Mesh(
      positions: cloud.positions,
      triangles: (0..<UInt32(vertexCount - 2)).map { Triangle($0, $0 + 1, $0 + 2) },
      normals: cloud.normals, colors: cloud.colors, origin: origin)
  }

  /// A mesh on two pages, one of them see-through, with its last triangle on neither.
  package static func texturedMesh() -> Mesh {
    var mesh = mesh()
    let pages = [UInt8(255), 128].map { (alpha: UInt8) -> Raster<RGBA> in
      Raster(width: 3, height: 2) { (x: Int, y: Int) -> RGBA in
        let (red, green): (Int, Int) = (80 * x, 200 * y)
        return RGBA(UInt8(red), UInt8(green), alpha / 2, alpha)
      }
    }
    mesh.texture = MeshTexture(
      pages: pages, cornerUVs: (0..<12).map { SIMD2(Float($0) / 16, Float($0 % 5) / 8) },
      trianglePages: [1, 0, 1, -1])
    return mesh
  }

  /// Every format but USDZ, which bakes colours into a texture, in each of its encodings.
  package static let kinds: [(format: ModelFormat, encoding: WriteOptions.Encoding)] =
    ModelFormat.allCases.filter { $0 != .usdz }.map { ($0, .binary) } + [
      (.ply, .ascii), (.ply, .bigEndian), (.stl, .ascii), (.pcd, .ascii), (.pcd, .compressed),
    ]
}
