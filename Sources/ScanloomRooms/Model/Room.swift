import ScanloomCore

extension FloorPlan {
  /// A space that walls close off from the others.
  public struct Room: Sendable, Equatable {
    /// What the sheets call it.
    public internal(set) var name = ""
    /// An index into `FloorPlan.storeys`.
    public internal(set) var storey = 0
    /// The inner faces of its walls, clockwise seen from above. Each starts where the last ends.
    public internal(set) var walls: [Wall]
    /// The faces around each pillar or block that stands free in the room, anticlockwise.
    public internal(set) var islands: [[Wall]] = []
    /// Nil where its ceiling was not scanned.
    public internal(set) var ceilingHeightMeters: Double?
    var saved = SavedMembers()

    /// The corners.
    public var outline: [Point] { walls.map(\.start) }

    /// The floor's area, furniture included and islands left out.
    public var areaSquareMeters: Double {
      islands.reduce(outline.signedArea) { $0 + $1.map(\.start).signedArea }
    }

    /// The length of its outline.
    public var perimeterMeters: Double { walls.reduce(0) { $0 + $1.lengthMeters } }

    /// Nil where its ceiling was not scanned.
    public var volumeCubicMeters: Double? { ceilingHeightMeters.map { $0 * areaSquareMeters } }

    /// The greatest extent along the main direction of its walls, and across it.
    public var sizeMeters: SIMD2<Double> {
      let along = walls.mainDirection()
      return Rectangle(around: outline.map { $0.inFrame(along) }).size
    }

    /// Whether the whole outline was scanned. If not, the true room may be larger.
    public var isComplete: Bool { walls.allSatisfy(\.unknownSpans.isEmpty) }

    /// Whether a point lies on its floor.
    public func contains(_ point: Point) -> Bool {
      outline.encloses(point) && !islands.contains { $0.map(\.start).encloses(point) }
    }

    var isRectangle: Bool {
      walls.count == 4 && outline.signedArea > 0.99 * sizeMeters.x * sizeMeters.y
    }

    var allWalls: [Wall] { walls + islands.joined() }
  }

  /// The area of the walls of `rooms[index]`, less their doors, windows and passages; nil where
  /// there is no such room, or its ceiling was not scanned.
  public func wallAreaSquareMeters(ofRoom index: Int) -> Double? {
    guard rooms.indices.contains(index), let height = rooms[index].ceilingHeightMeters else {
      return nil
    }
    let walls = rooms[index].allWalls
    var area = height * walls.reduce(0) { $0 + $1.lengthMeters }
    for kind in OpeningKind.allCases {
      for opening in self[kind] where opening.storey == rooms[index].storey {
        let width = walls.reduce(0) { $0 + ($1.segment.span(piercedBy: opening)?.length ?? 0) }
        area -= width * opening.heights(as: kind, below: height).length
      }
    }
    return max(0, area)
  }
}

extension FloorPlan.Opening {
  /// Where the top of a door or window is taken to be when it was not scanned.
  private static let usualHeadMeters = 2.05

  func heights(as kind: OpeningKind, below ceiling: Double) -> ClosedRange<Double> {
    let head = heightMeters.map { sillMeters + $0 }
    let top = min(head ?? (kind == .passage ? ceiling : Self.usualHeadMeters), ceiling)
    return min(sillMeters, top)...top
  }
}

extension Segment {
  /// Faces that lie back to back farther apart than this belong to two walls.
  static let thickestWall = 0.5
  /// The two faces of a thin wall may be measured this far into one another.
  static let deepestOverlap = 0.12

  /// The part of this face that an opening takes, whether it lies on it or on the wall's far face.
  func span(piercedBy opening: FloorPlan.Opening) -> ClosedRange<Double>? {
    let (hole, place) = (opening.segment, line.local(opening.segment.middle))
    let cosine = direction.dot(hole.direction)
    let depths = cosine > 0 ? -0.03...0.03 : -Self.thickestWall...Self.deepestOverlap
    let span = line.span(of: hole).clamped(to: 0...length)
    return abs(cosine) > 0.98 && depths.contains(place.y) && span.length > 0.5 * hole.length
      ? span : nil
  }
}

extension [FloorPlan.Wall] {
  init(around outline: [Point]) { self = outline.sides.map { .init(start: $0.start, end: $0.end) } }

  /// That of the longest wall among those to which the most wall is square or parallel.
  func mainDirection(withinSine sine: Double = 0.1) -> Point {
    let seen = map { (direction: $0.segment.direction, meters: $0.lengthMeters - $0.unknownMeters) }
    let scores = seen.map { wall in
      let square = seen.filter { $0.direction.isSquare(to: wall.direction, withinSine: sine) }
      return square.reduce(0.01 * wall.meters) { $0 + $1.meters }
    }
    return zip(seen, scores).max { $0.1 < $1.1 }?.0.direction ?? Point(1, 0)
  }
}
