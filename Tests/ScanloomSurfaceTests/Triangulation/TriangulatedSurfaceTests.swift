import ScanloomCore
import ScanloomMeshEditing
import ScanloomSurface
import TestSupport
import XCTest

final class TriangulatedSurfaceTests: XCTestCase {
  /// Meshes the cloud by each method, at the scale given or else chosen, and checks the promises.
  private func forEachMethod(
    _ cloud: PointCloud, radius: Float? = nil, line: UInt = #line,
    _ check: (Mesh, MeshMeasures) throws -> Void
  ) throws {
    let surfaces = [
      try cloud.ballPivotingSurface(radiiMeters: radius.map { [$0] }),
      try cloud.alphaShape(alphaMeters: radius),
    ]
    for surface in surfaces {
      let measures = try surface.mesh.measures()
      XCTAssertTrue(measures.isManifold && measures.isConsistentlyWound, line: line)
      XCTAssertEqual(try surface.mesh.welded().triangles, surface.mesh.triangles, line: line)
      try check(surface.mesh, measures)
    }
  }

  func testAnExactOrTiltedGridBecomesOneWholeSheet() throws {
    for turn in [Matrix3.identity, Matrix3(rotationVector: Vector3(0.3, 0.7, 0.2))] {
      for step: Float in [1, 0.01] {
        try forEachMethod(PointCloud(positions: grid(70, 70).map { turn * ($0 * step) })) {
          XCTAssertEqual($0.triangles.count, 2 * 69 * 69)
          XCTAssertEqual($1.borderEdgeCount, 4 * 69)
          XCTAssertEqual($1.areaSquareMeters / Double(step * step), 69 * 69, accuracy: 0.01)
        }
      }
    }
  }

  func testASphereIsClosedAndOutwardAtAnyScale() throws {
    for scale: Float in [0.01, 1, 100] {
      try forEachMethod(PointCloud(positions: spherePoints(5000).map { $0 * scale })) {
        mesh, measures in
        XCTAssertTrue(measures.isClosed)
        XCTAssertEqual(mesh.triangles.count, 2 * 5000 - 4)
        XCTAssertTrue(zip(mesh.positions, mesh.normals).allSatisfy { $0.dot($1) > 0.99 * scale })
      }
    }
  }

  func testExactlyCosphericalPointsAreClosed() throws {
    let points = latticeSphere(radiusSquared: 314)
    try forEachMethod(PointCloud(positions: points), radius: 8) {
      XCTAssertTrue($1.isClosed)
      XCTAssertEqual($0.triangles.count, 2 * $0.positions.count - 4)
      XCTAssertEqual($1.volumeCubicMeters ?? 0, 4 * .pi / 3 * pow(314, 1.5), accuracy: 1000)
    }
  }

  func testATorusKeepsItsHole() throws {
    try forEachMethod(PointCloud(positions: torusPoints(around: 120, across: 48))) {
      XCTAssertEqual($0.triangles.count, 2 * 120 * 48)
      XCTAssertEqual($1.volumeCubicMeters ?? 0, 2 * .pi * .pi * 0.16, accuracy: 0.02)
    }
  }

  func testTheSidesOfAGridBoxAreClosed() throws {
    let sides = grid(20, 20, 20).filter { $0.min() == 0 || $0.max() == 19 }
    try forEachMethod(PointCloud(positions: sides)) {
      XCTAssertEqual($0.positions.count, sides.count)
      XCTAssertEqual($1.volumeCubicMeters ?? 0, 19 * 19 * 19, accuracy: 0.01)
    }
  }

  func testNormalsChooseTheFrontAndColoursStayWithTheirPoints() throws {
    let points = spherePoints(2000)
    func color(_ point: Vector3) -> RGBA { RGBA(levels: point * 100 + 128) }
    let room = PointCloud(
      positions: points, normals: points.map { -$0 }, colors: points.map(color),
      origin: [5e6, 0, 0])
    try forEachMethod(room) { mesh, _ in
      XCTAssertEqual(Set(mesh.positions), Set(points))
      XCTAssertEqual(mesh.colors, mesh.positions.map(color))
      XCTAssertEqual(mesh.origin, room.origin)
      XCTAssertTrue(zip(mesh.positions, mesh.normals).allSatisfy { $0.dot($1) < -0.99 })
    }
  }

  func testClumpsDuplicatesAndStraysChangeLittle() throws {
    var random = SeededRandom(seed: 1)
    var points = spherePoints(2000).flatMap { point in
      [point, point]
        + (0..<4).map { _ in point + Vector3(random.gaussian(), random.gaussian(), 0) * 0.002 }
    }
    points += [Vector3(.nan, 0, 0), Vector3(0, .infinity, 0), Vector3(1e30, 0, 0)]
    try forEachMethod(PointCloud(positions: points)) {
      XCTAssertEqual($1.volumeCubicMeters ?? 0, 4 * .pi / 3, accuracy: 0.04)
    }
  }

  func testSeparateObjectsAreKeptHoweverFarOrSparse() throws {
    let objects: [(count: Int, radius: Float, distance: Float)] = [
      (100, 0.1, 40), (300, 1, 3), (110, 2, 500),
    ]
    for (count, radius, distance) in objects {
      let other = spherePoints(count).map { $0 * radius + [distance, 0, 0] }
      try forEachMethod(PointCloud(positions: spherePoints(12_000) + other)) { mesh, measures in
        XCTAssertEqual(measures.pieceCount, 2)
        XCTAssertEqual(mesh.triangles.count, 2 * (12_000 + count) - 8, "\(count)")
      }
    }
    let log = WarningLog()
    _ = try PointCloud(positions: spherePoints(500) + [[90, 0, 0]]).alphaShape(
      reporter: log.reporter)
    XCTAssertTrue(log.warnings.contains("ignored 1 point far from the rest"))
  }

  func testALargerBallBridgesWhatTheSmallerLeaves() throws {
    let cloud = PointCloud(positions: grid(30, 30).filter { abs($0.x - 15) > 1 })
    let narrow = try cloud.ballPivotingSurface(radiiMeters: [1]).mesh.measures()
    let wide = try cloud.ballPivotingSurface(radiiMeters: [3, 1])
    XCTAssertEqual(narrow.areaSquareMeters, 29 * 25, accuracy: 1e-6)
    XCTAssertEqual(try wide.mesh.measures().areaSquareMeters, 29 * 29, accuracy: 1e-6)
    XCTAssertEqual(wide.radiiMeters, [1, 3])
  }

  func testAHugeBallFinishesAndLeavesASoundMesh() throws {
    let cloud = PointCloud(positions: grid(60, 60).filter { abs($0.x - 30) > 1 })
    let measures = try cloud.ballPivotingSurface(radiiMeters: [1, 5000]).mesh.measures()
    XCTAssertEqual(measures.areaSquareMeters, 59 * 59, accuracy: 1e-6)
  }

  func testAlphaKeepsTheOuterSkinOfAHollowObjectWhateverItsNormals() throws {
    let points = spherePoints(3000).map { $0 * Vector3(1, 0.6, 0.25) }
    let normals = spherePoints(3000).map { ($0 / Vector3(1, 0.6, 0.25)).normalized }
    for (side, alpha): (Float, Float) in [(1, 0.1), (-1, 0.1), (1, 0.22), (-1, 0.22)] {
      let cloud = PointCloud(positions: points, normals: normals.map { $0 * side })
      let measures = try cloud.alphaShape(alphaMeters: alpha).mesh.measures()
      XCTAssertEqual(measures.volumeCubicMeters ?? 0, 0.2 * .pi, accuracy: 0.005)
    }
  }

  func testAlphaGivesASolidsBoundaryAndAtLastItsHull() throws {
    let notched = PointCloud(positions: grid(13, 13, 13).filter { $0.x <= 6 || $0.y <= 6 })
    // Cells of half a unit square fill the inner corner.
    for (alpha, volume): (Float, Double) in [(0.9, 12 * 108.5), (.infinity, 12 * 126)] {
      let measures = try notched.alphaShape(alphaMeters: alpha).mesh.measures()
      XCTAssertEqual(measures.volumeCubicMeters ?? 0, volume, accuracy: 1e-6)
    }
    XCTAssertTrue(try notched.alphaShape().mesh.measures().isClosed)
  }

  func testNoisyPointsAreCoveredAlikeOnAnyNumberOfThreads() throws {
    var random = SeededRandom(seed: 2)
    let cloud = PointCloud(
      positions: (0..<12000).map { _ in
        Vector3(random.uniform(), random.uniform(), 0.001 * random.gaussian())
      })
    var meshes: [Mesh] = []
    for threads in [1, 4] {
      try withThreads(threads) {
        try forEachMethod(cloud) { mesh, measures in
          meshes.append(mesh)
          XCTAssertEqual(measures.areaSquareMeters, 1, accuracy: 0.04)
          XCTAssertLessThan(measures.borderEdgeCount, 500)
        }
      }
    }
    XCTAssertTrue(meshes[..<2] == meshes[2...])
  }

  func testAFewPointsMakeTheirFaces() throws {
    try forEachMethod(PointCloud(positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0]])) { mesh, _ in
      XCTAssertEqual(mesh.triangles.count, 1)
    }
    try forEachMethod(PointCloud(positions: grid(2, 2))) { XCTAssertEqual($1.areaSquareMeters, 1) }
    let cube = try PointCloud(positions: grid(2, 2, 2)).alphaShape().mesh
    XCTAssertEqual(try cube.measures().volumeCubicMeters ?? 0, 1, accuracy: 1e-9)
  }

  func testCloudsAndScalesThatMakeNoSurfaceAreRefused() {
    let nothing = Vector3(repeating: .nan)
    let clouds: [[Vector3]] = [
      [], [.one], grid(50, 1), [.one, .one, .one], [nothing, nothing, nothing],
    ]
    for cloud in clouds.map({ PointCloud(positions: $0) }) {
      assertError(mentions: "surface") { try cloud.ballPivotingSurface() }
      assertError(mentions: "surface") { try cloud.alphaShape() }
    }
    let sheet = PointCloud(positions: grid(9, 9))
    assertError(mentions: "try radii") { try sheet.ballPivotingSurface(radiiMeters: [0.1]) }
    assertError(mentions: "try an alpha") { try sheet.alphaShape(alphaMeters: 0.1) }
    assertError(mentions: "above 0") { try sheet.ballPivotingSurface(radiiMeters: []) }
    assertError(mentions: "above 0") { try sheet.alphaShape(alphaMeters: .nan) }
  }
}
