import ScanloomCore

/// The texels of every tile, to which photographs add their shares one after another.
struct Canvas {
  /// A photograph's share at each corner of a tile.
  struct Stroke {
    var shares: SIMD4<Float>
    let tile: Int
  }

  private let grid: SurfaceGrid
  /// The tiles' rows: red, green and blue in ten bits each, counting half levels.
  private var sums: [SIMD8<UInt32>]

  init(_ grid: SurfaceGrid) {
    self.grid = grid
    sums = Array(repeating: .zero, count: grid.tiles.count * Chart.tileSide)
  }

  /// No two strokes may be on one tile.
  mutating func paint(_ strokes: [Stroke], from photograph: Pyramid, view: View, slides: [Vector3])
  {
    let grid = grid
    sums.withUnsafeMutableBufferPointer { buffer in
      let sums = buffer
      Parallel.forEachRange(strokes.count, size: 128) { range in
        for stroke in strokes[range] {
          let tile = grid.tiles[stroke.tile]
          // The stroke's strongest corner was seen, so it has a slide.
          let corner = (0..<4).max { stroke.shares[$0] < stroke.shares[$1] } ?? 0
          let projection = TileProjection(
            of: tile, in: grid, view: view, slide: slides[Int(tile.nodes[corner])])
          let heights = grid.heights(ofTile: stroke.tile)
          let level = photograph.level(forSteps: projection.steps.right, projection.steps.down)
          photograph.withSampler(level: level) { sampler in
            for row in 0..<Chart.tileSide {
              let (x, y) = projection.spots(row: row, heights: heights[heights.startIndex + row])
              let shares = Tile.interpolated(stroke.shares, row: row)
              sums[stroke.tile * Chart.tileSide + row] &+= Self.packed(
                sampler.colors(x: x, y: y), gain: view.gain, shares: shares)
            }
          }
        }
      }
    }
  }

  /// Shares add up to one at most, so capping each colour keeps the sums within their bits.
  @inline(__always)
  private static func packed(
    _ colors: (red: Lanes, green: Lanes, blue: Lanes), gain: Vector3, shares: Lanes
  ) -> SIMD8<UInt32> {
    @inline(__always) func halves(_ levels: Lanes, _ gain: Float) -> SIMD8<UInt32> {
      var scaled: Lanes = levels * (2 * gain)
      for lane in 0..<8 { scaled[lane] = scaled[lane] < 1000 ? scaled[lane] : 1000 }
      return (scaled * shares).nearestIntegers & 1023
    }
    let redGreen: SIMD8<UInt32> = halves(colors.red, gain.x) | halves(colors.green, gain.y) &<< 10
    return redGreen | halves(colors.blue, gain.z) &<< 20
  }

  /// A chart's painted texels plus `offsets` interpolated between the nodes; transparent where the
  /// chart has no surface.
  func image(ofChart chart: Int, adding offsets: [Vector3]) -> Raster<RGBA> {
    let side = Chart.tileSide
    var image = Raster(
      width: grid.charts[chart].columns * side, height: grid.charts[chart].rows * side,
      repeating: RGBA(0, 0, 0, 0))
    for number in grid.tileRanges[chart] {
      let tile = grid.tiles[number]
      let corners = Matrix3(
        rows: offsets[Int(tile.nodes[0])], offsets[Int(tile.nodes[1])], offsets[Int(tile.nodes[2])])
      let last = offsets[Int(tile.nodes[3])]
      for (row, heights) in grid.heights(ofTile: number).enumerated() {
        let sum = sums[number * side + row]
        @inline(__always) func channel(_ shift: UInt32, _ corners: SIMD4<Float>) -> SIMD8<UInt32> {
          let bits: SIMD8<UInt32> = sum &>> shift & 1023 | 0x4A80_0000
          let painted: Lanes = unsafeBitCast(bits, to: Lanes.self) - 0x1p22
          return (painted + Tile.interpolated(corners, row: row)).roundedWords(atMost: 255)
        }
        let red = channel(0, SIMD4(corners.x, last.x))
        let green = channel(10, SIMD4(corners.y, last.y)) &<< 8
        let blue = channel(20, SIMD4(corners.z, last.z)) &<< 16
        let words: SIMD8<UInt32> = red | green | blue | 0xFF00_0000
        let start = (Int(tile.row) * side + row) * image.width + Int(tile.column) * side
        for lane in 0..<side where !heights[lane].isNaN {
          image.pixels[start + lane] = unsafeBitCast(words[lane], to: RGBA.self)
        }
      }
    }
    return image
  }
}

/// Where a tile's texels lie in a photograph.
private struct TileProjection {
  private let camera: Camera
  /// In camera axes: the first texel at no height, a texel's step each way, and a metre of height.
  private let origin, right, down, up: Vector3
  /// The warp is smooth enough to be a plain shift within a tile.
  private let center: Vector2
  /// How far the spot moves from one texel to the next.
  let steps: (right: Vector2, down: Vector2)

  @inline(__always)
  init(of tile: Tile, in grid: SurfaceGrid, view: View, slide: Vector3) {
    let (chart, camera) = (grid.charts[Int(tile.chart)], view.camera)
    let rotation = camera.cameraFromMesh.rotation
    let firstTexel = Vector2(Float(tile.column), Float(tile.row)) * Float(Chart.tileSide) + 0.5
    self.camera = camera
    origin = camera.cameraFromMesh * (chart.point(atTexel: firstTexel, heightMeters: 0) + slide)
    right = rotation * chart.plane.right * chart.texelMeters
    down = rotation * chart.plane.down * chart.texelMeters
    up = rotation * chart.plane.normal
    let anchor = camera.cameraFromMesh * (grid.nodes[Int(tile.nodes[0])].position + slide)
    let spot = camera.spot(of: anchor)
    center = camera.center + view.warp.shift(at: spot)
    steps = (camera.spot(of: anchor + right) - spot, camera.spot(of: anchor + down) - spot)
  }

  @inline(__always)
  func spots(row: Int, heights: Lanes) -> (x: Lanes, y: Lanes) {
    let start: Vector3 = origin + down * Float(row)
    @inline(__always) func coordinate(_ axis: Int) -> Lanes {
      let inPlane: Lanes = Tile.columns * right[axis] + start[axis]
      return inPlane + heights * up[axis]
    }
    let inverseDepth: Lanes = 1 / coordinate(2)
    let x: Lanes = coordinate(0) * inverseDepth * camera.focal.x
    let y: Lanes = coordinate(1) * inverseDepth * camera.focal.y
    return (x + center.x, y + center.y)
  }
}
