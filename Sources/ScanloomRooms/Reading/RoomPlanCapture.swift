import ScanloomCore

/// One storey of a `CapturedRoom` or `CapturedStructure`, as Apple's RoomPlan encodes it in JSON.
struct RoomPlanCapture {
  /// A surface or an object: a box whose axes are the columns of its transform.
  struct Item {
    let category: String
    let size, center: SIMD3<Double>
    let axes: [SIMD3<Double>]
    let story: Int
    let json: JSON

    var bottom: Double { center.y - size.y / 2 }

    /// Seen from above, along its width.
    var segment: Segment { Segment(start: place([-size.x / 2, 0]), end: place([size.x / 2, 0])) }

    /// A floor's corners.
    var corners: [Point] {
      let listed = (json["polygonCorners"]?.array ?? []).compactMap(\.flattenedNumbers)
        .filter { $0.count == 3 && $0.allSatisfy { abs($0) < 1e4 } }.map { Point($0[0], $0[1]) }
      let box = Rectangle(around: [Point(size.x, size.y) / 2, Point(size.x, size.y) / -2])
      return (listed.isEmpty ? box.corners : listed).map(place)
    }

    private func place(_ local: Point) -> Point {
      let point: SIMD3<Double> = center + axes[0] * local.x + axes[1] * local.y
      return Point(point.x, point.z)
    }

    fileprivate init(_ item: Members) throws {
      let columns = try item.numbers("transform", count: 16)
      axes = [0, 4].map { SIMD3(columns[$0..<$0 + 3]) }
      center = SIMD3(columns[12..<15])
      size = SIMD3(try item.numbers("dimensions", count: 3))
      guard size.min() >= 0, size.max() < 1000, center.length < 1e5,
        axes.allSatisfy({ abs($0.length - 1) < 0.1 })
      else { throw item.fault("its dimensions or its transform are unusable") }
      category = item.json["category"].flatMap { $0.members?.first?.key ?? $0.string } ?? ""
      (story, json) = (try item.index("story") ?? 0, item.json)
    }
  }

  /// How far a wall is carried on to meet the next, which RoomPlan's may fall short of.
  private static let wallReach = 0.08
  private static let minRoomArea = 0.5

  let story: Int
  let fileName: String?
  let walls, floors, objects: [Item]
  let openings: [OpeningKind: [Item]]
  let sections: [(label: String, center: Point)]

  var floorLevel: Double { (floors.map(\.center.y).median ?? walls.map(\.bottom).median) ?? 0 }

  static func recognizes(_ json: JSON) -> Bool {
    json["walls"]?.array != nil || json["rooms"]?.array?.first?["objects"] != nil
  }

  static func all(in json: JSON, fileName: String?, reporter: Reporter) throws -> [Self] {
    let file = Members(json: json)
    let walls = try file.list("walls", each: "wall").map(Item.init)
    guard !walls.isEmpty else {
      // A structure's own walls are its rooms', merged. Without them, the rooms are read singly.
      let rooms = try file.list("rooms", each: "room").filter { $0.json["rooms"] == nil }
      guard !rooms.isEmpty else { throw ScanloomError(.emptyResult, "RoomPlan found no walls") }
      return try rooms.flatMap { try all(in: $0.json, fileName: nil, reporter: reporter) }
    }
    if walls.contains(where: { $0.json["curve"]?.members != nil }) {
      reporter.warn(.lossyFormat, "curved walls are drawn straight")
    }
    return try Set(walls.map(\.story)).sorted().map { story in
      func items(_ noun: String) throws -> [Item] {
        try file.list(noun + "s", each: noun).map(Item.init).filter { $0.story == story }
      }
      let sections = try file.list("sections", each: "section")
        .filter { try $0.index("story") ?? 0 == story }
        .map { section -> (String, Point) in
          let center = try section.numbers("center", count: 3)
          return (section.json["label"]?.string ?? "", Point(center[0], center[2]))
        }
      return try Self(
        story: story, fileName: fileName, walls: items("wall"), floors: items("floor"),
        objects: items("object"),
        openings: [.door: items("door"), .window: items("window"), .passage: items("opening")],
        sections: sections)
    }
  }

  /// The rooms that the walls close. Where they leave most of the floor open, the floor is the
  /// room; and where there is no floor, the walls' loose ends are joined.
  var outlines: [[Point]] {
    func closed(by segments: [Segment]) -> [[Point]] {
      Overlay(lines: segments).cells.map { $0.withoutIdleCorners() }
        .filter { $0.signedArea > Self.minRoomArea }
    }
    let lines = walls.map(\.segment).filter { $0.length > 0.01 }.map {
      $0.line.segment(-Self.wallReach...$0.length + Self.wallReach)
    }
    let rooms = closed(by: lines)
    let slabs = floors.map { $0.corners.withoutIdleCorners() }
      .map { $0.signedArea < 0 ? $0.reversed() : $0 }
      .filter { $0.isSimple && $0.signedArea > Self.minRoomArea }
    let area = { (outlines: [[Point]]) in outlines.reduce(0) { $0 + $1.signedArea } }
    if area(rooms) > area(slabs) / 2 { return rooms }
    guard slabs.isEmpty else { return slabs }
    var loose = walls.map(\.segment).flatMap { [$0.start, $0.end] }.filter { end in
      lines.count { $0.distance(to: end) < Self.wallReach } < 2
    }
    var links: [Segment] = []
    while let end = loose.popLast(),
      let nearest = loose.indices.min(by: {
        loose[$0].distance(to: end) < loose[$1].distance(to: end)
      })
    {
      links.append(Segment(start: end, end: loose.remove(at: nearest)))
    }
    return closed(by: lines + links)
  }

  /// The file's name if it reads as a room's, or else what RoomPlan took the room for.
  func name(of outline: [Point], isAlone: Bool) -> String? {
    let labels = sections.filter { outline.encloses($0.center) && $0.label != "unidentified" }
      .map(\.label)
    if let label = labels.first(where: { $0.lowercased() == fileName?.lowercased() }) {
      return label.asWords
    }
    if isAlone, let fileName, fileName.count(where: \.isNumber) <= 2,
      !["room", "captured room", "scan", ""].contains(
        fileName.filter(\.isLetter).asWords.lowercased())
    {
      return fileName.asWords
    }
    return labels.first?.asWords
  }
}

extension String {
  /// "Dining room" for "diningRoom", and "Bedroom 2" for "Bedroom2".
  var asWords: String {
    var (words, last): (String, Character) = ("", " ")
    for character in self {
      let starts = character.isUppercase && last.isLowercase || character.isNumber && last.isLetter
      words += starts ? " " + character.lowercased() : character == "_" ? " " : String(character)
      last = character
    }
    return words.prefix(1).uppercased() + words.dropFirst()
  }
}
