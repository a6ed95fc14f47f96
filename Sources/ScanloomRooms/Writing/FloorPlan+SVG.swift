import ScanloomCore

extension FloorPlan {
  /// The plan as an SVG element, turned so that its walls lie square on the page. The storeys stand
  /// one below the other.
  ///
  /// It has no style sheet, script or identifier, so it can also stand inside a web page.
  public func svg(units: Units = .meters) -> String {
    let pixelsPerPoint = 1.6
    let layout = Layout(fitting: self, units: units)
    let pages = layout.pages(on: nil)
    let size: Point = layout.pageSize * Point(1, Double(pages.count))
    let storeys = pages.enumerated().map { index, page in
      let shift = (Double(index) * page.size.y).fixed(0)
      return "<g class=\"storey\" transform=\"translate(0 \(shift))\">\n"
        + page.groups.map(\.svg).joined() + "</g>\n"
    }
    let (width, height, pixels) = (size.x.fixed(0), size.y.fixed(0), size * pixelsPerPoint)
    return """
      <svg xmlns="http://www.w3.org/2000/svg" width="\(pixels.x.fixed(0))" \
      height="\(pixels.y.fixed(0))" viewBox="0 0 \(width) \(height)" \
      font-family="Helvetica, Arial, Liberation Sans, sans-serif" role="img">
      <title>\(heading.asXML)</title>
      <rect width="\(width)" height="\(height)" fill="#ffffff"/>
      \(storeys.joined())</svg>

      """
  }
}

extension Page.Group {
  fileprivate var svg: String {
    guard !paths.isEmpty || !words.isEmpty else { return "" }
    let shapes = paths.map { paths, isClosed, pen in
      let data = paths.map {
        "M" + $0.map(Page.coordinates).joined(separator: "L") + (isClosed ? "Z" : "")
      }
      var style = "fill=\"\(paint(isClosed ? pen.fill : nil))\""
      if paths.count > 1, isClosed { style += " fill-rule=\"evenodd\"" }
      if pen.stroke != nil {
        style += " stroke=\"\(paint(pen.stroke))\" stroke-width=\"\(pen.width)\""
      }
      if !pen.dashes.isEmpty {
        style += " stroke-dasharray=\"\(pen.dashes.map(\.description).joined(separator: " "))\""
      }
      return "<path d=\"\(data.joined())\" \(style)/>\n"
    }
    let texts = words.map { words in
      let degrees = (words.direction.angle * 180 / .pi).fixed(1)
      var style = "x=\"\(words.place.x.fixed(2))\" y=\"\(words.place.y.fixed(2))\""
      style += " font-size=\"\(words.lettering.size.fixed(1))\""
      if degrees != "0.0" {
        style += " transform=\"rotate(\(degrees) \(Page.coordinates(words.place)))\""
      }
      if words.anchor > 0 { style += " text-anchor=\"\(words.anchor < 1 ? "middle" : "end")\"" }
      if words.lettering.isBold { style += " font-weight=\"bold\"" }
      return "<text \(style)>\(words.text.asXML)</text>\n"
    }
    return "<g class=\"\(name)\" fill=\"\(paint(Page.ink))\">\n\((shapes + texts).joined())</g>\n"
  }
}

private func paint(_ color: RGBA?) -> String {
  color.map { "#" + [$0.r, $0.g, $0.b].map { $0.hex(digits: 2) }.joined() } ?? "none"
}

extension String {
  fileprivate var asXML: String { replacingScalars(["&": "&amp;", "<": "&lt;", ">": "&gt;"]) }
}
