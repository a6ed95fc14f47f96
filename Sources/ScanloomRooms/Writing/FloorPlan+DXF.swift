import ScanloomCore

extension FloorPlan {
  /// The plan as DXF of release 2007, with a layout that prints each storey on `paper`.
  ///
  /// It is not turned, so that the lowest storey lies on the scan: X and Y are those of the model
  /// with +Z up. Any others stand to the right of it.
  public func dxf(units: Units = .meters, paper: Paper = .a4) -> String {
    let layout = Layout(self, units: units, paper: paper, directions: [Point(1, 0)])
    var file = DXFFile(layout, units: units, paper: paper)
    for (index, sheet) in layout.sheets.enumerated() {
      file.shift = Point(Double(index) * file.viewSize.x, 0)
      for shape in sheet.shapes { file.add(shape) }
      for dimension in sheet.dimensions { file.add(dimension) }
      for label in sheet.labels + file.caption(of: sheet) { file.add(label) }
    }
    return file.text()
  }
}

extension DXFFile {
  /// The title and the key, below the drawing.
  fileprivate func caption(of sheet: Sheet) -> [Sheet.Label] {
    let area = sheet.rooms.reduce(0) { $0 + $1.areaSquareMeters }
    let facts = [sheet.plan.heading(ofStorey: sheet.storey), units.area(area)].compactMap { $0 }
    let plain = Lettering(size: sheet.textSize)
    let rows =
      [(sheet.plan.heading, Lettering(size: 1.8 * sheet.textSize, isBold: true))]
      + [facts.joined(separator: ", "), layout.scaleNote(on: paper)].map { ($0, plain) }
      + plain.wrapped(sheet.key.joined(separator: "; "), to: 0.9 * viewSize.x).map { ($0, plain) }
    var down = layout.extent.high.y + 0.5 * sheet.textSize
    return rows.map { text, lettering in
      down += 1.4 * lettering.size
      let size = lettering.size * min(1, 0.9 * viewSize.x / max(lettering.width(of: text), 1e-9))
      return Sheet.Label(
        text: text, center: Point(layout.extent.middle.x, down - 0.7 * lettering.size),
        direction: Point(1, 0), lettering: Lettering(size: size))
    }
  }

  fileprivate mutating func add(_ shape: Sheet.Shape) {
    let layer = shape.layer.dxfName
    for path in shape.paths {
      let owner = begin("POLYLINE", on: layer, as: "AcDb2dPolyline")
      put([66: "1", 10: "0", 20: "0", 30: "0", 70: shape.isClosed ? "1" : "0"])
      for point in path {
        begin("VERTEX", on: layer, as: "AcDbVertex", owner: owner)
        put([100: "AcDb2dVertex"])
        put(point)
      }
      begin("SEQEND", on: layer, as: nil, owner: owner)
    }
    guard shape.layer == .walls, !shape.paths.isEmpty else { return }
    begin("HATCH", on: layer, as: "AcDbHatch")
    put([10: "0", 20: "0", 30: "0", 210: "0", 220: "0", 230: "1", 2: "SOLID", 70: "1", 71: "0"])
    put([91: "\(shape.paths.count)"])
    for path in shape.paths {
      put([92: path.signedArea > 0 ? "3" : "2", 72: "0", 73: "1", 93: "\(path.count)"])
      for point in path { put(point, isFlat: true) }
      put([97: "0"])
    }
    put([75: "0", 76: "1", 98: "0"])
  }

  fileprivate mutating func add(_ label: Sheet.Label, on layer: Sheet.Layer = .labels) {
    begin("TEXT", on: layer.dxfName, as: "AcDbText")
    put(label.baselineMiddle - label.direction * (label.lettering.width(of: label.text) / 2))
    put([40: length(Lettering.capHeight * label.lettering.size), 1: label.text.asDXF])
    put([50: (-label.direction.angle * 180 / .pi).fixed(3), 72: "1"])
    put(label.center, code: 11)
    put([100: "AcDbText", 73: "2"])
  }

  /// A dimension that a CAD program can measure again, and the block that shows it until then.
  fileprivate mutating func add(_ dimension: Sheet.Dimension) {
    let layer = Sheet.Layer.dimensions.dxfName
    let block = addDimensionBlock { file in
      for stroke in dimension.strokes {
        file.begin("LINE", on: layer, as: "AcDbLine")
        file.put(stroke[0])
        file.put(stroke[1], code: 11)
      }
      file.add(dimension.label, on: .dimensions)
    }
    begin("DIMENSION", on: layer, as: "AcDbDimension")
    put([2: block, 3: "Standard"])
    put(dimension.line.end)
    put(dimension.label.center, code: 11)
    put([70: "32", 71: "5", 42: length(dimension.wall.length), 1: "<>"])
    put([100: "AcDbAlignedDimension"])
    put(dimension.wall.start, code: 13)
    put(dimension.wall.end, code: 14)
    put([50: (-dimension.wall.direction.angle * 180 / .pi).fixed(6), 100: "AcDbRotatedDimension"])
  }
}

extension Sheet.Layer {
  var dxfName: String { rawValue.uppercased() }
}

extension String {
  /// With the signs that would start one of DXF's codes written as codes themselves.
  fileprivate var asDXF: String {
    let scalars = Array(unicodeScalars)
    func has(_ scalar: Unicode.Scalar, at index: Int) -> Bool {
      scalars.indices.contains(index) && scalars[index] == scalar
    }
    return scalars.enumerated().map { index, scalar -> String in
      switch scalar {
      case "^": "^ "
      case "%" where has("%", at: index - 1) || has("%", at: index + 1): "%%%"
      case "\\" where has("+", at: index + 2): "\\U+005C"
      default: String(scalar)
      }
    }.joined()
  }
}
