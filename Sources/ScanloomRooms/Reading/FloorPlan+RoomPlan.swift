import ScanloomCore

extension FloorPlan {
  /// Floors that lie farther apart than this are on different storeys.
  private static let leastStoreyRise = 1.5

  init(_ captures: [RoomPlanCapture], reporter: Reporter) throws {
    self.init(storeys: [], up: Vector3(0, 1, 0))
    // Each file numbers its own storeys from zero, so only their heights tell them apart.
    for heights in captures.map(\.floorLevel).runs(maxGap: Self.leastStoreyRise) {
      addStorey(of: captures.filter { heights.contains($0.floorLevel) }, reporter: reporter)
    }
    guard !rooms.isEmpty else {
      throw ScanloomError(.emptyResult, "no floor plan: RoomPlan's walls enclose no room")
    }
    let names = rooms.map(\.name)
    for (index, name) in names.enumerated() {
      let number = names[...index].count { $0 == name }
      let isShared = names.count { $0 == name } > 1
      rooms[index].name =
        name.isEmpty ? Self.roomName(index) : isShared ? "\(name) \(number)" : name
    }
    linkOpenings()
    mergeRepeatedOpenings()
    for capture in captures { addStairs(of: capture) }
    settle()
    try validate()
  }

  private mutating func addStorey(of captures: [RoomPlanCapture], reporter: Reporter) {
    let (storey, walls) = (storeys.count, captures.flatMap(\.walls))
    storeys.append(
      Storey(
        name: Self.storeyName(storey), floorLevelMeters: captures.map(\.floorLevel).median ?? 0,
        ceilingHeightMeters: walls.map(\.size.y).median))
    let found = captures.flatMap { capture in
      let outlines = capture.outlines
      return outlines.map { ($0, capture.name(of: $0, isAlone: outlines.count == 1), capture) }
    }
    // Scans of an open-plan space overlap. The floor that they share counts once, for the smaller.
    var taken: [[Point]] = []
    var added: [Room] = []
    for (whole, name, capture) in found.sorted(by: { $0.0.signedArea < $1.0.signedArea }) {
      let overlapping = taken.filter(whole.intrudes)
      let (outline, holes) = overlapping.isEmpty ? (whole, []) : whole.subtracting(overlapping)
      guard outline.signedArea > 0.1 * whole.signedArea else {
        reporter.warn(
          .doubtfulModel,
          "left out \(name?.printable ?? "a room"), which lies on others; files must share one frame"
        )
        continue
      }
      func isCrossed(_ wall: RoomPlanCapture.Item) -> Bool {
        walls.contains { $0.segment.crosses(wall.segment, margin: Segment.thickestWall) }
      }
      if !overlapping.isEmpty, capture.walls.contains(where: isCrossed) {
        reporter.warn(
          .doubtfulModel,
          "the walls of \(name?.printable ?? "a room") cross others; files must share one frame")
      }
      taken.append(outline)
      let own = capture.walls.filter { wall in
        outline.sides.contains { $0.distance(to: wall.segment.middle) < 0.1 }
      }
      added.append(
        Room(
          name: name ?? "", storey: storey, walls: [Wall](around: outline),
          islands: holes.map { [Wall](around: $0) },
          ceilingHeightMeters: own.map(\.size.y).median ?? storeys[storey].ceilingHeightMeters))
      passages += Self.openSides(of: outline, among: walls.map(\.segment), storey: storey)
    }
    rooms += added.sorted { $0.areaSquareMeters > $1.areaSquareMeters }
    var faces = added.flatMap(\.allWalls).map(\.segment)
    for wall in walls {
      let loose = wall.segment.stretches(apartFrom: faces, by: Segment.thickestWall / 2)
      storeys[storey].partitions += loose.map { Wall(start: $0.start, end: $0.end) }
      faces += loose
    }
    for capture in captures { addContents(of: capture, storey: storey) }
  }

  /// The stretches of an outline along which RoomPlan found no wall.
  private static func openSides(of outline: [Point], among walls: [Segment], storey: Int)
    -> [Opening]
  {
    outline.sides.flatMap { $0.stretches(apartFrom: walls, by: 0.15) }
      .map { Opening(start: $0.start, end: $0.end, sillMeters: 0, storey: storey) }
  }

  private mutating func addContents(of capture: RoomPlanCapture, storey: Int) {
    for kind in OpeningKind.allCases {
      for item in capture.openings[kind] ?? [] where item.size.x > 0.05 {
        let sill = item.bottom - capture.floorLevel
        self[kind].append(
          Opening(
            start: item.segment.start, end: item.segment.end, heightMeters: item.size.y,
            sillMeters: kind == .door || sill < 0.05 ? 0 : sill, storey: storey,
            isClosed: item.json["category"]?["door"]?["isOpen"]?.bool == false))
      }
    }
    for item in capture.objects where item.size.min() > 0.001 && item.category != "stairs" {
      let object = Object(
        name: item.category.asWords, storey: storey, center: item.segment.middle,
        angleRadians: item.segment.direction.angle,
        sizeMeters: SIMD3(item.size.x, item.size.z, item.size.y),
        baseMeters: max(0, item.bottom - capture.floorLevel))
      let isRepeated = objects.contains {
        $0.storey == storey && $0.name == object.name
          && abs($0.baseMeters - object.baseMeters) < 0.3
          && $0.footprint.encloses(object.center) && object.footprint.encloses($0.center)
      }
      if !isRepeated { objects.append(object) }
    }
  }

  /// RoomPlan gives a flight only as a box. Its foot is taken to be the end with more floor before
  /// it, and its steps to have the usual rise.
  private mutating func addStairs(of capture: RoomPlanCapture) {
    let (usualRiseMeters, landingMeters) = (0.18, 1.5)
    for item in capture.objects where item.category == "stairs" && item.size.min() > 0.01 {
      let storey =
        storeys.lastIndex { $0.floorLevelMeters < item.bottom + Self.leastStoreyRise / 2 } ?? 0
      let (run, width) = (max(item.size.x, item.size.z), min(item.size.x, item.size.z))
      let (center, across) = (item.segment.middle, item.segment.direction)
      let axis = item.size.x > item.size.z ? across : across.turned
      guard !stairs.contains(where: { $0.storey == storey && $0.covers(center) }) else { continue }
      func floor(towards direction: Point) -> Int {
        let room = rooms(on: storey).first { $0.contains(center) }
        return stride(from: run / 2, to: run / 2 + landingMeters, by: 0.1).prefix {
          room?.contains(center + direction * $0) ?? false
        }.count
      }
      let upwards = floor(towards: -axis) >= floor(towards: axis) ? axis : -axis
      let line = Line(origin: center - upwards * (run / 2), direction: upwards)
      let count = Int(item.size.y / usualRiseMeters + 0.5).clamped(to: 1...100)
      let base = max(0, item.bottom - storeys[storey].floorLevelMeters)
      let steps = (0..<count).map { index in
        let (from, to) = (Double(index) / Double(count), Double(index + 1) / Double(count))
        return Stair.Step(
          outline: line.box(along: (from * run)...(to * run), aside: (-width / 2)...(width / 2)),
          heightMeters: base + to * item.size.y)
      }
      stairs.append(Stair(storey: storey, steps: steps))
    }
  }

  /// Keeps one of the openings that were found from both sides of a wall: a door before a passage.
  private mutating func mergeRepeatedOpenings() {
    var kept: [Opening] = []
    for kind in OpeningKind.allCases {
      self[kind] = self[kind].filter { opening in
        let isRepeated = kept.contains { other in
          let line = other.segment.line
          let heights = [other, opening].map {
            $0.heights(as: kind, below: .greatestFiniteMagnitude)
          }
          return other.storey == opening.storey && heights[0].overlap(with: heights[1]) > 0
            && abs(line.direction.dot(opening.segment.direction)) > 0.95
            && abs(line.local(opening.segment.middle).y) < Segment.thickestWall
            && line.span(of: opening.segment).overlap(with: 0...other.widthMeters)
              > 0.6 * opening.widthMeters
        }
        if !isRepeated { kept.append(opening) }
        return !isRepeated
      }
    }
  }
}

extension Segment {
  /// The parts, longer than a wall's end is wide, that have none of `others` running beside them.
  fileprivate func stretches(apartFrom others: [Segment], by distance: Double) -> [Segment] {
    let beside = others.filter { other in
      let shared = line.point(at: line.span(of: other).clamped(to: 0...length).middle)
      return abs(other.direction.dot(direction)) > 0.98
        && abs(other.line.local(shared).y) < distance
    }
    return (0...length).subtracting(beside.map(line.span)).filter { $0.length > 0.3 }
      .map(line.segment)
  }
}
