import ScanloomCore

extension Model {
  /// Measures the rooms of a scan in metres. Throws if it shows no floor, or no walls around it.
  ///
  /// - Parameter up: Roughly the direction that is up. By default, +Y or +Z as the data suggest.
  public func floorPlan(up: Vector3? = nil, reporter: Reporter = Reporter()) throws -> FloorPlan {
    try validate()
    guard up?.normalized != .zero else {
      throw ScanloomError(.invalidOption, "up must be a direction")
    }
    return try reporter.timing(.plan) {
      try reporter.progress(.plan, 0, of: 4)
      let storey = try Storey(RoomSamples(of: self), up: up?.normalized, reporter: reporter)
      try reporter.progress(.plan, 1, of: 4)
      let faces = WallFace.all(in: storey)
      try reporter.progress(.plan, 2, of: 4)
      let regions = faces.isEmpty ? [] : RoomRegion.all(in: storey, faces: faces)
      try reporter.progress(.plan, 3, of: 4)
      let plan = FloorPlan(regions, in: storey)
      guard !plan.rooms.isEmpty else {
        throw ScanloomError(
          .emptyResult, "no floor plan: there is a floor, but no walls that bound a room",
          remedy: "scan the walls too, up to the ceiling, and check which axis is up")
      }
      if !plan.rooms.allSatisfy(\.isComplete) {
        reporter.warn(
          .incompleteScan,
          "some walls were not scanned; they are marked as unknown, and areas cover what was seen")
      }
      try reporter.progress(.plan, 4, of: 4)
      return plan
    }
  }
}

extension FloorPlan {
  /// Any thinner, and its two sides are one face, such as a pane, seen from two rooms.
  private static let wallThicknesses = 0.02...0.5

  fileprivate init(_ regions: [RoomRegion], in storey: Storey) {
    self.init(
      floorLevelMeters: storey.floorLevel, ceilingHeightMeters: storey.ceilingHeight, up: storey.up)
    let outlines = regions.map { $0.loops.map { straightened($0, in: storey) } }
      .filter { $0[0].map(\.segment.start).signedArea > RoomRegion.minArea }
      .sorted { $0[0].map(\.segment.start).signedArea > $1[0].map(\.segment.start).signedArea }
    for loops in outlines {
      // An island thinner than any wall is the front of a cupboard.
      let islands = loops.dropFirst().filter { loop in
        -loop.map(\.segment.start).signedArea > 0.025 * loop.reduce(0) { $0 + $1.segment.length }
      }
      let walls = ([loops[0]] + islands).map { $0.map { measure($0, in: storey) } }
      let ceiling = storey.ceilingHeight(over: walls[0].map(\.start))
      rooms.append(
        Room(walls: walls[0], islands: Array(walls.dropFirst()), ceilingHeightMeters: ceiling))
    }
    finishWalls(shiftedBy: storey.planOrigin)
  }

  /// Looks a side over, and notes its openings for the room that is being added.
  private mutating func measure(_ side: Side, in storey: Storey) -> Wall {
    var wall = Wall(start: side.segment.start, end: side.segment.end)
    guard side.isWall else {
      wall.unknownSpans = [0...wall.lengthMeters]
      return wall
    }
    let elevation = Elevation(of: side.segment, in: storey)
    let openings = elevation.openings()
    for opening in openings {
      if opening.sillMeters == 0 {
        doors.add(opening, room: rooms.count)
      } else {
        windows.add(opening, room: rooms.count)
      }
    }
    wall.unknownSpans = elevation.unknownSpans(besides: openings)
    return wall
  }

  /// Measures each wall whose other face is known, and moves everything to the model's place.
  private mutating func finishWalls(shiftedBy shift: Point) {
    let faces = rooms.flatMap(\.allWalls).filter(\.isSeen).map(\.segment)
    func finished(_ wall: Wall) -> Wall {
      let gap = faces.compactMap { wall.segment.gap(toBackOf: $0) }.min()
      let thickness = gap.flatMap { Self.wallThicknesses.contains($0) ? $0 : nil }
      return Wall(
        start: wall.start + shift, end: wall.end + shift,
        thicknessMeters: wall.isSeen ? thickness : nil, unknownSpans: wall.unknownSpans)
    }
    func moved(_ opening: Opening) -> Opening {
      var moved = opening
      (moved.start, moved.end) = (opening.start + shift, opening.end + shift)
      return moved
    }
    rooms = rooms.map {
      Room(
        walls: $0.walls.map(finished), islands: $0.islands.map { $0.map(finished) },
        ceilingHeightMeters: $0.ceilingHeightMeters)
    }
    (doors, windows) = (doors.map(moved), windows.map(moved))
  }
}

extension [FloorPlan.Opening] {
  /// Adds an opening, unless it is the other side of a known one.
  fileprivate mutating func add(_ opening: FloorPlan.Opening, room: Int) {
    let known = firstIndex {
      let (line, other) = ($0.segment.line, opening.segment)
      return line.direction.dot(other.direction) < -0.95
        && (-0.6...0.1).contains(line.local(other.middle).y)
        && line.span(of: other).overlap(with: 0...$0.widthMeters) > 0.25
    }
    if known == nil { append(opening) }
    let index = known ?? count - 1
    if !self[index].rooms.contains(room) { self[index].rooms.append(room) }
    self[index].heightMeters = self[index].heightMeters ?? opening.heightMeters
  }
}
