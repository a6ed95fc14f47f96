import ScanloomCore
import ScanloomMeshEditing
import TestSupport
import XCTest

final class SimplifyingTests: XCTestCase {
  func testACubeComesDownToItsCorners() throws {
    let turn = Matrix3(rotationVector: Vector3(0.3, 0.5, 0.7))
    for rotation in [Matrix3.identity, turn] {
      let result = try cube(cells: 16) { rotation * $0 }.simplified(maxTriangles: 12)
      XCTAssertEqual(result.triangles.count, 12)
      for position in result.positions {
        let corner = rotation.transposed * position
        assertNear(corner * corner, .one, within: 2e-3)
      }
    }
  }

  func testASphereStaysClosedRoundAndOutwardAtAnyScale() throws {
    for scale: Float in [1e-12, 0.01, 1, 100, 1e12] {
      var result = try cube(cells: 32) { $0.normalized * scale }.simplified(maxTriangles: 1000)
      result.positions = result.positions.map { $0 / scale }
      let measures = try result.measures()
      XCTAssertEqual(result.triangles.count, 1000)
      XCTAssertEqual(measures.volumeCubicMeters ?? 0, 4 * .pi / 3, accuracy: 0.008)
      for face in result.triangles {
        let corner = result.positions[Int(face.x)]
        XCTAssertEqual(corner.length, 1, accuracy: 0.01)
        XCTAssertGreaterThan(result.areaNormal(of: face).normalized.dot(corner), 0.95)
        XCTAssertGreaterThan(result.shape(of: face), 0.25)
      }
    }
  }

  func testAWallKeepsItsOutlineAndItsWindow() throws {
    let wall = sheet(cells: 40) { abs($0 - 0.5) < 0.2 && abs($1 - 0.5) < 0.1 }
    let result = try wall.simplified(maxTriangles: 12)
    XCTAssertLessThanOrEqual(result.triangles.count, 12)
    XCTAssertEqual(try result.measures().areaSquareMeters, 0.92, accuracy: 1e-4)
    XCTAssertTrue(result.triangles.allSatisfy { result.areaNormal(of: $0).z > 0 })
  }

  func testThinPartsKeepTheirThickness() throws {
    for size in [Vector3(1, 1, 0.01), Vector3(1, 0.02, 0.02)] {
      let result = try cube(cells: 16) { $0 * size }.simplified(maxTriangles: 60)
      XCTAssertEqual(result.triangles.count, 60)
      let volume = Double(8 * size.x * size.y * size.z)
      XCTAssertEqual(try result.measures().volumeCubicMeters ?? 0, volume, accuracy: volume / 100)
    }
  }

  func testNoiseAveragesOutWithoutFlipsOnAnyNumberOfThreads() throws {
    var random = SeededRandom(seed: 1)
    let wall = sheet(cells: 200) { _, _ in
      false
    } at: {
      Vector3($0, $1, 0.001 * random.gaussian())
    }
    let result = try withThreads(4) { try wall.simplified(maxTriangles: 2000) }
    XCTAssertTrue(try withThreads(1) { try wall.simplified(maxTriangles: 2000) } == result)
    XCTAssertTrue((1999...2000).contains(result.triangles.count))
    XCTAssertTrue(result.triangles.allSatisfy { result.areaNormal(of: $0).z > 0 })
    XCTAssertLessThan(result.triangles.filter { result.shape(of: $0) < 0.1 }.count, 10)
    let gaps = result.distances(from: sheet(cells: 50).positions)
    // The input's vertices are 0.0008 from the plane on average.
    XCTAssertLessThan(gaps.reduce(0, +) / Float(gaps.count), 0.0005)
  }

  func testTheErrorBoundHoldsForEveryVertex() throws {
    let hills = sheet(cells: 100) { _, _ in
      false
    } at: {
      Vector3($0, $1, 0.05 * sin(9 * $0) * cos(7 * $1))
    }
    for (bound, most) in [(Float(0.0005), 3000), (0.005, 300)] {
      let result = try hills.simplified(maxErrorMeters: bound)
      XCTAssertLessThanOrEqual(result.distances(from: hills.positions).max() ?? 1, bound * 1.001)
      XCTAssertLessThan(result.triangles.count, most)
    }
    let log = WarningLog()
    let held = try hills.simplified(maxTriangles: 10, maxErrorMeters: 0.005, reporter: log.reporter)
    XCTAssertGreaterThan(held.triangles.count, 10)
    XCTAssertTrue(log.warnings.first?.contains("more than 0.005 m") ?? false)
  }

  func testAttributesFollowTheSurface() throws {
    var mesh = sphere(cells: 32)
    mesh.normals = mesh.positions
    mesh.colors = mesh.positions.map { RGBA(levels: $0 * 100 + 128) }
    mesh.densities = mesh.positions.map(\.x)
    mesh.origin = [5e6, 0, 0]
    let result = try mesh.simplified(maxTriangles: 1000)
    XCTAssertEqual(result.origin, mesh.origin)
    for (vertex, position) in result.positions.enumerated() {
      assertNear(result.normals[vertex], position, within: 0.08)
      XCTAssertEqual(result.normals[vertex].length, 1, accuracy: 1e-5)
      assertNear(result.colors[vertex].levels, position * 100 + 128, within: 8)
      XCTAssertEqual(result.densities[vertex], position.x, accuracy: 0.08)
    }
  }

  func testAColourEdgeOnAFlatWallStaysSharp() throws {
    var wall = sheet(cells: 64)
    wall.colors = wall.positions.map { $0.x < 0.5 ? RGBA(0, 0, 0) : RGBA(255, 255, 255) }
    let result = try wall.simplified(maxTriangles: 400)
    let blurred = result.triangles.filter { face in
      Set((0..<3).map { result.colors[Int(face[$0])] }).count > 1
    }
    // The input's edge is 0.016 wide; evenly sized triangles would make it 0.07.
    XCTAssertLessThan(blurred.reduce(0) { $0 + result.areaNormal(of: $1).length / 2 }, 0.04)
  }

  func testATextureKeepsItsChartsAndCoordinates() throws {
    var wall = sheet(cells: 32)
    func uv(_ position: Vector3, page: Int32) -> SIMD2<Float> {
      page == 0 ? SIMD2(position.x, position.y) : SIMD2(position.y, position.x) / 2
    }
    let pages: [Int32] = wall.triangles.map { wall.positions[Int($0.x)].x < 0.25 ? 0 : 1 }
    wall.texture = MeshTexture(
      pages: Array(repeating: Raster(width: 1, height: 1, repeating: .neutral), count: 2),
      cornerUVs: (0..<3 * pages.count).map {
        uv(wall.positions[Int(wall.triangles[$0 / 3][$0 % 3])], page: pages[$0 / 3])
      }, trianglePages: pages)
    let result = try wall.simplified(maxTriangles: 20)
    let texture = try XCTUnwrap(result.texture)
    XCTAssertLessThanOrEqual(result.triangles.count, 20)
    for (corner, actual) in texture.cornerUVs.enumerated() {
      let position = result.positions[Int(result.triangles[corner / 3][corner % 3])]
      let page = texture.trianglePages[corner / 3]
      XCTAssertEqual(actual, uv(position, page: page))
      XCTAssertTrue(page == 0 ? position.x <= 0.25 : position.x >= 0.25)
    }
  }

  func testAFanOfManyFacesIsThinned() throws {
    let cone =
      sheet(cells: 1).positions.prefix(1)
      + (0..<20000).map { step -> Vector3 in
        let angle = Float(step) * .pi / 10000
        return Vector3(cos(angle), sin(angle), 1)
      }
    let faces = (0..<UInt32(20000)).map { Triangle(0, $0 + 1, ($0 + 1) % 20000 + 1) }
    let result = try Mesh(positions: Array(cone), triangles: faces).simplified(maxTriangles: 40)
    XCTAssertEqual(result.triangles.count, 40)
    XCTAssertEqual(try result.measures().areaSquareMeters, 2.0.squareRoot() * .pi, accuracy: 0.05)
  }

  func testTangledMeshesGetNoWorse() throws {
    for seed in UInt64(0)..<200 {
      let mesh = tangle(seed: seed)
      let result = try mesh.simplified(maxTriangles: 5, maxErrorMeters: seed % 3 == 0 ? 0.2 : nil)
      XCTAssertLessThanOrEqual(
        EdgeAdjacency(result).nonManifoldEdgeCount, try mesh.measures().nonManifoldEdgeCount)
      XCTAssertTrue(result.positions.allSatisfy(\.isFinite))
      XCTAssertEqual(
        Set(result.triangles.map { Set([$0.x, $0.y, $0.z]) }).count, result.triangles.count)
    }
    let flattened = Mesh(positions: [.zero], triangles: [[0, 0, 0], [0, 0, 0]])
    XCTAssertEqual(try flattened.simplified(maxTriangles: 1, maxErrorMeters: 1), Mesh())
  }

  func testBadLimitsAreRefusedAndCancellingStops() throws {
    let mesh = sphere(cells: 4)
    assertError(mentions: "triangle count") { try mesh.simplified() }
    assertError(mentions: "0 triangles") { try mesh.simplified(maxTriangles: 0) }
    assertError(mentions: "nan") { try mesh.simplified(maxErrorMeters: .nan) }
    XCTAssertEqual(try mesh.simplified(maxTriangles: 1000), mesh)
    let stopper = Reporter(onProgress: { _ in throw ScanloomError("stopped") })
    assertError(mentions: "stopped") { try mesh.simplified(maxTriangles: 10, reporter: stopper) }
  }
}
