import ScanloomCore

extension FloorPlan {
  /// Reads a plan's own JSON, of this release or an earlier one, or RoomPlan's.
  public init(contentsOf url: URL, reporter: Reporter = Reporter()) throws {
    try self.init(contentsOf: [url], reporter: reporter)
  }

  /// Reads one plan's JSON, or any number of RoomPlan's files that share one frame.
  public init(contentsOf urls: [URL], reporter: Reporter = Reporter()) throws {
    var captures: [RoomPlanCapture] = []
    for url in urls {
      let own = try ScanloomError.naming(url.path) { () -> FloorPlan? in
        let json = try JSON(parsing: InputFile(path: url.path).readAll().utf8Text())
        guard RoomPlanCapture.recognizes(json) else {
          guard urls.count == 1 else {
            throw ScanloomError("it is not RoomPlan's JSON, and only those files can be joined")
          }
          return try FloorPlan(own: json, reporter: reporter)
        }
        let name = urls.count > 1 ? url.deletingPathExtension().lastPathComponent : nil
        captures += try RoomPlanCapture.all(in: json, fileName: name, reporter: reporter)
        return nil
      }
      if let own {
        self = own
        return
      }
    }
    guard let first = urls.first else { throw ScanloomError(.invalidOption, "no file is given") }
    let place = urls.count == 1 ? first : first.deletingLastPathComponent()
    self = try ScanloomError.naming(place.path) { try FloorPlan(captures, reporter: reporter) }
  }

  /// The JSON files of a folder that has any of RoomPlan's, without our own plans and the JSON of
  /// other programs. A damaged file is listed, so that reading it fails and no room goes missing.
  public static func roomPlanFiles(in folder: URL) -> [URL] {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    let files = names.sorted().filter { $0.lowercased().hasSuffix(".json") && !$0.hasPrefix(".") }
      .map { folder.appendingPathComponent($0) }
    let verdicts = files.map { url in
      (try? JSON(parsing: InputFile(path: url.path).readAll().utf8Text()))
        .map(RoomPlanCapture.recognizes)
    }
    return verdicts.contains(true) ? zip(files, verdicts).filter { $1 != false }.map(\.0) : []
  }

  /// Reads the text of a plan's own JSON, or of RoomPlan's.
  public init(jsonText: String, reporter: Reporter = Reporter()) throws {
    let json = try JSON(parsing: Array(jsonText.utf8).utf8Text())
    if RoomPlanCapture.recognizes(json) {
      try self.init(
        RoomPlanCapture.all(in: json, fileName: nil, reporter: reporter), reporter: reporter)
    } else {
      try self.init(own: json, reporter: reporter)
    }
  }

  private init(own json: JSON, reporter: Reporter) throws {
    // The command's report holds the plan as one of its members.
    let file = Members(json: json["rooms"] == nil ? json["plan"] ?? json : json)
    guard file.json["rooms"] != nil else {
      throw ScanloomError(
        .unsupportedFormat, "it is neither a plan nor RoomPlan's JSON: it has no rooms or walls")
    }
    guard try file.text("units") ?? "m" == "m" else { throw file.fault("'units' must be \"m\"") }
    let up = try file.json["up"].map { _ in SIMD3(try file.numbers("up", count: 3)).narrowed }
    let levels = try file.list("storeys", each: "storey")
    let storeys = try (levels.isEmpty ? [file] : levels).enumerated().map { index, level in
      Storey(
        name: try level.text("name") ?? Self.storeyName(index),
        floorLevelMeters: try level.number("floor_level") ?? 0,
        ceilingHeightMeters: try level.number("ceiling_height"),
        partitions: try level.list("partitions", each: "partition").map(Wall.init),
        saved: SavedMembers(json: levels.isEmpty ? .null : level.json))
    }
    self.init(
      title: try file.text("title"), storeys: storeys, up: up ?? Vector3(0, 1, 0),
      saved: SavedMembers(json: file.json))
    rooms = try file.list("rooms", each: "room").enumerated().map { try Room($1, at: $0) }
    for kind in OpeningKind.allCases {
      self[kind] = try file.list("\(kind)s", each: kind.rawValue).map(Opening.init)
    }
    stairs = try file.list("stairs", each: "stair").map(Stair.init)
    objects = try file.list("objects", each: "object").map(Object.init)
    try validate(reporter: reporter)
    let lost = linkOpenings()
    checkOpenings(reporter: reporter)
    if !lost.isEmpty {
      reporter.warn(.damagedFile, "left out what lies on no wall: \(lost.joined(separator: ", "))")
    }
  }
}

extension FloorPlan.Room {
  fileprivate init(_ item: Members, at index: Int) throws {
    let name = try item.text("name") ?? FloorPlan.roomName(index)
    let room = Members(json: item.json, place: FloorPlan.describing(room: name, at: index))
    var walls = try Self.walls(of: room)
    if walls.map(\.start).signedArea < 0, walls.isSimpleLoop {
      walls = walls.reversed().map(\.reversed)
    }
    let islands = try (room.optional("islands", "a list", \.array) ?? []).map { island in
      let corners = try room.points(island, each: "island corner")
      return [FloorPlan.Wall](around: corners.signedArea > 0 ? corners.reversed() : corners)
    }
    self.init(
      name: name, storey: try room.index("storey") ?? 0, walls: walls, islands: islands,
      ceilingHeightMeters: try room.number("ceiling_height"), saved: SavedMembers(json: item.json))
  }

  /// The corners stand in `outline` and again in `walls`. If they differ, the one that no longer
  /// fits the saved lengths is the one that was edited.
  private static func walls(of room: Members) throws -> [FloorPlan.Wall] {
    let items = try room.list("walls", each: "wall")
    let walls = try items.map(FloorPlan.Wall.init)
    let outline = try room.points(room.json["outline"], each: "start of wall")
    let drawn = [FloorPlan.Wall](around: outline)
    guard !walls.isEmpty, !outline.isEmpty else { return walls + drawn }
    let tolerance = FloorPlan.cornerTolerance
    let differing = zip(walls, outline).map { $0.start.distance(to: $1) > tolerance }
    guard walls.count != outline.count || differing.contains(true) else { return walls }
    let lengths = try items.map { try $0.number("length") ?? -1 }
    func fits(_ walls: [FloorPlan.Wall]) -> Bool {
      walls.isSimpleLoop && walls.count == lengths.count
        && zip(walls, lengths).allSatisfy { abs($0.lengthMeters - $1) < tolerance }
    }
    guard fits(walls) else { return walls }
    guard !fits(drawn) else {
      throw items[differing.firstIndex(of: true) ?? 0].fault(
        "it does not start at its corner of 'outline'; move both, or delete one of the two lists")
    }
    return drawn.map { side in
      walls.first { $0.start == side.start && $0.end == side.end } ?? side
    }
  }
}

extension [FloorPlan.Wall] {
  fileprivate var isSimpleLoop: Bool {
    indices.allSatisfy {
      self[$0].end.distance(to: self[($0 + 1) % count].start) < FloorPlan.cornerTolerance
    } && map(\.start).isSimple
  }
}

extension FloorPlan.Wall {
  fileprivate init(_ item: Members) throws {
    self.init(
      start: try item.point("start"), end: try item.point("end"),
      thicknessMeters: try item.number("thickness"),
      unknownSpans: try item.points(item.json["unknown"], each: "unknown span")
        .map { ClosedRange(between: $0.x, $0.y) },
      saved: SavedMembers(json: item.json))
    if saved.holds(JSON(lengthMeters, decimals: 4), as: "length") {
      uncertaintyMeters = try item.number("uncertainty")
    }
    // A wall that was shortened by hand may have lost part of a span.
    let whole = 0...lengthMeters + FloorPlan.cornerTolerance
    unknownSpans = unknownSpans.map { $0.clamped(to: whole) }.filter { $0.length > 0 }
  }

  fileprivate var reversed: Self {
    var wall = self
    (wall.start, wall.end) = (end, start)
    wall.unknownSpans = unknownSpans.reversed().map {
      ClosedRange(between: lengthMeters - $0.upperBound, lengthMeters - $0.lowerBound)
    }
    return wall
  }
}

extension FloorPlan.Opening {
  fileprivate init(_ item: Members) throws {
    self.init(
      start: try item.point("start"), end: try item.point("end"),
      heightMeters: try item.number("height"), sillMeters: try item.number("sill") ?? 0,
      rooms: item.json["rooms"]?.array?.compactMap(\.int) ?? [],
      storey: try item.index("storey") ?? 0,
      isClosed: try item.optional("closed", "true or false", \.bool) ?? false,
      saved: SavedMembers(json: item.json))
    if saved.holds(JSON(widthMeters, decimals: 4), as: "width") {
      uncertaintyMeters = try item.number("uncertainty")
    }
  }
}

extension FloorPlan.Stair {
  fileprivate init(_ item: Members) throws {
    let steps = try item.list("steps", each: "step").map {
      Step(
        outline: try $0.points($0.json["outline"], each: "corner"),
        heightMeters: try $0.number("height") ?? 0, saved: SavedMembers(json: $0.json))
    }
    self.init(
      storey: try item.index("storey") ?? 0, steps: steps, saved: SavedMembers(json: item.json))
  }
}

extension FloorPlan.Object {
  fileprivate init(_ item: Members) throws {
    self.init(
      name: try item.text("name") ?? "", storey: try item.index("storey") ?? 0,
      center: try item.point("center"), angleRadians: (try item.number("angle") ?? 0) * .pi / 180,
      sizeMeters: SIMD3(try item.numbers("size", count: 3)),
      baseMeters: try item.number("base") ?? 0)
    saved.json = item.json
  }
}
