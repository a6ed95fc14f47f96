import ScanloomCore

extension Page {
  /// The width at the right of the title block that the scale takes.
  private static let scaleWidth = 170.0

  /// The title, totals, legend and scale, in rows that start at fixed depths below a rule.
  func titleBlock(of sheet: Sheet, pointsPerMeter: Double, scaleNote: String?) -> [Group] {
    let (plan, units) = (sheet.plan, sheet.units)
    let (left, right) = (Self.margin, size.x - Self.margin)
    let top = size.y - Self.margin - Self.titleHeight + 8
    var block = Group(name: "footer")
    block.paths = [([[Point(left, top), Point(right, top)]], false, Pen(stroke: Self.ink))]
    func write(_ text: String, depth: Double, _ preferred: Lettering, width: Double) {
      var lettering = preferred
      let fitting = preferred.size * width / max(preferred.width(of: text), 1)
      lettering.size = (0.99 * fitting).clamped(to: 6...preferred.size)
      let shown = lettering.shortened(text, to: width)
      block.words.append(Words(text: shown, place: Point(left, top + depth), lettering: lettering))
    }
    func total(_ rooms: [FloorPlan.Room]) -> String {
      (rooms.allSatisfy(\.isComplete) ? "" : "scanned ")
        + units.area(rooms.reduce(0) { $0 + $1.areaSquareMeters })
    }
    var facts = ["Total area " + total(plan.rooms)]
    if plan.storeys.count > 1 { facts.insert("This floor " + total(sheet.rooms), at: 0) }
    if let name = plan.heading(ofStorey: sheet.storey) { facts.insert(name, at: 0) }
    let ceiling = plan.storeys[sheet.storey].ceilingHeightMeters
    facts.append(ceiling.map { "Ceiling height \(units.length($0))" } ?? "Ceiling not scanned")
    let (whole, beside) = (right - left, right - left - Self.scaleWidth)
    write(plan.heading, depth: 20, Lettering(size: 15, isBold: true), width: whole)
    write(facts.joined(separator: "  ·  "), depth: 37, Lettering(size: 10), width: beside)
    let worst = sheet.rooms.flatMap(\.walls).filter(\.isSeen).compactMap(\.uncertaintyMeters).max()
    let tolerance = worst.map { ", to within \(units.tolerance($0))" } ?? ""
    write(
      "Measured between the walls' inner faces\(tolerance). Outer walls have a nominal thickness.",
      depth: 68, Lettering(size: 7), width: beside)
    var scale = scaleBar(endingAt: Point(right - 10, top + 47), units, pointsPerMeter)
    if let scaleNote {
      let place = Point(right, top + 37)
      scale.words.append(
        Words(text: scaleNote, place: place, lettering: Lettering(size: 10), anchor: 1))
    }
    return [block, legend(of: sheet, at: Point(left, top + 54)), scale]
  }

  private func legend(of sheet: Sheet, at start: Point) -> Group {
    let entries: [(Sheet.Layer, String)] = [
      (.doors, "Door"), (.windows, "Window"), (.passages, "Opening"), (.unknown, "Not scanned"),
    ]
    var (group, place) = (Group(name: "legend"), start)
    for (layer, text) in entries where sheet.shapes.contains(where: { $0.layer == layer }) {
      let ends = [place + Point(0, -3), place + Point(20, -3)]
      let box = Rectangle(around: [ends[0] - Point(0, 1.5), ends[1] + Point(0, 1.5)]).corners
      let isFilled = layer.pen.fill != nil
      group.paths.append(([isFilled ? box : ends], isFilled, layer.pen))
      let lettering = Lettering(size: Sheet.textPoints)
      group.words.append(Words(text: text, place: place + Point(25, 0), lettering: lettering))
      place.x += 40 + lettering.width(of: text)
    }
    return group
  }

  /// Four blocks, each a round length.
  private func scaleBar(endingAt end: Point, _ units: FloorPlan.Units, _ pointsPerMeter: Double)
    -> Group
  {
    let pointsPerUnit = pointsPerMeter * units.metersPerUnit
    let lengths = [0.1, 1, 10, 100].flatMap { [$0, 2.5 * $0, 5 * $0] }
    let step = lengths.last { 4 * $0 * pointsPerUnit <= Self.scaleWidth - 25 } ?? lengths[0]
    var group = Group(name: "scale")
    for block in 0...4 {
      let corner = Point(end.x - Double(4 - block) * step * pointsPerUnit, end.y)
      if block < 4 {
        let box = Rectangle(around: [corner, corner + Point(step * pointsPerUnit, 4)])
        let pen = Pen(fill: block % 2 == 0 ? Self.ink : Self.white, stroke: Self.ink)
        group.paths.append(([box.corners], true, pen))
      }
      guard block % 2 == 0 else { continue }
      let unit = block < 4 ? "" : units == .meters ? " m" : " ft"
      group.words.append(
        Words(
          text: JSON(Double(block) * step, decimals: 1).text + unit, place: corner + Point(0, 14),
          lettering: Lettering(size: 7), anchor: 0.5))
    }
    return group
  }
}

extension FloorPlan {
  var heading: String { title?.printable ?? "Floor plan" }

  /// Nil for a lone storey that nobody has named.
  func heading(ofStorey index: Int) -> String? {
    let name = storeys[index].name
    return storeys.count == 1 && name == Self.storeyName(0) ? nil : name.printable
  }
}

extension FloorPlan.Units {
  /// Rounded up to whole centimetres or inches.
  fileprivate func tolerance(_ meters: Double) -> String {
    let (count, unit) = self == .meters ? (100 * meters, "cm") : (12 * meters / metersPerUnit, "in")
    return "\(count.rounded(.up).fixed(0)) \(unit)"
  }
}
