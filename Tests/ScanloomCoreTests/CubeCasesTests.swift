import ScanloomCore
import TestSupport
import XCTest

final class CubeCasesTests: XCTestCase {
  func testOneInsideCornerGivesATriangleFacingAwayFromIt() {
    let tips = CubeCases.triangleEdges[1].map { edge in
      var tip = Vector3.zero
      tip[Int(edge)] = 1
      return tip
    }
    XCTAssertEqual(tips.count, 3)
    assertNear((tips[1] - tips[0]).cross(tips[2] - tips[0]), Vector3(1, 1, 1), within: 0)
  }

  func testRandomSolidsGiveClosedManifolds() {
    let side = 24
    var random = SeededRandom(seed: 2)
    let cells = 0..<side * side * side
    let inside = cells.map { cell in
      [cell % side, cell / side % side, cell / side / side].allSatisfy { $0 > 0 && $0 < side - 1 }
        && random.uniform() < 0.5
    }
    let offsets: [Int] = (0..<8).map { (corner: Int) -> Int in
      let layer: Int = (corner >> 1 & 1) + side * (corner >> 2)
      return (corner & 1) + side * layer
    }
    var uses: [SIMD2<Int>: Int] = [:]
    var cases = Set<Int>()
    for cell in cells.dropLast(offsets[7]) {
      let index = (0..<8).filter { inside[cell + offsets[$0]] }.reduce(0) { $0 | 1 << $1 }
      cases.insert(index)
      let vertices = CubeCases.triangleEdges[index].map { (edge: UInt8) -> Int in
        3 * (cell + offsets[Int(edge / 3)]) + Int(edge % 3)
      }
      for corner in vertices.indices {
        let next = corner % 3 == 2 ? corner - 2 : corner + 1
        uses[SIMD2(vertices[corner], vertices[next]), default: 0] += 1
      }
    }
    XCTAssertEqual(cases.count, 256)
    XCTAssertTrue(uses.allSatisfy { $0.value == 1 && uses[SIMD2($0.key.y, $0.key.x)] == 1 })
  }
}
