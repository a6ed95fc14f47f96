import ScanloomCore

// These work on a completed surface, whose densities say which vertices are guesses.

extension Mesh {
  /// Rounds of smoothing for guessed surface and for the line of a border.
  private static let (guessRounds, borderRounds) = (4, 6)
  /// A border is drawn where the smoothed share of known surface is this.
  private static let borderLevel: Float = 0.5
  /// What sticks out of a border by more edges than this is a thin part. Its share is set just
  /// above the border's, so that it gets no skirt.
  private static let (toothHops, thinMargin): (Int, Float) = (3, 0.05)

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
    clip(toPositive: keeps.map { $0.x - Self.borderLevel })
  }

  /// Keeps the surface on which `values`, one for each vertex, are positive, and cuts the faces
  /// that they change sign in. The mesh has no normals and no texture.
  private mutating func clip(toPositive values: [Float]) {
    var (cuts, kept) = (KeyIndex(), [Triangle]())
    kept.reserveCapacity(triangles.count)
    func cut(_ inner: UInt32, _ outer: UInt32) -> UInt32 {
      let number = values.count + cuts.insert(UInt64(inner) << 32 | UInt64(outer))
      if number == positions.count {
        let (from, to) = (Int(inner), Int(outer))
        // Never right at an end, which would leave a face with no area.
        let share = (values[from] / (values[from] - values[to])).clamped(to: 0.05...0.95)
        positions.append(positions[from] + (positions[to] - positions[from]) * share)
        densities.append(densities[from])
        if !colors.isEmpty { colors.append(colors[from]) }
      }
      return UInt32(number)
    }
    for face in triangles {
      let (first, second, third) = (values[Int(face.x)], values[Int(face.y)], values[Int(face.z)])
      guard max(first, second, third) > 0 else { continue }
      guard min(first, second, third) <= 0 else {
        kept.append(face)
        continue
      }
      func isInside(_ corner: Int) -> Bool { values[Int(face[corner % 3])] > 0 }
      let last = (0..<3).first { isInside($0) && !isInside($0 + 1) } ?? 0
      let (a, b, c) = (face[last], face[(last + 1) % 3], face[(last + 2) % 3])
      if isInside(last + 2) {
        kept += [Triangle(a, cut(a, b), c), Triangle(c, cut(a, b), cut(c, b))]
      } else {
        kept.append(Triangle(a, cut(a, b), cut(a, c)))
      }
    }
    triangles = kept
  }
}
