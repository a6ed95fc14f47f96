import ScanloomCore

extension FloorPlan {
  /// The plan as a PDF with a page for each storey, at the largest usual scale that fits the paper.
  ///
  /// It embeds no font. A warning names any letters that a reader's fonts may lack.
  public func pdf(units: Units = .meters, paper: Paper = .a4, reporter: Reporter = Reporter())
    -> Data
  {
    let pages = Layout(self, units: units, paper: paper, directions: pageDirections).pages(
      on: paper)
    var (file, fonts) = (PDFFile(), PDFFonts())
    let streams = pages.map { page in
      file.addStream(page.groups.map { $0.pdf(height: page.size.y, fonts: &fonts) }.joined())
    }
    let resources = "<< /Font << \(fonts.add(to: &file)) >> >>"
    let tree = file.nextNumber + pages.count
    let kids = zip(pages, streams).map { page, stream in
      file.add(
        "<< /Type /Page /Parent \(tree) 0 R /MediaBox [0 0 \(Page.coordinates(page.size))] "
          + "/Resources \(resources) /Contents \(stream) >>")
    }
    let root = file.add(
      "<< /Type /Pages /Kids [\(kids.joined(separator: " "))] /Count \(kids.count) >>")
    // The scale holds only if the page is not shrunk to fit the printer's margins.
    let catalog = file.add(
      "<< /Type /Catalog /Pages \(root) /ViewerPreferences << /PrintScaling /None >> >>")
    let info = file.add("<< /Title <FEFF\(heading.utf16Hex)> /Producer (Scanloom) >>")
    if !fonts.doubtful.isEmpty {
      reporter.warn(
        .lossyFormat,
        "PDF readers may have no font for '\(fonts.doubtful)'; the SVG drawing shows any script")
    }
    return Data(file.text(catalog: catalog, info: info).utf8)
  }
}

/// A PDF's numbered objects. All of it is ASCII.
struct PDFFile {
  private var body = "%PDF-1.6\n"
  private var offsets: [Int] = []

  var nextNumber: Int { offsets.count + 1 }

  /// Returns a reference to the object.
  mutating func add(_ object: String) -> String {
    offsets.append(body.utf8.count)
    body += "\(offsets.count) 0 obj\n\(object)\nendobj\n"
    return "\(offsets.count) 0 R"
  }

  mutating func addStream(_ content: String) -> String {
    add("<< /Length \(content.utf8.count) >>\nstream\n\(content)\nendstream")
  }

  fileprivate func text(catalog: String, info: String) -> String {
    let entries = offsets.map { String("000000000\($0)".suffix(10)) + " 00000 n \n" }
    return body + "xref\n0 \(nextNumber)\n0000000000 65535 f \n" + entries.joined()
      + "trailer\n<< /Size \(nextNumber) /Root \(catalog) /Info \(info) >>\n"
      + "startxref\n\(body.utf8.count)\n%%EOF\n"
  }
}

extension Page.Group {
  /// A PDF's y runs up the page.
  fileprivate func pdf(height: Double, fonts: inout PDFFonts) -> String {
    func place(_ point: Point) -> String { Page.coordinates(Point(point.x, height - point.y)) }
    var text = ""
    for (paths, isClosed, pen) in paths where !paths.isEmpty {
      let fill = isClosed ? pen.fill : nil
      if let fill { text += "\(levels(fill)) rg " }
      if let stroke = pen.stroke {
        let dashes = pen.dashes.map(\.description).joined(separator: " ")
        text += "\(levels(stroke)) RG \(pen.width) w [\(dashes)] 0 d "
      }
      for path in paths {
        for (index, point) in path.enumerated() {
          text += "\(place(point)) \(index == 0 ? "m" : "l") "
        }
        if isClosed { text += "h " }
      }
      text += fill == nil ? "S\n" : pen.stroke == nil ? "f*\n" : "B*\n"
    }
    for words in words {
      let (width, along) = (words.lettering.width(of: words.text), words.direction)
      let turn = [along.x, -along.y, along.y, along.x].map { $0.fixed(5) }.joined(separator: " ")
      let start = place(words.place - along * (words.anchor * width))
      text += "BT \(levels(Page.ink)) rg \(turn) \(start) Tm "
      text += "\(fonts.showing(words.text, words.lettering))ET\n"
    }
    return text
  }
}

private func levels(_ color: RGBA) -> String {
  [color.r, color.g, color.b].map { (Double($0) / 255).fixed(3) }.joined(separator: " ")
}

extension String {
  var utf16Hex: String { utf16.map { $0.hex(digits: 4) }.joined() }
}
