import ScanloomCore

extension FloorPlan {
  /// The plan as DXF of release 12, the most widely read. It is not turned, so that it lies on the
  /// scan: X and Y are those of the model with +Z up.
  public func dxf(units: Units = .meters) -> String {
    let sheet = Sheet(self, units: units, rightward: Point(1, 0))
    var file = DXFText(metersPerUnit: units.metersPerUnit)
    file.addHeader(Rectangle(around: sheet.shapes.flatMap(\.points)), units: units)
    file.addTables()
    file.add([0: "SECTION", 2: "ENTITIES"])
    for shape in sheet.shapes { file.add(shape) }
    for label in sheet.labels { file.add(label) }
    file.add([0: "ENDSEC", 0: "EOF"])
    return file.text
  }
}

private struct DXFText {
  let metersPerUnit: Double
  var text = ""

  mutating func add(_ groups: KeyValuePairs<Int, String>) {
    for (code, value) in groups { text += "\(code)\n\(value)\n" }
  }

  private func length(_ meters: Double) -> String { (meters / metersPerUnit).fixed(5) }

  private mutating func add(_ point: Point, code: Int = 10) {
    add([code: length(point.x), code + 10: length(-point.y), code + 20: "0"])
  }

  mutating func addHeader(_ extent: Rectangle, units: FloorPlan.Units) {
    add([0: "SECTION", 2: "HEADER", 9: "$ACADVER", 1: "AC1009"])
    add([9: "$INSUNITS", 70: units == .meters ? "6" : "2"])
    add([9: "$MEASUREMENT", 70: units == .meters ? "1" : "0", 9: "$EXTMIN"])
    add(Point(extent.low.x, extent.high.y))
    add([9: "$EXTMAX"])
    add(Point(extent.high.x, extent.low.y))
    add([0: "ENDSEC"])
  }

  mutating func addTables() {
    add([0: "SECTION", 2: "TABLES", 0: "TABLE", 2: "LTYPE", 70: "2"])
    add([0: "LTYPE", 2: "CONTINUOUS", 70: "0", 3: "Solid", 72: "65", 73: "0", 40: "0"])
    add([0: "LTYPE", 2: "DASHED", 70: "0", 3: "Dashed", 72: "65", 73: "2", 40: length(0.15)])
    add([49: length(0.1), 49: length(-0.05), 0: "ENDTAB"])
    add([0: "TABLE", 2: "LAYER", 70: "\(Sheet.Layer.allCases.count)"])
    let colors: [Sheet.Layer: Int] = [
      .rooms: 9, .doors: 3, .windows: 4, .unknown: 30, .dimensions: 8,
    ]
    for layer in Sheet.Layer.allCases {
      add([0: "LAYER", 2: layer.rawValue.uppercased(), 70: "0", 62: "\(colors[layer] ?? 7)"])
      add([6: layer == .unknown ? "DASHED" : "CONTINUOUS"])
    }
    add([0: "ENDTAB", 0: "ENDSEC"])
  }

  mutating func add(_ shape: Sheet.Shape) {
    let layer = shape.layer.rawValue.uppercased()
    add([0: "POLYLINE", 8: layer, 66: "1", 70: shape.isClosed ? "1" : "0"])
    add(.zero)
    for point in shape.points {
      add([0: "VERTEX", 8: layer])
      add(point)
    }
    add([0: "SEQEND", 8: layer])
  }

  mutating func add(_ label: Sheet.Label) {
    // Release 12 has no reliable encoding beyond ASCII.
    let words = label.text.split(separator: " ").map { ["m²": "sq m", "×": "x"][$0] ?? String($0) }
    let degrees = atan2(-label.direction.y, label.direction.x) * 180 / .pi
    add([0: "TEXT", 8: label.layer.rawValue.uppercased()])
    add(label.center)
    add([40: length(0.7 * label.size), 1: words.joined(separator: " "), 50: degrees.fixed(2)])
    add([72: "1", 73: "2"])
    add(label.center, code: 11)
  }
}
