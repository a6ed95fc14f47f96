import ScanloomCore

extension FloorPlan {
  /// The units of a drawing. JSON is always in metres.
  public enum Units: String, Sendable, Codable {
    case meters, feet

    var metersPerUnit: Double { self == .meters ? 1 : 0.3048 }

    /// "4.71 m" or 15' 6".
    package func length(_ meters: Double) -> String {
      guard self == .feet else { return "\(meters.fixed(2)) m" }
      let inches = Int((meters / 0.0254).rounded())
      return "\(inches / 12)' \(inches % 12)\""
    }

    /// "17.5 m²" or "188 sq ft".
    package func area(_ squareMeters: Double) -> String {
      let value = squareMeters / (metersPerUnit * metersPerUnit)
      return self == .meters ? "\(value.fixed(1)) m²" : "\(value.fixed(0)) sq ft"
    }
  }

  package enum Format: String {
    case svg, dxf, json

    package init(of url: URL) throws {
      guard let format = Format(rawValue: url.pathExtension.lowercased()) else {
        throw ScanloomError(
          .unsupportedFormat, "a plan cannot be written in this format", file: url.path,
          remedy: "end the name in .svg, .dxf or .json")
      }
      self = format
    }
  }

  /// Writes SVG, DXF or JSON, as the extension says.
  public func write(to url: URL, units: Units = .meters) throws {
    let text =
      switch try Format(of: url) {
      case .svg: svg(units: units)
      case .dxf: dxf(units: units)
      case .json: jsonText()
      }
    try OutputFile.write(Array(text.utf8), to: url)
  }

  /// The plan as a `.json` file holds it, in metres.
  public func jsonText() -> String { json.text + "\n" }

  package var json: JSON {
    [
      "units": "m", "up": JSON(up), "floor_level": number(floorLevelMeters),
      "ceiling_height": number(ceilingHeightMeters), "area": number(areaSquareMeters),
      "rooms": .array(rooms.enumerated().map { $1.json(name: Self.roomName($0)) }),
      "doors": .array(doors.map(\.json)), "windows": .array(windows.map(\.json)),
    ]
  }

  package static func roomName(_ index: Int) -> String { "Room \(index + 1)" }
}

private func number(_ value: Double?) -> JSON { value.map { JSON($0, decimals: 4) } ?? .null }
private func pair(_ point: Point) -> JSON { [number(point.x), number(point.y)] }

extension FloorPlan.Room {
  fileprivate func json(name: String) -> JSON {
    [
      "name": JSON(name), "area": number(areaSquareMeters), "size": pair(sizeMeters),
      "ceiling_height": number(ceilingHeightMeters), "complete": .bool(isComplete),
      "outline": .array(outline.map(pair)), "walls": .array(walls.map(\.json)),
      "islands": .array(islands.map { .array($0.map { pair($0.start) }) }),
    ]
  }
}

extension FloorPlan.Wall {
  fileprivate var json: JSON {
    [
      "start": pair(start), "end": pair(end), "length": number(lengthMeters),
      "thickness": number(thicknessMeters),
      "unknown": .array(unknownSpans.map { pair(Point($0.lowerBound, $0.upperBound)) }),
    ]
  }
}

extension FloorPlan.Opening {
  fileprivate var json: JSON {
    [
      "width": number(widthMeters), "height": number(heightMeters), "sill": number(sillMeters),
      "start": pair(start), "end": pair(end), "rooms": .array(rooms.map { JSON($0) }),
    ]
  }
}
