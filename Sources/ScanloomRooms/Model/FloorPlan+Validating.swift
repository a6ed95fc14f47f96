import ScanloomCore

extension FloorPlan {
  /// Corners nearer than this are one.
  static let cornerTolerance = 0.002
  /// No building is wider, and a drawing of anything wider would be empty.
  private static let maxExtentMeters = 2000.0
  private static let leastAreaSquareMeters = 0.01
  /// An arch may be measured a little higher than the room that it leads from.
  private static let headSlack = 0.3
  private static let heights = 0.0...100.0, thicknesses = 0.0...5.0

  /// Throws unless the plan can be drawn. Rooms and walls are counted from 1 in the message.
  ///
  /// The first release could store walls that cross. Where nobody has moved them, they are only
  /// warned of, so that such a plan still opens.
  func validate(reporter: Reporter = Reporter()) throws {
    try validateParts()
    for (index, room) in rooms.enumerated() {
      guard let fault = crossing(inRoom: index) else { continue }
      let involved = [room] + (fault.other.map { [rooms[$0]] } ?? [])
      guard isFromFirstRelease, involved.allSatisfy(\.isAsSaved) else {
        throw ScanloomError(fault.cause)
      }
      reporter.warn(.doubtfulModel, fault.cause)
    }
    if let index = rooms.firstIndex(where: { $0.areaSquareMeters < Self.leastAreaSquareMeters }) {
      throw ScanloomError(
        "\(Self.describing(room: rooms[index].name, at: index)): its walls enclose no area")
    }
  }

  /// Warns of openings that would spoil the quantities: those given twice, or higher than the room.
  func checkOpenings(reporter: Reporter) {
    for kind in OpeningKind.allCases {
      for (index, opening) in self[kind].enumerated() {
        guard let number = opening.rooms.first else { continue }
        let room = rooms[number]
        let wall = room.allWalls.firstIndex { $0.segment.span(piercedBy: opening) != nil } ?? 0
        let place = "\(Self.describing(room: room.name, at: number)), wall \(wall + 1)"
        let head = opening.sillMeters + (opening.heightMeters ?? 0)
        if head > (room.ceilingHeightMeters ?? .infinity) + Self.headSlack {
          reporter.warn(.doubtfulModel, "\(place): \(kind) \(index + 1) reaches above the ceiling")
        }
        let twin = self[kind][..<index].firstIndex {
          $0.rooms.first == number && $0.sillMeters == opening.sillMeters
            && $0.segment.span(piercedBy: opening) != nil
        }
        guard let twin else { continue }
        reporter.warn(.doubtfulModel, "\(place): \(kind) \(index + 1) overlaps \(kind) \(twin + 1)")
      }
    }
  }

  private func validateParts() throws {
    guard let origin = rooms.first?.walls.first?.start else {
      throw ScanloomError("the plan has no rooms")
    }
    func isNear(_ point: Point) -> Bool {
      point.distance(to: origin) < Self.maxExtentMeters && point.length < 1e9
    }
    for (index, room) in rooms.enumerated() {
      let place = Self.describing(room: room.name, at: index)
      guard storeys.indices.contains(room.storey) else {
        throw ScanloomError("\(place): there is no storey \(room.storey)")
      }
      guard Self.heights.contains(room.ceilingHeightMeters ?? 0) else {
        throw ScanloomError("\(place): its ceiling's height is not between 0 and 100 m")
      }
      try Self.validate(room.walls, of: place, isNear: isNear)
      for (number, island) in room.islands.enumerated() {
        try Self.validate(island, of: "\(place), island \(number + 1)", isNear: isNear)
      }
    }
    for kind in OpeningKind.allCases {
      for (index, opening) in self[kind].enumerated() {
        guard opening.widthMeters > 0.01, Self.heights.contains(opening.sillMeters),
          Self.heights.contains(opening.heightMeters ?? 0)
        else { throw ScanloomError("\(kind) \(index + 1): its width, height or sill is unusable") }
        guard storeys.indices.contains(opening.storey) else {
          throw ScanloomError("\(kind) \(index + 1): there is no storey \(opening.storey)")
        }
      }
    }
    for storey in storeys {
      let unusable = storey.partitions.firstIndex {
        !isNear($0.start) || !isNear($0.end) || !Self.thicknesses.contains($0.thicknessMeters ?? 0)
      }
      guard let unusable else { continue }
      throw ScanloomError(
        "\(storey.name.printable), partition \(unusable + 1): its place or thickness is unusable")
    }
    for (index, stair) in stairs.enumerated() {
      let isSound = stair.steps.allSatisfy {
        $0.outline.count > 2 && $0.outline.allSatisfy(isNear) && $0.heightMeters > 0
          && Self.heights.contains($0.heightMeters)
      }
      guard storeys.indices.contains(stair.storey), isSound, !stair.steps.isEmpty else {
        throw ScanloomError("stair \(index + 1): its storey or its steps are unusable")
      }
    }
    for (index, object) in objects.enumerated() {
      guard storeys.indices.contains(object.storey), object.footprint.allSatisfy(isNear),
        object.sizeMeters.min() > 0, Self.heights.contains(object.sizeMeters.z),
        Self.heights.contains(abs(object.baseMeters))
      else { throw ScanloomError("object \(index + 1): its storey, place or size is unusable") }
    }
  }

  static func describing(room name: String, at index: Int) -> String {
    "room \(index + 1) (\(name.printable))"
  }

  private static func validate(_ walls: [Wall], of place: String, isNear: (Point) -> Bool) throws {
    guard walls.count >= 3 else {
      throw ScanloomError("\(place): it has \(walls.count.counting("wall")), and needs three")
    }
    for (index, wall) in walls.enumerated() {
      let next = (index + 1) % walls.count
      func fault(_ cause: String) -> ScanloomError {
        ScanloomError("\(place), wall \(index + 1): \(cause)")
      }
      guard isNear(wall.start), isNear(wall.end) else {
        throw fault("it lies more than 2 km from the rest of the plan")
      }
      guard wall.lengthMeters > 0 || wall.saved.holds(0, as: "length") else {
        throw fault("it has no length")
      }
      guard wall.end.distance(to: walls[next].start) < cornerTolerance else {
        throw fault("it does not end where wall \(next + 1) starts")
      }
      guard thicknesses.contains(wall.thicknessMeters ?? 0) else {
        throw fault("its thickness is not between 0 and 5 m")
      }
    }
  }

  /// The first wall of a room that crosses another of its walls, or runs through another room.
  private func crossing(inRoom index: Int) -> (cause: String, other: Int?)? {
    let room = rooms[index]
    let (place, sides) = (Self.describing(room: room.name, at: index), room.outline.sides)
    for (number, side) in sides.enumerated() {
      guard let other = sides[..<number].firstIndex(where: { $0.crosses(side) }) else { continue }
      return ("\(place), wall \(number + 1): it crosses wall \(other + 1)", nil)
    }
    for (number, other) in rooms.enumerated() where number != index && other.storey == room.storey {
      guard let wall = room.outline.firstSide(through: other.contains) else { continue }
      let name = Self.describing(room: other.name, at: number)
      return ("\(place), wall \(wall + 1): it runs through \(name)", number)
    }
    return nil
  }
}

extension FloorPlan.Room {
  /// Whether its area and lengths are still those that its file gave.
  fileprivate var isAsSaved: Bool {
    saved.holds(JSON(areaSquareMeters), as: "area")
      && walls.allSatisfy { $0.saved.holds(JSON($0.lengthMeters), as: "length") }
  }
}
