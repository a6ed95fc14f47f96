import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

/// Scenes of one thing on a green floor, and walks around it.
enum Studio {
  static let (green, red) = (RGBA(20, 200, 20), RGBA(200, 30, 30))
  static let floor = Solid.box(from: [-4, -0.1, -4], to: [4, 0, 4], paint: .plain(green))

  /// A seat of 36 by 30 by 4 cm on four legs of 3 cm, 45 cm high in all.
  static let stool =
    [Solid.box(from: [-0.18, 0.41, -0.15], to: [0.18, 0.45, 0.15], paint: .plain(red))]
    + [SIMD2<Float>(1, 1), [1, -1], [-1, 1], [-1, -1]].map {
      let foot = Vector3(0.15 * $0.x, 0, 0.12 * $0.y)
      return Solid.box(
        from: foot - [0.015, 0, 0.015], to: foot + [0.015, 0.41, 0.015], paint: .plain(red))
    }
  static let stoolCubicMeters = 0.36 * 0.3 * 0.04 + 4 * 0.03 * 0.03 * 0.41
  static let box = [Solid.box(from: [-0.15, 0, -0.15], to: [0.15, 0.3, 0.15], paint: .plain(red))]

  /// Up and down on the way round, always above the ground.
  static func walk(around focus: Vector3, range: Float, turns: Float = 1, count: Int = 40) -> [Pose]
  {
    (0..<count).map { step in
      let azimuth = 2 * .pi * turns * Float(step) / Float(count)
      let rise = 0.45 + 0.35 * sin(Float(step) * 6 * .pi / Float(count))
      let outward = Vector3(sin(azimuth) * cos(rise), sin(rise), cos(azimuth) * cos(rise))
      return Pose(eye: focus + outward * range, target: focus)
    }
  }

  static func scan(
    _ solids: [Solid], poses: [Pose], realism: Realism = .phone,
    _ change: (inout ReconstructionOptions) -> Void = { _ in }
  ) throws -> PreparedScan {
    var options = ReconstructionOptions()
    (options.object, options.color, options.refinement) = (ObjectOptions(), .none, .never)
    change(&options)
    let source = SimulatedScan(
      SimulatedScene(solids: solids), poses: poses, realism: realism, photographWidth: 320,
      photographInterval: 3)
    return try Reconstructor(options, gpu: nil).prepare(source)
  }
}

final class ObjectTests: XCTestCase {
  private let place = Pose(
    rotation: Matrix3(rotationVector: [0, 0.5, 0]), translation: [0.7, 0, -0.4])

  func testAStoolIsOneSolidWithAirBetweenItsLegs() throws {
    for realism in [Realism.phone, .rawPhone] { try checkStool(realism) }
  }

  private func checkStool(_ realism: Realism) throws {
    let solids = Studio.stool.map { $0.moved(by: place) }
    let scan = try Studio.scan(
      solids + [Studio.floor], poses: Studio.walk(around: place * [0, 0.25, 0], range: 1),
      realism: realism
    ) {
      $0.isClosed = true
      $0.object!.keepsPlace = true
    }
    let (mesh, truth) = (try scan.mesh(), SimulatedScene(solids: solids))
    let measures = try mesh.measures()
    XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound)
    XCTAssertEqual(measures.pieceCount, 1)
    XCTAssertEqual(measures.volumeCubicMeters! / Studio.stoolCubicMeters, 1, accuracy: 0.2)
    XCTAssertLessThan(
      mesh.samples(5000).map { truth.distance(to: $0.position) }.quantile(0.95)!, 0.01)
    let tree = TriangleTree(mesh)
    let gaps = truth.surfaceMesh(spacingMeters: 0.01).samples(5000).map {
      tree.nearest(to: $0.position)!.distance
    }
    XCTAssertLessThan(gaps.quantile(0.95)!, 0.01)
  }

  func testABoxStandsCentredAndSquareWithItsVolumeAndItsOwnColour() throws {
    let bystander = Solid.box(
      from: [1.1, 0, 0.2], to: [1.3, 0.2, 0.4], paint: .plain(Studio.green))
    let scan = try Studio.scan(
      Studio.box.map { $0.moved(by: place) } + [Studio.floor, bystander],
      poses: Studio.walk(around: place * [0, 0.15, 0], range: 0.9)
    ) { $0.color = .vertex }
    let (mesh, textured) = (try scan.mesh(), try scan.texturedMesh())
    for bounds in [mesh.bounds, textured.bounds] {
      XCTAssertEqual(bounds.min.y, 0, accuracy: 1e-5)
      XCTAssertLessThan((bounds.max - [0.15, 0.3, 0.15]).length, 0.01)
      XCTAssertLessThan((bounds.min - [-0.15, 0, -0.15]).length, 0.01)
    }
    XCTAssertEqual(try scan.object().sizeMeters, mesh.bounds.size)
    XCTAssertEqual(try mesh.measures().volumeCubicMeters!, 0.027, accuracy: 0.03 * 0.027)
    XCTAssertTrue(try textured.measures().isClosed)
    XCTAssertLessThan(mesh.colors.count { $0.g > $0.r }, mesh.colors.count / 200)
  }

  func testABookIsTakenFromItsTableAndNotTheTableFromTheFloor() throws {
    let table = Solid.box(
      from: [-0.5, 0.7, -0.35], to: [0.5, 0.74, 0.35], paint: .plain(Studio.green))
    let book = Solid.box(
      from: [-0.12, 0.74, -0.08], to: [0.12, 0.77, 0.08], paint: .plain(Studio.red))
    let scan = try Studio.scan(
      [Studio.floor, table, book], poses: Studio.walk(around: [0, 0.74, 0], range: 0.5))
    let size = try scan.object().sizeMeters
    XCTAssertEqual(size.y, 0.03, accuracy: 0.004)
    XCTAssertEqual(max(size.x, size.z), 0.24, accuracy: 0.01)
    XCTAssertEqual(min(size.x, size.z), 0.16, accuracy: 0.01)
  }

  func testAThingAgainstAWallComesWithoutTheWall() throws {
    let wall = Solid.box(from: [-4, 0, -0.25], to: [4, 2.5, -0.15], paint: .plain(Studio.green))
    let half = Pose(rotation: Matrix3(rotationVector: [0, -1.2, 0]))
    let poses = Studio.walk(around: [0, 0.15, 0], range: 1, turns: 0.39).map { half * $0 }
    let size = try Studio.scan(Studio.box + [Studio.floor, wall], poses: poses).object().sizeMeters
    XCTAssertLessThan((size - 0.3).length, 0.04, "\(size)")
  }

  func testALoosePartIsJoinedOnlyInAClosedObject() throws {
    let lid = Solid.box(from: [-0.1, 0.35, -0.1], to: [0.1, 0.39, 0.1], paint: .plain(Studio.red))
    let poses = Studio.walk(around: [0, 0.2, 0], range: 1)
    for (isClosed, pieces) in [(false, 2), (true, 1)] {
      let mesh = try Studio.scan(Studio.box + [Studio.floor, lid], poses: poses, realism: .exact) {
        ($0.isClosed, $0.object!.voxelMeters) = (isClosed, 0.007)
      }.mesh()
      XCTAssertEqual(try mesh.measures().pieceCount, pieces)
      XCTAssertEqual(mesh.bounds.max.y, 0.39, accuracy: 0.005)
    }
  }

  func testAScanWithoutAnObjectOrAGroundSaysWhich() throws {
    let walk = Studio.walk(around: [0, 0.15, 0], range: 1, count: 12)
    let pan = walk.map { Pose(eye: [0, 1, 0], target: $0.translation * 2) }
    let cases: [([Solid], [Pose], ScanloomError.Kind, String)] = [
      ([Studio.floor], walk, .noObject, "nothing stands"),
      (Studio.box, walk, .noGround, "no ground"),
      (Studio.box + [Studio.floor], pan, .noObject, "did not circle"),
    ]
    for (solids, poses, kind, words) in cases {
      let scan = try Studio.scan(solids, poses: poses)
      assertError(kind, mentions: words) { try scan.mesh() }
      XCTAssertFalse(scan.circlesObject())
    }
    XCTAssertTrue(
      try Studio.scan(Studio.box + [Studio.floor], poses: walk) { $0.object = nil }.circlesObject())
  }

  func testOptionsAreSavedAsJSON() throws {
    var (object, edit) = (ObjectOptions(), EditOptions())
    (object.voxelMeters, object.keepsPlace) = (0.004, true)
    try assertCodable(defaults: ObjectOptions(), changed: object)
    (edit.crop, edit.flips, edit.cutsOutObject, edit.levels) = (
      .init(from: .zero, to: .one), true, true, true
    )
    (edit.minPieceSquareMeters, edit.maxHoleMeters) = (0.1, 0.2)
    (edit.up, edit.inputUp, edit.likelyUp) = ([0, 0, 1], [0, 1, 0], [1, 0, 0])
    try assertCodable(defaults: EditOptions(), changed: edit)
  }

  func testVoxelsThatDoNotFitAreRefused() throws {
    let scan = try Studio.scan(
      Studio.box + [Studio.floor], poses: Studio.walk(around: [0, 0.15, 0], range: 1, count: 12)
    ) {
      ($0.object!.voxelMeters, $0.fusion.maxMemoryBytes) = (0.001, 300 << 20)
    }
    assertError(.outOfMemory, mentions: "a voxel size of 0.003 m") { try scan.mesh() }
  }

  func testTheSolidIsTheSameOnAnyNumberOfThreads() throws {
    let threads = Parallel.threadCount
    defer { Parallel.threadCount = threads }
    let meshes = try [1, 3].map { count in
      Parallel.threadCount = count
      return try Studio.scan(
        Studio.stool + [Studio.floor],
        poses: Studio.walk(around: [0, 0.25, 0], range: 1, count: 12)
      ) {
        $0.object!.voxelMeters = 0.008
      }.mesh()
    }
    XCTAssertEqual(meshes[0], meshes[1])
  }
}
