import ScanloomCore

/// The room model of a home, in metres: its storeys, rooms, openings, stairs and furniture.
///
/// A point is (x, z) of a +Y-up model, or (x, −y) of a +Z-up one. Seen from above, its first
/// coordinate runs to the right and its second down the page.
public struct FloorPlan: Sendable, Equatable {
  /// A place on the floor.
  public typealias Point = SIMD2<Double>

  /// One level of the building.
  public struct Storey: Sendable, Equatable {
    /// The heading of its sheet.
    public internal(set) var name: String
    /// The floor's place along the model's up axis.
    public internal(set) var floorLevelMeters: Double
    /// The height of its main ceiling above the floor; nil where none was scanned.
    public internal(set) var ceilingHeightMeters: Double?
    /// The walls that bound no room, such as a screen, by their middle lines.
    public internal(set) var partitions: [Wall] = []
    var saved = SavedMembers()
  }

  /// One straight side of a room.
  public struct Wall: Sendable, Equatable {
    /// Its ends.
    public internal(set) var start, end: Point
    /// Nil unless its other face was scanned too.
    public internal(set) var thicknessMeters: Double?
    /// Where neither wall nor opening was seen, in metres from `start`.
    public internal(set) var unknownSpans: [ClosedRange<Double>] = []
    /// By how much its true length may differ; nil unless it was measured in a scan, between two
    /// walls that were seen.
    public internal(set) var uncertaintyMeters: Double?
    var saved = SavedMembers()

    /// From corner to corner.
    public var lengthMeters: Double { segment.length }

    var segment: Segment { Segment(start: start, end: end) }
    var unknownMeters: Double { unknownSpans.reduce(0) { $0 + $1.length } }
    /// False for a side that only marks where the scan ends.
    var isSeen: Bool { unknownMeters < 0.99 * lengthMeters }
  }

  /// A door, window or passage, by its clear size.
  public struct Opening: Sendable, Equatable {
    /// Its ends, on the wall's face in the first of `rooms`.
    public internal(set) var start, end: Point
    /// From its lower edge to its upper one; nil where the upper edge was not scanned.
    public internal(set) var heightMeters: Double?
    /// The height of its lower edge above the floor.
    public internal(set) var sillMeters: Double
    /// The rooms that it opens into, as indices into `FloorPlan.rooms`; none in a partition.
    public internal(set) var rooms: [Int] = []
    /// An index into `FloorPlan.storeys`.
    public internal(set) var storey = 0
    /// Whether a door's leaf was seen in its frame.
    public internal(set) var isClosed = false
    /// By how much its true width may differ; nil unless it was measured in a scan.
    public internal(set) var uncertaintyMeters: Double?
    var saved = SavedMembers()

    /// From side to side.
    public var widthMeters: Double { segment.length }

    var segment: Segment { Segment(start: start, end: end) }
  }

  /// The steps that lead from one storey to the next.
  public struct Stair: Sendable, Equatable {
    /// A tread or a landing.
    public struct Step: Sendable, Equatable {
      /// Its corners.
      public internal(set) var outline: [Point]
      /// Above the floor at the stair's foot.
      public internal(set) var heightMeters: Double
      var saved = SavedMembers()
    }

    /// The storey at its foot.
    public internal(set) var storey: Int
    /// From the lowest.
    public internal(set) var steps: [Step]
    var saved = SavedMembers()

    func covers(_ point: Point) -> Bool {
      steps.contains { $0.outline.outset(by: 0.01).encloses(point) }
    }
  }

  /// Something that stands in a room or hangs in it, as an upright box.
  public struct Object: Sendable, Equatable {
    /// What it is, such as "Sofa"; empty if that is not known.
    public var name: String
    /// An index into `FloorPlan.storeys`.
    public let storey: Int
    /// The middle of its footprint.
    public var center: Point
    /// The angle from the plan's first axis to its width, clockwise seen from above.
    public var angleRadians: Double
    /// Its width, depth and height.
    public var sizeMeters: SIMD3<Double>
    /// The height of its underside above the floor.
    public var baseMeters: Double
    var saved = SavedMembers()

    /// Makes an object from its box.
    public init(
      name: String = "", storey: Int = 0, center: Point, angleRadians: Double = 0,
      sizeMeters: SIMD3<Double>, baseMeters: Double = 0
    ) {
      (self.name, self.storey, self.center) = (name, storey, center)
      (self.angleRadians, self.sizeMeters, self.baseMeters) = (angleRadians, sizeMeters, baseMeters)
    }

    /// The corners of its box, seen from above.
    public var footprint: [Point] {
      let half = sizeMeters / 2
      return Line(origin: center, direction: Point(angle: angleRadians))
        .box(along: .init(between: -half.x, half.x), aside: .init(between: -half.y, half.y))
    }
  }

  /// Printed on each sheet.
  public var title: String?
  /// From the lowest. There is at least one.
  public internal(set) var storeys: [Storey]
  /// The rooms of all storeys. A scan's are in order of storey, and largest first within one.
  public internal(set) var rooms: [Room] = []
  /// The doors and doorways, and the windows and glazed walls.
  public internal(set) var doors: [Opening] = [], windows: [Opening] = []
  /// The gaps in walls that are not for a door, such as arches.
  public internal(set) var passages: [Opening] = []
  /// The stairs of all storeys.
  public internal(set) var stairs: [Stair] = []
  /// The furniture and fittings.
  public internal(set) var objects: [Object] = []
  /// The model's direction that was taken as up.
  public let up: Vector3
  var saved = SavedMembers()

  /// The lowest floor's place along the model's up axis.
  public var floorLevelMeters: Double { storeys[0].floorLevelMeters }
  /// The height of the lowest storey's main ceiling; nil where none was scanned.
  public var ceilingHeightMeters: Double? { storeys[0].ceilingHeightMeters }
  /// The area of all rooms.
  public var areaSquareMeters: Double { rooms.reduce(0) { $0 + $1.areaSquareMeters } }

  func rooms(on storey: Int) -> [Room] { rooms.filter { $0.storey == storey } }

  static func roomName(_ index: Int) -> String { "Room \(index + 1)" }
  static func storeyName(_ index: Int) -> String { "Floor \(index + 1)" }
}

/// Which of a plan's lists an opening is in.
enum OpeningKind: String, CaseIterable {
  case door, window, passage
}

extension FloorPlan {
  subscript(kind: OpeningKind) -> [Opening] {
    get { kind == .door ? doors : kind == .window ? windows : passages }
    set {
      switch kind {
      case .door: doors = newValue
      case .window: windows = newValue
      case .passage: passages = newValue
      }
    }
  }
}
