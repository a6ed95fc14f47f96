import ScanloomCore
import ScanloomMeshEditing

// These work on a completed surface, whose densities say which vertices are guesses.

extension Mesh {
  /// Rounds of smoothing for guessed surface and for the line of a border.
  private static let (guessRounds, borderRounds) = (4, 6)
  /// A border is drawn where the smoothed share of known surface is this.
  private static let borderLevel: Float = 0.5
  /// What sticks out of a border by more edges than this is a thin part. Its share is set just
  /// above the border's, so that it gets no skirt.
  private static let (toothHops, thinMargin): (Int, Float) = (3, 0.05)
  private static let minCutShare: Float = 0.05

  /// Evens out the guessed surface, and gives all that was not measured the colours around it.
  mutating func blendGuesses(_ graph: VertexGraph) {
    let guesses = Parallel.filter(densities.count) { [densities] in densities[$0] == 0 }
    graph.diffuse(&positions, at: guesses, rounds: Self.guessRounds)
    guard !colors.isEmpty else { return }
    let spread = graph.spread(from: graph.rim { colors[$0].a > 0 }) { densities[$0] < 1 }
    var levels = colors.map { $0.a > 0 ? $0.levels : RGBA.neutral.levels }
    for (vertex, from) in spread { levels[vertex] = levels[from] }
    graph.diffuse(&levels, at: spread.map(\.vertex), rounds: Self.guessRounds)
    colors = levels.map(RGBA.init(levels:))
  }

  /// Blends the guesses, and cuts them away along smooth lines, except where they span a gap of at
  /// most twice `bridgeHops` edges, or close a hole with at most `holeVertices` vertices beyond that.
  /// Smoothing would wear away a thin part with the teeth of a border, unless it `keepsThinParts`.
  mutating func trimGuesses(bridgeHops: Int, holeVertices: Int, keepsThinParts: Bool) {
    let (graph, densities) = (VertexGraph(self), densities)
    let (levels, _) = Parallel.both(
      {
        Self.keptLevels(
          graph, densities: densities, bridgeHops: bridgeHops, holeVertices: holeVertices,
          keepsThinParts: keepsThinParts)
      }, { blendGuesses(graph) })
    clip(toPositive: levels, minShare: Self.minCutShare)
  }

  /// For each vertex, how far inside the border it lies.
  private static func keptLevels(
    _ graph: VertexGraph, densities: [Float], bridgeHops: Int, holeVertices: Int,
    keepsThinParts: Bool
  ) -> [Float] {
    func isGuess(_ vertex: Int) -> Bool { densities[vertex] == 0 }
    var isFar = Parallel.map(densities.count, size: 1 << 16, isGuess)
    let known = graph.rim { !isGuess($0) }
    for (vertex, _) in graph.spread(from: known, hops: bridgeHops, through: isGuess) {
      isFar[vertex] = false
    }
    for vertex in graph.borderVertices { isFar[vertex] = true }
    var keeps = Parallel.map(isFar.count, size: 1 << 16) { [isFar] in isFar[$0] ? 0 : Float(1) }
    for vertex in holes(in: isFar, of: graph, maxVertices: holeVertices) { keeps[vertex] = 1 }
    let fringe = graph.spread(from: graph.rim { keeps[$0] == 0 }, hops: bridgeHops + 1) {
      isGuess($0) && keeps[$0] > 0
    }
    for (vertex, _) in fringe { keeps[vertex] = 0 }
    let inside = graph.spread(from: graph.rim { keeps[$0] == 0 }, hops: 4) { keeps[$0] > 0 }.map(
      \.vertex)
    let outside = graph.spread(from: inside, hops: 4) { keeps[$0] == 0 && !isFar[$0] }.map(
      \.vertex)
    graph.diffuse(&keeps, at: inside + outside, rounds: Self.borderRounds)
    if keepsThinParts {
      func isWorn(_ vertex: Int) -> Bool {
        densities[vertex] == 1 && keeps[vertex] <= Self.borderLevel
      }
      let standing = graph.rim { keeps[$0] > Self.borderLevel }
      let teeth = Set(
        graph.spread(from: standing, hops: Self.toothHops, through: isWorn).map(\.vertex))
      let thin = inside.filter { isWorn($0) && !teeth.contains($0) }
      for vertex in thin
        + graph.spread(from: thin, hops: Self.toothHops + 1, through: isWorn).map(\.vertex)
      {
        keeps[vertex] = Self.borderLevel + Self.thinMargin
      }
    }
    return Parallel.map(keeps.count, size: 1 << 16) { [keeps] in keeps[$0] - Self.borderLevel }
  }

  /// The vertices of those far parts that are small, and reach no border. A search ends as soon as it
  /// finds its part too large, so the inside of a large one is never visited.
  private static func holes(in isFar: [Bool], of graph: VertexGraph, maxVertices: Int) -> [Int] {
    let (unvisited, border): (Int32, Int32) = (0, -1)
    var searches = [Int32](repeating: unvisited, count: isFar.count)
    for vertex in graph.borderVertices { searches[vertex] = border }
    var (found, search) = ([Int](), unvisited)
    for seed in graph.rim(of: { isFar[$0] }) where searches[seed] == unvisited {
      let start = found.count
      var (next, isHole) = (start, true)
      search += 1
      searches[seed] = search
      found.append(seed)
      while isHole, next < found.count {
        graph.forEachNeighbor(of: found[next]) {
          guard isFar[$0], searches[$0] != search else { return }
          // What an earlier search has visited, and yet joins this, was no hole.
          guard searches[$0] == unvisited else {
            isHole = false
            return
          }
          searches[$0] = search
          found.append($0)
        }
        (next, isHole) = (next + 1, isHole && found.count - start <= maxVertices)
      }
      if !isHole { found.removeLast(found.count - start) }
    }
    return found
  }
}
