import ScanloomCore

/// Where every texel lies on the surface and on its page.
package struct CanvasLayout {
  /// `Tile` in Shaders/paintTiles.comp.
  package struct TilePlace: BitwiseCopyable {
    /// The first texel at height zero, and in `w` the metres in a step of height.
    package let origin: SIMD4<Float>
    package let chart: UInt32
    /// Counted along its page's rows.
    package let firstTexel: UInt32
  }

  /// A texel's step each way, and a metre of height.
  package struct ChartAxes: BitwiseCopyable { package let right, down, up: Vector3 }

  package let tiles: [TilePlace]
  package let charts: [ChartAxes]
  /// As `SurfaceGrid` has them.
  package let heights: [SIMD8<UInt8>]
  package let pageSizes: [PixelSize]

  /// A tile takes its colours from where the slide of its first node leads.
  init(_ grid: SurfaceGrid, on atlas: Atlas, slides: [Vector3]) {
    (heights, pageSizes) = (grid.heights, atlas.pageSizes)
    charts = grid.charts.map {
      ChartAxes(
        right: $0.plane.right * $0.texelMeters, down: $0.plane.down * $0.texelMeters,
        up: $0.plane.normal)
    }
    tiles = Parallel.map(grid.tiles.count, size: 4096) { number in
      let tile = grid.tiles[number]
      let texel = Vector2(Float(tile.column), Float(tile.row)) * Float(Chart.tileSide) + 0.5
      let origin = grid.charts[Int(tile.chart)].point(atTexel: texel, heightMeters: tile.lowMeters)
      return TilePlace(
        origin: SIMD4(origin + slides[Int(tile.nodes[0])], tile.stepMeters),
        chart: UInt32(tile.chart), firstTexel: UInt32(atlas.firstTexel(of: tile)))
    }
  }
}

/// One photograph's part in one tile: six words in Shaders/paintTiles.comp, of which five are used.
package struct Stroke: BitwiseCopyable {
  /// The warp is smooth enough to be a plain shift within a tile.
  package let shift: SIMD2<Float>
  /// At each corner, in 65,535ths.
  let shares: SIMD4<UInt16>
  package let tile: UInt32

  @inline(__always) package var cornerShares: SIMD4<Float> {
    SIMD4(Float(shares.x), Float(shares.y), Float(shares.z), Float(shares.w)) / 65535
  }
}

/// Strokes of one photograph that are on one page, and read one level of its pyramid.
package struct StrokeRun {
  package let page: Int
  package internal(set) var level: Int
  package fileprivate(set) var strokes: [Stroke] = []

  private static let tilesPerTask = 512

  /// For each view, its runs. Their levels are counted from a photograph of `pixelCount` pixels.
  static func all(
    on grid: SurfaceGrid, atlas: Atlas, layout: CanvasLayout, sightings: [Sightings],
    shares: [Lanes],
    projections: [Projection], warps: Warps, pixelCount: Int
  ) -> [[StrokeRun]] {
    let parts = Parallel.mapRanges(grid.tiles.count, size: tilesPerTask) { range in
      var (numbers, runs) = (KeyIndex(capacity: 64), [(view: Int, run: StrokeRun)]())
      for number in range {
        let (tile, axes) = (grid.tiles[number], layout.charts[Int(grid.tiles[number].chart)])
        let page = atlas.page(ofChart: Int(tile.chart))
        // A byte for each corner. Writing one lane of a vector would stall the next read.
        var pending: UInt32 = 0
        for corner in 0..<4 {
          pending |= shares[Int(tile.nodes[corner])].isPositive.laneBits &<< (8 &* corner)
        }
        for first in 0..<4 {
          let anchor = Int(tile.nodes[first])
          while pending &>> (8 &* first) & 255 != 0 {
            let view = sightings[anchor].view(at: pending.trailingZeroBitCount & 7)
            var corners: UInt64 = 0
            for corner in first..<4 {
              let node = Int(tile.nodes[corner])
              let isOwn = sightings[node].tags & 0xFFFF .== LaneBits(repeating: UInt32(view))
              let ranks = isOwn.laneBits & pending &>> (8 &* corner)
              let share = ranks == 0 ? 0 : shares[node][ranks.trailingZeroBitCount & 7]
              let part = UInt16(truncatingIfNeeded: (min(share, 1) * 65535).nearestInteger)
              corners |= UInt64(part) &<< (16 &* corner)
              pending &= ~(ranks &<< (8 &* corner))
            }
            let (spot, right, down) = projections[view].spot(
              of: grid.nodes[anchor].position, steps: axes.right, axes.down)
            let area = abs(right.x * down.y - right.y * down.x) * Float(pixelCount)
            let level = Pyramid.level(forPixels: area)
            let place = numbers.insert(UInt64(page << 20 | view << 4 | level))
            if place == runs.count { runs.append((view, StrokeRun(page: page, level: level))) }
            runs[place].run.strokes.append(
              Stroke(
                shift: warps.shift(ofView: view, at: spot),
                shares: unsafeBitCast(corners, to: SIMD4<UInt16>.self), tile: UInt32(number)))
          }
        }
      }
      return runs
    }
    var byView = [[StrokeRun]](repeating: [], count: projections.count)
    for (view, run) in parts.joined() { byView[view].append(run) }
    return byView
  }
}
