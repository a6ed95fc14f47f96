import ScanloomCore

/// The JSON object that part of a plan was read from, so that writing it again loses nothing.
struct SavedMembers: Sendable, Equatable {
  /// Members that are worked out from the others, and how far rounding the corners moves them.
  private static let derived = ["area": 0.005, "length": 3e-4, "width": 3e-4, "size": 1e-3]

  var json = JSON.null

  /// Plans are equal if what they describe is.
  static func == (_: Self, _: Self) -> Bool { true }

  /// The saved members in their order, brought up to date, and then any new ones. A member that
  /// the file did without is added only once it says something.
  func updated(with fresh: JSON) -> JSON {
    var result = json
    for member in fresh.members ?? [] {
      let isSilent = [.null, [], false].contains(member.value) || member == .init("storey", 0)
      if json != .null, json[member.key] == nil, isSilent { continue }
      if !holds(member.value, as: member.key) { result[member.key] = member.value }
    }
    return result
  }

  /// Whether the saved value of a derived member is still right.
  func holds(_ value: JSON, as key: String) -> Bool {
    guard let slack = Self.derived[key], let saved = json[key],
      let old = JSON.array([saved]).flattenedNumbers,
      let new = JSON.array([value]).flattenedNumbers, old.count == new.count
    else { return false }
    return zip(old, new).allSatisfy { abs($0 - $1) < slack }
  }
}

extension FloorPlan {
  /// The plan as a `.json` file holds it, in metres.
  public func jsonText() -> String { json.text + "\n" }

  package var json: JSON {
    let plain = Storey(
      name: Self.storeyName(0), floorLevelMeters: floorLevelMeters,
      ceilingHeightMeters: ceilingHeightMeters)
    let needsNoStoreys = isFromFirstRelease && storeys == [plain]
    var fresh: JSON = [
      "units": "m", "up": JSON(up), "floor_level": number(floorLevelMeters),
      "ceiling_height": number(ceilingHeightMeters), "area": number(areaSquareMeters),
      "rooms": .array(rooms.map(\.json)), "doors": .array(doors.map(\.json)),
      "windows": .array(windows.map(\.json)), "passages": .array(passages.map(\.json)),
      "title": title.map(JSON.string) ?? .null, "storeys": .array(storeys.map(\.json)),
      "stairs": .array(stairs.map(\.json)), "objects": .array(objects.map(\.json)),
    ]
    if needsNoStoreys { fresh["storeys"] = nil }
    return saved.updated(with: fresh)
  }

  /// Whether it was read from a file in the first release's layout, which lists no storeys.
  var isFromFirstRelease: Bool { saved.json != .null && saved.json["storeys"] == nil }
}

private func number(_ value: Double?) -> JSON { value.map { JSON($0, decimals: 4) } ?? .null }
private func pair(_ point: Point) -> JSON { [number(point.x), number(point.y)] }

extension FloorPlan.Storey {
  fileprivate var json: JSON {
    saved.updated(with: [
      "name": JSON(name), "floor_level": number(floorLevelMeters),
      "ceiling_height": number(ceilingHeightMeters), "partitions": .array(partitions.map(\.json)),
    ])
  }
}

extension FloorPlan.Room {
  fileprivate var json: JSON {
    saved.updated(with: [
      "name": JSON(name), "area": number(areaSquareMeters), "size": pair(sizeMeters),
      "ceiling_height": number(ceilingHeightMeters), "complete": .bool(isComplete),
      "outline": .array(outline.map(pair)), "walls": .array(walls.map(\.json)),
      "islands": .array(islands.map { .array($0.map { pair($0.start) }) }), "storey": JSON(storey),
    ])
  }
}

extension FloorPlan.Wall {
  fileprivate var json: JSON {
    saved.updated(with: [
      "start": pair(start), "end": pair(end), "length": number(lengthMeters),
      "uncertainty": number(uncertaintyMeters), "thickness": number(thicknessMeters),
      "unknown": .array(unknownSpans.map { pair(Point($0.lowerBound, $0.upperBound)) }),
    ])
  }
}

extension FloorPlan.Opening {
  fileprivate var json: JSON {
    saved.updated(with: [
      "width": number(widthMeters), "height": number(heightMeters), "sill": number(sillMeters),
      "start": pair(start), "end": pair(end), "rooms": .array(rooms.map { JSON($0) }),
      "storey": JSON(storey), "closed": .bool(isClosed), "uncertainty": number(uncertaintyMeters),
    ])
  }
}

extension FloorPlan.Stair {
  fileprivate var json: JSON {
    let steps = steps.map { step in
      step.saved.updated(with: [
        "outline": .array(step.outline.map(pair)), "height": number(step.heightMeters),
      ])
    }
    return saved.updated(with: ["storey": JSON(storey), "steps": .array(steps)])
  }
}

extension FloorPlan.Object {
  fileprivate var json: JSON {
    saved.updated(with: [
      "name": JSON(name), "storey": JSON(storey), "center": pair(center),
      "angle": number(angleRadians * 180 / .pi),
      "size": [number(sizeMeters.x), number(sizeMeters.y), number(sizeMeters.z)],
      "base": number(baseMeters),
    ])
  }
}
