import ScanloomCore

extension FloorPlan.Stair {
  /// The rises of one step, with a margin on what building codes allow.
  private static let rises = 0.1...0.26
  /// From a narrow tread to a landing.
  private static let treadAreas = 0.06...5.0
  /// Shelves also lie one above another, but do not advance.
  private static let leastAdvance = 0.1, widestGap = 0.2
  private static let leastSteps = 5
  private static let cellSize = Vector3(0.08, 0.04, 0.08)

  /// The longest run of level patches of which each is one step above the last, if there is one
  /// below the next floor.
  init?(in scan: StoreyScan, riseMeters: Double, storey: Int) {
    let treads = Self.patches(in: scan, below: riseMeters - Self.rises.lowerBound)
    var flights: [[Step]] = []
    for tread in treads {
      let before = flights.filter { Self.leads(from: $0[$0.count - 1], to: tread) }
      flights.append((before.max { $0.count < $1.count } ?? []) + [tread])
    }
    guard let steps = flights.max(by: { $0.count < $1.count }), steps.count >= Self.leastSteps
    else { return nil }
    self.init(storey: storey, steps: steps)
  }

  private static func leads(from low: Step, to high: Step) -> Bool {
    rises.contains(high.heightMeters - low.heightMeters)
      && low.outline.middle.distance(to: high.outline.middle) > leastAdvance
      && low.outline.outset(by: widestGap).overlaps(polygon: high.outline)
  }

  /// The connected pieces of level surface that have a tread's size, from the lowest.
  private static func patches(in scan: StoreyScan, below top: Double) -> [Step] {
    let level = scan.samples.filter { $0.isLevel && (rises.lowerBound..<top).contains($0.height) }
    let places = level.map { sample in
      let place = SIMD3(sample.point.x, sample.height, sample.point.y).narrowed / cellSize
      return GridCell(place, rounding: .down)
    }
    var keys = KeyIndex()
    let cells = places.map { keys.insert($0.gridKey) }
    var sets = DisjointSets(count: keys.count)
    for (place, cell) in zip(places, cells) {
      for step: Int32 in 0..<13 {
        let offset = GridCell(step % 3, step / 3 % 3, step / 9) &- 1
        if let neighbor = keys[(place &+ offset).gridKey] { sets.join(cell, neighbor) }
      }
    }
    var members = [[StoreyScan.Sample]](repeating: [], count: keys.count)
    for (sample, cell) in zip(level, cells) { members[sets.root(of: cell)].append(sample) }
    return members.filter { treadAreas.contains($0.reduce(0) { $0 + $1.size * $1.size }) }
      .map {
        Step(outline: $0.map(\.point).tightestBox, heightMeters: $0.map(\.height).median ?? 0)
      }
      .sorted { $0.heightMeters < $1.heightMeters }
  }
}

extension [Point] {
  /// The least rectangle around samples, to the nearest degree, with the half sample that they lack.
  fileprivate var tightestBox: [Point] {
    let boxes = (0..<90).map { degrees in
      let axis = Point(angle: Double(degrees) * .pi / 180)
      let margin = Double(RoomSamples.spacing) / 2
      return (axis: axis, box: Rectangle(around: map { $0.inFrame(axis) }, margin: margin))
    }
    let (axis, box) =
      boxes.min { $0.box.size.x * $0.box.size.y < $1.box.size.x * $1.box.size.y } ?? boxes[0]
    return box.corners.map { Line(origin: .zero, direction: axis).point(at: $0.x, aside: $0.y) }
  }
}
