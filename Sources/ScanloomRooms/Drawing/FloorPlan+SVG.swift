import ScanloomCore

extension FloorPlan {
  /// The plan as an SVG element, turned so that its walls lie square on the page.
  ///
  /// It has no style sheet, script or identifier, so it can also stand inside a web page.
  public func svg(units: Units = .meters) -> String {
    let sheet = Sheet(self, units: units, rightward: pageDirection)
    let page = Page(sheet, rightward: pageDirection)
    let layers = Sheet.Layer.allCases.map { layer in
      let shapes = sheet.shapes.filter { $0.layer == layer }.map(page.element)
      let labels = sheet.labels.filter { $0.layer == layer }.map(page.element)
      return "<g class=\"\(layer.rawValue)\" \(layer.style)>\n\((shapes + labels).joined())</g>\n"
    }
    let (width, height) = (page.size.x.fixed(0), (page.size.y + Page.footerHeight).fixed(0))
    return """
      <svg xmlns="http://www.w3.org/2000/svg" width="\(width)" height="\(height)" \
      viewBox="0 0 \(width) \(height)" font-family="Helvetica, Arial, sans-serif" role="img">
      <title>Floor plan</title>
      <rect width="\(width)" height="\(height)" fill="#ffffff"/>
      \(layers.joined())\(footer(on: page, units: units))</svg>

      """
  }

  /// Along or across most of the walls, whichever makes the page wider than it is tall.
  private var pageDirection: Point {
    var along = rooms.flatMap(\.walls).mainDirection
    let size = Rectangle(around: rooms.flatMap(\.outline).map { $0.inFrame(along) }).size
    if size.y > size.x { along = along.turned }
    return along.x < 0 ? -along : along
  }

  private func footer(on page: Page, units: Units) -> String {
    let isComplete = rooms.allSatisfy(\.isComplete)
    let total = "Total area \(isComplete ? "" : "scanned ")\(units.area(areaSquareMeters))"
    let ceiling = ceilingHeightMeters.map { "Ceiling height \(units.length($0))" }
    let (left, top) = (Page.margin, page.size.y)
    var parts = [
      Page.text(total, at: Point(left, top + 10), size: 19, extra: "font-weight=\"bold\""),
      Page.text(ceiling ?? "Ceiling not scanned", at: Point(left, top + 34), size: 14),
      Page.text(
        "Measured between the inner faces of the walls. Outer walls have a nominal thickness.",
        at: Point(left, top + 56), size: 11),
      page.scaleBar(endingAt: Point(page.size.x - left, top + 4), units: units),
    ]
    if !isComplete {
      let key = "M\(left.fixed(0)) \((top + 74).fixed(0))h36"
      parts.append("<path d=\"\(key)\" \(Sheet.Layer.unknown.style)/>\n")
      parts.append(Page.text("Not scanned", at: Point(left + 44, top + 78), size: 12))
    }
    return "<g class=\"footer\">\n\(parts.joined())</g>\n"
  }
}

extension Sheet.Layer {
  fileprivate var style: String {
    switch self {
    case .rooms: ##"fill="#f6f0e4""##
    case .walls: ##"fill="#262b33" stroke="#262b33" stroke-width="0.7" stroke-linejoin="round""##
    case .doors: ##"fill="#f6f0e4" stroke="#a39a88" stroke-width="0.8""##
    case .windows: ##"fill="#dcedf7" stroke="#262b33" stroke-width="1""##
    case .unknown: ##"fill="none" stroke="#c2571a" stroke-width="2" stroke-dasharray="7 5""##
    case .dimensions: ##"fill="none" stroke="#6c7480" stroke-width="0.8""##
    case .labels: ##"fill="none""##
    }
  }
}

/// Turns a sheet's metres into pixels.
private struct Page {
  static let margin = 44.0, footerHeight = 104.0

  /// The size of the part above the footer.
  let size: Point
  private let rightward, corner: Point
  private let pixelsPerMeter: Double

  init(_ sheet: Sheet, rightward: Point) {
    self.rightward = rightward
    pixelsPerMeter = 14 / sheet.textSize
    let box = Rectangle(around: sheet.shapes.flatMap(\.points).map { $0.inFrame(rightward) })
    let drawn: Point = box.size * pixelsPerMeter
    size = Point(max(drawn.x + 2 * Self.margin, 640), drawn.y + 2 * Self.margin)
    corner = box.low - (size - drawn) / (2 * pixelsPerMeter)
  }

  private func pixel(_ point: Point) -> Point {
    (point.inFrame(rightward) - corner) * pixelsPerMeter
  }

  func element(_ shape: Sheet.Shape) -> String {
    let points = shape.points.map(pixel).map { "\($0.x.fixed(1)),\($0.y.fixed(1))" }
    let tag = shape.isClosed ? "polygon" : "polyline"
    return "<\(tag) points=\"\(points.joined(separator: " "))\"/>\n"
  }

  func element(_ label: Sheet.Label) -> String {
    let (center, direction) = (pixel(label.center), label.direction.inFrame(rightward))
    let (degrees, size) = (atan2(direction.y, direction.x) * 180 / .pi, label.size * pixelsPerMeter)
    let move = "translate(\(center.x.fixed(1)) \(center.y.fixed(1))) rotate(\(degrees.fixed(1)))"
    let weight = label.isBold ? " font-weight=\"bold\"" : ""
    return Self.text(
      label.text, at: Point(0, 0.35 * size), size: size,
      extra: "text-anchor=\"middle\" transform=\"\(move)\"\(weight)")
  }

  /// The words are all the plan's own, and hold no markup.
  static func text(_ text: String, at place: Point, size: Double, extra: String = "") -> String {
    "<text x=\"\(place.x.fixed(1))\" y=\"\(place.y.fixed(1))\" font-size=\"\(size.fixed(1))\" "
      + "fill=\"#262b33\" stroke=\"none\" \(extra)>\(text)</text>\n"
  }

  /// Four blocks, each a round length.
  func scaleBar(endingAt end: Point, units: FloorPlan.Units) -> String {
    let pixelsPerUnit = pixelsPerMeter * units.metersPerUnit
    let lengths: [Double] = [0.5, 1, 2, 5, 10, 20, 50]
    let step = lengths.last { $0 * pixelsPerUnit <= 70 } ?? 0.5
    let width = step * pixelsPerUnit
    var parts: [String] = []
    for block in 0...4 {
      let x = end.x - Double(4 - block) * width
      if block < 4 {
        parts.append(
          "<rect x=\"\(x.fixed(1))\" y=\"\(end.y.fixed(1))\" width=\"\(width.fixed(1))\" "
            + "height=\"6\" fill=\"\(block % 2 == 0 ? "#262b33" : "#ffffff")\" stroke=\"#262b33\"/>\n"
        )
      }
      guard block % 2 == 0 else { continue }
      let unit = block < 4 ? "" : units == .meters ? " m" : " ft"
      parts.append(
        Self.text(
          (Double(block) * step).fixed(0) + unit, at: Point(x, end.y + 22), size: 12,
          extra: "text-anchor=\"middle\""))
    }
    return "<g class=\"scale\">\n\(parts.joined())</g>\n"
  }
}
