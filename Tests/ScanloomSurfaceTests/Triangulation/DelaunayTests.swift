import ScanloomCore
import ScanloomSurface
import XCTest

final class DelaunayTests: XCTestCase {
  func testOrientationIsExactOneStepFromALargePlane() {
    let (u, v) = (
      LatticePoint(0x1p43 + 1, 0x1p43 - 7, 0x1p42), LatticePoint(0x1p43, 0x1p43, 0x1p42)
    )
    for step in -1...1 {
      let point = u + v + LatticePoint(0, 0, Double(step))
      XCTAssertEqual(Predicates.orientation(.zero, u, v, point), step)
      XCTAssertEqual(Predicates.orientation(.zero, v, u, point), -step)
    }
  }

  func testSphereSideIsExactOneStepFromALargeSphere() {
    let scale = 0x1p41 + 12345
    let corners: [LatticePoint] = [[3, 4, 0], [0, 3, 4], [-5, 0, 0], [4, 0, -3]]
    let (a, b, c, d) = (
      corners[0] * scale, corners[1] * scale, corners[2] * scale, corners[3] * scale
    )
    XCTAssertEqual(Predicates.orientation(a, b, c, d), 1)
    let onSphere = LatticePoint(0, -5 * scale, 0)
    // The last step runs along the tangent, and leaves the sphere by 10⁻¹³ of a step.
    for (step, side): (LatticePoint, Int) in [(.zero, 0), ([0, 1, 0], 1), ([1, 0, 0], -1)] {
      XCTAssertEqual(Predicates.sphereSide(a, b, c, d, of: onSphere + step), side)
    }
  }

  func testEveryCellIsPositiveEmptyAndJoinedToItsNeighbours() throws {
    var random = SeededRandom(seed: 1)
    let scattered = (0..<200).map { _ in
      Vector3(random.uniform(), random.uniform(), random.uniform())
    }
    let clouds = [
      scattered, grid(5, 5, 5), grid(12, 12), grid(20, 1), latticeSphere(radiusSquared: 101),
      torusPoints(around: 16, across: 8), grid(3, 3, 3) + grid(3, 3, 3), [.zero],
    ]
    for cloud in clouds {
      let delaunay = try Tetrahedralization(cloud)
      var faults = 0
      for (index, cell) in delaunay.cells.enumerated() {
        let p = (0..<4).map { delaunay.points[Int(cell.corners[$0])] }
        if Predicates.orientation(p[0], p[1], p[2], p[3]) != 1 { faults += 1 }
        faults += delaunay.points.count {
          Predicates.sphereSide(p[0], p[1], p[2], p[3], of: $0) > 0
        }
        for corner in 0..<4 where cell.facing[corner] >= 0 {
          let (side, other) = (4 * index + corner, Int(cell.facing[corner]))
          let (face, back) = (delaunay.face(of: side), delaunay.face(of: other))
          let isSameFace = Set([face.x, face.y, face.z]) == Set([back.x, back.y, back.z])
          if !isSameFace || delaunay.cells[other / 4].facing[other % 4] != side { faults += 1 }
        }
      }
      XCTAssertEqual(faults, 0)
      let used = Set(delaunay.cells.flatMap { cell in (0..<4).map { cell.corners[$0] } })
      XCTAssertEqual(used.count, Set(cloud).count + 4)
    }
  }
}
