import ScanloomCore

extension ModelDraft {
  /// More colours than this are a picture, and not parts that should keep their sharp edges.
  private static let maxPaletteColors = 256
  private static let (paletteColumns, swatchPixels) = (16, 4)

  /// Gives the mesh the colours of its faces and plain materials. They become the vertices' where
  /// that is exact or they are very many, and otherwise a small texture, which splits no vertex.
  mutating func paintPlainColors() {
    let colors = plainColors()
    var stated: Set<RGBA> = []
    for face in colors.indices where stated.count < Self.maxPaletteColors {
      if let color = colors[face], face == 0 || color != colors[face - 1] { stated.insert(color) }
    }
    // One grey throughout is what exporters write for a model that has no colour.
    guard stated.count > 1 || stated.first?.isGray == false else { return }
    guard mesh.texture == nil, mesh.colors.allSatisfy({ $0 == mesh.colors[0] }),
      mesh.colors.isEmpty || !faces.colors.isEmpty
    else {
      if !faces.colors.isEmpty { noteUnread("face colours") }
      return
    }
    var sums = [SIMD4<Float>](repeating: .zero, count: mesh.positions.count)
    var hasSharedEdge = false
    for (triangle, color) in zip(mesh.triangles, colors) {
      let levels = SIMD4((color ?? .neutral).levels, 1)
      for corner in 0..<3 {
        let sum = sums[Int(triangle[corner])]
        if sum != levels * sum.w { hasSharedEdge = true }
        sums[Int(triangle[corner])] += levels
      }
    }
    if hasSharedEdge, stated.count < Self.maxPaletteColors {
      (mesh.colors, mesh.texture) = ([], Self.palette(for: colors.map { $0 ?? .neutral }))
    } else {
      mesh.colors = sums.map { $0.w > 0 ? RGBA(levels: $0.xyz / $0.w) : .neutral }
    }
  }

  /// For each triangle, its own colour or else its material's.
  private func plainColors() -> [RGBA?] {
    guard !faces.colors.isEmpty || materials.contains(where: { $0.color != nil }) else { return [] }
    let own = RGBA.scaling(faces.colors, range: faceColorRange)
    return mesh.triangles.indices.map { face in
      if face < own.count, !faces.colors[face].x.isNaN { return own[face] }
      let material = material(ofFace: face)
      return materials.indices.contains(material) ? materials[material].color : nil
    }
  }

  private static func palette(for colors: [RGBA]) -> MeshTexture {
    var swatches: [RGBA] = []
    var places: [RGBA: Int] = [:]
    let uvs = colors.flatMap { color in
      if places[color] == nil {
        places[color] = swatches.count
        swatches.append(color)
      }
      let (row, column) = places[color, default: 0].quotientAndRemainder(dividingBy: paletteColumns)
      let middle = SIMD2(Float(column) + 0.5, Float(row) + 0.5)
      return repeatElement(middle / Float(paletteColumns), count: 3)
    }
    let side = paletteColumns * swatchPixels
    let page = Raster(width: side, height: side) { (x: Int, y: Int) in
      swatches[min(y / swatchPixels * paletteColumns + x / swatchPixels, swatches.count - 1)]
    }
    return MeshTexture(pages: [page], cornerUVs: uvs, trianglePages: colors.map { _ in 0 })
  }

  /// Where vertex colours multiply a texture, gives those vertices the product.
  mutating func multiplyColorsByTexture() {
    guard let texture = mesh.texture, !mesh.colors.isEmpty else { return }
    var isTextured = [Bool](repeating: false, count: mesh.positions.count)
    for (triangle, page) in zip(mesh.triangles, texture.trianglePages) where page >= 0 {
      for corner in 0..<3 { isTextured[Int(triangle[corner])] = true }
    }
    for (index, texel) in mesh.colorsFromTexture().enumerated() where isTextured[index] {
      mesh.colors[index] = RGBA(linear: mesh.colors[index].linear * texel.linear)
    }
  }
}
