import ScanloomCore
import ScanloomMeshEditing
import TestSupport
import XCTest

final class CoplanarTests: XCTestCase {
  func testFlatPartsLoseTheirVerticesAndKeepTheirShape() throws {
    // A square with a bump in it, in more faces than one task takes.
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
    let thinned = mesh.withoutCoplanarVertices()
    let (before, after) = (try mesh.measures(), try thinned.measures())
    XCTAssertLessThan(thinned.triangles.count, mesh.triangles.count / 5)
    XCTAssertEqual(after.areaSquareMeters, before.areaSquareMeters, accuracy: 1e-3)
    XCTAssertEqual(after.borderEdgeCount, before.borderEdgeCount)
    XCTAssertTrue(after.isManifold && after.isConsistentlyWound)
    XCTAssertEqual(thinned.positions.filter { $0.y > 0 }, mesh.positions.filter { $0.y > 0 })
    XCTAssertTrue(thinned == withThreads(1) { mesh.withoutCoplanarVertices() })
  }
}
