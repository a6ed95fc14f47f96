import ScanloomCore

/// What follows from a plan's corners, and is worked out again whenever they change.
extension FloorPlan {
  /// Completes a plan that was measured or edited.
  mutating func settle() {
    self = rounded()
    linkOpenings()
    measureWalls()
    self = rounded()
  }

  /// Puts each opening on the face of its first room, and lists the rooms that it opens into.
  /// Those that lie on no wall are left out, and described in the result.
  @discardableResult mutating func linkOpenings() -> [String] {
    var lost: [String] = []
    for kind in OpeningKind.allCases {
      self[kind] = self[kind].enumerated().compactMap { index, opening in
        let linked = linked(opening)
        if linked == nil { lost.append("\(kind) \(index + 1)") }
        return linked
      }
    }
    return lost
  }

  private func linked(_ opening: Opening) -> Opening? {
    let level = rooms.indices.filter { rooms[$0].storey == opening.storey }
    let (middle, direction) = (opening.segment.middle, opening.segment.direction)
    if storeys[opening.storey].partition(holding: opening) != nil {
      var linked = opening
      linked.rooms = []
      return linked
    }
    var best: (room: Int, face: Segment, cost: Double)?
    for room in level {
      for face in rooms[room].allWalls.map(\.segment) {
        let (cosine, distance) = (face.direction.dot(direction), face.distance(to: middle))
        guard abs(cosine) > 0.9, distance <= Segment.thickestWall,
          face.line.span(of: opening.segment).overlap(with: 0...face.length)
            > 0.5 * opening.widthMeters
        else { continue }
        // Where the two faces of a wall coincide, its sense tells them apart.
        let cost = distance + (cosine < 0 ? Segment.deepestOverlap : 0)
        if cost < best?.cost ?? .infinity { best = (room, face, cost) }
      }
    }
    guard let (room, face, _) = best else { return nil }
    var linked = opening
    let ends = face.line.segment(face.line.span(of: opening.segment).clamped(to: 0...face.length))
    if max(ends.start.distance(to: opening.start), ends.end.distance(to: opening.end)) > 0.001 {
      (linked.start, linked.end) = (ends.start, ends.end)
    }
    let others = level.filter { other in
      other != room && rooms[other].allWalls.contains { $0.segment.span(piercedBy: linked) != nil }
    }
    // The first release listed only the rooms that an opening was seen from.
    if opening.rooms.first != room || !opening.rooms.dropFirst().allSatisfy(others.contains) {
      linked.rooms = [room] + others
    }
    return linked
  }

  /// Gives each wall whose other face bounds a room its thickness.
  private mutating func measureWalls() {
    /// Any thinner, and its two sides are one face, such as a pane, seen from two rooms.
    let thicknesses = 0.02...Segment.thickestWall
    for index in rooms.indices {
      let faces = rooms(on: rooms[index].storey).flatMap(\.allWalls).filter(\.isSeen)
      for (place, wall) in rooms[index].walls.enumerated() where wall.isSeen {
        let gap = faces.compactMap { wall.segment.gap(toBackOf: $0.segment) }.min()
        if let gap, thicknesses.contains(gap) { rooms[index].walls[place].thicknessMeters = gap }
      }
    }
  }

  /// With its points as JSON holds them, so that a plan that is read again draws the same.
  private func rounded() -> FloorPlan {
    func round(_ value: Double) -> Double { (value * 1e4).rounded() / 1e4 }
    var plan = mapping { Point(round($0.x), round($0.y)) }
    for index in rooms.indices {
      plan.rooms[index].ceilingHeightMeters = rooms[index].ceilingHeightMeters.map(round)
      for (place, wall) in rooms[index].walls.enumerated() {
        plan.rooms[index].walls[place].uncertaintyMeters = wall.uncertaintyMeters.map(round)
      }
    }
    return plan
  }

  /// The plan with every point moved by a rigid motion.
  func mapping(_ move: (Point) -> Point) -> FloorPlan {
    func moved(_ wall: Wall) -> Wall {
      var wall = wall
      (wall.start, wall.end) = (move(wall.start), move(wall.end))
      return wall
    }
    var plan = self
    for (index, room) in rooms.enumerated() {
      plan.rooms[index].walls = room.walls.map(moved)
      plan.rooms[index].islands = room.islands.map { $0.map(moved) }
    }
    for (index, storey) in storeys.enumerated() {
      plan.storeys[index].partitions = storey.partitions.map(moved)
    }
    for kind in OpeningKind.allCases { plan[kind] = self[kind].map { $0.mapping(move) } }
    for (index, stair) in stairs.enumerated() {
      for (number, step) in stair.steps.enumerated() {
        plan.stairs[index].steps[number].outline = step.outline.map(move)
      }
    }
    for index in objects.indices { plan.objects[index].center = move(objects[index].center) }
    return plan
  }
}

extension FloorPlan.Storey {
  func partition(holding opening: FloorPlan.Opening) -> FloorPlan.Wall? {
    partitions.first { wall in
      [opening.start, opening.end].allSatisfy {
        wall.segment.distance(to: $0) < Segment.deepestOverlap
      }
    }
  }
}

extension FloorPlan.Opening {
  func mapping(_ move: (Point) -> Point) -> Self {
    var moved = self
    (moved.start, moved.end) = (move(start), move(end))
    return moved
  }
}
