import ScanloomCore

/// A point of the surface at a corner of tiles. Visibility, weights and the broad band of colour are
/// worked out at nodes only, and interpolated over the texels between them.
struct Node: BitwiseCopyable {
  private let place: SIMD4<Float>
  var normal = Vector3.zero

  init(position: Vector3, spacingMeters: Float) { place = SIMD4(position, spacingMeters) }

  @inline(__always) var position: Vector3 { Vector3(place.x, place.y, place.z) }
  /// The distance to the next node.
  @inline(__always) var spacingMeters: Float { place.w }
}

/// A square of texels of which at least one lies on the surface.
struct Tile: BitwiseCopyable {
  static let texelCount = Chart.tileSide * Chart.tileSide
  /// The height of a texel that is not on the surface.
  static var noSurface: UInt8 { 255 }

  /// Top left, top right, bottom left, bottom right.
  var nodes = SIMD4<Int32>.zero
  let chart, column, row: Int32
  /// Its texels lie some steps above this height over the chart's plane.
  var lowMeters: Float = 0, stepMeters: Float = 0

  /// Values at the four nodes, along the first row of texels, and their change from row to row.
  @inline(__always) static func interpolation(of corners: SIMD4<Float>, ramp: Lanes) -> (
    row: Lanes, step: Lanes
  ) {
    let across: Lanes = ramp / Float(Chart.tileSide)
    let top: Lanes = across * (corners[1] - corners[0]) + corners[0]
    let bottom: Lanes = across * (corners[3] - corners[2]) + corners[2]
    return (top, (bottom - top) / Float(Chart.tileSide))
  }
}

/// The tiles and nodes of all charts.
struct SurfaceGrid {
  let charts: [Chart]
  let tiles: [Tile]
  let nodes: [Node]
  /// The tiles' rows, one tile after another.
  let heights: [SIMD8<UInt8>]
  /// For each chart, its part of `tiles`.
  let tileRanges: [Range<Int>]
  /// For each chart, the node at each corner of its tiles, or -1.
  let nodeMaps: [Raster<Int32>]

  init(charts: [Chart], of mesh: Mesh) {
    let parts = Parallel.map(charts.count) { Part(charts[$0], number: Int32($0), of: mesh) }
    var (firstNodes, ranges) = ([Int32(0)], [Range<Int>]())
    for part in parts {
      let first = ranges.last?.upperBound ?? 0
      ranges.append(first..<first + part.raster.tiles.count)
      firstNodes.append(firstNodes[firstNodes.count - 1] + Int32(part.nodes.count))
    }
    (self.charts, tileRanges) = (charts, ranges)
    nodes = Array(joining: parts.map(\.nodes))
    heights = Array(joining: parts.map(\.raster.heights))
    let maps = Parallel.map(parts.count, size: 16) { [firstNodes] chart in
      parts[chart].nodeMap.map { $0 < 0 ? $0 : $0 &+ firstNodes[chart] }
    }
    nodeMaps = maps
    tiles = Array(count: ranges.last?.upperBound ?? 0) { [ranges] tiles in
      Parallel.forEachRange(parts.count, size: 8) { range in
        for chart in range {
          let map = maps[chart]
          for (number, var tile) in zip(ranges[chart], parts[chart].raster.tiles) {
            let (x, y) = (Int(tile.column), Int(tile.row))
            tile.nodes = SIMD4(map[x, y], map[x + 1, y], map[x, y + 1], map[x + 1, y + 1])
            tiles.initializeElement(at: number, to: tile)
          }
        }
      }
    }
  }

  /// The node of a chart that is nearest to a point on it.
  func node(near point: Vector3, inChart chart: Int) -> Int? {
    let corner: Vector2 = charts[chart].texel(of: point) / Float(Chart.tileSide) + 0.5
    let column = Int(corner.x.clamped(to: 0...Float(nodeMaps[chart].width - 1)))
    let node = nodeMaps[chart][
      column, Int(corner.y.clamped(to: 0...Float(nodeMaps[chart].height - 1)))]
    return node < 0 ? nil : Int(node)
  }
}

/// One chart's share of the grid, with its nodes numbered from zero.
private struct Part {
  let raster: ChartRaster
  private(set) var nodes: [Node] = []
  private(set) var nodeMap: Raster<Int32>

  init(_ chart: Chart, number: Int32, of mesh: Mesh) {
    raster = ChartRaster(chart, number: number, of: mesh)
    nodeMap = Raster(width: chart.columns + 1, height: chart.rows + 1, repeating: -1)
    // With a border, so that every corner has four places around it.
    var tileMap = Raster<Int32>(width: chart.columns + 2, height: chart.rows + 2, repeating: -1)
    for (index, tile) in raster.tiles.enumerated() {
      tileMap[Int(tile.column) + 1, Int(tile.row) + 1] = Int32(index)
    }
    nodes.reserveCapacity(nodeMap.pixels.count)
    for y in 0..<nodeMap.height {
      for x in 0..<nodeMap.width {
        let around = SIMD4(
          tileMap[x + 1, y + 1], tileMap[x, y + 1], tileMap[x + 1, y], tileMap[x, y])
        guard around != SIMD4(repeating: -1) else { continue }
        nodeMap[x, y] = Int32(nodes.count)
        nodes.append(node(between: around, of: chart))
      }
    }
  }

  /// A corner beyond the chart's border moves to the nearest texel on the surface. The tiles are
  /// those to its lower right, lower left, upper right and upper left.
  @inline(__always) private func node(between around: SIMD4<Int32>, of chart: Chart) -> Node {
    var (normal, nearest) = (Vector3.zero, (tile: 0, x: 0, y: 0, distanceSquared: Int.max))
    for place in 0..<4 where around[place] >= 0 {
      let (tile, isLeft, isAbove) = (Int(around[place]), place & 1 == 1, place > 1)
      normal += raster.normals[tile]
      var y = 0
      while y < 8, nearest.distanceSquared > 0 {
        let bits = UInt8(truncatingIfNeeded: raster.masks[tile] &>> (8 &* y))
        let x = isLeft ? 7 - bits.leadingZeroBitCount : bits.trailingZeroBitCount
        let (across, down) = (isLeft ? 8 - x : x, isAbove ? 8 - y : y)
        if bits != 0, across * across + down * down < nearest.distanceSquared {
          nearest = (tile, x, y, across * across + down * down)
        }
        y += 1
      }
    }
    let (tile, side) = (raster.tiles[nearest.tile], Chart.tileSide)
    let texel = Vector2(
      Float(Int(tile.column) * side + nearest.x), Float(Int(tile.row) * side + nearest.y))
    let steps = Float(raster.heights[nearest.tile * side + nearest.y][nearest.x])
    var node = Node(
      position: chart.point(
        atTexel: texel + 0.5, heightMeters: tile.lowMeters + steps * tile.stepMeters),
      spacingMeters: chart.texelMeters * Float(side))
    node.normal = normal.normalized
    return node
  }
}
