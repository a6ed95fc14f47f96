import ScanloomCore

/// The rooms of one storey, in metres.
///
/// A point is (x, z) of a +Y-up model, or (x, −y) of a +Z-up one. Seen from above, its first
/// coordinate runs to the right and its second down the page.
public struct FloorPlan: Sendable, Equatable {
  /// A place on the floor.
  public typealias Point = SIMD2<Double>

  /// A space that walls close off from the others.
  public struct Room: Sendable, Equatable {
    /// The inner faces of its walls, clockwise seen from above. Each starts where the last ends.
    public let walls: [Wall]
    /// The faces around each pillar or block that stands free in the room, anticlockwise.
    public let islands: [[Wall]]
    /// Nil where its ceiling was not scanned.
    public let ceilingHeightMeters: Double?

    /// The corners.
    public var outline: [Point] { walls.map(\.start) }

    /// The floor's area, furniture included and islands left out.
    public var areaSquareMeters: Double {
      islands.reduce(outline.signedArea) { $0 + $1.map(\.start).signedArea }
    }

    /// The greatest extent along the main direction of its walls, and across it.
    public var sizeMeters: SIMD2<Double> {
      let along = walls.mainDirection
      return Rectangle(around: outline.map { $0.inFrame(along) }).size
    }

    /// Whether the whole outline was scanned. If not, the true room may be larger.
    public var isComplete: Bool { walls.allSatisfy(\.unknownSpans.isEmpty) }

    var isRectangle: Bool {
      isComplete && walls.count == 4 && outline.signedArea > 0.99 * sizeMeters.x * sizeMeters.y
    }

    var allWalls: [Wall] { walls + islands.joined() }

    func contains(_ point: Point) -> Bool {
      outline.encloses(point) && !islands.contains { $0.map(\.start).encloses(point) }
    }
  }

  /// One straight side of a room.
  public struct Wall: Sendable, Equatable {
    /// Its ends.
    public internal(set) var start, end: Point
    /// Nil unless its other face was scanned too.
    public internal(set) var thicknessMeters: Double?
    /// Where neither wall nor opening was seen, in metres from `start`.
    public internal(set) var unknownSpans: [ClosedRange<Double>] = []

    /// From corner to corner.
    public var lengthMeters: Double { segment.length }

    var segment: Segment { Segment(start: start, end: end) }
    var unknownMeters: Double { unknownSpans.reduce(0) { $0 + $1.length } }
    /// False for a side that only marks where the scan ends.
    var isSeen: Bool { unknownMeters < 0.99 * lengthMeters }
  }

  /// A door or window, by its clear size.
  public struct Opening: Sendable, Equatable {
    /// Its ends, on the wall's face in the first of `rooms`.
    public internal(set) var start, end: Point
    /// From its lower edge to its upper one; nil where the upper edge was not scanned.
    public internal(set) var heightMeters: Double?
    /// The height of its lower edge above the floor.
    public let sillMeters: Double
    /// The rooms that it was seen from, as indices into `FloorPlan.rooms`.
    public internal(set) var rooms: [Int] = []

    /// From side to side.
    public var widthMeters: Double { segment.length }

    var segment: Segment { Segment(start: start, end: end) }
  }

  /// The rooms, largest first.
  public internal(set) var rooms: [Room] = []
  /// The openings that reach the floor, and those that do not.
  public internal(set) var doors: [Opening] = [], windows: [Opening] = []
  /// The floor's place along the model's up axis.
  public let floorLevelMeters: Double
  /// The height of the main ceiling above the floor; nil where none was scanned.
  public let ceilingHeightMeters: Double?
  /// The model's direction that was taken as up.
  public let up: Vector3

  /// The area of all rooms.
  public var areaSquareMeters: Double { rooms.reduce(0) { $0 + $1.areaSquareMeters } }
}

extension [FloorPlan.Wall] {
  /// That of the longest wall among those to which the most wall is square or parallel.
  var mainDirection: Point {
    let seen = map { (direction: $0.segment.direction, meters: $0.lengthMeters - $0.unknownMeters) }
    let scores = seen.map { wall in
      let square = seen.filter { $0.direction.isSquare(to: wall.direction) }
      return square.reduce(0.01 * wall.meters) { $0 + $1.meters }
    }
    return zip(seen, scores).max { $0.1 < $1.1 }?.0.direction ?? Point(1, 0)
  }
}
