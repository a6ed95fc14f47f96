import ScanloomCore

/// Colours the nodes that no photograph saw, by spreading their neighbours' colours along the
/// surface. Colour crosses a crease only to reach a part that has none of its own, so the floor
/// under a red box stays the colour of the floor.
struct UnseenFill {
  private typealias Link = (node: Int32, weight: Float)

  /// The weight of a link between normals about 25° apart.
  private static let creaseWeight: Float = 0.45

  /// Points are compared this far out along their normals, which parts those that face differently.
  private static let facingMeters: Float = 8
  /// A node passes its colour through an object if it has this share of the usual quality.
  private static let donorShare: Float = 0.3

  private let nodes: [Node]
  private let unseen: [Int]
  private var colors: [Vector3?]
  /// Only unseen nodes have any.
  private var links: [[Link]]

  /// `known` with every gap filled. `qualities` are those of the nodes' best sightings.
  ///
  /// What is unseen on a cut-out object is mostly the back of what was seen, so there the colours
  /// come straight through it, and not round its edges.
  static func completing(
    _ known: [Vector3?], qualities: [Float], on grid: SurfaceGrid, of mesh: Mesh,
    adjacency: FaceAdjacency, isCutOut: Bool = false
  ) -> [Vector3] {
    var fill = UnseenFill(known, nodes: grid.nodes)
    fill.linkWithinCharts(grid)
    fill.linkAcrossCharts(grid, mesh: mesh, adjacency: adjacency)
    fill.retreatFromFringe(grid, qualities: qualities)
    if isCutOut {
      let least = Self.donorShare * qualities.filter { $0 > 0 }.roughQuantile(0.5)
      fill.colorIslands(facingMeters: 0) { qualities[$0] >= least }
    } else {
      fill.spread(minWeight: creaseWeight)
      fill.spread(minWeight: 0)
      fill.colorIslands(facingMeters: facingMeters) { _ in true }
    }
    return zip(known, fill.smoothed()).map { $0 ?? $1 }
  }

  private init(_ known: [Vector3?], nodes: [Node]) {
    (self.nodes, colors) = (nodes, known)
    unseen = known.indices.filter { known[$0] == nil }
    links = Array(repeating: [], count: nodes.count)
  }

  @inline(__always)
  private mutating func link(_ first: Int, _ second: Int) {
    guard colors[first] == nil || colors[second] == nil else { return }
    let weight = pow(max(nodes[first].normal.dot(nodes[second].normal), 0), 8) + 0.003
    if colors[first] == nil { links[first].append((Int32(second), weight)) }
    if colors[second] == nil { links[second].append((Int32(first), weight)) }
  }

  private mutating func linkWithinCharts(_ grid: SurfaceGrid) {
    for map in grid.nodeMaps {
      for y in 0..<map.height {
        for x in 0..<map.width where map[x, y] >= 0 {
          if x > 0, map[x - 1, y] >= 0 { link(Int(map[x, y]), Int(map[x - 1, y])) }
          if y > 0, map[x, y - 1] >= 0 { link(Int(map[x, y]), Int(map[x, y - 1])) }
        }
      }
    }
  }

  private mutating func linkAcrossCharts(_ grid: SurfaceGrid, mesh: Mesh, adjacency: FaceAdjacency)
  {
    var faceCharts = [Int](repeating: -1, count: mesh.triangles.count)
    for (number, chart) in grid.charts.enumerated() {
      for face in chart.faces { faceCharts[Int(face)] = number }
    }
    for (face, chart) in faceCharts.enumerated() {
      for corner in 0..<3 {
        let other = faceCharts[adjacency.neighbor(of: face, across: corner)]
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
          link(first, second)
        }
      }
    }
  }

  /// The last nodes to be seen lie near an outline, and are tinged by what is beyond it. Each
  /// passes on the colour of the best seen nodes near it instead of its own.
  private mutating func retreatFromFringe(_ grid: SurfaceGrid, qualities: [Float]) {
    var isFringe = [Bool](repeating: false, count: nodes.count)
    for link in unseen.lazy.flatMap({ [links] in links[$0] }) { isFringe[Int(link.node)] = true }
    let known = colors
    for map in grid.nodeMaps {
      for (place, number) in map.pixels.enumerated()
      where number >= 0 && isFringe[Int(number)] && known[Int(number)] != nil {
        let (row, column) = place.quotientAndRemainder(dividingBy: map.width)
        var (sum, total): (Vector3, Float) = (.zero, 0)
        for y in max(row - 3, 0)..<min(row + 4, map.height) {
          for x in max(column - 3, 0)..<min(column + 4, map.width) where map[x, y] >= 0 {
            let other = Int(map[x, y])
            guard let color = known[other] else { continue }
            let ratio = qualities[other] / qualities[Int(number)]
            let weight = ratio * ratio * (isFringe[other] ? 0.02 : 1)
            sum += color * weight
            total += weight
          }
        }
        colors[Int(number)] = sum / total
      }
    }
  }

  /// Advances from the coloured nodes one ring at a time.
  private mutating func spread(minWeight: Float) {
    var candidates = unseen.filter { colors[$0] == nil }
    var lastRing = [Int32](repeating: 0, count: nodes.count)
    var ring: Int32 = 0
    while !candidates.isEmpty {
      ring += 1
      let reached = candidates.compactMap { node in
        meanAround(node, minWeight: minWeight).map { (node: node, color: $0) }
      }
      for (node, color) in reached { colors[node] = color }
      candidates.removeAll(keepingCapacity: true)
      for (node, _) in reached {
        for link in links[node]
        where colors[Int(link.node)] == nil && lastRing[Int(link.node)] < ring {
          lastRing[Int(link.node)] = ring
          candidates.append(Int(link.node))
        }
      }
    }
  }

  @inline(__always)
  private func meanAround(_ node: Int, minWeight: Float) -> Vector3? {
    var (sum, weight): (Vector3, Float) = (.zero, 0)
    for link in links[node] where link.weight >= minWeight {
      guard let color = colors[Int(link.node)] else { continue }
      sum += color * link.weight
      weight += link.weight
    }
    return weight > 0 ? sum / weight : nil
  }

  /// A piece of the mesh that nothing saw takes the nearest colour that faces the same way, so a
  /// floor under a cupboard takes the floor's.
  private mutating func colorIslands(facingMeters: Float, isDonor: (Int) -> Bool) {
    let islands = unseen.filter { colors[$0] == nil }
    guard !islands.isEmpty else { return }
    let colored = colors.indices.filter { colors[$0] != nil && isDonor($0) }
    let donors = stride(from: 0, to: colored.count, by: colored.count / 20_000 + 1).map {
      colored[$0]
    }
    func place(_ node: Int) -> Vector3 {
      nodes[node].position + nodes[node].normal * facingMeters
    }
    let tree = KDTree(donors.map(place))
    for node in islands {
      colors[node] = tree.nearest(to: place(node)).flatMap { colors[donors[$0.index]] }
    }
  }

  /// Spreading leaves streaks, which diffusion evens out.
  private mutating func smoothed() -> [Vector3] {
    for _ in 0..<30 {
      for node in unseen { colors[node] = meanAround(node, minWeight: 0) ?? colors[node] }
    }
    return colors.map { $0 ?? RGBA.neutral.levels }
  }
}
