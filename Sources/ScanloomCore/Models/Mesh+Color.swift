extension Mesh {
  /// The nearest texel, or a blend of the corners' colours, at barycentric `weights`.
  package func color(ofTriangle index: Int, at weights: Vector3) -> RGBA {
    if let texture, texture.trianglePages[index] >= 0 {
      let page = texture.pages[Int(texture.trianglePages[index])]
      var uv = SIMD2<Float>.zero
      for corner in 0..<3 { uv += texture.cornerUVs[3 * index + corner] * weights[corner] }
      return page.texel(at: uv)
    }
    guard !colors.isEmpty else { return .neutral }
    var levels = Vector3.zero
    for corner in 0..<3 { levels += colors[Int(triangles[index][corner])].levels * weights[corner] }
    return RGBA(levels: levels)
  }
}
