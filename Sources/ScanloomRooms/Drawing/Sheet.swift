import ScanloomCore

/// One storey as shapes and words on layers, in the plan's coordinates. Every drawing shows this.
struct Sheet {
  /// In the order in which they are painted.
  enum Layer: String, CaseIterable {
    case rooms, furniture, stairs, doors, passages, windows, walls, unknown, dimensions, labels
  }

  struct Shape {
    let layer: Layer
    /// Closed ones are an outline and its holes.
    let paths: [[Point]]
    var isClosed = true
  }

  struct Label {
    let text: String
    let center, direction: Point
    let lettering: Lettering
    /// Whether it stands on furniture or steps, whose lines must be kept off it.
    var needsBacking = false

    var baselineMiddle: Point {
      let drop: Point = direction.turned * (Lettering.capHeight / 2 * lettering.size)
      return center + drop
    }

    /// With a little clear space all round.
    var box: [Point] {
      let half = Point(lettering.width(of: text) / 2 + 0.2 * lettering.size, 0.62 * lettering.size)
      return Line(origin: center, direction: direction)
        .box(along: -half.x...half.x, aside: -half.y...half.y)
    }
  }

  /// A wall's length, written beside it.
  struct Dimension {
    let wall, line: Segment
    let label: Label
    /// The line, its ticks and the lines that lead to them.
    let strokes: [[Point]]
  }

  /// The size of ordinary text on paper, in points.
  static let textPoints = 8.0
  /// What hangs higher than this is above the level at which a plan is cut.
  private static let cutHeightMeters = 1.2

  let plan: FloorPlan
  let storey: Int
  let masonry: Masonry
  let units: FloorPlan.Units
  /// The plan's direction that runs across the page.
  let rightward: Point
  /// The size of ordinary text in the plan's metres.
  let textSize: Double
  let rooms: [FloorPlan.Room]

  private(set) var shapes: [Shape] = []
  var dimensions: [Dimension] = []
  var labels: [Label] = []
  /// The rooms that are too small for their names, and bear only a number.
  var key: [String] = []
  /// The outlines that words and dimensions have taken, and those of furniture and steps.
  var taken: [[Point]] = [], furnished: [[Point]] = []

  init(
    _ plan: FloorPlan, masonry: Masonry, units: FloorPlan.Units, rightward: Point,
    metersPerPoint: Double
  ) {
    (self.plan, self.masonry, self.units, self.rightward) = (plan, masonry, units, rightward)
    (storey, rooms) = (masonry.storey, plan.rooms(on: masonry.storey))
    textSize = Self.textPoints * metersPerPoint
    shapes = rooms.map { Shape(layer: .rooms, paths: [$0.outline]) }
    shapes.append(Shape(layer: .walls, paths: masonry.section))
    for wall in rooms.flatMap(\.allWalls) {
      for span in wall.unknownSpans { stroke(wall.segment.line.segment(span), on: .unknown) }
    }
    for gap in masonry.gaps { draw(gap) }
    let objects = plan.objects.filter { object in
      object.storey == storey && object.baseMeters < Self.cutHeightMeters
        && rooms.contains { $0.contains(object.center) }
    }.sorted { $0.drawingHeight < $1.drawingHeight }
    furnished = objects.map(\.footprint)
    shapes += furnished.map { Shape(layer: .furniture, paths: [$0]) }
    for stair in plan.stairs where (storey - 1...storey).contains(stair.storey) { draw(stair) }
    annotate(objects: objects)
  }

  /// The corners of all that is drawn.
  var points: [Point] {
    let marks = dimensions.flatMap { $0.strokes.joined() + $0.label.box } + labels.flatMap(\.box)
    return shapes.flatMap { $0.paths.joined() } + marks
  }

  private mutating func stroke(_ segment: Segment, on layer: Layer) {
    shapes.append(Shape(layer: layer, paths: [[segment.start, segment.end]], isClosed: false))
  }

  /// A scan does not show which way a door swings, so it is drawn shut.
  private mutating func draw(_ gap: Masonry.Gap) {
    let (line, along) = (gap.opening.segment.line, 0...gap.opening.widthMeters)
    let middle = gap.depths.middle
    let axis = Segment(
      start: line.point(at: 0, aside: middle), end: line.point(at: along.upperBound, aside: middle))
    switch gap.kind {
    case .door: shapes.append(Shape(layer: .doors, paths: [gap.leaf]))
    case .passage: stroke(axis, on: .passages)
    case .window:
      shapes.append(Shape(layer: .windows, paths: [gap.box(gap.depths)]))
      stroke(axis, on: .windows)
    }
  }

  /// The treads, and an arrow that points the way that one walks from this storey.
  private mutating func draw(_ stair: FloorPlan.Stair) {
    let treads = stair.steps.map(\.outline)
    furnished += treads
    shapes += treads.map { Shape(layer: .stairs, paths: [$0]) }
    let way = (stair.storey == storey ? treads : treads.reversed()).map(\.middle)
    guard way.count > 1 else { return }
    let last = Segment(start: way[way.count - 1], end: way[way.count - 2]).line
    let head = [-0.4, 0.4].map { last.point(at: textSize, aside: $0 * textSize) }
    shapes.append(
      Shape(layer: .stairs, paths: [way, [head[0], last.origin, head[1]]], isClosed: false))
  }
}

extension FloorPlan.Object {
  /// Seen from above, a table hides the chairs that are pushed under it, though they are taller.
  fileprivate var drawingHeight: Double {
    name.lowercased() == "chair" ? 0 : baseMeters + sizeMeters.z
  }
}
