import ScanloomCore
import ScanloomRooms
import ScanloomSimulation
import TestSupport
import XCTest

final class FloorPlanTests: XCTestCase {
  private static let room = FlatLayout(
    rooms: [.init(from: [0, 0], to: [4.3, 3.4])],
    openings: [.window(at: [2, 0]), .door(at: [0, 1.2])])
  private static let mesh = SimulatedScene(layout: room, seed: 1).surfaceMesh()

  private func part(where isKept: (Vector3) -> Bool) -> Model {
    .mesh(Self.mesh.part(where: isKept))
  }

  /// Each has a rectangle, an L and a room with a slanted wall, and is turned by some angle.
  func testFurnishedFlats() throws {
    for seed: UInt64 in [1, 2] {
      let scene = SimulatedScene.generatedFlat(seed: seed)
      let (plan, truth) = (try Model.mesh(scene.surfaceMesh()).floorPlan(), scene.layout!)
      assertMatches(plan, truth)
      XCTAssertEqual(plan.doors.map(\.rooms.count), [2, 2])
      let thicknesses = plan.rooms.flatMap(\.walls).compactMap(\.thicknessMeters)
      XCTAssertEqual(thicknesses.count, 4)
      for meters in thicknesses {
        XCTAssertEqual(meters, Double(truth.wallThickness), accuracy: 0.01)
      }
    }
  }

  /// Two rooms off a corridor, whose window has one side in line with the wall between them.
  private static let flat = FlatLayout(
    rooms: [
      .init(from: [0, 0], to: [1.1, 7]), .init(from: [1.22, 0], to: [5, 3.4]),
      .init(from: [1.22, 3.52], to: [5, 7]),
    ],
    openings: [.door(at: [1.16, 1]), .door(at: [1.16, 6]), .window(at: [0, 4], height: 1.1)])

  private func planOfFlat(
    with boxes: [(Vector3, Vector3)] = [], where isKept: (Vector3) -> Bool = { _ in true }
  ) throws -> FloorPlan {
    let paint = Paint.plain(.neutral)
    let solids =
      Self.flat.shell { _, _ in paint } + boxes.map { .box(from: $0, to: $1, paint: paint) }
    let whole = SimulatedScene(solids: solids, layout: Self.flat).surfaceMesh()
    return try Model.mesh(whole.part(where: isKept)).floorPlan()
  }

  func testAWardrobeAgainstAnInnerWallIsNotADoor() throws {
    let wardrobes: [(Vector3, Vector3)] = [
      ([2, 0, 2.8], [3, 2, 3.4]), ([1.22, 0, 3.52], [2.4, 2.05, 4.12]),
    ]
    assertMatches(try planOfFlat(with: wardrobes), Self.flat)
  }

  func testARoomDoesNotReachThroughAWallThatFurnitureHides() throws {
    let plan = try planOfFlat(with: [([2.8, 0, 3.52], [5, 2.2, 4.12])]) {
      $0.x < 2.8 || abs($0.z - 3.52) > 0.02
    }
    XCTAssertEqual(plan.rooms[0].outline.count, 4)
    XCTAssertEqual(plan.rooms[0].areaSquareMeters, 3.78 * 3.48, accuracy: 0.05)
  }

  func testAWindowWithGlazingBarsIsOneWindow() throws {
    let bars = [3.8, 4.2].map { (Vector3(-0.06, 0.9, $0 - 0.03), Vector3(-0.001, 2, $0 + 0.03)) }
    assertMatches(try planOfFlat(with: bars), Self.flat)
  }

  func testAGapWithTheNextRoomsWallBehindItIsNotAWindow() throws {
    let plan = try planOfFlat {
      abs($0.z - 3.4) > 0.02 || max(abs($0.x - 3), abs($0.y - 1.5)) > 0.5
    }
    assertMatches(plan, Self.flat)
  }

  func testACorridorWithoutACeilingStaysWhole() throws {
    let plan = try planOfFlat { $0.y < 2.2 }
    XCTAssertEqual(plan.rooms.count, 3)
    XCTAssertEqual(plan.rooms.last?.areaSquareMeters ?? 0, 1.1 * 7, accuracy: 0.05)
    XCTAssertEqual(plan.doors.count, 2)
  }

  func testAChimneyBreastIsKeptThoughItsSidesWereMissed() throws {
    let plan = try planOfFlat(with: [([2.5, 0, 3.52], [3.5, 2.6, 3.8])]) {
      abs($0.x - 3) > 0.55 || !(3.5...3.79).contains($0.z)
    }
    XCTAssertEqual(plan.rooms[1].outline.count + plan.rooms[0].outline.count, 4 + 8)
    XCTAssertEqual(plan.areaSquareMeters, 7.7 + 3.78 * (3.4 + 3.48) - 0.28, accuracy: 0.06)
  }

  func testGroundSeenThroughAWindowIsNotARoom() throws {
    var mesh = Self.mesh
    let first = UInt32(mesh.positions.count)
    mesh.positions += [[0, 0, -0.3], [4.3, 0, -0.3], [4.3, 0, -4], [0, 0, -4]]
    mesh.triangles += [Triangle(0, 1, 2) &+ first, Triangle(0, 2, 3) &+ first]
    (mesh.normals, mesh.colors) = ([], [])
    assertMatches(try Model.mesh(mesh).floorPlan(), Self.room)
  }

  func testAClosedDoorIsFoundButABlindOrABeamIsNoDoor() throws {
    let leaf = (Vector3(1.13, 0, 0.5), Vector3(1.19, 2.1, 1.5))
    let blind = (Vector3(-0.06, 0.85, 3.3), Vector3(-0.03, 2.05, 4.7))
    let beam = (Vector3(1.22, 2.05, 6.94), Vector3(5, 2.6, 7))
    let plan = try planOfFlat(with: [leaf, blind, beam])
    XCTAssertEqual(plan.doors.count, 2)
    let door = try XCTUnwrap(plan.doors.first(where: \.isClosed))
    XCTAssertEqual((door.start.y + door.end.y) / 2, 1, accuracy: 0.05)
    XCTAssertEqual(door.widthMeters, Double(Self.flat.doors[0].width), accuracy: 0.1)
    XCTAssertEqual(door.heightMeters ?? 0, Double(Self.flat.doors[0].height), accuracy: 0.06)
  }

  func testASpaceWhoseFloorWasOnlyGlimpsedIsNoRoom() throws {
    let plan = try planOfFlat {
      $0.x < 2 || $0.z < 3.5 || (0.01...2.59).contains($0.y) || $0.x > 4.9
    }
    XCTAssertEqual(plan.areaSquareMeters, 7.7 + 3.78 * 3.4, accuracy: 0.1)
  }

  func testARaggedGlazedWallBoundsItsRoom() throws {
    let layout = FlatLayout(rooms: [.init(from: [0, 0], to: [5, 4.6])])
    var mesh = SimulatedScene(layout: layout, furnished: false).surfaceMesh()
    // The far wall stands 60 cm inside the floor and the ceiling, and waves by 12 cm.
    mesh.positions = mesh.positions.map {
      guard $0.z > 4.59, (0.01...2.59).contains($0.y) else { return $0 }
      return Vector3($0.x, $0.y, 4 + 0.12 * sin(9 * $0.x + $0.y))
    }
    let plan = try Model.mesh(mesh).floorPlan()
    XCTAssertEqual(plan.rooms.map(\.walls.count), [4])
    XCTAssertEqual(plan.areaSquareMeters, 20, accuracy: 5 * 0.12)
  }

  func testTwoStoreysAndTheirStair() throws {
    let (paint, rise) = (Paint.plain(.neutral), Float(2.85))
    let lower = FlatLayout(rooms: [.init(from: [0, 0], to: [6, 4])])
    let steps = (1...14).map { step in
      let (x, top) = (1 + 0.26 * Float(step), rise * Float(step) / 15)
      return (Vector3(x, top - 0.19, 1.5), Vector3(x + 0.26, top, 2.4))
    }
    let solids = lower.shell { _, _ in paint } + steps.map { .box(from: $0, to: $1, paint: paint) }
    var mesh = SimulatedScene(solids: solids, layout: lower).surfaceMesh()
    let first = UInt32(mesh.positions.count)
    mesh.positions += Self.mesh.positions.map { $0 + Vector3(0, rise, 0) }
    mesh.triangles += Self.mesh.triangles.map { $0 &+ first }
    (mesh.normals, mesh.colors) = ([], [])
    let plan = try Model.mesh(mesh).floorPlan()
    XCTAssertEqual(plan.rooms.map(\.storey), [0, 1])
    for (room, area) in zip(plan.rooms, [24, 4.3 * 3.4]) {
      XCTAssertEqual(room.areaSquareMeters / area, 1, accuracy: 0.01)
      XCTAssertEqual(room.ceilingHeightMeters ?? 0, 2.6, accuracy: 0.01)
    }
    XCTAssertEqual(plan.storeys.last?.floorLevelMeters ?? 0, 2.85, accuracy: 0.01)
    XCTAssertEqual((plan.doors + plan.windows).map(\.storey), [1, 1])
    let flight = try XCTUnwrap(plan.stairs.first).steps
    XCTAssertGreaterThanOrEqual(flight.count, 13)
    XCTAssertEqual(flight[0].heightMeters, 0.19, accuracy: 0.01)
    XCTAssertEqual(flight[0].outline.map(\.x).min() ?? 0, 1.26, accuracy: 0.04)
    XCTAssertEqual(try FloorPlan(jsonText: plan.jsonText()).jsonText(), plan.jsonText())
  }

  func testTheWallIsFoundBehindKitchenUnitsThatReachTheCeiling() throws {
    let base = (Vector3(1.22, 0, 6.4), Vector3(3.8, 0.9, 7))
    let wallCupboards = (Vector3(1.22, 1.4, 6.65), Vector3(3.8, 2.6, 7))
    let larder = (Vector3(3.8, 0, 6.4), Vector3(5, 2.6, 7))
    let kitchen = try planOfFlat(with: [base, wallCupboards, larder]).rooms[0]
    XCTAssertEqual(kitchen.walls.count, 4)
    XCTAssertEqual(kitchen.areaSquareMeters, 3.78 * 3.48, accuracy: 0.05)
  }

  func testAChestOfDrawersInANicheMakesNoCupboardOfTheWallBesideIt() throws {
    let (chest, block) = (
      (Vector3(2.7, 0, 6.4), Vector3(3.7, 0.9, 7)), (Vector3(3.8, 0, 6.4), Vector3(5, 2.6, 7))
    )
    let room = try XCTUnwrap(planOfFlat(with: [chest, block]).rooms.first { $0.contains([2, 5]) })
    XCTAssertEqual(room.areaSquareMeters, 3.78 * 3.48 - 1.2 * 0.6, accuracy: 0.05)
  }

  func testAFlushDoorIsFoundByItsColourButAPosterIsNoDoor() throws {
    var mesh = SimulatedScene(layout: .init(rooms: Self.room.rooms), furnished: false).surfaceMesh()
    mesh.colors = mesh.positions.map { point in
      let isDoor = (1...1.9).contains(point.x)
      let isPoster = (2.8...3.7).contains(point.x) && point.y > 0.9
      return point.z < 0.02 && point.y < 2.05 && (isDoor || isPoster)
        ? RGBA(90, 60, 40) : RGBA(220, 220, 210)
    }
    let doors = try Model.mesh(mesh).floorPlan().doors
    XCTAssertEqual(doors.map(\.isClosed), [true])
    XCTAssertEqual(doors.first.map { ($0.start.x + $0.end.x) / 2 } ?? 0, 1.45, accuracy: 0.05)
    XCTAssertEqual(
      doors.first?.widthMeters ?? 0, 0.9, accuracy: doors.first?.uncertaintyMeters ?? 0)
  }

  func testAClosedDoorIsFoundInAScanThatStopsBelowItsHead() throws {
    let leaf = (Vector3(1.19, 0, 0.5), Vector3(1.21, 2.1, 1.5))
    let doors = try planOfFlat(with: [leaf]) { $0.y < 1.95 && ($0.x < 1.2 || $0.z > 3.5) }.doors
    XCTAssertEqual(doors.filter(\.isClosed).map { ($0.start.y + $0.end.y).rounded() }, [2])
  }

  func testASlantStaysOnACleanWallAndGoesFromARoughOne() throws {
    let layout = FlatLayout(rooms: [.init(outline: [[0, 0], [4, 0], [4, 3], [0, 3.1]])])
    var mesh = SimulatedScene(layout: layout, furnished: false).surfaceMesh()
    let clean = try Model.mesh(mesh).floorPlan()
    assertMatches(clean, layout)
    mesh.positions = mesh.positions.map {
      $0 + Vector3(0, 0, $0.z > 2.99 ? 0.03 * sin(6 * $0.x) * cos(5 * $0.y) : 0)
    }
    let room = try Model.mesh(mesh).floorPlan().rooms[0]
    XCTAssertEqual(room.sizeMeters.x * room.sizeMeters.y, room.areaSquareMeters, accuracy: 0.005)
    // The short walls are then 5 cm out, and must own to it.
    for wall in room.walls where wall.lengthMeters < 3.5 {
      XCTAssertEqual(wall.uncertaintyMeters ?? 0, 0.08, accuracy: 0.03)
    }
  }

  func testAnEditedLengthLosesItsUncertainty() throws {
    var plan = try Model.mesh(Self.mesh).floorPlan()
    XCTAssertTrue(plan.svg().contains("to within 3 cm"))
    let measured = plan.rooms[0].walls.map(\.uncertaintyMeters)
    XCTAssertEqual(
      try FloorPlan(jsonText: plan.jsonText()).rooms[0].walls.map(\.uncertaintyMeters), measured)
    try plan.moveWall(0, ofRoom: 0, byMeters: 0.2)
    XCTAssertEqual(
      plan.rooms[0].walls.map(\.uncertaintyMeters), [measured[0], nil, measured[2], nil])
  }

  /// Bare rooms, each with its least corner at a place.
  private func building(_ rooms: [(at: Vector3, size: Vector3)]) -> Mesh {
    var whole = Mesh()
    for (place, size) in rooms {
      let layout = FlatLayout(
        rooms: [.init(from: [0, 0], to: [size.x, size.z])], ceilingHeight: size.y)
      let mesh = SimulatedScene(layout: layout, furnished: false).surfaceMesh()
      whole.triangles += mesh.triangles.map { $0 &+ UInt32(whole.positions.count) }
      whole.positions += mesh.positions.map { $0 + place }
    }
    return whole
  }

  func testEveryStoreyIsFoundWhateverItsSizeOrPlace() throws {
    let (large, small, usual) = (Vector3(9, 2.5, 8), Vector3(2.5, 2.5, 2.5), Vector3(6, 2.5, 5))
    for (low, high, shift) in [(large, small, 0), (small, large, 0), (usual, usual, Float(4))] {
      let mesh = building([(.zero, low), ([shift, 2.8, 0], high)])
      for hasCeilings in [true, false] {
        let part = mesh.part { hasCeilings || $0.y.truncatingRemainder(dividingBy: 2.8) < 2.3 }
        let plan = try Model.mesh(part).floorPlan(up: [0, 1, 0])
        XCTAssertEqual(plan.rooms.map(\.storey), [0, 1])
        XCTAssertEqual(
          plan.areaSquareMeters, Double(low.x * low.z + high.x * high.z), accuracy: 0.2)
      }
    }
  }

  func testEachRoomHasItsOwnFloorAndCeiling() throws {
    let mesh = building([
      (.zero, [6, 2.5, 5]), ([6.12, 0, 0], [3, 3.4, 5]), ([-2.62, 0.35, 0], [2.5, 2.5, 5]),
    ])
    let log = WarningLog()
    let plan = try Model.mesh(mesh).floorPlan(up: [0, 1, 0], reporter: log.reporter)
    XCTAssertEqual(
      plan.rooms.map { (100 * ($0.ceilingHeightMeters ?? 0)).rounded() }, [250, 340, 250])
    XCTAssertEqual(log.warnings.count { $0.contains("Room 3 is 0.35 m above") }, 1)
  }

  func testTwoStoreysInFeetAreNamed() throws {
    var mesh = building([(.zero, [2, 2.5, 2]), ([0, 2.8, 0], [2, 2.5, 2])])
    mesh.positions = mesh.positions.map { $0 * 3.281 }
    let log = WarningLog()
    _ = try Model.mesh(mesh).floorPlan(up: [0, 1, 0], reporter: log.reporter)
    XCTAssertTrue(log.warnings.contains { $0.contains("feet") })
  }

  func testARepeatedOrTooHighOpeningIsWarnedOf() throws {
    var json = try JSON(parsing: Array(Model.mesh(Self.mesh).floorPlan().jsonText().utf8))
    var window = try XCTUnwrap(json["windows"]?.array?.first)
    window["sill"] = 90
    (json["windows"], json["doors"]) = ([window], json["doors"]?.array.map { .array($0 + $0) })
    let log = WarningLog()
    _ = try FloorPlan(jsonText: json.text, reporter: log.reporter)
    XCTAssertEqual(log.warnings.count, 2)
    for words in ["door 2 overlaps door 1", "window 1 reaches above the ceiling"] {
      XCTAssertTrue(
        log.warnings.contains { $0.contains("room 1 (Room 1), wall") && $0.contains(words) })
    }
  }

  func testAPillarIsLeftOutOfTheArea() throws {
    let room = try planOfFlat(with: [([2.8, 0, 5], [3.3, 2.6, 5.5])]).rooms[0]
    XCTAssertEqual(room.islands.map(\.count), [4])
    XCTAssertEqual(room.areaSquareMeters, 3.78 * 3.48 - 0.25, accuracy: 0.03)
  }

  func testSizeIsMeasuredAlongTheSquareWallsThoughASlantedOneIsLonger() throws {
    let layout = FlatLayout(rooms: [.init(outline: [[0, 0], [4, 0], [4, 2.4], [0, 3.3]])])
    let plan = try Model.mesh(SimulatedScene(layout: layout, furnished: false).surfaceMesh())
      .floorPlan()
    assertMatches(plan, layout)
    XCTAssertEqual(plan.rooms[0].sizeMeters.x, 4, accuracy: 0.01)
    XCTAssertEqual(plan.rooms[0].sizeMeters.y, 3.3, accuracy: 0.01)
  }

  func testNoisyCloudWithZUpOnAnyNumberOfThreads() throws {
    let truth = Self.room.turned(byRadians: 0.4)
    var random = SeededRandom(seed: 1)
    var points = SimulatedScene(layout: truth, seed: 2).surfaceMesh(spacingMeters: 0.03).positions
      .map { point -> Vector3 in
        let noise = Vector3(random.gaussian(), random.gaussian(), random.gaussian())
        return Vector3(point.x, -point.z, point.y) + noise * 0.005
      }
    points += [Vector3(.nan, 0, 0), Vector3(1e30, 0, 0), Vector3(40, -30, -20)]
    let model = Model.cloud(PointCloud(positions: points))
    let plan = try withThreads(1) { try model.floorPlan() }
    XCTAssertEqual(plan.up, Vector3(0, 0, 1))
    assertMatches(plan, truth)
    XCTAssertEqual(try withThreads(3) { try model.floorPlan() }, plan)
  }

  func testTwelveTrianglesAtSurveyCoordinates() throws {
    let corners = (0..<8).map { (index: Int) -> Vector3 in
      Vector3(index & 1 == 0 ? 0 : 5, index & 2 == 0 ? 0 : 2.5, index & 4 == 0 ? 0 : 3)
    }
    let quads: [SIMD4<UInt32>] = [
      [0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5],
    ]
    let triangles = quads.flatMap { [Triangle($0.x, $0.y, $0.z), Triangle($0.x, $0.z, $0.w)] }
    let box = Mesh(positions: corners, triangles: triangles, origin: [500_000, 40, 6_000_000])
    let plan = try Model.mesh(box).floorPlan()
    XCTAssertEqual(plan.areaSquareMeters, 15, accuracy: 0.02)
    XCTAssertEqual(plan.floorLevelMeters, 40, accuracy: 0.002)
    XCTAssertEqual(plan.rooms[0].outline.map(\.y).max() ?? 0, 6_000_003, accuracy: 0.005)
    XCTAssertEqual(plan.doors + plan.windows, [])
  }

  func testATiltedScanIsLevelled() throws {
    var mesh = Self.mesh
    let tilt = Matrix3(rotationVector: [0.05, 0, -0.03])
    mesh.positions = mesh.positions.map { tilt * $0 }
    let plan = try Model.mesh(mesh).floorPlan()
    XCTAssertEqual(plan.areaSquareMeters, 4.3 * 3.4, accuracy: 0.05)
    XCTAssertEqual(plan.ceilingHeightMeters ?? 0, 2.6, accuracy: 0.01)
  }

  func testWhatWasNotScannedIsUnknown() throws {
    let plan = try part { $0.x < 3.3 }.floorPlan(up: [0, 1, 0])
    let unknown = plan.rooms.flatMap(\.walls).flatMap(\.unknownSpans)
    XCTAssertEqual(unknown.reduce(0) { $0 + $1.upperBound - $1.lowerBound }, 3.4, accuracy: 0.5)
    XCTAssertEqual(plan.areaSquareMeters, 3.3 * 3.4, accuracy: 0.7)
    XCTAssertTrue(plan.svg().contains("Not scanned"))
  }

  func testAScanWithoutACeilingHasNoHeight() throws {
    let plan = try part { $0.y < 2.3 }.floorPlan()
    XCTAssertNil(plan.ceilingHeightMeters)
    XCTAssertEqual(plan.areaSquareMeters, 4.3 * 3.4, accuracy: 0.1)
  }

  func testAnUnscannedPatchIsNotAWindow() throws {
    let plan = try part { ($0 - Vector3(4.3, 1.6, 1.7)).length > 0.7 }.floorPlan()
    assertMatches(plan, Self.room)
  }

  func testScansThatAreNotRooms() {
    assertError(mentions: "no walls") { try part { $0.y < 0.9 }.floorPlan(up: [0, 1, 0]) }
    assertError(mentions: "no floor,") { try Model.cloud(PointCloud()).floorPlan() }
    assertError(mentions: "no floor,") {
      try Model.mesh(SimulatedScene.sphere().surfaceMesh()).floorPlan()
    }
    assertError(mentions: "direction") { try Model.mesh(Self.mesh).floorPlan(up: .zero) }
  }

  func testOtherUnitsAreNamed() {
    let units: [(Float, String)] = [
      (1000, "millimetres"), (100, "centimetres"), (39.37, "inches"), (3.281, "feet"),
    ]
    let cupboard = FlatLayout(
      rooms: [.init(from: [0, 0], to: [2, 1.8])], openings: [.door(at: [0, 0.9])])
    let inMeters = SimulatedScene(layout: cupboard, furnished: false).surfaceMesh()
    for (factor, name) in units {
      var mesh = inMeters
      mesh.positions = mesh.positions.map { $0 * factor }
      let warnings = Locked<[String]>([])
      let reporter = Reporter().handlingWarnings { found in
        warnings.withLock { $0.append(found.description) }
      }
      do {
        _ = try Model.mesh(mesh).floorPlan(up: [0, 1, 0], reporter: reporter)
      } catch {
        warnings.withLock { $0.append("\(error)") }
      }
      XCTAssertTrue(warnings.withLock { $0.joined() }.contains(name), name)
    }
  }

  func testANarrowRoomStandsOnTheFloorThatItsDoorReaches() throws {
    let layout = FlatLayout(
      rooms: [.init(from: [0, 0], to: [4, 2.5])], openings: [.door(at: [0, 1.2])])
    var mesh = SimulatedScene(layout: layout, furnished: false).surfaceMesh()
    XCTAssertEqual(try Model.mesh(mesh).floorPlan().up, Vector3(0, 1, 0))
    mesh.positions = mesh.positions.map { Vector3($0.x, -$0.z, $0.y) }
    let plan = try Model.mesh(mesh).floorPlan()
    XCTAssertEqual(plan.up, Vector3(0, 0, 1))
    assertMatches(plan, layout)
  }

  func testDrawingsGiveLengthsInEitherUnit() throws {
    let plan = try Model.mesh(Self.mesh).floorPlan()
    for words in [">4.30 m<", ">3.40 m<", ">14.6 m²<", "Ceiling height 2.60 m"] {
      XCTAssertTrue(plan.svg().contains(words), words)
    }
    for words in [">14' 1\"<", ">11' 2\"<", ">157 sq ft<"] {
      XCTAssertTrue(plan.svg(units: .feet).contains(words), words)
    }
    XCTAssertEqual(FloorPlan.Units.feet.length(0.6095), "2' 0\"")
    let url = try temporaryFolder().appendingPathComponent("plan.dwg")
    assertError(mentions: "plan.dwg", ".svg") { try plan.write(to: url) }
  }
}

extension Mesh {
  fileprivate func part(where isKept: (Vector3) -> Bool) -> Mesh {
    var part = self
    part.keepTriangles { isKept(positions[Int(triangles[$0].x)]) }
    return part
  }
}
