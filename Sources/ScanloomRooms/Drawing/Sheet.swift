import ScanloomCore

/// A plan as shapes and words on layers, in the plan's coordinates. SVG and DXF both draw this.
struct Sheet {
  /// In the order in which they are painted.
  enum Layer: String, CaseIterable {
    case rooms, walls, doors, windows, unknown, dimensions, labels
  }

  struct Shape {
    let layer: Layer
    let points: [Point]
    let isClosed: Bool
  }

  struct Label {
    let layer: Layer
    let text: String
    let center, direction: Point
    let size: Double
    var isBold = false
  }

  /// How thick a wall is drawn where only one face was scanned.
  private static let nominalThickness = 0.15

  private(set) var shapes: [Shape] = []
  private(set) var labels: [Label] = []
  /// The height of ordinary text, which grows with the plan so as to stay legible.
  let textSize: Double
  private let plan: FloorPlan
  private let units: FloorPlan.Units
  private let rightward: Point

  /// `rightward` is the plan's direction that will run across the page.
  init(_ plan: FloorPlan, units: FloorPlan.Units, rightward: Point) {
    (self.plan, self.units, self.rightward) = (plan, units, rightward)
    let extent = Rectangle(around: plan.rooms.flatMap(\.outline).map { $0.inFrame(rightward) }).size
    textSize = max(0.13, extent.max() / 85)
    for (index, room) in plan.rooms.enumerated() {
      shapes.append(Shape(layer: .rooms, points: room.outline, isClosed: true))
      for loop in [room.walls] + room.islands {
        for place in loop.indices { drawWall(place, of: loop) }
      }
      for wall in room.walls where wall.isSeen { drawDimension(of: wall, in: room) }
      drawName(FloorPlan.roomName(index), of: room)
    }
    for door in plan.doors { draw(door, on: .doors, name: "Door") }
    for window in plan.windows { draw(window, on: .windows, name: "Window") }
  }

  private func thickness(of wall: FloorPlan.Wall) -> Double {
    guard wall.isSeen else { return 0 }
    let behind = wall.segment.line.point(at: wall.lengthMeters / 2, aside: -0.06)
    // A partition such as glass shows only one face, with a room on either side of it.
    let isThin = plan.rooms.contains { $0.contains(behind) }
    return wall.thicknessMeters ?? (isThin ? 0.03 : Self.nominalThickness)
  }

  private func back(of wall: FloorPlan.Wall) -> Line {
    let line = wall.segment.line
    return Line(origin: line.point(at: 0, aside: -thickness(of: wall)), direction: line.direction)
  }

  private mutating func stroke(_ start: Point, _ end: Point, on layer: Layer) {
    shapes.append(Shape(layer: layer, points: [start, end], isClosed: false))
  }

  private mutating func drawWall(_ place: Int, of loop: [FloorPlan.Wall]) {
    let wall = loop[place]
    let (face, back, length) = (wall.segment.line, back(of: wall), wall.lengthMeters)
    for span in wall.unknownSpans {
      stroke(face.point(at: span.lowerBound), face.point(at: span.upperBound), on: .unknown)
    }
    let openings = (plan.doors + plan.windows).map(\.segment).filter {
      wall.segment.distance(to: $0.middle) < thickness(of: wall) + 0.05
        && abs($0.direction.dot(face.direction)) > 0.98
    }
    func mitre(at along: Double, with neighbor: FloorPlan.Wall) -> Point {
      let square = back.point(at: along)
      guard neighbor.isSeen, let corner = back.crossing(self.back(of: neighbor)),
        corner.distance(to: square) < 1.8 * max(thickness(of: wall), thickness(of: neighbor))
      else { return square }
      return corner
    }
    let first = mitre(at: 0, with: loop[(place + loop.count - 1) % loop.count])
    let last = mitre(at: length, with: loop[(place + 1) % loop.count])
    for span in (0...length).subtracting(wall.unknownSpans + openings.map(face.span))
    where span.length > 1e-3 {
      let (inner, outer) = (face.segment(span), back.segment(span))
      let corners = [
        inner.start, inner.end, span.upperBound == length ? last : outer.end,
        span.lowerBound == 0 ? first : outer.start,
      ]
      shapes.append(Shape(layer: .walls, points: corners, isClosed: true))
    }
  }

  /// A scan does not show which way a door swings, so none is drawn.
  private mutating func draw(_ opening: FloorPlan.Opening, on layer: Layer, name: String) {
    let (line, width) = (opening.segment.line, opening.widthMeters)
    let wall = plan.rooms[opening.rooms[0]].allWalls.min {
      $0.segment.distance(to: opening.segment.middle)
        < $1.segment.distance(to: opening.segment.middle)
    }
    let depth = -(wall.map(thickness) ?? Self.nominalThickness)
    let far = [line.point(at: width, aside: depth), line.point(at: 0, aside: depth)]
    shapes.append(Shape(layer: layer, points: [opening.start, opening.end] + far, isClosed: true))
    if layer == .windows {
      stroke(
        line.point(at: 0, aside: depth / 2), line.point(at: width, aside: depth / 2), on: layer)
    }
    let (full, size) = ("\(name) \(units.length(width))", 0.8 * textSize)
    guard let text = [full, name].first(where: { Self.width(of: $0, size: size) < 1.4 * width })
    else { return }
    write(text, along: line, at: Point(width / 2, 0.8 * textSize), size: size, on: .labels)
  }

  /// Outside the wall, or inside where another room lies beyond it and the label does not give it.
  private mutating func drawDimension(of wall: FloorPlan.Wall, in room: FloorPlan.Room) {
    let (line, length) = (wall.segment.line, wall.lengthMeters)
    let text = units.length(length)
    let gap = Self.width(of: text, size: textSize) + 0.6 * textSize
    guard length > gap + textSize else { return }
    let outside = -thickness(of: wall) - 1.7 * textSize
    // The last spot parts the two dimensions that would cross in the crook of an L.
    let isBlocked = [0.1 * length, 0.5 * length, 0.9 * length, length + 0.05].contains { along in
      let spot = line.point(at: along, aside: outside - textSize / 2)
      return plan.rooms.contains { $0.contains(spot) }
    }
    if isBlocked && room.isRectangle { return }
    let (aside, tick) = (isBlocked ? 2.1 * textSize : outside, 0.35 * textSize)
    for (end, middle) in [(0, (length - gap) / 2), (length, (length + gap) / 2)] {
      let tip = line.point(at: end, aside: aside)
      stroke(tip, line.point(at: middle, aside: aside), on: .dimensions)
      let barb = end + (end == 0 ? 2 : -2) * min(tick, textSize / 4)
      let arrow = [-0.5, 0.5].map { line.point(at: barb, aside: aside + $0 * tick) }
      shapes.append(Shape(layer: .dimensions, points: [arrow[0], tip, arrow[1]], isClosed: false))
    }
    write(text, along: line, at: Point(length / 2, aside), size: textSize, on: .dimensions)
  }

  private mutating func drawName(_ name: String, of room: FloorPlan.Room) {
    let (center, clearance) = Self.openestSpot(in: room)
    let scale = (clearance / (7 * textSize)).clamped(to: 0.6...1.15) * textSize
    var lines = [name, (room.isComplete ? "" : "about ") + units.area(room.areaSquareMeters)]
    if room.isComplete {
      let size = "\(units.length(room.sizeMeters.x)) × \(units.length(room.sizeMeters.y))"
      lines.insert(size + (room.isRectangle ? "" : " max"), at: 1)
    }
    for (row, text) in lines.enumerated() {
      let down: Double = (Double(row) - Double(lines.count - 1) / 2) * 1.6 * scale
      labels.append(
        Label(
          layer: .labels, text: text, center: center + rightward.turned * down,
          direction: rightward, size: row == 0 ? 1.35 * scale : scale, isBold: row == 0))
    }
  }

  /// Writes along a line, in whichever sense reads from the bottom or the right of the page.
  private mutating func write(
    _ text: String, along line: Line, at place: Point, size: Double, on layer: Layer
  ) {
    let onPage = line.direction.inFrame(rightward)
    let direction = onPage.x - 0.1 * onPage.y > 0 ? line.direction : -line.direction
    let center = line.point(at: place.x, aside: place.y)
    labels.append(Label(layer: layer, text: text, center: center, direction: direction, size: size))
  }

  private static func width(of text: String, size: Double) -> Double {
    0.55 * size * Double(text.count)
  }

  /// The point farthest from the walls, drawn a little towards the middle.
  private static func openestSpot(in room: FloorPlan.Room) -> (Point, clearance: Double) {
    let (box, walls) = (Rectangle(around: room.outline), room.allWalls.map(\.segment))
    let middle: Point = (box.low + box.high) / 2
    var (best, bestScore, bestClearance) = (middle, -Double.infinity, 0.0)
    for step in 0..<41 * 41 {
      let spot: Point = box.low + box.size * Point(Double(step % 41), Double(step / 41)) / 40
      guard room.contains(spot) else { continue }
      let clearance = walls.reduce(Double.infinity) { min($0, $1.distance(to: spot)) }
      let score = clearance - 0.05 * spot.distance(to: middle)
      if score > bestScore { (best, bestScore, bestClearance) = (spot, score, clearance) }
    }
    return (best, bestClearance)
  }
}
