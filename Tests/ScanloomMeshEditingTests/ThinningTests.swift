import ScanloomCore
import ScanloomMeshEditing
import TestSupport
import XCTest

final class ThinningTests: XCTestCase {
  /// A square with a bump in it, in more faces than one task takes.
  private let mesh: Mesh = {
    let side = 220
    var (mesh, random) = (Mesh(), SeededRandom(seed: 4))
    for index in 0..<side * side {
      let (x, z) = (Float(index % side), Float(index / side))
      let height = max(0, 400 - pow(x - 60, 2) - pow(z - 60, 2)) / 40
      mesh.positions.append(Vector3(x + random.uniform(-0.2...0.2), height, z) * 0.02)
      guard index % side > 0, index / side > 0 else { continue }
      let (own, above) = (UInt32(index), UInt32(index - side))
      mesh.triangles += [Triangle(own, above, above - 1), Triangle(own, above - 1, own - 1)]
    }
    return mesh
  }()

  private func thinned(toleranceMeters: Float) throws -> Mesh {
    let thinned = mesh.thinned(toleranceMeters: toleranceMeters, detailMeters: 0.06)
    let (before, after) = (try mesh.measures(), try thinned.measures())
    XCTAssertEqual(after.areaSquareMeters, before.areaSquareMeters, accuracy: 0.01)
    XCTAssertEqual(after.borderEdgeCount, before.borderEdgeCount)
    XCTAssertTrue(after.isManifold && after.isConsistentlyWound)
    XCTAssertTrue(
      thinned
        == withThreads(1) { mesh.thinned(toleranceMeters: toleranceMeters, detailMeters: 0.06) })
    return thinned
  }

  func testFlatPartsLoseTheirVerticesAndKeepTheirShape() throws {
    let thinned = try thinned(toleranceMeters: 2e-5)
    XCTAssertLessThan(thinned.triangles.count, mesh.triangles.count / 10)
    XCTAssertEqual(thinned.positions.filter { $0.y > 0 }, mesh.positions.filter { $0.y > 0 })
  }

  func testABentPartStaysNearTheToleranceAndTiltsNoPlane() throws {
    let thinned = try thinned(toleranceMeters: 0.002)
    XCTAssertLessThan(
      thinned.positions.count { $0.y > 0 }, mesh.positions.count { $0.y > 0 } * 2 / 3)
    let tree = TriangleTree(thinned)
    let gaps = try mesh.positions.map { try XCTUnwrap(tree.nearest(to: $0)).distance }
    XCTAssertLessThan(gaps.max()!, 1.5 * 0.002)
    let onPlane = zip(mesh.positions, gaps).filter { ($0.0 - Vector3(1.2, 0, 1.2)).length > 0.5 }
    XCTAssertLessThan(onPlane.map(\.1).max()!, 1e-4)
  }

  func testATinyClosedShapeStaysASolid() throws {
    let corners: [Vector3] = [
      [1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [0, 0, 0.2], [0, 0, -0.2],
    ]
    let faces = (UInt32(0)..<4).flatMap {
      [Triangle($0, ($0 + 1) % 4, 4), Triangle(($0 + 1) % 4, $0, 5)]
    }
    let thinned = Mesh(positions: corners.map { $0 * 0.001 }, triangles: faces)
      .thinned(toleranceMeters: 0.002, detailMeters: 0.06)
    XCTAssertTrue(try thinned.measures().isManifold)
    XCTAssertEqual(try thinned.measures().borderEdgeCount, 0)
    XCTAssertGreaterThanOrEqual(thinned.triangles.count, 4)
  }
}
