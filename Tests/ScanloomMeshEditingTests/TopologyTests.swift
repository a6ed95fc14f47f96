import ScanloomCore
import ScanloomMeshEditing
import TestSupport
import XCTest

final class TopologyTests: XCTestCase {
  func testWeldingJoinsSidesAndAveragesAttributes() throws {
    var mesh = cube(cells: 1)
    mesh.computeNormals()
    mesh.colors = mesh.normals.map { RGBA(levels: ($0 * $0) * 240) }
    let welded = try mesh.welded()
    XCTAssertEqual([welded.positions.count, welded.triangles.count], [8, 12])
    XCTAssertEqual(Set(welded.colors), [RGBA(80, 80, 80)])
    for (position, normal) in zip(welded.positions, welded.normals) {
      assertNear(normal, position.normalized, within: 1e-6)
    }
  }

  func testWeldingDropsUnsoundFacesWithTheirTexture() throws {
    var mesh = Mesh(
      positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [-0.0, 0, 0], [.nan, 0, 0], [1, 1, 0]],
      triangles: [[0, 3, 1], [0, 1, 2], [1, 2, 3], [2, 1, 0], [0, 1, 4], [1, 5, 2]])
    mesh.texture = MeshTexture(
      pages: [Raster(width: 1, height: 1, repeating: .neutral)],
      cornerUVs: (0..<18).map { SIMD2(Float($0), 0) }, trianglePages: [0, 0, 0, 0, 0, -1])
    let welded = try mesh.welded()
    XCTAssertEqual(welded.triangles, [[0, 1, 2], [1, 3, 2]])
    XCTAssertEqual(welded.texture?.cornerUVs.map(\.x), [3, 4, 5, 15, 16, 17])
    XCTAssertEqual(welded.texture?.trianglePages, [0, -1])
    assertError(mentions: "triangle 0") { try Mesh(triangles: [[0, 1, 2]]).welded() }
  }

  func testAdjacencyMatchesAPlainSearch() throws {
    for seed in UInt64(0)..<20 {
      let adjacency = EdgeAdjacency(try tangle(seed: seed).welded())
      let edges = adjacency.halfEdges.map { adjacency.ends(of: $0) }.map { Set([$0.from, $0.to]) }
      var crowded = Set<Set<UInt32>>()
      for halfEdge in edges.indices {
        let others = edges.indices.filter { $0 != halfEdge && edges[$0] == edges[halfEdge] }
        XCTAssertEqual(adjacency.twin(of: halfEdge), others.count == 1 ? others[0] : nil)
        XCTAssertEqual(adjacency.isBorder(halfEdge), others.isEmpty)
        if others.count > 1 { crowded.insert(edges[halfEdge]) }
      }
      XCTAssertEqual(adjacency.nonManifoldEdgeCount, crowded.count)
    }
  }

  func testMeasuresOfAnUnweldedBoxFarFromTheOrigin() throws {
    let measures = try cube(cells: 4) { $0 * Vector3(1, 2, 3) + 4096 }.measures()
    XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound)
    XCTAssertEqual(measures.areaSquareMeters, 88, accuracy: 1e-9)
    XCTAssertEqual(measures.volumeCubicMeters ?? 0, 48, accuracy: 1e-9)
    XCTAssertEqual(measures.pieceCount, 1)
  }

  func testVolumeSubtractsCavitiesAndForgivesTurnedFaces() throws {
    var mesh = joined([cube(cells: 2), cube(cells: 2) { $0 * -0.5 }])
    mesh.triangles[0] = Triangle(mesh.triangles[0].y, mesh.triangles[0].x, mesh.triangles[0].z)
    let measures = try mesh.measures()
    XCTAssertFalse(measures.isConsistentlyWound)
    XCTAssertEqual(measures.volumeCubicMeters ?? 0, 7, accuracy: 1e-9)
  }

  func testOpenNonManifoldAndEmptyMeshesHaveNoVolume() throws {
    let open = try sheet(cells: 3).measures()
    XCTAssertEqual(open.borderEdgeCount, 12)
    let touching = try joined([cube(cells: 1), cube(cells: 1) { $0 + Vector3(2, 2, 0) }]).measures()
    XCTAssertEqual([touching.nonManifoldEdgeCount, touching.borderEdgeCount], [1, 0])
    for measures in [open, touching, try Mesh().measures()] {
      XCTAssertFalse(measures.isClosed)
      XCTAssertNil(measures.volumeCubicMeters)
    }
  }
}
