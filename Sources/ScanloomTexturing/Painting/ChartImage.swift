import ScanloomCore

/// A chart's rectangle on a page, while the canvas's sums there are turned into colours.
struct ChartImage {
  private static let opaque: UInt32 = 0xFF00_0000
  private static let alphaStep: UInt32 = 1 << 24

  let firstTexel: UnsafeMutableRawPointer
  let rowBytes: Int
  /// In tiles.
  let columns, rows: Int

  /// Adds `offsets`, interpolated between the nodes, and leaves transparent what is not surface.
  func develop(chart: Int, of grid: SurfaceGrid, adding offsets: [Vector3]) {
    let ramp = Lanes.opaqueRamp()
    for number in grid.tileRanges[chart] {
      let tile = grid.tiles[number]
      let (a, b) = (offsets[Int(tile.nodes[0])], offsets[Int(tile.nodes[1])])
      let (c, d) = (offsets[Int(tile.nodes[2])], offsets[Int(tile.nodes[3])])
      var red = Tile.interpolation(of: SIMD4(a.x, b.x, c.x, d.x), ramp: ramp)
      var green = Tile.interpolation(of: SIMD4(a.y, b.y, c.y, d.y), ramp: ramp)
      var blue = Tile.interpolation(of: SIMD4(a.z, b.z, c.z, d.z), ramp: ramp)
      for row in 0..<Chart.tileSide {
        let y = Int(tile.row) &* Chart.tileSide &+ row
        let sums = self[Int(tile.column), y]
        @inline(__always) func level(_ shift: UInt32, _ offset: inout (row: Lanes, step: Lanes))
          -> LaneBits
        {
          defer { offset.row += offset.step }
          return (Lanes(integers: sums &>> shift & 1023) * 0.5 + offset.row).roundedWords(
            atMost: 255)
        }
        let color: LaneBits = level(0, &red) | level(10, &green) &<< 8 | level(20, &blue) &<< 16
        let heights = LaneBits(truncatingIfNeeded: grid.heights[number &* Chart.tileSide &+ row])
        self[Int(tile.column), y] = (color | Self.opaque).replacing(
          with: LaneBits.zero, where: heights .== LaneBits(repeating: UInt32(Tile.noSurface)))
      }
    }
  }

  /// Gives each transparent texel the colour of the nearest opaque one. Opacity falls by one with
  /// each step from the surface, so the nearest has the greatest word.
  func fillGutters() {
    let height = rows * Chart.tileSide
    for y in 0..<height {
      spread(alongRow: y, from: 0, step: 1)
      spread(alongRow: y, from: columns - 1, step: -1)
      guard y > 0 else { continue }
      for column in 0..<columns {
        self[column, y] = self[column, y].greater(Self.faded(self[column, y - 1], by: .one))
      }
    }
    for y in (0..<height - 1).reversed() {
      for column in 0..<columns {
        let below = self[column, y + 1]
        self[column, y] = self[column, y].greater(Self.faded(below, by: .one))
        self[column, y + 1] = below | Self.opaque
      }
    }
    for column in 0..<columns { self[column, 0] |= Self.opaque }
  }

  @inline(__always) private func spread(alongRow y: Int, from first: Int, step: Int) {
    let steps = step > 0 ? LaneBits(1, 2, 3, 4, 5, 6, 7, 8) : LaneBits(8, 7, 6, 5, 4, 3, 2, 1)
    var carried: UInt32 = 0
    for place in 0..<columns {
      var texels = self[first &+ step &* place, y]
      let isGap = texels .< LaneBits(repeating: Self.opaque)
      if !(.!isGap).isAny {
        texels = texels.greater(Self.faded(LaneBits(repeating: carried), by: steps))
        self[first &+ step &* place, y] = texels
      } else if isGap.isAny {
        for count in 0..<8 {
          let lane = step > 0 ? count : 7 &- count
          carried = max(
            texels[lane], carried >= 2 * Self.alphaStep ? carried &- Self.alphaStep : carried)
          texels[lane] = carried
        }
        self[first &+ step &* place, y] = texels
      }
      carried = texels[step > 0 ? 7 : 0]
    }
  }

  /// A colour never fades away altogether.
  @inline(__always) private static func faded(_ texels: LaneBits, by steps: LaneBits) -> LaneBits {
    let loss: LaneBits = steps &<< 24
    return texels.replacing(with: texels &- loss, where: texels .>= loss &+ alphaStep)
  }

  /// A row of a tile.
  @inline(__always) private subscript(column: Int, y: Int) -> LaneBits {
    get {
      firstTexel.loadUnaligned(fromByteOffset: y &* rowBytes &+ 32 &* column, as: LaneBits.self)
    }
    nonmutating set {
      firstTexel.storeBytes(
        of: newValue, toByteOffset: y &* rowBytes &+ 32 &* column, as: LaneBits.self)
    }
  }
}
