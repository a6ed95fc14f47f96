import ScanloomCore

extension FloorPlan {
  private static let thinnestWall = 0.05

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
    for loops in largestFirst(regions.map { $0.loops.map { $0.fitted(in: scan) } }) {
      // An island thinner than any wall is the front of a cupboard.
      let islands = loops.dropFirst().filter { loop in
        -2 * loop.outline.signedArea > Self.thinnestWall * loop.reduce(0) { $0 + $1.segment.length }
          && loop.outline.isSimple
      }
      let others = apart.filter { other in
        !other.dropFirst().contains { loops[0].outline.allSatisfy($0.outline.encloses) }
      }
      apart.append([loops[0].untangled(avoiding: others.map(\.[0].outline))] + islands)
    }
    for loops in largestFirst(apart) {
      let walls = loops.map { sides in
        zip(sides, sides.lengthUncertainties).map { side, meters in
          var wall = measure(side, in: scan)
          wall.uncertaintyMeters = meters
          return wall
        }
      }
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
    let face = side.fit.map { $0.line.segment($0.line.span(of: side.segment)) } ?? side.segment
    let elevation = Elevation(of: face, in: scan)
    let openings = elevation.openings()
    for (kind, var opening) in openings.classified(along: face.line) {
      opening.storey = storeys.count - 1
      self[kind].add(opening)
    }
    wall.unknownSpans = elevation.unknownSpans(besides: openings)
    return wall
  }
}

extension [Side] {
  /// The border, cut wherever it crosses itself or runs through one of the other rooms.
  fileprivate func untangled(avoiding others: [[Point]]) -> [Side] {
    let overlapping = others.filter(outline.intrudes)
    if overlapping.isEmpty, outline.isSimple,
      allSatisfy({ $0.segment.length > FloorPlan.cornerTolerance })
    {
      return self
    }
    return outline.subtracting(overlapping).outline.sides.map { piece in
      let own = first { $0.segment.distance(to: piece.middle) < FloorPlan.cornerTolerance }
      return Side(segment: piece, isWall: own?.isWall ?? false, fit: own?.fit)
    }
  }
}

extension [FloorPlan.Opening] {
  /// This many holes that reach the floor, with only mullions between them, are a glazed wall.
  private static let (leastPanes, widestMullion) = (3, 0.25)

  /// The openings of one wall, each with what it is.
  fileprivate func classified(along wall: Line) -> [(OpeningKind, FloorPlan.Opening)] {
    let holes = filter { $0.sillMeters == 0 && !$0.isClosed }
    let rows = holes.map { wall.span(of: $0.segment).widened(by: Self.widestMullion / 2) }.merged
    var (rest, glazing) = (self, Self())
    for row in rows {
      let isInRow = { (hole: FloorPlan.Opening) in row.contains(wall.local(hole.segment.middle).x) }
      let panes = holes.filter(isInRow)
      guard panes.count >= Self.leastPanes else { continue }
      var whole = panes[0]
      let ends = wall.segment(row.widened(by: -Self.widestMullion / 2))
      (whole.start, whole.end) = (ends.start, ends.end)
      glazing.append(whole)
      rest.removeAll(where: isInRow)
    }
    return glazing.map { (.window, $0) }
      + rest.map { opening in
        let isArch = opening.heightMeters == nil && opening.widthMeters > WallFace.widestDoor
        return (opening.sillMeters > 0 ? .window : isArch ? .passage : .door, opening)
      }
  }

  /// Adds an opening, unless it is the other side of a known one.
  fileprivate mutating func add(_ opening: FloorPlan.Opening) {
    let known = firstIndex { other in
      let (line, depths) = (other.segment.line, -Segment.thickestWall...Segment.deepestOverlap)
      return other.storey == opening.storey
        && line.direction.squared(to: opening.segment.direction) == -opening.segment.direction
        && depths.contains(line.local(opening.segment.middle).y)
        && line.span(of: opening.segment).overlap(with: 0...other.widthMeters)
          > Swift.min(other.widthMeters, opening.widthMeters) / 3
    }
    guard let known else { return append(opening) }
    self[known].heightMeters = self[known].heightMeters ?? opening.heightMeters
  }
}
