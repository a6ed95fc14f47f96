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
    graph.diffuse(
      &positions, at: densities.indices.filter { densities[$0] == 0 }, rounds: Self.guessRounds)
    guard !colors.isEmpty else { return }
    let spread = graph.spread(from: graph.rim { colors[$0].a > 0 }) { densities[$0] < 1 }
    var levels = colors.map { $0.a > 0 ? $0.levels : RGBA.neutral.levels }
    for (vertex, from) in spread { levels[vertex] = levels[from] }
    graph.diffuse(&levels, at: spread.map(\.vertex), rounds: Self.guessRounds)
    colors = levels.map(RGBA.init(levels:))
  }

  /// Cuts the guessed surface away along smooth lines, except where it spans a gap of at most
  /// twice `bridgeHops` edges, or closes a hole with at most `holeVertices` vertices beyond that.
  /// Smoothing would wear away a thin part with the teeth of a border, unless it `keepsThinParts`.
  mutating func trimGuesses(
    _ graph: VertexGraph, bridgeHops: Int, holeVertices: Int, keepsThinParts: Bool
  ) {
    func isGuess(_ vertex: Int) -> Bool { densities[vertex] == 0 }
    var isFar = densities.map { $0 == 0 }
    let known = graph.rim { !isGuess($0) }
    for (vertex, _) in graph.spread(from: known, hops: bridgeHops, through: isGuess) {
      isFar[vertex] = false
    }
    for vertex in graph.borderVertices { isFar[vertex] = true }
    var isVisited = isFar.map { !$0 }
    let isBorder = Set(graph.borderVertices)
    var far: [Int] = []
    for seed in isFar.indices where !isVisited[seed] {
      let start = far.count
      var next = start
      far.append(seed)
      isVisited[seed] = true
      while next < far.count {
        graph.forEachNeighbor(of: far[next]) {
          if !isVisited[$0] { far.append($0) }
          isVisited[$0] = true
        }
        next += 1
      }
      if far.count - start <= holeVertices, !far[start...].contains(where: isBorder.contains) {
        far.removeLast(far.count - start)
      }
    }

    var keeps = [Vector3](repeating: .one, count: positions.count)
    let dropped =
      far + graph.spread(from: far, hops: bridgeHops + 1, through: isGuess).map(\.vertex)
    for vertex in dropped { keeps[vertex] = .zero }
    let inside = graph.spread(from: dropped, hops: 4) { _ in true }.map(\.vertex)
    let outside = graph.spread(from: inside, hops: 4) { keeps[$0] == .zero && !isFar[$0] }.map(
      \.vertex)
    graph.diffuse(&keeps, at: inside + outside, rounds: Self.borderRounds)
    if keepsThinParts {
      func isWorn(_ vertex: Int) -> Bool {
        densities[vertex] == 1 && keeps[vertex].x <= Self.borderLevel
      }
      let standing = graph.rim { keeps[$0].x > Self.borderLevel }
      let teeth = Set(
        graph.spread(from: standing, hops: Self.toothHops, through: isWorn).map(\.vertex))
      let thin = inside.filter { isWorn($0) && !teeth.contains($0) }
      for vertex in thin
        + graph.spread(from: thin, hops: Self.toothHops + 1, through: isWorn).map(\.vertex)
      {
        keeps[vertex] = .one * (Self.borderLevel + Self.thinMargin)
      }
    }
    clip(toPositive: keeps.map { $0.x - Self.borderLevel }, minShare: Self.minCutShare)
  }
}
