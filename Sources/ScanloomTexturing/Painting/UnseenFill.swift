import ScanloomCore
import ScanloomMeshEditing

/// Colours the nodes that no photograph saw, by spreading their neighbours' colours along the
/// surface. Colour crosses a crease only to reach a part that has none of its own, so the floor
/// under a red box stays the colour of the floor.
struct UnseenFill {
  /// The last lane is 1, or all are zero for no colour.
  typealias Color = SIMD4<Float>
  private typealias Link = (node: Int32, weight: Float)

  /// The weight of a link between normals about 25° apart.
  private static let creaseWeight: Float = 0.45

  /// Points are compared this far out along their normals, which parts those that face differently.
  private static let facingMeters: Float = 8
  /// A node passes its colour through an object if it has this share of the usual quality.
  private static let donorShare: Float = 0.3
  private static let (exchanges, roundsPerExchange) = (5, 6)

  private let nodes: [Node]
  private let unseen: [Int]
  private var colors: [Color]
  /// Node after node. Only unseen nodes have any.
  private let links: [Link]
  private let firstLinks: [UInt32]

  /// `known` with every gap filled. `qualities` are those of the nodes' best sightings.
  ///
  /// What is unseen on a cut-out object is mostly the back of what was seen, so there the colours
  /// come straight through it, and not round its edges.
  static func completing(
    _ known: [Color], qualities: [Float], on grid: SurfaceGrid, of mesh: Mesh,
    adjacency: FaceAdjacency, isCutOut: Bool = false
  ) -> [Color] {
    var fill = UnseenFill(
      known, nodes: grid.nodes,
      pairs: Array(
        joining: pairsWithinCharts(of: grid, known: known)
          + pairsAcrossCharts(of: grid, mesh: mesh, adjacency: adjacency, known: known)))
    fill.retreatFromFringe(grid, qualities: qualities)
    if isCutOut {
      let least = Self.donorShare * qualities.filter { $0 > 0 }.roughQuantile(0.5)
      fill.colorIslands(facingMeters: 0) { qualities[$0] >= least }
    } else {
      fill.spread(minWeight: creaseWeight)
      fill.spread(minWeight: 0)
      fill.colorIslands(facingMeters: facingMeters) { _ in true }
    }
    fill.smooth()
    return Parallel.map(known.count, size: 1 << 14) { [colors = fill.colors] in
      known[$0].w > 0 ? known[$0] : colors[$0].w > 0 ? colors[$0] : Color(RGBA.neutral.levels, 1)
    }
  }

  /// Each of `pairs` is an unseen node and a neighbour.
  private init(_ known: [Color], nodes: [Node], pairs: [SIMD2<Int32>]) {
    (self.nodes, colors) = (nodes, known)
    unseen = known.indices.filter { known[$0].w == 0 }
    let byNode = Buckets(keys: pairs.map { UInt32($0.x) }, keyCount: nodes.count)
    firstLinks = byNode.starts
    links = Parallel.map(pairs.count, size: 1 << 14) {
      let pair = pairs[Int(byNode.members[$0])]
      let cosine = max(nodes[Int(pair.x)].normal.dot(nodes[Int(pair.y)].normal), 0)
      let fourth = (cosine * cosine) * (cosine * cosine)
      return (pair.y, fourth * fourth + 0.003)
    }
  }

  @inline(__always) private func places(ofLinksFrom node: Int) -> Range<Int> {
    Int(firstLinks[node])..<Int(firstLinks[node + 1])
  }

  @inline(__always)
  private static func link(
    _ first: Int32, _ second: Int32, known: [Color], in pairs: inout [SIMD2<Int32>]
  ) {
    if known[Int(first)].w == 0 { pairs.append(SIMD2(first, second)) }
    if known[Int(second)].w == 0 { pairs.append(SIMD2(second, first)) }
  }

  private static func pairsWithinCharts(of grid: SurfaceGrid, known: [Color]) -> [[SIMD2<Int32>]] {
    Parallel.mapRanges(grid.nodeMaps.count, size: 8) { charts in
      var pairs: [SIMD2<Int32>] = []
      for map in grid.nodeMaps[charts] {
        for y in 0..<map.height {
          for x in 0..<map.width where map[x, y] >= 0 {
            if x > 0, map[x - 1, y] >= 0 {
              link(map[x, y], map[x - 1, y], known: known, in: &pairs)
            }
            if y > 0, map[x, y - 1] >= 0 {
              link(map[x, y], map[x, y - 1], known: known, in: &pairs)
            }
          }
        }
      }
      return pairs
    }
  }

  private static func pairsAcrossCharts(
    of grid: SurfaceGrid, mesh: Mesh, adjacency: FaceAdjacency, known: [Color]
  ) -> [[SIMD2<Int32>]] {
    var faceCharts = [Int](repeating: -1, count: mesh.triangles.count)
    for (number, chart) in grid.charts.enumerated() {
      for face in chart.faces { faceCharts[Int(face)] = number }
    }
    return Parallel.mapRanges(faceCharts.count, size: 4096) { [faceCharts] faces in
      var pairs: [SIMD2<Int32>] = []
      for face in faces {
        for corner in 0..<3 {
          let (chart, other) = (
            faceCharts[face], faceCharts[adjacency.neighbor(of: face, across: corner)]
          )
          guard other >= 0, other < chart else { continue }
          let start = mesh.positions[Int(mesh.triangles[face][corner])]
          let edge = mesh.positions[Int(mesh.triangles[face][(corner + 1) % 3])] - start
          let texelMeters = min(grid.charts[chart].texelMeters, grid.charts[other].texelMeters)
          let count =
            Int((edge.length / texelMeters / Float(Chart.tileSide)).clamped(to: 0...4096)) + 1
          for step in 0..<count {
            let point: Vector3 = start + edge * ((Float(step) + 0.5) / Float(count))
            guard let first = grid.node(near: point, inChart: chart),
              let second = grid.node(near: point, inChart: other)
            else { continue }
            link(Int32(first), Int32(second), known: known, in: &pairs)
          }
        }
      }
      return pairs
    }
  }

  /// The last nodes to be seen lie near an outline, and are tinged by what is beyond it. Each
  /// passes on the colour of the best seen nodes near it instead of its own.
  private mutating func retreatFromFringe(_ grid: SurfaceGrid, qualities: [Float]) {
    var isFringe = [Bool](repeating: false, count: nodes.count)
    for link in links { isFringe[Int(link.node)] = true }
    let changes = Parallel.mapRanges(grid.nodeMaps.count, size: 8) { [colors, isFringe] charts in
      var changes: [(node: Int, color: Color)] = []
      for map in grid.nodeMaps[charts] {
        for (place, number) in map.pixels.enumerated()
        where number >= 0 && isFringe[Int(number)] && colors[Int(number)].w > 0 {
          let (row, column) = place.quotientAndRemainder(dividingBy: map.width)
          var sum = Color.zero
          for y in max(row - 3, 0)..<min(row + 4, map.height) {
            for x in max(column - 3, 0)..<min(column + 4, map.width) where map[x, y] >= 0 {
              let other = Int(map[x, y])
              let ratio = qualities[other] / qualities[Int(number)]
              sum += colors[other] * (ratio * ratio * (isFringe[other] ? 0.02 : 1))
            }
          }
          changes.append((Int(number), sum / sum.w))
        }
      }
      return changes
    }
    for (node, color) in changes.joined() { colors[node] = color }
  }

  /// Advances from the coloured nodes one ring at a time.
  private mutating func spread(minWeight: Float) {
    var candidates = unseen.filter { colors[$0].w == 0 }
    var lastRing = [Int32](repeating: 0, count: nodes.count)
    var ring: Int32 = 0
    while !candidates.isEmpty {
      ring += 1
      let reached = candidates.compactMap { node -> (Int, Color)? in
        let sum = sumAround(node, minWeight: minWeight)
        return sum.w > 0 ? (node, sum / sum.w) : nil
      }
      for (node, color) in reached { colors[node] = color }
      candidates.removeAll(keepingCapacity: true)
      for (node, _) in reached {
        for next in places(ofLinksFrom: node).lazy.map({ [links] in Int(links[$0].node) })
        where colors[next].w == 0 && lastRing[next] < ring {
          lastRing[next] = ring
          candidates.append(next)
        }
      }
    }
  }

  @inline(__always) private func sumAround(_ node: Int, minWeight: Float) -> Color {
    var sum = Color.zero
    for place in places(ofLinksFrom: node) where links[place].weight >= minWeight {
      sum += colors[Int(links[place].node)] * links[place].weight
    }
    return sum
  }

  /// A piece of the mesh that nothing saw takes the nearest colour that faces the same way, so a
  /// floor under a cupboard takes the floor's.
  private mutating func colorIslands(facingMeters: Float, isDonor: (Int) -> Bool) {
    let islands = unseen.filter { colors[$0].w == 0 }
    guard !islands.isEmpty else { return }
    let colored = colors.indices.filter { colors[$0].w > 0 && isDonor($0) }
    let donors = stride(from: 0, to: colored.count, by: colored.count / 20_000 + 1).map {
      colored[$0]
    }
    func place(_ node: Int) -> Vector3 {
      nodes[node].position + nodes[node].normal * facingMeters
    }
    let tree = KDTree(donors.map(place))
    let nearest = Parallel.map(islands.count, size: 256) { tree.nearest(to: place(islands[$0])) }
    for case (let node, let donor?) in zip(islands, nearest) {
      colors[node] = colors[donors[donor.index]]
    }
  }

  /// Spreading leaves streaks, which diffusion evens out. Tasks see each other's colours as they
  /// were before their last few rounds.
  private mutating func smooth() {
    for _ in 0..<Self.exchanges {
      let parts = Parallel.mapRanges(unseen.count, size: 4096) { [self] range -> [Color] in
        let first = unseen[range.lowerBound]
        var own = Array(colors[first...unseen[range.upperBound - 1]])
        own.withUnsafeMutableBufferPointer { own in
          for _ in 0..<Self.roundsPerExchange {
            for node in unseen[range] {
              var sum = Color.zero
              for place in places(ofLinksFrom: node) {
                let (other, weight) = (Int(links[place].node), links[place].weight)
                sum +=
                  (own.indices.contains(other - first) ? own[other - first] : colors[other])
                  * weight
              }
              if sum.w > 0 { own[node - first] = sum / sum.w }
            }
          }
        }
        return unseen[range].map { own[$0 - first] }
      }
      for (node, color) in zip(unseen, parts.joined()) { colors[node] = color }
    }
  }
}
