import ScanloomCore

/// The charts' places on pages, which turns an image for each chart into a mesh's texture.
struct Atlas {
  private let charts: [Chart]
  private let layout: PageLayout

  init(charts: [Chart], pageSide: Int) {
    self.charts = charts
    layout = PageLayout(
      sizes: charts.map { ($0.columns, $0.rows) }, pageSide: pageSide / Chart.tileSide)
  }

  /// `image` gives a chart's texels, transparent where it has no surface.
  func texture(for mesh: Mesh, image: (_ chart: Int) -> Raster<RGBA>) -> MeshTexture {
    // Faces in no chart are too thin to show, so any texel serves them.
    var texture = MeshTexture(
      pages: layout.pageSizes.indices.map { page($0, image: image) },
      cornerUVs: Array(repeating: .zero, count: 3 * mesh.triangles.count),
      trianglePages: Array(repeating: 0, count: mesh.triangles.count))
    for (chart, place) in zip(charts, layout.places) {
      let page = texture.pages[place.page]
      let size = Vector2(Float(page.width), Float(page.height))
      let offset = Vector2(Float(place.column), Float(place.row)) * Float(Chart.tileSide)
      for face in chart.faces.lazy.map({ Int($0) }) {
        texture.trianglePages[face] = Int32(place.page)
        for corner in 0..<3 {
          let texel = chart.texel(of: mesh.positions[Int(mesh.triangles[face][corner])])
          texture.cornerUVs[3 * face + corner] = (texel + offset) / size
        }
      }
    }
    return texture
  }

  private func page(_ number: Int, image: (_ chart: Int) -> Raster<RGBA>) -> Raster<RGBA> {
    let side = Chart.tileSide
    let (width, height) = (
      layout.pageSizes[number].columns * side, layout.pageSizes[number].rows * side
    )
    let members = charts.indices.filter { layout.places[$0].page == number }
    var pixels = [RGBA](repeating: .neutral, count: width * height)
    pixels.withUnsafeMutableBufferPointer { buffer in
      let pixels = buffer
      Parallel.forEach(members.count) { member in
        var texels = image(members[member])
        Self.fillGutters(&texels)
        let place = layout.places[members[member]]
        for y in 0..<texels.height {
          let start = (place.row * side + y) * width + place.column * side
          _ = pixels[start..<start + texels.width].update(
            fromContentsOf: texels.pixels[y * texels.width..<(y + 1) * texels.width])
        }
      }
    }
    return Raster(width: width, height: height, pixels: pixels)
  }

  /// Gives each transparent texel the colour of the nearest opaque one. Opacity falls by one with
  /// each step from the surface, so two sweeps find the nearest.
  private static func fillGutters(_ image: inout Raster<RGBA>) {
    let width = image.width
    image.pixels.withUnsafeMutableBufferPointer { texels in
      @inline(__always) func spread(to index: Int, from source: Int) {
        guard texels[source].a > texels[index].a else { return }
        texels[index] = texels[source]
        texels[index].a = max(texels[index].a &- 1, 1)
      }
      for start in stride(from: 0, to: texels.count, by: width) {
        for index in start..<start + width where texels[index].a < 254 {
          if index > start { spread(to: index, from: index - 1) }
          if start > 0 { spread(to: index, from: index - width) }
        }
      }
      for start in stride(from: texels.count - width, through: 0, by: -width) {
        for index in (start..<start + width).reversed() where texels[index].a < 254 {
          if index + 1 < start + width { spread(to: index, from: index + 1) }
          if index + width < texels.count { spread(to: index, from: index + width) }
        }
      }
      for index in texels.indices { texels[index].a = 255 }
    }
  }
}
