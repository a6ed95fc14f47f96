import ScanloomCore
import XCTest

final class SharedGeometryTests: XCTestCase {
  func testPiecesAreMeasuredAndRemovedWithTheirAttributes() throws {
    let positions: [Vector3] = [
      [0, 0, 0], [9, 9, 9], [0, 0, 5], [2, 0, 0], [0, 2, 0], [1, 0, 5], [0, 1, 5], [2, 2, 0],
    ]
    var mesh = Mesh(
      positions: positions, triangles: [[2, 5, 6], [0, 3, 4], [3, 7, 4]],
      densities: (0..<8).map(Float.init),
      texture: MeshTexture(
        pages: [Raster(width: 1, height: 1, repeating: .neutral)],
        cornerUVs: Array(repeating: .zero, count: 9), trianglePages: [0, -1, 0]))
    let pieces = mesh.pieces()
    XCTAssertEqual(pieces.ofVertex, [0, 1, 2, 0, 0, 2, 2, 0])
    XCTAssertEqual(pieces.triangleCounts, [2, 0, 1])
    XCTAssertEqual(pieces.areasSquareMeters(in: mesh), [4, 0, 0.5])
    mesh.remove(pieces) { $0 == 2 }
    XCTAssertEqual(mesh.triangles, [[0, 1, 2], [1, 3, 2]])
    XCTAssertEqual(mesh.densities, [0, 3, 4, 7])
    XCTAssertEqual(mesh.texture?.trianglePages, [-1, 0])
    XCTAssertEqual(Mesh().pieces().count, 0)
  }

  func testMortonCodeInterleavesEveryBit() {
    for bit in UInt32(0)..<10 {
      XCTAssertEqual(SIMD3<UInt32>(1 << bit, 0, 1 << bit).mortonCode, 0b101 << (3 * bit))
    }
    XCTAssertEqual(Vector3(.nan, 99, 1.9).mortonCode(lastCell: 3), 0b010_110)
  }

  func testSpansHoldExactlyThePixelsInsideAllThreeEdges() {
    var random = SeededRandom(seed: 1)
    // Whole and half pixels give level edges, and edges through pixel centres.
    func corner() -> Vector3 {
      let pixel = Vector3(Float(random.next() % 40) / 2 - 2, Float(random.next() % 40) / 2 - 2, 1)
      return pixel * [1, 2, 4, -1][Int(random.next() % 4)]
    }
    var covered = 0
    for _ in 0..<2000 {
      let triangle = ScreenTriangle(corner(), corner(), corner())
      for y in 0..<16 {
        let inside = (0..<16).filter { triangle.edges($0, y).min() >= 0 }
        XCTAssertEqual(Array(triangle.span(of: 0..<16, y: y)), inside)
        covered += inside.count
      }
    }
    XCTAssertGreaterThan(covered, 10_000)
  }
}
