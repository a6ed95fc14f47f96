import ScanloomCore

/// A piece of a room's border.
struct Side {
  var segment: Segment
  /// False where the border only marks the end of the scan.
  var isWall: Bool
  /// Where its samples lie, if it was turned from there to be square.
  var fitted: Line?
}

/// A room as the cells between the lines of wall faces, before its border is tidied.
struct RoomRegion {
  static let minArea = 1.0
  /// A space with less than this seen of its floor or ceiling was glimpsed, and not entered. So was
  /// a small one with less than this seen of its walls.
  private static let leastSeenShare = 0.6, smallArea = 6.0

  /// The outer border, then the border of each island.
  let loops: [[Side]]

  static func all(in storey: StoreyScan, faces: [WallFace]) -> [RoomRegion] {
    let layout = CellLayout(storey: storey, faces: faces)
    let labels = layout.roomLabels(isInside: layout.insideCells())
    var areas = [Double](repeating: 0, count: labels.count)
    var seenAreas = areas
    for (cell, label) in labels.enumerated() where label >= 0 {
      let outline = layout.cells.outline(ofCell: cell)
      areas[label] += outline.signedArea
      seenAreas[label] += outline.signedArea * layout.cover.share(of: outline)
    }
    let largest = areas.max() ?? 0
    return areas.indices.filter { areas[$0] > minArea }.compactMap { label in
      guard areas[label] == largest || seenAreas[label] > leastSeenShare * areas[label] else {
        return nil
      }
      let borders = layout.cells.borders { labels[$0] == label }
      let edges = borders.joined()
      guard
        areas[label] == largest || areas[label] > smallArea
          || edges.reduce(
            0, { $0 + layout.seenLength(of: $1) - leastSeenShare * $1.segment.length }) > 0
      else { return nil }
      // Ground seen through a window is bounded only by the backs of other rooms' faces.
      let own = borders.joined().filter { edge in
        edge.outer.map { labels[$0] < 0 || areas[labels[$0]] <= minArea } ?? true
      }
      let hasOwnWall = own.reduce(0) { $0 + layout.seenLength(of: $1) } > 1
      // The smaller a space, the more of its walls it must show to count as a room.
      let area = areas[label]
      let minWallShare = area == largest ? 0.25 : area > smallArea ? 0.5 : area > 2 ? 0.65 : 0.85
      return RoomRegion(borders.map(layout.sides), minWallShare: hasOwnWall ? minWallShare : 0.85)
    }
  }

  /// Nil for the inside of a wall, and for what was only glimpsed through a door or window.
  private init?(_ borders: [[Side]], minWallShare: Double) {
    func area(_ loop: [Side]) -> Double { loop.map(\.segment.start).signedArea }
    func length(_ sides: [Side]) -> Double { sides.reduce(0) { $0 + $1.segment.length } }
    func wallShare(_ loop: [Side]) -> Double { length(loop.filter(\.isWall)) / length(loop) }
    guard let outer = borders.max(by: { area($0) < area($1) }),
      area(outer) / length(outer) > 0.22, wallShare(outer) > minWallShare
    else { return nil }
    loops = [outer] + borders.filter { area($0) < -0.04 && wallShare($0) > 0.75 }
  }
}

/// The floor cut into cells by every face's line, and by a grid for where the scan just ends.
private struct CellLayout {
  /// A square metre with level surface over it gains 1 by being inside; one without loses this.
  private static let unseenLoss = 0.2
  /// What a metre of border costs: on a face, on its line close by, and anywhere else.
  private static let faceCost = 0.01, nearFaceCost = 0.1, openCost = 0.25

  let cells: Arrangement
  private let faces: [WallFace]
  let cover: LevelCover

  init(storey: StoreyScan, faces: [WallFace]) {
    self.faces = faces
    cover = LevelCover(storey)
    let along = faces[0].line
    let ends = faces.map { $0.line.segment($0.span) }.flatMap { [$0.start, $0.end] }
    let floor = storey.samples.filter { $0.isLevel && abs($0.height) < 0.1 }.map(\.point)
    let box = Rectangle(around: (ends + floor).map(along.local), margin: 0.73)
    let step = max(0.2, box.size.max() / 100)
    let lengthwise = stride(from: box.low.y + step, to: box.high.y, by: step).map {
      Line(origin: along.point(at: 0, aside: $0), direction: along.direction)
    }
    let crosswise = stride(from: box.low.x + step, to: box.high.x, by: step).map {
      Line(origin: along.point(at: $0), direction: along.direction.turned)
    }
    let corners = [box.low, Point(box.high.x, box.low.y), box.high, Point(box.low.x, box.high.y)]
    cells = Arrangement(
      box: corners.map { along.point(at: $0.x, aside: $0.y) },
      lines: faces.map(\.line) + lengthwise + crosswise)
  }

  private func face(of edge: Arrangement.Edge) -> WallFace? {
    faces.indices.contains(edge.line) ? faces[edge.line] : nil
  }

  func seenLength(of edge: Arrangement.Edge) -> Double {
    face(of: edge).map { $0.seenLength(within: $0.line.span(of: edge.segment)) } ?? 0
  }

  private func borderCost(of edge: Arrangement.Edge) -> Double {
    let length = edge.segment.length
    guard let face = face(of: edge) else { return length * Self.openCost }
    let (stretch, reach) = (face.line.span(of: edge.segment), min(1.5, face.seenLength))
    let near = stretch.overlap(
      with: (face.span.lowerBound - reach)...(face.span.upperBound + reach))
    let seen = min(seenLength(of: edge), near)
    let unseen: Double = (near - seen) * Self.nearFaceCost + (length - near) * Self.openCost
    return max(0, seen * Self.faceCost + unseen)
  }

  /// The cells that hold the most floor, ceiling and furniture within the cheapest border.
  func insideCells() -> [Bool] {
    var gains: [Double] = (0..<cells.cellCount).map { cell in
      let outline = cells.outline(ofCell: cell)
      let share = cover.share(of: outline)
      return outline.signedArea * (share - (1 - share) * Self.unseenLoss)
    }
    for edge in cells.edges where edge.outer == nil { gains[edge.inner] -= borderCost(of: edge) }
    var cut = MinimumCut(gains: gains)
    for edge in cells.edges {
      if let outer = edge.outer { cut.link(edge.inner, outer, cost: borderCost(of: edge)) }
    }
    return cut.chosen()
  }

  /// A number for each cell's room, or -1 outside.
  ///
  /// Cells join from the middle of each room outwards, while more of the border between two groups
  /// is open than walled. So rooms are whole before they meet, and a gap does not unite them.
  func roomLabels(isInside: [Bool]) -> [Int] {
    let barriers = faces.filter(\.isBarrier).flatMap { $0.runs.map($0.line.segment) }
    var groups = CellGroups(count: cells.cellCount)
    var joints: [(first: Int, second: Int, clearance: Double)] = []
    for edge in cells.edges {
      guard let outer = edge.outer, isInside[edge.inner], isInside[outer] else { continue }
      let walled = face(of: edge)?.isBarrier == true ? seenLength(of: edge) : 0
      groups.addOpenness(edge.segment.length - 2 * walled, between: edge.inner, outer)
      let clearance = barriers.reduce(Double.infinity) {
        min($0, $1.distance(to: edge.segment.middle))
      }
      joints.append((edge.inner, outer, clearance))
    }
    joints.sort { $0.clearance > $1.clearance }
    for _ in 0..<3 {
      for joint in joints { groups.joinIfOpen(joint.first, joint.second) }
    }
    return isInside.indices.map { isInside[$0] ? groups.root(of: $0) : -1 }
  }

  /// A border with each stretch along one line as one side.
  func sides(of loop: [Arrangement.Edge]) -> [Side] {
    let start = loop.indices.first {
      loop[$0].line != loop[($0 + loop.count - 1) % loop.count].line
    }
    var stretches: [(line: Int, segment: Segment, seen: Double)] = []
    for edge in loop[(start ?? 0)...] + loop[..<(start ?? 0)] {
      if stretches.last?.line != edge.line { stretches.append((edge.line, edge.segment, 0)) }
      stretches[stretches.count - 1].segment.end = edge.segment.end
      stretches[stretches.count - 1].seen += seenLength(of: edge)
    }
    return stretches.map {
      Side(segment: $0.segment, isWall: $0.seen > min(0.5, 0.3 * $0.segment.length))
    }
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

/// Where the plan has any level surface over it: floor, ceiling or the top of furniture.
private struct LevelCover {
  private static let pixelSize = 0.05
  private var pixels = KeyIndex()

  init(_ storey: StoreyScan) {
    for sample in storey.samples where sample.isLevel {
      let reach = Int32(sample.size / Self.pixelSize + 0.1)
      let center = Self.pixel(at: sample.point)
      for row in -reach...reach {
        for column in -reach...reach { pixels.insert((center &+ GridCell(column, row, 0)).gridKey) }
      }
    }
  }

  private static func pixel(at point: Point) -> GridCell {
    GridCell(Int32(floor(point.x / pixelSize)), Int32(floor(point.y / pixelSize)), 0)
  }

  /// The covered share of a convex cell, from a few points in each triangle about its middle.
  func share(of cell: [Point]) -> Double {
    let middle = cell.reduce(Point.zero, +) / Double(cell.count)
    let probes = [Point(0.2, 0.2), Point(0.65, 0.15), Point(0.15, 0.65), Point(0.42, 0.42)]
    var (covered, total) = (0.0, 1e-12)
    for side in cell.sides {
      let (first, second) = (side.start - middle, side.end - middle)
      for probe in probes {
        let offset: Point = first * probe.x + second * probe.y
        total += abs(first.cross(second))
        if pixels[Self.pixel(at: middle + offset).gridKey] != nil {
          covered += abs(first.cross(second))
        }
      }
    }
    return covered / total
  }
}
