import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

final class InteriorTests: XCTestCase {
  private let (red, up) = (RGBA(200, 30, 30), Vector3(0, 1, 0))

  private func interior(of scene: SimulatedScene, realism: Realism) throws -> Interior {
    var options = ReconstructionOptions()
    (options.refinement, options.color) = (.never, .none)
    let poses = CameraPath.handHeld(through: scene, isThorough: true)
    let scan = SimulatedScan(
      scene, poses: poses, realism: realism, depthWidth: 192, photographInterval: 0)
    return try Reconstructor(options, gpu: nil).prepare(scan, for: [.mesh, .floorPlan]).interior()
  }

  private func assertEmptied(_ interior: Interior, _ scene: SimulatedScene) {
    let layout = scene.layout!
    let bare = SimulatedScene(layout: layout, furnished: false)
    let samples = interior.shell.samples(20_000)
    let share = interior.shell.squareMeters / Float(samples.count)
    let inRooms = samples.filter { sample in
      layout.rooms.contains { $0.clearance(at: [sample.position.x, sample.position.z]) > 0 }
    }
    let truth = TriangleTree(bare.surfaceMesh(spacingMeters: 0.5))
    XCTAssertLessThan(
      share * Float(inRooms.count { truth.nearest(to: $0.position, within: 0.04) == nil }), 0.5)
    let floor = share * Float(inRooms.count { abs($0.position.y) < 0.02 && $0.normal.y > 0.9 })
    XCTAssertGreaterThan(floor, 0.98 * layout.rooms.reduce(0) { $0 + $1.area })
  }

  func testTheFurnitureOfGeneratedFlatsComesOutAtItsSize() throws {
    var errors: [Double] = []
    for seed: UInt64 in [3, 4] {
      let scene = SimulatedScene.generatedFlat(seed: seed)
      let interior = try scene.surfaceMesh().interior(up: up)
      errors += interior.sizeErrorsMeters(of: scene.furniture)
      assertEmptied(interior, scene)
    }
    XCTAssertGreaterThanOrEqual(Double(errors.count { $0 <= 0.03 }), 0.9 * Double(errors.count))
  }

  func testAScannedFlatComesApart() throws {
    let scene = SimulatedScene.generatedFlat(seed: 7, roomCount: 2)
    let interior = try interior(of: scene, realism: .phone)
    let errors = interior.sizeErrorsMeters(of: scene.furniture)
    XCTAssertLessThan(errors.median!, 0.03)
    XCTAssertLessThan(errors.max()!, 0.1)
    let found = scene.furniture.map {
      interior.piece(nearest: $0.worldFromBox * $0.bounds.center).name
    }
    XCTAssertGreaterThanOrEqual(Double(Set(found).count), 0.9 * Double(found.count))
    XCTAssertEqual(interior.plan.objects, interior.pieces.map(\.box))
    assertEmptied(interior, scene)
  }

  func testACupboardIsClosedWhereItMetTheFloorAndTheWall() throws {
    let interior = try PlainRoom(things: [([1, 0, 0], [2.2, 1.8, 0.6], red)]).mesh.interior(up: up)
    XCTAssertEqual(interior.pieces.map(\.name), ["object-1"])
    let (box, mesh) = (interior.pieces[0].box, interior.pieces[0].mesh)
    assertNear(box.sizeMeters.narrowed, [1.2, 0.6, 1.8], within: 0.01)
    assertNear(
      Vector3(Float(box.center.x), Float(box.baseMeters), Float(box.center.y)), [1.6, 0, 0.3],
      within: 0.01)
    XCTAssertEqual(EdgeAdjacency(mesh).borderEdgeCount, 0)
    XCTAssertEqual(
      mesh.pieces().signedVolumes(in: mesh).reduce(0, +), 1.2 * 0.6 * 1.8, accuracy: 0.04)
    let wall = interior.shell.levels(
      from: [1.6, 1, 2], along: [0, 0, -1], in: TriangleTree(interior.shell))
    assertNear(try XCTUnwrap(wall), PlainRoom.wall.levels, within: 6)
  }

  func testWhatHangsKeepsItsHeight() throws {
    let things: [(Vector3, Vector3, RGBA)] = [
      ([0.5, 1.4, 0], [1.5, 2, 0.35], red), ([2.4, 1.2, 0], [3.2, 1.8, 0.03], red),
    ]
    let interior = try PlainRoom(things: things).mesh.interior(up: up)
    XCTAssertEqual(interior.pieces.count, 2)
    for (piece, (from, to, _)) in zip(interior.pieces, things) {
      assertNear(piece.box.sizeMeters.narrowed, [to.x - from.x, to.z, to.y - from.y], within: 0.02)
      XCTAssertEqual(piece.box.baseMeters, Double(from.y), accuracy: 0.015)
      let front = piece.mesh.levels(
        from: (from + to) / 2 + [0, 0, 1], along: [0, 0, -1], in: TriangleTree(piece.mesh))
      assertNear(try XCTUnwrap(front), red.levels, within: 3)
    }
  }

  /// The mean error, in levels, of the emptied floor over a rectangle.
  private func floorError(
    _ room: PlainRoom, from low: SIMD2<Float>, to high: SIMD2<Float>, truth: (Float, Float) -> RGBA
  ) throws -> Float {
    let shell = try room.mesh.interior(up: up).shell
    let tree = TriangleTree(shell)
    var random = SeededRandom(seed: 1)
    return try (0..<2000).map { _ -> Float in
      let (x, z) = (random.uniform(low.x...high.x), random.uniform(low.y...high.y))
      let gap =
        try XCTUnwrap(shell.levels(from: [x, 1, z], along: -up, in: tree)) - truth(x, z).levels
      return gap.length / Float(3).squareRoot()
    }.mean!
  }

  func testTilesRunOnInLineAndTheShadowIsGone() throws {
    func tiles(_ x: Float, _ z: Float) -> RGBA {
      let level = 150 + 45 * cos(x * 2 * .pi / 0.4) * cos(z * 2 * .pi / 0.4)
      return RGBA(levels: Vector3(level, level, level - 20))
    }
    let shadowed = PlainRoom(
      floor: { x, z in
        let away = max(abs(x - 2) - 0.6, abs(z - 0.45) - 0.45)
        return RGBA(levels: tiles(x, z).levels * (0.35 + 0.65 * (away / 0.2).clamped(to: 0...1)))
      }, things: [([1.4, 0, 0], [2.6, 0.8, 0.9], red)])
    // One flat colour would be 18 levels off.
    XCTAssertLessThan(
      try floorError(shadowed, from: [1.2, 0.05], to: [2.8, 1.1], truth: tiles), 9)
  }

  func testTheEdgeOfACarpetRunsOnUnderTheFurniture() throws {
    func floor(_ x: Float, _ z: Float) -> RGBA { x < 2.3 ? RGBA(190, 140, 80) : RGBA(50, 80, 160) }
    let room = PlainRoom(floor: floor, things: [([1.2, 0, 0], [3, 0.8, 1.2], red)])
    XCTAssertLessThan(try floorError(room, from: [1.2, 0.05], to: [3, 1.2], truth: floor), 4)
  }

  func testARugIsAPieceAndLeavesBareFloor() throws {
    let boards = RGBA(170, 130, 90)
    let room = PlainRoom(floor: { x, z in
      abs(x - 2) < 0.8 && abs(z - 1.5) < 0.5 ? RGBA(50, 80, 160) : boards
    })
    let pieces = try room.mesh.interior(up: up).pieces
    XCTAssertEqual(pieces.count, 1)
    // Its colour fades over one spacing of the vertices on each side.
    assertNear(
      try XCTUnwrap(pieces.first).box.sizeMeters.narrowed, [1.625, 1.025, 0.01], within: 0.04)
    XCTAssertLessThan(try floorError(room, from: [1, 0.8], to: [3, 2.2]) { _, _ in boards }, 3)
  }

  func testAScanOnItsSideFarFromItsOriginWithoutACeiling() throws {
    let turn = Matrix3(rotationVector: [.pi / 2, 0, 0])
    var scan = PlainRoom(things: [([1, 0, 1], [2, 0.7, 1.5], red)], hasCeiling: false).mesh
      .transformed(by: Pose(rotation: turn))
    scan.origin = [500_000, 4_000_000, 30]
    let interior = try scan.interior(up: [0, 0, 1])
    XCTAssertEqual(interior.pieces.count, 1)
    let piece = interior.pieces[0]
    assertNear(piece.box.sizeMeters.narrowed, [1, 0.5, 0.7], within: 0.01)
    XCTAssertEqual(piece.box.center.x, 500_001.5, accuracy: 0.01)
    XCTAssertEqual(piece.box.center.y, -3_999_998.75, accuracy: 0.01)
    assertNear(
      (piece.mesh.origin - scan.origin).narrowed + piece.mesh.bounds.center, [1.5, -1.25, 0.35],
      within: 0.01)
  }

  func testTheSameOnAnyNumberOfThreads() throws {
    let scan = PlainRoom(things: [([1, 0, 0], [2, 0.7, 0.5], red)]).mesh
    let results = try [1, 3].map { count in
      try withThreads(count) { try scan.interior(up: up).furnished }
    }
    XCTAssertTrue(results[0] == results[1])
  }

  func testAScanWithoutAFloorIsRefused() {
    var walls = PlainRoom().mesh
    walls.keepTriangles { [walls] in
      abs(walls.areaNormal(of: walls.triangles[$0]).normalized.y) < 0.1
    }
    XCTAssertThrowsError(try walls.interior(up: up)) { XCTAssert("\($0)".contains("no floor")) }
  }
}
