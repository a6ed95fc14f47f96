import ScanloomCore

/// The true plan of a flat. The floor is y = 0, and points on it are (x, z).
package struct FlatLayout: Sendable {
  package typealias Point = SIMD2<Float>

  package struct Room: Sendable {
    /// The corners of the walls' inner faces, ordered so that the area is positive.
    package let outline: [Point]

    /// The corners may run either way round. No inner angle may exceed 270°.
    package init(outline: [Point]) {
      self.outline = Self.signedArea(outline) < 0 ? outline.reversed() : outline
    }

    package init(from low: Point, to high: Point) {
      self.init(outline: [low, Point(high.x, low.y), high, Point(low.x, high.y)])
    }

    package var area: Float { Self.signedArea(outline) }

    var walls: [Wall] { outline.indices.map(wall) }

    /// The distance to the nearest wall, negative outside the room.
    package func clearance(at point: Point) -> Float {
      var (nearest, isInside) = (Float.infinity, false)
      for index in outline.indices {
        let wall = wall(index)
        nearest = min(nearest, wall.distance(to: point))
        let crossesRow = (wall.start.y > point.y) != (wall.end.y > point.y)
        let isLeft = (wall.local(point).y > 0) == (wall.end.y > wall.start.y)
        if crossesRow && isLeft { isInside.toggle() }
      }
      return isInside ? nearest : -nearest
    }

    private func wall(_ index: Int) -> Wall {
      Wall(start: outline[index], end: outline[(index + 1) % outline.count])
    }

    private static func signedArea(_ outline: [Point]) -> Float {
      var doubled: Float = 0
      for (a, b) in zip(outline, outline.dropFirst() + outline.prefix(1)) {
        doubled += a.x * b.y - a.y * b.x
      }
      return doubled / 2
    }
  }

  /// A door or window, by its clear size. It pierces each wall that its centre lies on or in.
  package struct Opening: Sendable {
    package var center: Point
    package let width, height: Float
    /// The height of its lower edge; zero for a door.
    package let sill: Float

    package static func door(at center: Point, width: Float = 0.9, height: Float = 2.05) -> Opening
    {
      Opening(center: center, width: width, height: height, sill: 0)
    }

    /// A window returns no depth, like glass.
    package static func window(
      at center: Point, width: Float = 1.2, height: Float = 1.2, sill: Float = 0.9
    ) -> Opening {
      Opening(center: center, width: width, height: height, sill: sill)
    }
  }

  /// Neighbouring rooms lie `wallThickness` apart.
  package let rooms: [Room]
  package let openings: [Opening]
  package let ceilingHeight: Float
  package let wallThickness: Float

  package init(
    rooms: [Room], openings: [Opening] = [], ceilingHeight: Float = 2.6, wallThickness: Float = 0.12
  ) {
    self.rooms = rooms
    self.openings = openings
    self.ceilingHeight = ceilingHeight
    self.wallThickness = wallThickness
  }

  package var doors: [Opening] { openings.filter { $0.sill == 0 } }
  package var windows: [Opening] { openings.filter { $0.sill > 0 } }

  /// The same flat turned about the vertical through the origin.
  package func turned(byRadians angle: Float) -> FlatLayout {
    func turn(_ point: Point) -> Point {
      let sideways = Point(point.y, -point.x)
      return point * cos(angle) + sideways * sin(angle)
    }
    var openings = openings
    for index in openings.indices { openings[index].center = turn(openings[index].center) }
    return FlatLayout(
      rooms: rooms.map { Room(outline: $0.outline.map(turn)) }, openings: openings,
      ceilingHeight: ceilingHeight, wallThickness: wallThickness)
  }

  /// Whether a point is within `margin` of a room or of the recess of an opening.
  func contains(_ point: Vector3, margin: Float) -> Bool {
    guard point.y > -margin, point.y < ceilingHeight + margin else { return false }
    let flat = Point(point.x, point.z)
    var clearance = -Float.infinity
    for room in rooms { clearance = max(clearance, room.clearance(at: flat)) }
    if clearance > -margin { return true }
    return clearance > -0.9 * wallThickness
      && openings.contains { opening in
        abs(point.y - opening.sill - opening.height / 2) < opening.height / 2 + margin
          && (flat - opening.center).length < opening.width / 2 + wallThickness / 4
      }
  }

  func pierces(_ opening: Opening, _ wall: Wall) -> Bool {
    wall.distance(to: opening.center) < wallThickness + 0.01
  }

  func openings(in wall: Wall) -> [Opening] {
    openings.filter { pierces($0, wall) }
      .sorted { wall.local($0.center).x < wall.local($1.center).x }
  }
}

/// The inner face of a wall. Its own axes start on the floor at `start`: x runs to `end`, y is up
/// and z points into the room.
struct Wall {
  let start, end: FlatLayout.Point

  var length: Float { (end - start).length }

  var worldFromWall: Pose {
    let along = ((end - start) / length).raised(to: 0)
    let up = Vector3(0, 1, 0)
    return Pose(
      rotation: Matrix3(columns: along, up, along.cross(up)), translation: start.raised(to: 0))
  }

  /// How far along the wall a point is, and how far into the room.
  func local(_ point: FlatLayout.Point) -> FlatLayout.Point {
    let (along, offset) = ((end - start) / length, point - start)
    return FlatLayout.Point((along * offset).sum(), along.x * offset.y - along.y * offset.x)
  }

  func distance(to point: FlatLayout.Point) -> Float {
    let place = local(point)
    return (place - FlatLayout.Point(place.x.clamped(to: 0...length), 0)).length
  }
}

extension SIMD2<Float> {
  var length: Float { (x * x + y * y).squareRoot() }

  /// The point at `height` above this point of a plan.
  func raised(to height: Float) -> Vector3 { Vector3(x, height, y) }
}
