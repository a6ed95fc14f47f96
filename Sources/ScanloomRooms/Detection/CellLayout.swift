import ScanloomCore

/// The floor cut into cells by every face's line, and by a grid for where the scan just ends.
struct CellLayout {
  /// The grid is this fine, unless that would give it more lines than this.
  private static let (gridStep, mostGridLines) = (0.2, 100.0)
  /// Joining two groups may open the border to a third that was passed over.
  private static let joiningRounds = 3

  let cells: Arrangement
  let areas: [Double]
  /// What each cell gains by being inside, for each square metre.
  let gains: [Double]
  private let faces: [WallFace]

  init(faces: [WallFace], evidence: FloorEvidence) {
    let (along, box) = (evidence.frame, evidence.box)
    let step = max(Self.gridStep, box.size.max() / Self.mostGridLines)
    let lengthwise = stride(from: box.low.y + step, to: box.high.y, by: step).map {
      Line(origin: along.point(at: 0, aside: $0), direction: along.direction)
    }
    let crosswise = stride(from: box.low.x + step, to: box.high.x, by: step).map {
      Line(origin: along.point(at: $0), direction: along.direction.turned)
    }
    let cells = Arrangement(
      box: box.corners.map { along.point(at: $0.x, aside: $0.y) },
      lines: faces.map(\.line) + lengthwise + crosswise)
    let outlines = (0..<cells.cellCount).map(cells.outline)
    (self.cells, self.faces, areas) = (cells, faces, outlines.map(\.signedArea))
    gains = Parallel.map(outlines.count, size: 1024) { evidence.meanGain(of: outlines[$0]) }
  }

  func face(of edge: Arrangement.Edge) -> WallFace? {
    faces.indices.contains(edge.line) ? faces[edge.line] : nil
  }

  func seenLength(of edge: Arrangement.Edge) -> Double {
    face(of: edge).map { $0.seenLength(within: $0.line.span(of: edge.segment)) } ?? 0
  }

  private func borderCost(of edge: Arrangement.Edge) -> Double {
    face(of: edge).map { max(0, FloorEvidence.cost(of: $0.line.span(of: edge.segment), along: $0)) }
      ?? edge.segment.length * FloorEvidence.openCost
  }

  /// The cells that hold the most floor, ceiling, furniture and air within the cheapest border.
  func insideCells() -> [Bool] {
    var totals: [Double] = zip(areas, gains).map { $0 * $1 }
    for edge in cells.edges where edge.outer == nil { totals[edge.inner] -= borderCost(of: edge) }
    var cut = MinimumCut(gains: totals)
    for edge in cells.edges {
      if let outer = edge.outer { cut.link(edge.inner, outer, cost: borderCost(of: edge)) }
    }
    return cut.chosen()
  }

  /// A number for each cell's space, or -1 outside.
  ///
  /// Cells join from the middle of each space outwards, while more of the border between two groups
  /// is open than walled. So rooms are whole before they meet, and a gap does not unite them.
  func spaces(of isInside: [Bool], partedBy isWall: (WallFace) -> Bool) -> [Int] {
    let walls = faces.filter(isWall).flatMap { $0.runs.map($0.line.segment) }
    var groups = CellGroups(count: cells.cellCount)
    let inner = cells.edges.filter { isInside[$0.inner] && $0.outer.map { isInside[$0] } == true }
    for edge in inner {
      let walled = face(of: edge).map(isWall) == true ? seenLength(of: edge) : 0
      groups.addOpenness(edge.segment.length - 2 * walled, between: edge.inner, edge.outer ?? 0)
    }
    let clearances = Parallel.map(inner.count, size: 1024) { index in
      walls.reduce(Double.infinity) { min($0, $1.distance(to: inner[index].segment.middle)) }
    }
    let order = inner.indices.sorted { clearances[$0] > clearances[$1] }
    for _ in 0..<Self.joiningRounds {
      for index in order { groups.joinIfOpen(inner[index].inner, inner[index].outer ?? 0) }
    }
    return isInside.indices.map { isInside[$0] ? groups.root(of: $0) : -1 }
  }
}

/// Groups of cells, and by how much the border between each two is more open than walled.
private struct CellGroups {
  private var sets: DisjointSets
  private var openness: [[Int: Double]]

  init(count: Int) {
    sets = DisjointSets(count: count)
    openness = Array(repeating: [:], count: count)
  }

  mutating func root(of cell: Int) -> Int { sets.root(of: cell) }

  mutating func addOpenness(_ meters: Double, between first: Int, _ second: Int) {
    openness[first][second, default: 0] += meters
    openness[second][first, default: 0] += meters
  }

  mutating func joinIfOpen(_ first: Int, _ second: Int) {
    var (kept, gone) = (root(of: first), root(of: second))
    guard let meters = openness[kept][gone], meters >= 0 else { return }
    if gone < kept { swap(&kept, &gone) }
    sets.join(kept, gone)
    for (neighbor, meters) in openness[gone] {
      openness[neighbor][gone] = nil
      if neighbor != kept { addOpenness(meters, between: kept, neighbor) }
    }
    openness[gone] = [:]
  }
}
