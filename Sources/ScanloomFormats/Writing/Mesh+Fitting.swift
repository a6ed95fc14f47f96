import ScanloomCore

extension Mesh {
  /// Readies the mesh for `format`, and returns a warning for each thing that will be lost.
  mutating func fit(to format: ModelFormat, encoding: WriteOptions.Encoding) throws -> [String] {
    var warnings = removeNonFiniteVertices().map { [$0] } ?? []
    guard !positions.isEmpty else {
      throw ScanloomError(.emptyResult, "the model has no points to write")
    }
    guard origin.isFinite else { throw ScanloomError("the model's origin is not finite") }
    if triangles.isEmpty {
      try format.checkHoldsClouds()
      texture = nil
    }
    let losses: KeyValuePairs = [
      "triangles": !format.holdsTriangles && !triangles.isEmpty,
      "textures": !format.holdsTexture && texture != nil,
      "colours": !format.holdsColors && !colors.isEmpty,
      "vertex normals": !format.holdsNormals && !normals.isEmpty,
      "vertex opacity": format.holdsColors && !format.holdsOpacity
        && colors.contains { $0.a != 255 },
    ]
    let lost = losses.filter(\.value).map(\.key)
    let sampled = !format.holdsTexture && format.holdsColors && colors.isEmpty && texture != nil
    if sampled { colors = colorsFromTexture() }
    if !lost.isEmpty {
      warnings.append(
        "left out what Scanloom's \(format.name) does not hold: " + lost.joined(separator: ", ")
          + (sampled ? "; the vertices took their colours from the texture" : ""))
    }
    if format == .stl && encoding != .ascii && origin != .zero {
      let step = Float((0..<3).map { abs(origin[$0]) }.max() ?? 0).ulp
      warnings.append(
        "binary STL rounds coordinates this large to steps of \(step); ASCII STL keeps them")
    }
    if format == .pcd && origin != .zero {
      warnings.append(
        "coordinates this large are stored as doubles, which PCL reads as zeros"
          + (encoding == .ascii ? "" : ", as does Open3D's ordinary reader unless it is ASCII PCD")
          + "; PLY and LAS are safe")
    }
    if let usual = format.substitute(for: encoding) { warnings.append(usual) }
    return warnings
  }

  /// Each vertex's mean texture colour over its corners.
  package func colorsFromTexture() -> [RGBA] {
    guard let texture else { return [] }
    var sums = [SIMD4<Float>](repeating: .zero, count: positions.count)
    for (face, page) in texture.trianglePages.enumerated() where page >= 0 {
      for corner in 0..<3 {
        let color = texture.pages[Int(page)].texel(at: texture.cornerUVs[3 * face + corner])
        sums[Int(triangles[face][corner])] += SIMD4(color.levels, 1)
      }
    }
    return sums.map { $0.w > 0 ? RGBA(levels: SIMD3($0.x, $0.y, $0.z) / $0.w) : .neutral }
  }
}

extension ModelFormat {
  package func checkHoldsClouds() throws {
    guard !holdsClouds else { return }
    throw ScanloomError(
      .unsupportedFormat, "\(name) needs a surface, and cannot hold a point cloud",
      remedy: "make a mesh of it first, or write .ply or .glb")
  }

  /// A warning if the format lacks an encoding that was asked for.
  fileprivate func substitute(for encoding: WriteOptions.Encoding) -> String? {
    switch encoding {
    case .ascii where [.glb, .usdz, .las].contains(self):
      "\(name) has no text form, so it is binary"
    case .bigEndian where self != .ply: "only PLY has a big-endian form"
    case .compressed where self != .pcd: "only PCD has a compressed form"
    default: nil
    }
  }
}
