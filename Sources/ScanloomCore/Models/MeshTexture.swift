/// Images painted on a mesh. Coordinates belong to corners, so seams need not split vertices.
public struct MeshTexture: Sendable, Equatable {
  /// The sRGB images.
  public var pages: [Raster<RGBA>]
  /// Three for each triangle: (0, 0) is a page's top left corner and (1, 1) its bottom right.
  public var cornerUVs: [SIMD2<Float>]
  /// For each triangle, its page, or -1 where it shows its vertices' colours instead.
  public var trianglePages: [Int32]

  /// Makes a texture from its arrays.
  public init(pages: [Raster<RGBA>], cornerUVs: [SIMD2<Float>], trianglePages: [Int32]) {
    self.pages = pages
    self.cornerUVs = cornerUVs
    self.trianglePages = trianglePages
  }

  func selectingTriangles(_ indices: [Int]) -> MeshTexture {
    MeshTexture(
      pages: pages, cornerUVs: indices.flatMap { cornerUVs[3 * $0..<3 * $0 + 3] },
      trianglePages: indices.map { trianglePages[$0] })
  }

  func validate(triangleCount: Int) throws {
    guard cornerUVs.count == 3 * triangleCount, trianglePages.count == triangleCount else {
      throw ScanloomError("the texture does not cover the mesh's \(triangleCount) triangles")
    }
    guard trianglePages.allSatisfy({ $0 >= -1 && Int($0) < pages.count }),
      pages.allSatisfy({ !$0.pixels.isEmpty && $0.pixels.count == $0.width * $0.height })
    else {
      throw ScanloomError("a texture page is missing or incomplete")
    }
  }
}

extension Raster<RGBA> {
  /// The nearest pixel. Beyond its edges the image repeats.
  package func texel(at uv: SIMD2<Float>) -> RGBA {
    func index(_ value: Float, _ size: Int) -> Int {
      let wrapped = (0...1).contains(value) ? value : value - value.rounded(.down)
      return Int((wrapped * Float(size)).clamped(to: 0...Float(size - 1)))
    }
    return self[index(uv.x, width), index(uv.y, height)]
  }
}
