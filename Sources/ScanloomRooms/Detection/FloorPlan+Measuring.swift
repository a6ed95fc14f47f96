import ScanloomCore

extension FloorPlan {
  /// Adds a storey with its rooms and openings, relative to the scan's `planOrigin`.
  mutating func addStorey(_ regions: [RoomRegion], in scan: StoreyScan) {
    storeys.append(
      Storey(
        name: Self.storeyName(storeys.count), floorLevelMeters: scan.floorLevel,
        ceilingHeightMeters: scan.ceilingHeight))
    func largestFirst(_ rooms: [[[Side]]]) -> [[[Side]]] {
      rooms.filter { $0[0].outline.signedArea > RoomRegion.minArea }
        .sorted { $0[0].outline.signedArea > $1[0].outline.signedArea }
    }
    var apart: [[[Side]]] = []
    for loops in largestFirst(regions.map { $0.loops.map { straightened($0, in: scan) } }) {
      // An island thinner than any wall is the front of a cupboard.
      let islands = loops.dropFirst().filter { loop in
        -loop.outline.signedArea > 0.025 * loop.reduce(0) { $0 + $1.segment.length }
          && loop.outline.isSimple
      }
      let others = apart.filter { other in
        !other.dropFirst().contains { loops[0].outline.allSatisfy($0.outline.encloses) }
      }
      apart.append([loops[0].untangled(avoiding: others.map(\.[0].outline))] + islands)
    }
    for loops in largestFirst(apart) {
      let walls = loops.map { $0.map { measure($0, in: scan) } }
      rooms.append(
        Room(
          name: Self.roomName(rooms.count), storey: storeys.count - 1, walls: walls[0],
          islands: Array(walls.dropFirst()),
          ceilingHeightMeters: scan.ceilingHeight(over: loops[0].outline)))
    }
  }

  /// Looks a side over, and notes its openings for the room that is being added.
  private mutating func measure(_ side: Side, in scan: StoreyScan) -> Wall {
    var wall = Wall(start: side.segment.start, end: side.segment.end)
    guard side.isWall else {
      wall.unknownSpans = [0...wall.lengthMeters]
      return wall
    }
    let face = side.fitted.map { $0.segment($0.span(of: side.segment)) } ?? side.segment
    let elevation = Elevation(of: face, in: scan)
    let openings = elevation.openings()
    for var opening in openings {
      opening.storey = storeys.count - 1
      self[opening.sillMeters == 0 ? .door : .window].add(opening)
    }
    wall.unknownSpans = elevation.unknownSpans(besides: openings)
    return wall
  }
}

extension [Side] {
  fileprivate var outline: [Point] { map(\.segment.start) }

  /// The border, cut wherever it crosses itself or runs through one of the other rooms.
  fileprivate func untangled(avoiding others: [[Point]]) -> [Side] {
    let overlapping = others.filter(outline.intrudes)
    if overlapping.isEmpty, outline.isSimple,
      allSatisfy({ $0.segment.length > FloorPlan.cornerTolerance })
    {
      return self
    }
    return outline.subtracting(overlapping).outline.sides.map { piece in
      let isWall = contains { $0.isWall && $0.segment.distance(to: piece.middle) < 0.01 }
      return Side(segment: piece, isWall: isWall)
    }
  }
}

extension [FloorPlan.Opening] {
  /// Adds an opening, unless it is the other side of a known one.
  fileprivate mutating func add(_ opening: FloorPlan.Opening) {
    let known = firstIndex {
      let (line, other) = ($0.segment.line, opening.segment)
      return $0.storey == opening.storey && line.direction.dot(other.direction) < -0.95
        && (-0.6...0.1).contains(line.local(other.middle).y)
        && line.span(of: other).overlap(with: 0...$0.widthMeters) > 0.25
    }
    guard let known else { return append(opening) }
    self[known].heightMeters = self[known].heightMeters ?? opening.heightMeters
  }
}
