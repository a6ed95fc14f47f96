import ScanloomCore

extension FloorPlan {
  /// Names the rooms in their order. An empty name, or the end of the list, leaves a room's own.
  public mutating func nameRooms(_ names: [String]) throws {
    guard names.count <= rooms.count else {
      throw ScanloomError(
        .invalidOption, "there are \(names.count) names for \(rooms.count.counting("room"))")
    }
    for (index, name) in names.enumerated() where !name.isEmpty { rooms[index].name = name }
  }

  /// Names the storeys from the lowest, as `nameRooms` names the rooms.
  public mutating func nameStoreys(_ names: [String]) throws {
    guard names.count <= storeys.count else {
      throw ScanloomError(
        .invalidOption, "there are \(names.count) names for \(storeys.count.counting("storey"))")
    }
    for (index, name) in names.enumerated() where !name.isEmpty { storeys[index].name = name }
  }

  /// Takes a room out, with the doors and windows that no other room has.
  public mutating func removeRoom(at index: Int) throws {
    try check(index, among: rooms, "room")
    try change { plan in
      plan.rooms.remove(at: index)
      for kind in OpeningKind.allCases {
        plan[kind].removeAll { $0.rooms == [index] }
        for place in plan[kind].indices { plan[kind][place].rooms = [] }
      }
    }
  }

  /// Takes out the doors, windows and passages for which `isWrong` is true.
  public mutating func removeOpenings(where isWrong: (Opening) -> Bool) {
    for kind in OpeningKind.allCases { self[kind].removeAll(where: isWrong) }
  }

  /// Moves a wall outwards, or inwards by a negative distance, with its doors and windows. Throws,
  /// and changes nothing, if walls would then cross.
  public mutating func moveWall(_ wall: Int, ofRoom room: Int, byMeters distance: Double) throws {
    try check(room, among: rooms, "room")
    try check(wall, among: rooms[room].walls, "wall")
    guard distance.isFinite else {
      throw ScanloomError(.invalidOption, "the distance is no number")
    }
    let (old, storey) = (rooms[room].walls, rooms[room].storey)
    let (before, after) = ((wall + old.count - 1) % old.count, (wall + 1) % old.count)
    let shift: Point = old[wall].segment.direction.turned * -distance
    let line = Line(origin: old[wall].start + shift, direction: old[wall].segment.direction)
    let start = line.crossing(old[before].segment.line) ?? old[wall].start + shift
    let end = line.crossing(old[after].segment.line) ?? old[wall].end + shift
    let (from, to) = (start - old[before].start, old[after].end - end)
    guard from.dot(old[before].segment.direction) > 0, to.dot(old[after].segment.direction) > 0
    else {
      let place = Self.describing(room: rooms[room].name, at: room)
      throw ScanloomError("\(place), wall \(wall + 1): it would pass the end of the next wall")
    }
    try change { plan in
      plan.rooms[room].walls[before].move(to: Segment(start: old[before].start, end: start))
      plan.rooms[room].walls[wall].move(to: Segment(start: start, end: end))
      plan.rooms[room].walls[after].move(to: Segment(start: end, end: old[after].end))
      for kind in OpeningKind.allCases {
        plan[kind] = plan[kind].map { opening in
          guard opening.storey == storey, opening.rooms.first == room,
            old[wall].segment.span(piercedBy: opening) != nil
          else { return opening }
          return opening.mapping { $0 + shift }
        }
      }
    }
  }

  /// Replaces the furniture that the plan shows.
  public mutating func setObjects(_ objects: [Object]) throws {
    try change { $0.objects = objects }
  }

  private func check(_ index: Int, among items: some Collection, _ noun: String) throws {
    guard (0..<items.count).contains(index) else {
      throw ScanloomError(.invalidOption, "there is no \(noun) at index \(index)")
    }
  }

  private mutating func change(_ body: (inout FloorPlan) -> Void) throws {
    var changed = self
    body(&changed)
    try changed.validate()
    changed.settle()
    self = changed
  }
}

extension FloorPlan.Wall {
  /// Keeps what was not scanned at its place along the wall.
  fileprivate mutating func move(to new: Segment) {
    unknownSpans =
      isSeen
      ? unknownSpans.map { new.line.span(of: segment.line.segment($0)).clamped(to: 0...new.length) }
        .filter { $0.length > 0 }
      : [0...new.length]
    if abs(new.length - lengthMeters) > FloorPlan.cornerTolerance { uncertaintyMeters = nil }
    (start, end) = (new.start, new.end)
  }
}
