import ScanloomCore
import ScanloomMeshEditing
import TestSupport
import XCTest

final class HoleTests: XCTestCase {
  func testASmallHoleIsFilledWellAndAWindowIsNot() throws {
    var wall = sheet(cells: 100) { u, v in
      Vector3(u - 0.2, v - 0.2, 0).length < 0.1 || (abs(u - 0.7) < 0.2 && abs(v - 0.7) < 0.2)
    }
    wall.colors = wall.positions.map { RGBA(levels: $0 * 255) }
    let filled = try wall.fillingHoles()
    let measures = try filled.measures()
    XCTAssertEqual(measures.areaSquareMeters, 0.84, accuracy: 1e-5)
    XCTAssertEqual(measures.borderEdgeCount, 400 + 160)
    XCTAssertTrue(measures.isManifold && measures.isConsistentlyWound)
    for face in filled.triangles[wall.triangles.count...] {
      XCTAssertGreaterThan(filled.shape(of: face), 0.4)
      XCTAssertLessThan(filled.areaNormal(of: face).z, 3e-4)
    }
    for (position, color) in zip(filled.positions, filled.colors) {
      assertNear(color.levels, position * 255, within: 2)
    }
  }

  func testAConcaveHoleIsFilledWithoutOverlap() throws {
    let wall = sheet(cells: 60) { u, v in
      let radius = Vector3(u - 0.5, v - 0.5, 0).length
      return radius > 0.15 && radius < 0.3 && !(u > 0.5 && abs(v - 0.5) < 0.05)
    }
    let filled = try wall.fillingHoles(maxDiameterMeters: 0.7)
    XCTAssertEqual(try filled.measures().areaSquareMeters, 1, accuracy: 1e-5)
    XCTAssertTrue(filled.triangles.allSatisfy { filled.areaNormal(of: $0).z > 0 })
  }

  func testHolesThatTouchAreAllClosedAtAnyScale() throws {
    for scale: Float in [0.01, 1, 100] {
      var random = SeededRandom(seed: 3)
      var mesh = cube(cells: 24) { $0.normalized * scale }
      mesh.keepTriangles { _ in random.uniform() > 0.04 }
      let measures = try mesh.fillingHoles(maxDiameterMeters: scale).measures()
      XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound)
      let volume = (measures.volumeCubicMeters ?? 0) / pow(Double(scale), 3)
      XCTAssertEqual(volume, 4 * .pi / 3, accuracy: 0.02)
    }
  }

  func testTheOutlineOfASmallPieceIsNoHole() throws {
    var bowl = sphere(cells: 8)
    bowl.keepTriangles { [bowl] in bowl.positions[Int(bowl.triangles[$0].x)].z > 0.01 }
    for piece in [sheet(cells: 1), sheet(cells: 5), bowl] {
      XCTAssertEqual(try piece.fillingHoles(maxDiameterMeters: 10), try piece.welded())
    }
  }

  func testAPatchInATextureShowsTheRim() throws {
    var wall = sheet(cells: 10) { abs($0 - 0.5) < 0.1 && abs($1 - 0.5) < 0.1 }
    let uvs = wall.triangles.flatMap { [$0.x, $0.y, $0.z] }.map { wall.positions[Int($0)] }
    wall.texture = MeshTexture(
      pages: [Raster(width: 1, height: 1, repeating: .neutral)],
      cornerUVs: uvs.map { SIMD2($0.x, $0.y) }, trianglePages: wall.triangles.map { _ in 0 })
    let filled = try wall.fillingHoles(maxDiameterMeters: 0.3)
    try filled.validate()
    XCTAssertGreaterThan(filled.triangles.count, wall.triangles.count)
    for uv in filled.texture?.cornerUVs[uvs.count...] ?? [] {
      assertNear(Vector3(uv.x, uv.y, 0), Vector3(0.5, 0.5, 0), within: 0.25)
    }
  }

  func testTangledMeshesGetNoWorse() throws {
    for seed in UInt64(0)..<200 {
      let mesh = tangle(seed: seed)
      let filled = try mesh.fillingHoles(maxDiameterMeters: .infinity)
      XCTAssertEqual(
        EdgeAdjacency(filled).nonManifoldEdgeCount, try mesh.measures().nonManifoldEdgeCount)
      XCTAssertTrue(filled.positions.allSatisfy(\.isFinite))
    }
    XCTAssertEqual(try Mesh().fillingHoles(), Mesh())
    assertError(mentions: "diameter") { try Mesh().fillingHoles(maxDiameterMeters: -1) }
  }
}
