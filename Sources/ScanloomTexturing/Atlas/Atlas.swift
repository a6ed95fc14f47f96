import ScanloomCore

/// The charts' places on pages.
struct Atlas {
  let pageSizes: [PixelSize]
  private let charts: [Chart]
  private let places: [PageLayout.Place]

  init(charts: [Chart], pageSide: Int) {
    let side = Chart.tileSide
    let layout = PageLayout(sizes: charts.map { ($0.columns, $0.rows) }, pageSide: pageSide / side)
    (self.charts, places) = (charts, layout.places)
    pageSizes = layout.pageSizes.map { PixelSize(width: $0.columns * side, height: $0.rows * side) }
  }

  @inline(__always) func page(ofChart chart: Int) -> Int { places[chart].page }

  /// Counted along its page's rows.
  @inline(__always) func firstTexel(of tile: Tile) -> Int {
    firstTexel(at: places[Int(tile.chart)], column: Int(tile.column), row: Int(tile.row))
  }

  /// The texture of a painted canvas. `develop` makes a chart's surface opaque.
  func texture(
    for mesh: Mesh, from canvas: consuming [[RGBA]], develop: (_ chart: Int, ChartImage) -> Void
  ) -> MeshTexture {
    let members = Dictionary(grouping: charts.indices, by: page(ofChart:))
    for page in pageSizes.indices {
      canvas[page].withUnsafeMutableBufferPointer { buffer in
        guard let texels = buffer.baseAddress else { return }
        // The largest first, so that no thread is left with one at the end.
        let own = members[page, default: []].sorted {
          charts[$0].columns * charts[$0].rows > charts[$1].columns * charts[$1].rows
        }
        Parallel.forEach(own.count) {
          let chart = own[$0]
          let image = ChartImage(
            firstTexel: texels + firstTexel(at: places[chart]), rowBytes: 4 * pageSizes[page].width,
            columns: charts[chart].columns, rows: charts[chart].rows)
          develop(chart, image)
          image.fillGutters()
        }
        Self.fillSpareTiles(texels, size: pageSizes[page])
      }
    }
    // Faces in no chart are too thin to show, so any texel serves them.
    var uvs = [Vector2](repeating: .zero, count: 3 * mesh.triangles.count)
    var pages = [Int32](repeating: 0, count: mesh.triangles.count)
    for (chart, place) in zip(charts, places) {
      let size = Vector2(Float(pageSizes[place.page].width), Float(pageSizes[place.page].height))
      let offset = Vector2(Float(place.column), Float(place.row)) * Float(Chart.tileSide)
      for face in chart.faces.lazy.map({ Int($0) }) {
        pages[face] = Int32(place.page)
        for corner in 0..<3 {
          let texel = chart.texel(of: mesh.positions[Int(mesh.triangles[face][corner])])
          uvs[3 * face + corner] = (texel + offset) / size
        }
      }
    }
    return MeshTexture(
      pages: zip(pageSizes, canvas).map { Raster(width: $0.width, height: $0.height, pixels: $1) },
      cornerUVs: uvs, trianglePages: pages)
  }

  @inline(__always) private func firstTexel(
    at place: PageLayout.Place, column: Int = 0, row: Int = 0
  )
    -> Int
  {
    ((place.row + row) * pageSizes[place.page].width + place.column + column) * Chart.tileSide
  }

  /// Those that no chart has made opaque.
  private static func fillSpareTiles(_ texels: UnsafeMutablePointer<RGBA>, size: PixelSize) {
    let side = Chart.tileSide
    Parallel.forEachRange(size.height / side, size: 16) { rows in
      for row in rows {
        for x in stride(from: 0, to: size.width, by: side) {
          let tile = texels + row * side * size.width + x
          guard tile.pointee.a == 0 else { continue }
          for y in 0..<side { (tile + y * size.width).update(repeating: .neutral, count: side) }
        }
      }
    }
  }
}
