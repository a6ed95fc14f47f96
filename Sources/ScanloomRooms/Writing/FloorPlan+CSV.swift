import ScanloomCore

extension FloorPlan {
  /// A row for each room, with its floor area, perimeter, wall area less openings, and volume.
  /// What needs a ceiling is empty where none was scanned.
  public func csv(units: Units = .meters) -> String {
    let unit = units == .meters ? "m" : "ft"
    func amount(_ value: Double?, power: Double) -> String {
      value.map { ($0 / pow(units.metersPerUnit, power)).fixed(3) } ?? ""
    }
    let header = [
      "room", "storey", "floor_area_\(unit)2", "perimeter_\(unit)", "wall_area_\(unit)2",
      "volume_\(unit)3", "ceiling_height_\(unit)", "complete",
    ]
    let rows = rooms.enumerated().map { index, room -> [String] in
      [
        room.name.asCell, storeys[room.storey].name.asCell, amount(room.areaSquareMeters, power: 2),
        amount(room.perimeterMeters, power: 1),
        amount(wallAreaSquareMeters(ofRoom: index), power: 2),
        amount(room.volumeCubicMeters, power: 3), amount(room.ceilingHeightMeters, power: 1),
        room.isComplete ? "yes" : "no",
      ]
    }
    let text = ([header] + rows).map { $0.joined(separator: ",") + "\r\n" }.joined()
    // Without the mark, Excel reads UTF-8 as the system's code page.
    return text.unicodeScalars.allSatisfy(\.isASCII) ? text : "\u{FEFF}" + text
  }
}

extension String {
  /// Quoted, and with an apostrophe before what a spreadsheet would take for a formula.
  fileprivate var asCell: String {
    let first = printable.unicodeScalars.first { !$0.properties.isWhitespace }
    let isFormula = first.map { "=+-@＝＋－＠".unicodeScalars.contains($0) } ?? false
    return "\"\(isFormula ? "'" : "")\(printable.replacingScalars(["\"": "\"\""]))\""
  }
}
