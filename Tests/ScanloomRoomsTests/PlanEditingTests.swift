import ScanloomCore
import ScanloomRooms
import TestSupport
import XCTest

/// Reading a plan's own JSON, and changing it by hand or through the library.
final class PlanEditingTests: XCTestCase {
  /// As short as a person would write it: two rooms, a door between them and a window.
  private static let text = """
    {"agent": {"name": "Lee"}, "rooms": [
      {"name": "Kitchen", "floor": "tiles", "ceiling_height": 2.5,
       "outline": [[0, 0], [4, 0], [4, 3], [0, 3]]},
      {"name": "Hall", "outline": [[4.1, 0], [6, 0], [6, 3], [4.1, 3]]}],
     "doors": [{"start": [4, 1], "end": [4, 1.9], "height": 2}],
     "windows": [{"start": [1, 0], "end": [2, 0], "height": 1.2, "sill": 0.9}],
     "objects": [{"name": "Table", "center": [2, 2], "size": [1.2, 0.8, 0.7]}]}
    """

  private func written() throws -> JSON {
    try JSON(parsing: Array(FloorPlan(jsonText: Self.text).jsonText().utf8))
  }

  /// The plan's JSON with the value at a path such as "rooms.0.name" replaced.
  private func edited(_ changes: KeyValuePairs<String, JSON>) throws -> String {
    func setting(_ path: ArraySlice<Substring>, to value: JSON, in json: JSON) -> JSON {
      guard let key = path.first else { return value }
      if var items = json.array, let index = Int(key) {
        items[index] = setting(path.dropFirst(), to: value, in: items[index])
        return .array(items)
      }
      var json = json
      json[String(key)] = setting(path.dropFirst(), to: value, in: json[String(key)] ?? .null)
      return json
    }
    return try changes.reduce(written()) {
      setting($1.key.split(separator: ".")[...], to: $1.value, in: $0)
    }.text
  }

  func testMeasures() throws {
    let plan = try FloorPlan(jsonText: Self.text)
    XCTAssertEqual(plan.areaSquareMeters, 12 + 5.7, accuracy: 1e-9)
    XCTAssertEqual(plan.doors[0].rooms, [0, 1])
    XCTAssertEqual(plan.rooms[0].volumeCubicMeters, 30)
    XCTAssertEqual(plan.wallAreaSquareMeters(ofRoom: 0) ?? 0, 35 - 1.8 - 1.2, accuracy: 1e-9)
    XCTAssertNil(plan.wallAreaSquareMeters(ofRoom: 1))
  }

  func testAPlanKeepsItsOwnersMembersAndIsTheSameWhenReadAgain() throws {
    let json = try written()
    XCTAssertEqual(json["agent"]?["name"], "Lee")
    XCTAssertEqual(json["rooms"]?.array?[0]["floor"], "tiles")
    XCTAssertEqual(try FloorPlan(jsonText: json.text).jsonText(), json.text + "\n")
  }

  func testAFileAsWindowsSavesIt() throws {
    let text = Self.text.split(separator: "\n").joined(separator: "\r\n")
    let url = try temporaryFolder().appendingPathComponent("plan.json")
    for bytes in [Data(("\u{FEFF}" + text).utf8), try XCTUnwrap(text.data(using: .utf16))] {
      try bytes.write(to: url)
      XCTAssertEqual(try FloorPlan(contentsOf: url), try FloorPlan(jsonText: Self.text))
    }
  }

  func testCornersMayBeMovedInEitherList() throws {
    let byOutline = try edited(["rooms.0.outline.0": [-1, 0], "rooms.0.outline.3": [-1, 3]])
    XCTAssertEqual(try FloorPlan(jsonText: byOutline).rooms[0].areaSquareMeters, 15)
    let byWalls = try edited(["rooms.0.walls.0.start": [-1, 0], "rooms.0.walls.3.end": [-1, 0]])
    XCTAssertEqual(try FloorPlan(jsonText: byWalls).rooms[0].areaSquareMeters, 13.5)
  }

  func testAnInvalidEditNamesTheRoomAndTheWall() throws {
    let cases: [(KeyValuePairs<String, JSON>, String)] = [
      (["rooms.1.walls.1.end": [6, 2]], "room 2 (Hall), wall 2: it does not end where wall 3"),
      (["rooms.1.walls.2.start": "here"], "room 2 (Hall), wall 3: 'start' must be 2 numbers"),
      (["rooms.0.walls.0.thickness": -1], "room 1 (Kitchen), wall 1: its thickness"),
      (
        ["rooms.0.outline.0": [4, 0], "rooms.0.outline.1": [0, 0]],
        "room 1 (Kitchen), wall 4: it cr"
      ),
      (["rooms.0.outline.1": [5, 0], "rooms.0.outline.2": [5, 3]], "runs through room 2 (Hall)"),
      (["rooms.0.outline.1": [0, 0]], "room 1 (Kitchen), wall 1: it has no length"),
      (["rooms.1.storey": 3], "room 2 (Hall): there is no storey 3"),
      (["doors.0.storey": -1], "door 1: there is no storey"), (["rooms": []], "no rooms"),
    ]
    for (changes, message) in cases {
      let text = try edited(changes)
      assertError(mentions: message) { try FloorPlan(jsonText: text) }
    }
  }

  func testWallsThatTheFirstReleaseLeftCrossedStillOpen() throws {
    let corners: [FloorPlan.Point] = [[0, 0], [4, 0], [4, 3.2], [4.2, 3], [0, 3]]
    let walls = corners.indices.map { index -> JSON in
      let (start, end) = (corners[index], corners[(index + 1) % corners.count])
      return [
        "start": [JSON(start.x), JSON(start.y)], "end": [JSON(end.x), JSON(end.y)],
        "length": JSON(hypot(end.x - start.x, end.y - start.y), decimals: 4),
      ]
    }
    let plan: JSON = ["rooms": [["area": 11.98, "walls": .array(walls)]]]
    XCTAssertEqual(try FloorPlan(jsonText: plan.text).rooms[0].walls.count, 5)
  }

  func testMovingAWallTakesItsWindowAlong() throws {
    var plan = try FloorPlan(jsonText: Self.text)
    try plan.moveWall(0, ofRoom: 0, byMeters: 0.5)
    XCTAssertEqual(plan.rooms[0].areaSquareMeters, 14, accuracy: 1e-9)
    XCTAssertEqual(plan.windows[0].start, [1, -0.5])
    let before = plan
    assertError(mentions: "runs through") { try plan.moveWall(1, ofRoom: 0, byMeters: 1) }
    assertError(mentions: "wall 1") { try plan.moveWall(0, ofRoom: 0, byMeters: -9) }
    XCTAssertEqual(plan, before)
  }

  func testRemovingAndNaming() throws {
    var plan = try FloorPlan(jsonText: Self.text)
    try plan.removeRoom(at: 0)
    XCTAssertEqual(plan.windows, [])
    XCTAssertEqual(plan.doors.map(\.rooms), [[0]])
    XCTAssertEqual(plan.doors[0].start.x, 4.1, accuracy: 1e-9)
    plan.removeOpenings { $0.widthMeters < 1 }
    try plan.setObjects([.init(name: "Bench", center: [5, 1], sizeMeters: [1, 0.4, 0.5])])
    try plan.nameRooms(["Porch"])
    try plan.nameStoreys(["Cellar"])
    XCTAssertEqual(try FloorPlan(jsonText: plan.jsonText()), plan)
    for words in ["Porch", "Cellar", "Bench"] { XCTAssertTrue(plan.svg().contains(words), words) }
    XCTAssertFalse(plan.svg().contains("Door"))
    assertError(mentions: "2 names for 1 room") { try plan.nameRooms(["A", "B"]) }
    assertError(mentions: "no rooms") { try plan.removeRoom(at: 0) }
  }

  func testADamagedPlanIsRefusedOrDrawn() throws {
    var drawn = 0
    for bytes in damagedCopies(of: Array(Self.text.utf8), cuts: 20, corruptions: 600) {
      guard let plan = try? FloorPlan(jsonText: String(decoding: bytes, as: UTF8.self)) else {
        continue
      }
      drawn += 1
      XCTAssertFalse(plan.pdf().isEmpty || plan.ifc().isEmpty || plan.glb().isEmpty)
    }
    XCTAssertGreaterThan(drawn, 10)
  }
}
