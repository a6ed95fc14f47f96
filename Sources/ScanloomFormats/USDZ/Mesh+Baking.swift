import ScanloomCore

extension Mesh {
  /// Cells along the side of a full page, which is then 4096 pixels wide.
  private static let cellsPerSide = 2048

  /// Adds pages that show the vertex colours of each triangle that has no page.
  ///
  /// A triangle gets 2 × 2 pixels, with its corners on the centres of three. The fourth continues
  /// their gradient, so bilinear filtering blends as vertex colours would. Triangles near one
  /// another get cells near one another, so that mipmaps mix like with like.
  mutating func bakeVertexColors() {
    guard !colors.isEmpty else { return }
    var baked =
      texture
      ?? MeshTexture(
        pages: [], cornerUVs: Array(repeating: .zero, count: 3 * triangles.count),
        trianglePages: Array(repeating: -1, count: triangles.count))
    let faces = inSpatialOrder(triangles.indices.filter { baked.trianglePages[$0] < 0 })
    let capacity = Self.cellsPerSide * Self.cellsPerSide
    for first in stride(from: 0, to: faces.count, by: capacity) {
      addPage(for: faces[first..<min(faces.count, first + capacity)], to: &baked)
    }
    texture = baked
  }

  private func addPage(for faces: ArraySlice<Int>, to texture: inout MeshTexture) {
    var side = 2
    while side * side < 4 * faces.count { side *= 2 }
    // The curve fills the upper half of a square first.
    let height = side > 2 && side * side >= 8 * faces.count ? side / 2 : side
    let last = colors[Int(triangles[faces[faces.endIndex - 1]].x)]
    var page = Raster(width: side, height: height, repeating: RGBA(levels: last.levels))
    let size = SIMD2(Float(side), Float(height))
    for (cell, face) in faces.enumerated() {
      let (x, y) = (2 * Self.evenBits(cell), 2 * Self.evenBits(cell >> 1))
      var levels = (Vector3.zero, Vector3.zero, Vector3.zero)
      levels.0 = colors[Int(triangles[face].x)].levels
      levels.1 = colors[Int(triangles[face].y)].levels
      levels.2 = colors[Int(triangles[face].z)].levels
      page[x, y] = RGBA(levels: levels.0)
      page[x + 1, y] = RGBA(levels: levels.1)
      page[x, y + 1] = RGBA(levels: levels.2)
      page[x + 1, y + 1] = RGBA(levels: levels.1 + levels.2 - levels.0)
      let centre = SIMD2(Float(x) + 0.5, Float(y) + 0.5)
      texture.cornerUVs[3 * face] = centre / size
      texture.cornerUVs[3 * face + 1] = SIMD2(centre.x + 1, centre.y) / size
      texture.cornerUVs[3 * face + 2] = SIMD2(centre.x, centre.y + 1) / size
      texture.trianglePages[face] = Int32(texture.pages.count)
    }
    texture.pages.append(page)
  }

  /// The faces along a Z-order curve through their first corners.
  private func inSpatialOrder(_ faces: [Int]) -> [Int] {
    let box = bounds
    let scale = 1023 / max(box.size.max(), .leastNormalMagnitude)
    var keys = Parallel.map(faces.count, size: 1 << 14) { index -> UInt64 in
      let cell = (positions[Int(triangles[faces[index]].x)] - box.min) * scale
      var code: UInt64 = 0
      for axis in 0..<3 {
        let bits = UInt64(cell[axis].clamped(to: 0...1023))
        for bit in 0..<10 { code |= (bits >> bit & 1) << (3 * bit + axis) }
      }
      return code << 32 | UInt64(faces[index])
    }
    keys.sort()
    return keys.map { Int($0 & 0xFFFF_FFFF) }
  }

  /// Bits 0, 2, 4… of `value`, closed up.
  private static func evenBits(_ value: Int) -> Int {
    (0..<12).reduce(0) { $0 | (value >> (2 * $1) & 1) << $1 }
  }
}
