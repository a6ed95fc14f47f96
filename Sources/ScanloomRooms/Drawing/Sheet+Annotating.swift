import ScanloomCore

/// Words and dimensions are placed from the most needed to the least. Each takes space that is
/// still free or is left out, so none overprints another.
extension Sheet {
  /// Sizes as multiples of ordinary text: a room's name, and the least that is still legible.
  private static let nameSize = 1.25, smallestSize = 0.72

  mutating func annotate(objects: [FloorPlan.Object]) {
    for (index, room) in plan.rooms.enumerated() where room.storey == storey {
      name(room, number: index + 1)
    }
    for stair in plan.stairs where (storey - 1...storey).contains(stair.storey) { name(stair) }
    let walls = rooms.flatMap { room in room.walls.filter(\.isSeen).map { ($0.segment, room) } }
      .sorted { $0.0.length > $1.0.length }
    let inner = walls.filter { wall, _ in !addDimension(outside: wall) }
    for gap in masonry.gaps where gap.kind != .passage { name(gap) }
    // A rectangle's label already gives its lengths.
    for (wall, room) in inner where !room.isWalledRectangle {
      addDimension(of: wall, inside: room)
    }
    for object in objects.reversed() { name(object) }
  }

  private func isFree(_ outline: [Point]) -> Bool {
    !taken.contains { $0.overlaps(polygon: outline) }
  }

  private func isUnfurnished(_ outline: [Point]) -> Bool {
    !furnished.contains { $0.overlaps(polygon: outline) }
  }

  private func isOutside(_ outline: [Point]) -> Bool {
    !rooms.contains { $0.outline.overlaps(polygon: outline) } && !crossesWall(outline)
  }

  private func crossesWall(_ outline: [Point]) -> Bool {
    let sides = outline.sides
    return masonry.section.contains { loop in
      loop.contains(where: outline.encloses)
        || loop.sides.contains { edge in sides.contains { $0.crosses(edge) } }
    }
  }

  private mutating func add(_ label: Label) {
    labels.append(label)
    taken.append(label.box)
  }

  /// `direction` in whichever sense reads from the bottom or the right of the page.
  private func readable(_ direction: Point) -> Point {
    let onPage = direction.inFrame(rightward)
    return onPage.x - 0.1 * onPage.y > 0 ? direction : -direction
  }

  private func label(_ text: String, at center: Point, along direction: Point, size: Double)
    -> Label
  {
    Label(
      text: text, center: center, direction: readable(direction),
      lettering: Lettering(size: size * textSize))
  }

  // MARK: Rooms

  private typealias Row = (text: String, lettering: Lettering)

  private mutating func name(_ room: FloorPlan.Room, number: Int) {
    let (name, spots) = (room.name.printable, spots(in: room))
    let area = (room.isComplete ? "" : "about ") + units.area(room.areaSquareMeters)
    let size = [room.sizeMeters.max(), room.sizeMeters.min()].map(units.length).joined(
      separator: " × ")
    let details =
      (room.isComplete || room.isWalledRectangle
        ? [size + (room.isRectangle ? "" : " max")] : []) + [area]
    func rows(_ details: [String], scale: Double, wraps: Bool) -> [Row] {
      let plain = Lettering(size: scale * textSize)
      let bold = Lettering(size: Self.nameSize * plain.size, isBold: true)
      let lines = wraps ? bold.wrapped(name, to: 0.6 * bold.width(of: name)) : [name]
      return lines.filter { !$0.isEmpty }.map { ($0, bold) } + details.map { ($0, plain) }
    }
    for scale in [1, 0.85] {
      let rows = rows(details, scale: scale, wraps: false)
      if write(rows, in: room, at: spots, along: rightward, clearOfFurniture: true) { return }
    }
    let axis = room.walls.mainDirection()
    let own = [axis, axis.turned].sorted { abs($0.dot(rightward)) > abs($1.dot(rightward)) }
    for direction in [rightward] + own.map(readable) {
      for details in [details, [area]] {
        for scale in [1, 0.85, Self.smallestSize] {
          for wraps in [false, true] {
            let rows = rows(details, scale: scale, wraps: wraps)
            if write(rows, in: room, at: spots, along: direction) { return }
          }
        }
      }
    }
    key.append("\(number):  \(name), \(area)")
    let mark = Label(
      text: "\(number)", center: spots.first ?? room.outline.middle, direction: rightward,
      lettering: Lettering(size: Self.smallestSize * Self.nameSize * textSize, isBold: true),
      needsBacking: true)
    if !write([(mark.text, mark.lettering)], in: room, at: spots, along: rightward),
      isFree(mark.box)
    {
      add(mark)
    }
  }

  /// Points of the floor, from the one that is farthest from the walls and nearest the middle.
  private func spots(in room: FloorPlan.Room) -> [Point] {
    let (frame, steps) = (Line(origin: room.outline[0], direction: rightward), 32)
    let box = Rectangle(around: room.outline.map(frame.local))
    let walls = room.allWalls.map(\.segment)
    var scored: [(spot: Point, score: Double)] = []
    for index in 0..<steps * steps {
      let share = Point(Double(index % steps), Double(index / steps)) / Double(steps)
      let place: Point = box.low + box.size * share
      let spot = frame.point(at: place.x, aside: place.y)
      guard room.contains(spot) else { continue }
      let clearance = walls.reduce(Double.infinity) { min($0, $1.distance(to: spot)) }
      scored.append((spot, clearance - 0.05 * place.distance(to: box.middle)))
    }
    return scored.sorted { $0.score > $1.score }.map(\.spot)
  }

  /// Writes the rows at the first spot where they fit, and says whether there was one.
  private mutating func write(
    _ rows: [Row], in room: FloorPlan.Room, at spots: [Point], along direction: Point,
    clearOfFurniture: Bool = false
  ) -> Bool {
    let leading = 1.35
    let width = rows.map { $0.lettering.width(of: $0.text) + $0.lettering.size }.max() ?? 0
    let half = Point(width, rows.reduce(0) { $0 + leading * $1.lettering.size }) / 2
    func block(at spot: Point) -> [Point] {
      Line(origin: spot, direction: direction).box(along: -half.x...half.x, aside: -half.y...half.y)
    }
    let fitting = spots.lazy.filter { [self] in
      room.holds(block(at: $0).outset(by: Masonry.leastThickness / 2)) && isFree(block(at: $0))
    }
    let clear = fitting.first { isUnfurnished(block(at: $0)) }
    guard let spot = clear ?? (clearOfFurniture ? nil : fitting.first) else { return false }
    var down = -half.y
    for (text, lettering) in rows {
      let center: Point = spot + direction.turned * (down + leading * lettering.size / 2)
      labels.append(
        Label(
          text: text, center: center, direction: direction, lettering: lettering,
          needsBacking: clear == nil))
      down += leading * lettering.size
    }
    taken.append(block(at: spot))
    return true
  }

  // MARK: Dimensions

  private func dimension(of wall: Segment, aside: Double) -> (Dimension, strip: [Point])? {
    let (face, length, tick) = (wall.line, wall.length, 0.3 * textSize)
    let line = Segment(
      start: face.point(at: 0, aside: aside), end: face.point(at: length, aside: aside))
    let label = label(units.length(length), at: line.middle, along: face.direction, size: 1)
    let gap = label.lettering.width(of: label.text) + 0.6 * textSize
    guard length > gap + textSize else { return nil }
    var strokes: [[Point]] = []
    for (end, middle) in [(0, (length - gap) / 2), (length, (length + gap) / 2)] {
      strokes.append([end, middle].map { face.point(at: $0, aside: aside) })
      strokes.append([-tick, tick].map { face.point(at: end + $0, aside: aside + $0) })
      strokes.append([-2 * tick, 2 * tick].map { face.point(at: end, aside: aside + $0) })
    }
    // Neighbours may meet at their ticks, where there are no words.
    let strip = face.box(
      along: tick...length - tick, aside: (aside...aside).widened(by: 0.65 * textSize))
    return (Dimension(wall: wall, line: line, label: label, strokes: strokes), strip)
  }

  private mutating func addDimension(outside wall: Segment) -> Bool {
    for row in [1.8, 3.3] {
      let aside = -Masonry.nominalThickness - row * textSize
      guard let (dimension, strip) = dimension(of: wall, aside: aside), isOutside(strip),
        isFree(strip), isUnfurnished(dimension.label.box),
        !rooms.contains(where: {
          $0.contains(wall.line.point(at: wall.length / 2, aside: aside / 2))
        })
      else { continue }
      dimensions.append(dimension)
      taken.append(strip)
      return true
    }
    return false
  }

  private mutating func addDimension(of wall: Segment, inside room: FloorPlan.Room) {
    for row in [1.2, 2.4] {
      guard let (dimension, strip) = dimension(of: wall, aside: row * textSize), room.holds(strip),
        isFree(strip), isUnfurnished(strip)
      else { continue }
      dimensions.append(dimension)
      return taken.append(strip)
    }
  }

  // MARK: Openings, stairs and furniture

  private mutating func name(_ gap: Masonry.Gap) {
    let (line, width) = (gap.opening.segment.line, gap.opening.widthMeters)
    let (size, length) = (0.8, units.length(width))
    let (margin, noun) = (0.75 * size * textSize, gap.kind == .door ? "Door" : "Window")
    for text in ["\(noun) \(length)", length] {
      for aside in [gap.depths.upperBound + margin, gap.depths.lowerBound - margin] {
        let center = line.point(at: width / 2, aside: aside)
        let label = label(text, at: center, along: line.direction, size: size)
        guard label.lettering.width(of: text) < 1.1 * width, isFree(label.box),
          isUnfurnished(label.box), !crossesWall(label.box),
          rooms.contains(where: { $0.holds(label.box) }) || isOutside(label.box)
        else { continue }
        return add(label)
      }
    }
  }

  private mutating func name(_ stair: FloorPlan.Stair) {
    let rises = stair.storey == storey
    let center = stair.steps[rises ? 0 : stair.steps.count - 1].outline.middle
    var label = label(rises ? "Up" : "Down", at: center, along: rightward, size: 0.8)
    label.needsBacking = true
    if isFree(label.box) { add(label) }
  }

  private mutating func name(_ object: FloorPlan.Object) {
    let (outline, axis) = (object.footprint, Point(angle: object.angleRadians))
    let directions = [axis, axis.turned].sorted { abs($0.dot(rightward)) > abs($1.dot(rightward)) }
    for direction in directions where !object.name.isEmpty {
      let label = label(
        object.name.printable, at: object.center, along: direction, size: Self.smallestSize)
      guard label.box.allSatisfy(outline.encloses), isFree(label.box), !crossesWall(label.box),
        !furnished.contains(where: { $0 != outline && $0.overlaps(polygon: label.box) })
      else { continue }
      return add(label)
    }
  }
}

extension FloorPlan.Room {
  fileprivate var isWalledRectangle: Bool { isRectangle && walls.allSatisfy(\.isSeen) }

  /// Whether all of a polygon lies on the floor.
  fileprivate func holds(_ polygon: [Point]) -> Bool {
    guard polygon.allSatisfy(contains) else { return false }
    let sides = polygon.sides
    return !allWalls.contains { wall in
      polygon.encloses(wall.start) || sides.contains { $0.crosses(wall.segment) }
    }
  }
}
