import ScanloomCore

/// A point of the surface at a corner of tiles. Visibility, weights and the broad band of colour are
/// worked out at nodes only, and interpolated over the texels between them.
struct Node {
  var position: Vector3
  var normal: Vector3
  /// The distance to the next node.
  var spacingMeters: Float
}

/// A square of texels of which at least one lies on the surface.
struct Tile {
  static let texelCount = Chart.tileSide * Chart.tileSide

  /// Top left, top right, bottom left, bottom right.
  var nodes: SIMD4<Int32>
  var chart, column, row: Int32

  @inline(__always) static var columns: Lanes { Lanes(0, 1, 2, 3, 4, 5, 6, 7) }

  /// Values at the four nodes, interpolated along a row of texels.
  @inline(__always)
  static func interpolated(_ corners: SIMD4<Float>, row: Int) -> Lanes {
    let down = Float(row) / Float(Chart.tileSide)
    let left: Float = corners[0] + (corners[2] - corners[0]) * down
    let right: Float = corners[1] + (corners[3] - corners[1]) * down
    return columns * ((right - left) / Float(Chart.tileSide)) + left
  }
}

/// The tiles and nodes of all charts.
struct SurfaceGrid {
  let charts: [Chart]
  private(set) var tiles: [Tile] = []
  private(set) var nodes: [Node] = []
  /// For each chart, its part of `tiles`.
  private(set) var tileRanges: [Range<Int>] = []
  /// For each chart, the node at each corner of its tiles, or -1.
  private(set) var nodeMaps: [Raster<Int32>] = []
  /// For each chart, its tiles' rows one tile after another.
  private var heights: [[Lanes]] = []

  init(charts: [Chart], of mesh: Mesh) {
    self.charts = charts
    let parts = Parallel.map(charts.count) { Part(charts[$0], number: Int32($0), of: mesh) }
    for part in parts {
      let firstNode = Int32(nodes.count)
      tileRanges.append(tiles.count..<tiles.count + part.tiles.count)
      for var tile in part.tiles {
        tile.nodes &+= firstNode
        tiles.append(tile)
      }
      nodes += part.nodes
      nodeMaps.append(part.nodeMap.map { $0 < 0 ? $0 : $0 + firstNode })
      heights.append(part.heights)
    }
  }

  /// The rows of a tile's heights, as in `ChartRaster`.
  @inline(__always)
  func heights(ofTile tile: Int) -> ArraySlice<Lanes> {
    let chart = Int(tiles[tile].chart)
    let start = (tile - tileRanges[chart].lowerBound) * Chart.tileSide
    return heights[chart][start..<start + Chart.tileSide]
  }

  /// The node of a chart that is nearest to a point on it.
  func node(near point: Vector3, inChart chart: Int) -> Int? {
    let corner: Vector2 = charts[chart].texel(of: point) / Float(Chart.tileSide) + 0.5
    let map = nodeMaps[chart]
    let column = Int(corner.x.clamped(to: 0...Float(map.width - 1)))
    let node = map[column, Int(corner.y.clamped(to: 0...Float(map.height - 1)))]
    return node < 0 ? nil : Int(node)
  }
}

/// One chart's share of the grid, with its nodes numbered from zero.
private struct Part {
  var tiles: [Tile] = []
  var nodes: [Node] = []
  var nodeMap: Raster<Int32>
  var heights: [Lanes] = []

  init(_ chart: Chart, number: Int32, of mesh: Mesh) {
    let raster = ChartRaster(chart, of: mesh)
    let side = Chart.tileSide
    nodeMap = Raster(width: chart.columns + 1, height: chart.rows + 1, repeating: -1)
    heights.reserveCapacity(raster.tileNormals.pixels.count { $0 != .zero } * side)
    for row in 0..<chart.rows {
      for column in 0..<chart.columns where raster.tileNormals[column, row] != .zero {
        var tile = Tile(nodes: .zero, chart: number, column: Int32(column), row: Int32(row))
        for corner in 0..<4 {
          let (x, y) = (column + corner % 2, row + corner / 2)
          if nodeMap[x, y] < 0 {
            nodeMap[x, y] = Int32(nodes.count)
            nodes.append(Self.node(column: x, row: y, of: chart, raster: raster))
          }
          tile.nodes[corner] = nodeMap[x, y]
          nodes[Int(nodeMap[x, y])].normal += raster.tileNormals[column, row]
        }
        tiles.append(tile)
        for y in row * side..<(row + 1) * side {
          let start = y * raster.heights.width + column * side
          var lanes = Lanes.zero
          for lane in 0..<side { lanes[lane] = raster.heights.pixels[start + lane] }
          heights.append(lanes)
        }
      }
    }
    for index in nodes.indices { nodes[index].normal = nodes[index].normal.normalized }
  }

  /// A corner beyond the chart's border moves to the nearest texel on the surface.
  private static func node(column: Int, row: Int, of chart: Chart, raster: ChartRaster) -> Node {
    let side = Chart.tileSide
    let (cornerX, cornerY) = (column * side, row * side)
    var nearest = (x: cornerX, y: cornerY, distanceSquared: Int.max)
    for reach in [1, side] where nearest.distanceSquared == .max {
      for y in max(cornerY - reach, 0)..<min(cornerY + reach, raster.heights.height) {
        for x in max(cornerX - reach, 0)..<min(cornerX + reach, raster.heights.width) {
          let distanceSquared = (x - cornerX) * (x - cornerX) + (y - cornerY) * (y - cornerY)
          if distanceSquared < nearest.distanceSquared, !raster.heights[x, y].isNaN {
            nearest = (x, y, distanceSquared)
          }
        }
      }
    }
    let position = chart.point(
      atTexel: Vector2(Float(nearest.x) + 0.5, Float(nearest.y) + 0.5),
      heightMeters: raster.heights[nearest.x, nearest.y])
    return Node(position: position, normal: .zero, spacingMeters: chart.texelMeters * Float(side))
  }
}
