import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

final class EditTests: XCTestCase {
  /// A grid of `cells` by `cells` squares from `corner`, which faces along `across` × `along`.
  private func sheet(_ corner: Vector3, _ across: Vector3, _ along: Vector3, cells: Int = 10)
    -> Mesh
  {
    let steps = (0...cells).map { Float($0) / Float(cells) }
    var mesh = Mesh(
      positions: steps.flatMap { v in steps.map { corner + across * $0 + along * v } })
    for index in 0..<cells * cells {
      let (first, row) = (UInt32(index / cells * (cells + 1) + index % cells), UInt32(cells + 1))
      mesh.triangles += [
        [first, first + 1, first + row + 1], [first, first + row + 1, first + row],
      ]
    }
    return mesh
  }

  private func joined(_ parts: [Mesh]) -> Mesh {
    parts.reduce(into: Mesh()) { whole, part in
      whole.triangles += part.triangles.map { $0 &+ UInt32(whole.positions.count) }
      whole.positions += part.positions
    }
  }

  /// Facing outwards, and without a bottom.
  private func cover(_ low: Vector3, _ size: Vector3) -> Mesh {
    let (x, y, z) = (size * [1, 0, 0], size * [0, 1, 0], size * [0, 0, 1])
    return joined([
      sheet(low + y, z, x), sheet(low, y, x), sheet(low + z, x, y), sheet(low, z, y),
      sheet(low + x, y, z),
    ])
  }

  private var room: Mesh {
    get throws {
      joined([
        try cover([0, 0, 0], [5, 2.5, 4]).flipped(), sheet([0, 0, 0], [0, 0, 4], [5, 0, 0]),
        cover([1, 0, 1], [1, 0.7, 0.6]),
      ])
    }
  }

  private func edited(_ model: Model, _ change: (inout EditOptions) -> Void) throws -> EditedModel {
    var options = EditOptions()
    change(&options)
    return try model.edited(options)
  }

  /// Each corner's texture coordinates are its x and y, and so are its red and green.
  private var painted: Mesh {
    var mesh = sheet(.zero, [1, 0, 0], [0, 1, 0], cells: 3)
    mesh.colors = mesh.positions.map { RGBA(levels: $0 * 255) }
    let corners = mesh.triangles.flatMap { face in (0..<3).map { mesh.positions[Int(face[$0])] } }
    mesh.texture = MeshTexture(
      pages: [Raster(width: 2, height: 2, repeating: .neutral)],
      cornerUVs: corners.map { SIMD2($0.x, $0.y) },
      trianglePages: mesh.triangles.map { _ in 0 })
    return mesh
  }

  private func assertPaintStays(on mesh: Mesh, line: UInt = #line) throws {
    try mesh.validate()
    for (corner, uv) in mesh.texture!.cornerUVs.enumerated() {
      let vertex = Int(mesh.triangles[corner / 3][corner % 3])
      XCTAssertLessThan((Vector3(uv, 0) - mesh.positions[vertex]).length, 1e-5, line: line)
      XCTAssertLessThan(
        (mesh.colors[vertex].levels - mesh.positions[vertex] * 255).length, 2.5, line: line)
    }
  }

  func testACropCutsFacesAtTheBoxAndKeepsTheirPaint() throws {
    var random = SeededRandom(seed: 3)
    var far = painted
    far.origin = [500_000, 4_000_000, 0]
    for _ in 0..<20 {
      let low = SIMD3(Double(random.uniform(0...0.4)), Double(random.uniform(0...0.4)), 0)
      let high = SIMD3(Double(random.uniform(0.5...1)), 2, 0)
      let mesh = try edited(.mesh(far)) {
        $0.crop = .init(from: far.origin + high, to: far.origin + low)
      }.model.mesh!
      XCTAssertEqual(
        try mesh.measures().areaSquareMeters, (high.x - low.x) * (1 - low.y), accuracy: 1e-5)
      XCTAssertEqual(try mesh.measures().pieceCount, 1)
      try assertPaintStays(on: mesh)
    }
  }

  func testACropAlongEdgesMakesNoSlivers() throws {
    let mesh = try sheet(.zero, [4, 0, 0], [0, 4, 0], cells: 4).cropped(
      from: [1, 1, 0], to: [3, 2, 0])
    XCTAssertEqual([mesh.triangles.count, mesh.positions.count], [4, 6])
  }

  func testAnEmptyCropSaysWhereTheModelIs() {
    for model in [Model.mesh(painted), .cloud(painted.vertices)] {
      assertError(.emptyResult, mentions: "from 0.00,0.00,0.00 to 1.00,1.00,0.00") {
        try edited(model) { $0.crop = .init(from: [5, 5, 5], to: [6, 6, 6]) }
      }
    }
  }

  func testFlippingTurnsFacesAndKeepsTheirPaint() throws {
    let mesh = try edited(.mesh(painted)) { $0.flips = true }.model.mesh!
    XCTAssertTrue(mesh.triangles.allSatisfy { mesh.areaNormal(of: $0).z < 0 })
    try assertPaintStays(on: mesh)
  }

  func testATiltedRoomIsLevelledAndSquared() throws {
    var random = SeededRandom(seed: 5)
    for round in 0..<4 {
      let tilt = Matrix3(rotationVector: [
        random.uniform(-0.35...0.35), 0, random.uniform(-0.35...0.35),
      ])
      let pose = Pose(
        rotation: tilt * Matrix3(rotationVector: [0, random.uniform(-0.5...0.5), 0]),
        translation: [3, -7, 2])
      var mesh = try room.transformed(by: pose)
      mesh.origin = round < 2 ? .zero : [500_000, 80, 4_000_000]
      let cloud = PointCloud(positions: mesh.samples(30_000).map(\.position), origin: mesh.origin)
      let given = round % 2 == 0 ? Model.mesh(mesh) : .cloud(cloud)
      let result = try edited(given) { $0.levels = true }
      let (before, after) = (given.points, result.model.points)
      XCTAssertEqual(after.bounds.min.y + Float(after.origin.y), 0, accuracy: 0.005)
      XCTAssertLessThan((after.bounds.size - [5, 2.5, 4]).length, 0.02, "\(after.bounds.size)")
      let (first, turn) = (before.origin + before.positions[0].widened, result.rotation)
      let moved = turn.x.widened * first.x + turn.y.widened * first.y + turn.z.widened * first.z
      XCTAssertLessThan((moved + result.translation - after.positions[0].widened).length, 1e-4)
    }
  }

  func testUpIsTurnedOnceAndCanBeTurnedBack() throws {
    let upright = Model.mesh(
      try room.transformed(by: Pose(rotation: Matrix3(rotationVector: [0, 0.4, 0]))))
    let zUp = try edited(upright) { $0.up = [0, 0, 1] }.model
    XCTAssertEqual(zUp.points.positions, upright.points.positions.map { [$0.x, -$0.z, $0.y] })
    XCTAssertEqual(try edited(zUp) { $0.up = [0, 0, 1] }.model, zUp)
    XCTAssertEqual(try edited(zUp) { $0.up = [0, 1, 0] }.model, upright)
    XCTAssertEqual(try edited(upright) { $0.up = [0, 1, 0] }.model, upright)
    let level = try edited(zUp) { $0.levels = true }.model.points.bounds
    XCTAssertLessThan((level.size - [5, 4, 2.5]).length, 0.02)
  }

  func testABoxIsCutFromItsFloorAsASolidAndAsACloud() throws {
    let scene = joined([
      sheet([-1, 0, -1], [0, 0, 2], [2, 0, 0]), cover([0.1, 0, 0], [0.4, 0.3, 0.2]),
      cover([-1, 0, -1], [2, 0.8, 0.1]),
    ])
    .transformed(
      by: Pose(rotation: Matrix3(rotationVector: [0.05, 0.3, 0]), translation: [1, 2, 3]))
    let result = try edited(.mesh(scene)) { $0.cutsOutObject = true }
    let mesh = result.model.mesh!
    XCTAssertEqual(try mesh.measures().volumeCubicMeters ?? 0, 0.024, accuracy: 0.0003)
    XCTAssertLessThan((mesh.bounds.min - [-0.2, 0, -0.1]).length, 0.002)
    XCTAssertLessThan((result.objectSizeMeters! - [0.4, 0.3, 0.2]).length, 0.003)
    let points = PointCloud(positions: scene.samples(200_000).map(\.position))
    let cloud = try edited(.cloud(points)) { $0.cutsOutObject = true }.model.points
    let solid = try cloud.poissonSurface(PoissonOptions(gaps: .watertight)).mesh
    XCTAssertEqual(try solid.measures().volumeCubicMeters ?? 0, 0.024, accuracy: 0.03 * 0.024)
    XCTAssertEqual(solid.bounds.min.y, 0, accuracy: 0.004)
  }

  func testAModelWithoutAnObjectOrAGroundSaysWhich() {
    let ball = SimulatedScene.sphere().surfaceMesh()
    assertError(.noGround, mentions: "no floor") { try edited(.mesh(ball)) { $0.levels = true } }
    assertError(.noObject, mentions: "nothing stands") {
      try edited(.mesh(sheet(.zero, [0, 0, 2], [2, 0, 0]))) { $0.cutsOutObject = true }
    }
  }

  func testSmallPiecesAreDroppedFromMeshesAndClouds() throws {
    let mesh = joined([
      sheet(.zero, [1, 0, 0], [0, 1, 0]), sheet([0, 0, 1], [0.2, 0, 0], [0, 0.2, 0]),
      sheet([0, 0, 2], [0.5, 0, 0], [0, 0.5, 0]),
    ])
    for model in [
      Model.mesh(mesh), .cloud(PointCloud(positions: mesh.samples(20_000).map(\.position))),
    ] {
      let result = try edited(model) { $0.minPieceSquareMeters = 0.1 }
      XCTAssertEqual(Set(result.model.points.positions.map(\.z)), [0, 2])
      XCTAssertEqual(result.droppedPieces, 1)
      assertError(.emptyResult, mentions: "the largest has") {
        try edited(model) { $0.minPieceSquareMeters = 3 }
      }
    }
  }

  func testOnlyHolesUpToTheWidthAreFilled() throws {
    var mesh = sheet(.zero, [1, 0, 0], [0, 1, 0])
    mesh.keepTriangles { ![22, 55, 56, 57].contains($0 / 2) }
    XCTAssertEqual(
      try edited(.mesh(mesh)) { $0.maxHoleMeters = 0.2 }.filledSquareMeters, 0.01, accuracy: 1e-4)
  }
}
