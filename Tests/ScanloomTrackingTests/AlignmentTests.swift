import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import TestSupport
import XCTest

final class AlignmentTests: XCTestCase {
  private static let room = SimulatedScan(.demoRoom(), frameCount: 90).seenSurface()
  private static let motion = Pose(
    rotation: Matrix3(rotationVector: [0.9, -1.7, 0.6]), translation: [3, -2, 7])
  private let (room, motion) = (AlignmentTests.room, AlignmentTests.motion)

  /// Points that lie within 3 mm of a cloud's, so that no two parts have one in common.
  private func part(
    of cloud: PointCloud, seed: UInt64, where isKept: (Vector3) -> Bool = { _ in true }
  )
    -> PointCloud
  {
    var part = cloud.selecting(cloud.positions.indices.filter { isKept(cloud.positions[$0]) })
    var random = SeededRandom(seed: seed)
    part.positions = part.positions.map {
      $0 + (Vector3(random.uniform(), random.uniform(), random.uniform()) - 0.5) * 0.006
    }
    return part
  }

  private var halves: (moving: PointCloud, fixed: PointCloud) {
    (
      part(of: room, seed: 1) { $0.x < 3 }.transformed(by: motion),
      part(of: room, seed: 2) { $0.x > 1.7 }
    )
  }

  /// The inside of a room 4 m by 3 m with nothing in it, or with only `solids`.
  private func bareRoom(with solids: [Solid] = []) -> PointCloud {
    let layout = FlatLayout(rooms: [.init(from: [0, 0], to: [4, 3])])
    let scene = SimulatedScene(layout: layout, furnished: false).adding(solids)
    var cloud = SimulatedScan(scene, frameCount: 60).seenSurface(spacingMeters: 0.04)
    cloud.colors = []
    return cloud
  }

  private func assertUndoes(
    _ motion: Pose, _ alignment: ModelAlignment, line: UInt = #line
  ) {
    let found = Pose(rotation: alignment.rotation, translation: alignment.translation.narrowed)
    XCTAssertLessThan((found * motion).angleRadians(to: .identity), 0.003, line: line)
    assertNear(found * (motion * Vector3(2, 1, 2)), [2, 1, 2], within: 0.005, line: line)
  }

  func testHalvesThatShareAThirdAreAlignedFromAnyPose() throws {
    let (moving, fixed) = halves
    let alignment = try withThreads(3) {
      try ModelAlignment(moving: .cloud(moving), fixed: .cloud(fixed))
    }
    assertUndoes(motion, alignment)
    let shared = Float(room.positions.count { $0.x < 3 && $0.x > 1.7 })
    XCTAssertEqual(alignment.overlap, shared / Float(moving.count), accuracy: 0.07)
    XCTAssertEqual(alignment.fixedOverlap, shared / Float(fixed.count), accuracy: 0.07)
    XCTAssertLessThan(alignment.residualMeters, 0.003)

    let (matrix, point) = (alignment.transform, moving.positions[0])
    let rows = (0..<3).map { row in
      (0..<3).reduce(matrix[4 * row + 3]) { $0 + matrix[4 * row + $1] * Double(point[$1]) }
    }
    assertNear(SIMD3(rows).narrowed, motion.inverse * point, within: 0.01)
    XCTAssertEqual(matrix.suffix(4), [0, 0, 0, 1])

    let alone = try withThreads(1) {
      try ModelAlignment(moving: .cloud(moving), fixed: .cloud(fixed))
    }
    XCTAssertEqual(alone, alignment)
  }

  func testPointsAloneAreEnough() throws {
    let (moving, fixed) = halves
    let alignment = try ModelAlignment(
      moving: .cloud(PointCloud(positions: moving.positions)),
      fixed: .cloud(PointCloud(positions: fixed.positions)))
    assertUndoes(motion, alignment)
  }

  func testAMeshGoesToSurveyCoordinatesWithItsColours() throws {
    let mesh = SimulatedScene.demoRoom().surfaceMesh(spacingMeters: 0.2)
    var survey = room
    survey.origin = [600_000, 5_000_000, 300]
    let moving = Model.mesh(mesh.transformed(by: motion))
    let alignment = try ModelAlignment(moving: moving, fixed: .cloud(survey))
    let moved = try XCTUnwrap(alignment.apply(to: moving).mesh)
    XCTAssertEqual(moved.origin, survey.origin)
    XCTAssertEqual(moved.colors, mesh.colors)
    XCTAssertLessThan(
      zip(moved.positions, mesh.positions).map { ($0 - $1).length }.max() ?? 1, 0.01)
  }

  func testGravityIsKept() throws {
    let (moving, fixed) = halves
    let up = motion.rotation * Vector3(0, 1, 0)
    let alignment = try ModelAlignment(
      moving: .cloud(moving), fixed: .cloud(fixed), movingUp: up, fixedUp: [0, 1, 0])
    assertUndoes(motion, alignment)
    assertNear(alignment.rotation * up, [0, 1, 0], within: 1e-5)
  }

  func testABareRoomFitsInSeveralWaysUntilSomethingStandsInIt() throws {
    let bare = bareRoom()
    assertError(.ambiguousOverlap, mentions: "several ways", "180°") {
      try ModelAlignment(
        moving: .cloud(part(of: bare, seed: 1).transformed(by: motion)), fixed: .cloud(bare))
    }
    let cupboard = Solid.box(from: [0, 0, 0.4], to: [0.6, 1.5, 1.4], paint: .plain(.neutral))
    let furnished = bareRoom(with: [cupboard])
    assertUndoes(
      motion,
      try ModelAlignment(
        moving: .cloud(part(of: furnished, seed: 1).transformed(by: motion)),
        fixed: .cloud(furnished)))
  }

  func testColourTellsApartWhatShapeCannot() throws {
    var painted = bareRoom()
    painted.colors = painted.positions.map { point in
      let cell = GridCell(((point + 1.15) / 0.3).rounded(.down))
      var random = SeededRandom(seed: cell.gridKey)
      return RGBA(levels: Vector3(random.uniform(), random.uniform(), random.uniform()) * 255)
    }
    var darker = part(of: painted, seed: 1).transformed(by: motion)
    darker.colors = darker.colors.map { RGBA(levels: $0.levels * 0.6) }
    assertUndoes(motion, try ModelAlignment(moving: .cloud(darker), fixed: .cloud(painted)))
  }

  func testColourHoldsAWallThatCouldSlide() throws {
    let wall = SimulatedScan(.wall(), poses: CameraPath.sweep()).seenSurface(spacingMeters: 0.02)
    let shift = Pose(translation: [2, -1, 3])
    let edge = wall.bounds.max.x - 0.06
    let moving = part(of: wall, seed: 1) { $0.x < edge }.transformed(by: shift)
    let alignment = try ModelAlignment(
      moving: .cloud(moving), fixed: .cloud(wall), movingUp: [0, 1, 0], fixedUp: [0, 1, 0])
    assertNear(alignment.translation.narrowed, -shift.translation, within: 0.005)
  }

  func testAPlaneAndABallAreRefused() {
    for scene in [SimulatedScene.wall(), .sphere()] {
      let poses = scene.bounds.size.z < 0.5 ? CameraPath.sweep() : CameraPath.orbit()
      var cloud = SimulatedScan(scene, poses: poses).seenSurface()
      cloud.colors = []
      assertError(.ambiguousOverlap) {
        try ModelAlignment(moving: .cloud(part(of: cloud, seed: 1)), fixed: .cloud(cloud))
      }
    }
  }

  func testDifferentPlacesAreRefused() {
    let other = SimulatedScan(.generatedFlat(seed: 4, roomCount: 1), frameCount: 60).seenSurface()
    assertError(.noOverlap, mentions: "different places") {
      try ModelAlignment(moving: .cloud(other), fixed: .cloud(room))
    }
  }

  func testOtherUnitsAreNamed() {
    for (factor, unit) in [(Float(1000), "millimetres"), (1 / 0.3048, "feet")] {
      var scaled = room
      scaled.positions = scaled.positions.map { $0 * factor }
      assertError(.differentUnits, mentions: "the moving one is in \(unit)") {
        try ModelAlignment(moving: .cloud(scaled), fixed: .cloud(room))
      }
    }
  }

  func testBadInputNamesItsCause() {
    let line = PointCloud(positions: (0..<100).map { Vector3(Float($0), 0, 0) })
    assertError(.emptyResult, mentions: "fixed model", "one line") {
      try ModelAlignment(moving: .cloud(room), fixed: .cloud(line))
    }
    assertError(.emptyResult, mentions: "moving model") {
      try ModelAlignment(moving: .cloud(PointCloud()), fixed: .cloud(room))
    }
    let few = PointCloud(positions: [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]])
    assertError { try ModelAlignment(moving: .cloud(few), fixed: .cloud(room)) }
    assertError(.invalidOption, mentions: "up") {
      try ModelAlignment(moving: .cloud(room), fixed: .cloud(room), movingUp: .zero)
    }
  }

  func testCancellingStopsTheSearch() {
    let reporter = Reporter(onProgress: { _ in throw CancellationError() })
    XCTAssertThrowsError(
      try ModelAlignment(moving: .cloud(room), fixed: .cloud(room), reporter: reporter)
    ) { XCTAssertTrue($0 is CancellationError) }
  }
}
