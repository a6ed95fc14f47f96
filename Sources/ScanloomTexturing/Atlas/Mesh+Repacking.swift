import ScanloomCore

extension Mesh {
  /// A rectangle of a page that some faces show, in whole tiles.
  private struct Cutting {
    var page = 0
    var low = Vector2(repeating: .infinity), high = Vector2(repeating: -.infinity)
  }

  /// Around each cutting, so that filtering and compression take in no stranger's colour.
  private static let gutterTexels: Float = 2
  private static let cuttingTileSide = 4

  /// The mesh with only the parts of its texture that it shows, packed on new pages. A texture that
  /// repeats, or whose charts are larger than a page, stays as it is.
  package func repacked(pageSide: Int = TextureOptions().maxPageSide) -> Mesh {
    guard let old = texture else { return self }
    let painted = triangles.indices.filter { old.trianglePages[$0] >= 0 }
    func size(of page: Raster<RGBA>) -> Vector2 { Vector2(Float(page.width), Float(page.height)) }
    func texel(_ corner: Int) -> Vector2 {
      old.cornerUVs[corner] * size(of: old.pages[Int(old.trianglePages[corner / 3])])
    }
    guard old.cornerUVs.allSatisfy({ $0.min() > -0.001 && $0.max() < 1.001 }) else { return self }

    // Faces that share a point of a page share a cutting.
    var (points, owners) = (KeyIndex(), [Int]())
    var charts = DisjointSets(count: painted.count)
    for (place, face) in painted.enumerated() {
      for corner in 3 * face..<3 * face + 3 {
        let at = SIMD2<Int32>(texel(corner))
        let point = points.insert(GridCell(at.x, at.y, old.trianglePages[face]).gridKey)
        if point == owners.count { owners.append(place) } else { charts.join(owners[point], place) }
      }
    }
    let (chartOf, count) = charts.numbered()
    var cuttings = [Cutting](repeating: Cutting(), count: count)
    for (face, chart) in zip(painted, chartOf.lazy.map { Int($0) }) {
      cuttings[chart].page = Int(old.trianglePages[face])
      for corner in 3 * face..<3 * face + 3 {
        let (low, high) = (texel(corner) - Self.gutterTexels, texel(corner) + Self.gutterTexels)
        cuttings[chart].low = pointwiseMin(cuttings[chart].low, low.rounded(.down))
        cuttings[chart].high = pointwiseMax(cuttings[chart].high, high)
      }
    }
    let side = Self.cuttingTileSide
    let sizes = cuttings.map { SIMD2<Int>(($0.high - $0.low) / Float(side), rounding: .up) }
    guard sizes.allSatisfy({ $0.max() <= pageSide / side }) else { return self }
    let layout = PageLayout(sizes: sizes.map { ($0.x, $0.y) }, pageSide: pageSide / side)

    var new = old
    new.pages = layout.pageSizes.map {
      Raster(width: $0.columns * side, height: $0.rows * side, repeating: .neutral)
    }
    let starts = layout.places.map { SIMD2($0.column, $0.row) &* side }
    for (chart, cutting) in cuttings.enumerated() {
      let (source, low, start) = (old.pages[cutting.page], SIMD2<Int>(cutting.low), starts[chart])
      let (page, width) = (layout.places[chart].page, sizes[chart].x * side)
      let rowLength = new.pages[page].width
      new.pages[page].pixels.withUnsafeMutableBufferPointer { texels in
        for y in 0..<sizes[chart].y * side {
          let row = (low.y + y).clamped(to: 0...source.height - 1) * source.width
          let first = (start.y + y) * rowLength + start.x
          for x in 0..<width {
            texels[first + x] = source.pixels[row + max(0, min(low.x + x, source.width - 1))]
          }
        }
      }
    }
    for (face, chart) in zip(painted, chartOf.lazy.map { Int($0) }) {
      let page = layout.places[chart].page
      new.trianglePages[face] = Int32(page)
      for corner in 3 * face..<3 * face + 3 {
        let moved: Vector2 = texel(corner) - cuttings[chart].low + Vector2(starts[chart])
        new.cornerUVs[corner] = moved / size(of: new.pages[page])
      }
    }
    var mesh = self
    mesh.texture = painted.isEmpty ? nil : new
    return mesh
  }
}
