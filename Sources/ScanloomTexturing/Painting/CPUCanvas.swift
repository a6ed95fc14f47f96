import ScanloomCore

/// Paints a row of a tile at a time. Shaders/paintTiles.comp is its twin.
final class CPUCanvas: Canvas {
  private static let strokesPerFetch = 16

  private let layout: CanvasLayout
  private var pages: [[RGBA]]

  init(_ layout: CanvasLayout) {
    self.layout = layout
    pages = layout.pageSizes.map {
      Array(inParallel: RGBA(0, 0, 0, 0), count: $0.width * $0.height)
    }
  }

  func paint(_ runs: [StrokeRun], from photograph: Pyramid, camera: Camera, gain: Vector3) {
    let (layout, projection) = (layout, camera.projection)
    for (page, runs) in Dictionary(grouping: runs, by: \.page) {
      let rowBytes = 4 * layout.pageSizes[page].width
      pages[page].withUnsafeMutableBytes { bytes in
        guard let texels = bytes.baseAddress else { return }
        Parallel.forEach(runs.count) { index in
          photograph.withSampler(level: runs[index].level) { sampler in
            let strokes = runs[index].strokes
            for first in stride(from: 0, to: strokes.count, by: Self.strokesPerFetch) {
              let some = strokes[first...].prefix(Self.strokesPerFetch)
              Self.keep(
                Self.fetch(
                  some, in: layout, on: texels, rowBytes: rowBytes, from: sampler, by: projection))
              Self.paint(
                some, in: layout, on: texels, rowBytes: rowBytes, from: sampler, by: projection,
                gain: gain)
            }
          }
        }
      }
    }
  }

  func finish() -> [[RGBA]] {
    defer { pages = [] }
    return pages
  }

  /// Touches the memory that some strokes will need. Here the cache misses overlap, where painting
  /// would meet them one by one.
  @inline(never) private static func fetch(
    _ strokes: ArraySlice<Stroke>, in layout: CanvasLayout, on texels: UnsafeRawPointer,
    rowBytes: Int,
    from sampler: Sampler, by projection: Projection
  ) -> UInt32 {
    let ramp = Lanes.opaqueRamp()
    var words = LaneBits.zero
    let rows: LaneBits = ramp.nearestIntegers &* UInt32(rowBytes / 4)
    for stroke in strokes {
      let tile = layout.tiles[Int(stroke.tile)]
      let axes = layout.charts[Int(tile.chart)]
      let top = projection.point(
        Vector3(tile.origin.x, tile.origin.y, tile.origin.z) + axes.right * 7)
      let down = projection.direction(axes.down)
      let inverse: Lanes = 1 / (ramp * down.z + top.z)
      let (x, y): (Lanes, Lanes) = (
        (ramp * down.x + top.x) * inverse, (ramp * down.y + top.y) * inverse
      )
      words ^= sampler.touch(x: x + stroke.shift.x, y: y + stroke.shift.y)
      words ^= LaneBits(gathering: texels + 4 &* Int(tile.firstTexel &+ 7), at: rows)
      words[0] ^= UInt32(layout.heights[Chart.tileSide &* Int(stroke.tile) &+ 7][0])
    }
    return words.wrappedSum()
  }

  @inline(never) @_optimize(none) private static func keep(_: UInt32) {}

  @inline(never) private static func paint(
    _ strokes: ArraySlice<Stroke>, in layout: CanvasLayout, on texels: UnsafeMutableRawPointer,
    rowBytes: Int,
    from sampler: Sampler, by projection: Projection, gain: Vector3
  ) {
    let (halves, ramp) = (gain * 2, Lanes.opaqueRamp())
    for stroke in strokes {
      let tile = layout.tiles[Int(stroke.tile)]
      let axes = layout.charts[Int(tile.chart)]
      let origin = projection.point(Vector3(tile.origin.x, tile.origin.y, tile.origin.z))
      let (right, down) = (projection.direction(axes.right), projection.direction(axes.down))
      let up: SIMD4<Float> = projection.direction(axes.up) * tile.origin.w
      var start = LaneVector(Vector3(right.x, right.y, right.z), times: ramp)
        .shifted(by: Vector3(origin.x, origin.y, origin.z))
      var (shares, fade) = Tile.interpolation(of: stroke.cornerShares, ramp: ramp)
      var row = texels + 4 &* Int(tile.firstTexel)
      for index in Chart.tileSide &* Int(stroke.tile)..<Chart.tileSide &* (Int(stroke.tile) &+ 1) {
        let heights = Lanes(integers: LaneBits(truncatingIfNeeded: layout.heights[index]))
        let inverse: Lanes = 1 / (start.z + heights * up.z)
        let x: Lanes = (start.x + heights * up.x) * inverse
        let y: Lanes = (start.y + heights * up.y) * inverse
        let (redBlue, green) = sampler.levels(x: x + stroke.shift.x, y: y + stroke.shift.y)
        // Shares add up to one at most, so capping each colour keeps the sums within their bits.
        @inline(__always) func part(_ levels: LaneBits, _ gain: Float) -> LaneBits {
          ((Lanes(integers: levels & 0xFFFF) * gain).atMost(1000) * shares).nearestIntegers
        }
        let added: LaneBits =
          part(redBlue, halves.x) &+ part(green, halves.y) &<< 10 &+ part(redBlue &>> 16, halves.z)
          &<< 20
        row.storeBytes(of: row.loadUnaligned(as: LaneBits.self) &+ added, as: LaneBits.self)
        start = start.shifted(by: Vector3(down.x, down.y, down.z))
        shares += fade
        row += rowBytes
      }
    }
  }
}
