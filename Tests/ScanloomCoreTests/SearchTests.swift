import ScanloomCore
import TestSupport
import XCTest

final class SearchTests: XCTestCase {
  private var random = SeededRandom(seed: 4)

  private func randomPoint() -> Vector3 {
    Vector3(random.uniform(-1...1), random.uniform(-1...1), random.uniform(-1...1))
  }

  func testPointQueriesMatchALinearScan() {
    var found: [Neighbor] = []
    for count in [0, 1, 2, 16, 17, 300, 9000] {
      // Half of the points lie on a coarse lattice, so there are ties and duplicates.
      var points = (0..<count).map { _ in randomPoint() }
      for index in 0..<count / 2 { points[index] = (points[index] * 3).rounded(.down) / 3 }
      let tree = KDTree(points + [Vector3(.nan, 0, 0)])
      XCTAssertEqual((0..<tree.count).map(tree.index(atPlace:)).sorted(), Array(0..<count))
      for query in (0..<20).map({ _ in randomPoint() }) + points.prefix(5) {
        let all = points.map { ($0 - query).lengthSquared }
        let sorted = all.sorted()
        let inside = all.indices.filter { all[$0] <= 0.25 }
        XCTAssertEqual(tree.nearest(to: query)?.distanceSquared, sorted.first)
        for wanted in [1, 8, 9, 16, 17] {
          tree.nearest(wanted, to: query, into: &found)
          XCTAssertEqual(found.map { all[$0.index] }, Array(sorted.prefix(wanted)))
          XCTAssertEqual(Set(found.map(\.index)).count, found.count)
        }
        tree.nearest(12, to: query, within: 0.5, into: &found)
        XCTAssertEqual(found.map(\.distanceSquared), Array(sorted.prefix(min(12, inside.count))))
        tree.neighbors(of: query, within: 0.5, into: &found)
        XCTAssertEqual(found.map(\.index).sorted(), inside)
        XCTAssertEqual(tree.count(around: query, within: 0.5, upTo: 7), min(7, inside.count))
      }
    }
  }

  func testAHeapOfDuplicatesIsSearchedLikeAnyCloud() {
    let tree = KDTree([Vector3](repeating: Vector3(1, 2, 3), count: 200_000))
    var found: [Neighbor] = []
    for _ in 0..<50_000 { tree.nearest(8, to: Vector3(2, 3, 4), into: &found) }
    XCTAssertEqual(found.map(\.distanceSquared), [Float](repeating: 3, count: 8))
    XCTAssertNil(tree.nearest(to: .zero, within: 1))
    XCTAssertNil(tree.nearest(to: Vector3(.nan, 0, 0)))
  }

  func testNearestPointOnATriangleInEveryRegion() throws {
    let corners = [Vector3(0, 0, 0), Vector3(2, 0, 0), Vector3(0, 2, 0)]
    let tree = TriangleTree(Mesh(positions: corners, triangles: [Triangle(0, 1, 2)]))
    let cases: [(Vector3, Vector3)] = [
      ([0.5, 1, 3], [0.5, 1, 0]), ([-1, -1, 1], [0, 0, 0]), ([5, -1, 0], [2, 0, 0]),
      ([1, -1, 1], [1, 0, 0]), ([2, 2, -1], [1, 1, 0]), ([-3, 1, 0], [0, 1, 0]),
    ]
    for (query, expected) in cases {
      let hit = try XCTUnwrap(tree.nearest(to: query))
      assertNear(hit.position, expected, within: 1e-6)
      XCTAssertEqual(hit.distance, (query - expected).length, accuracy: 1e-6)
    }
    let sliver = TriangleTree(Mesh(positions: corners, triangles: [Triangle(0, 1, 1)]))
    XCTAssertEqual(sliver.nearest(to: Vector3(1, 3, 0))?.distance, 3)
    XCTAssertEqual(tree.firstHit(from: Vector3(0, 1, 4), along: Vector3(0, 0, -2))?.distance, 2)
    XCTAssertNil(tree.firstHit(from: Vector3(0, 1, 4), along: Vector3(0, 0, -2), before: 1.9))
    XCTAssertNil(tree.firstHit(from: Vector3(0, 1, 4), along: Vector3(0, 0, 1)))
    XCTAssertNil(TriangleTree(Mesh()).nearest(to: .zero))
  }

  func testMeshQueriesMatchTheBestSingleTriangle() {
    let centers = (0..<300).map { _ in randomPoint() }
    let positions = (0..<900).map { centers[$0 / 3] + randomPoint() * 0.2 }
    let faces = (UInt32(0)..<300).map { Triangle(0, 1, 2) &+ 3 * $0 }
    let tree = TriangleTree(Mesh(positions: positions, triangles: faces))
    let singles = faces.map { TriangleTree(Mesh(positions: positions, triangles: [$0])) }
    for _ in 0..<100 {
      let (point, direction) = (randomPoint(), randomPoint())
      let distances = singles.compactMap { $0.nearest(to: point)?.distance }
      XCTAssertEqual(tree.nearest(to: point)?.distance, distances.min())
      let crossings = singles.compactMap { $0.firstHit(from: point, along: direction)?.distance }
      XCTAssertEqual(tree.firstHit(from: point, along: direction)?.distance, crossings.min())
    }
  }

  func testEigenvectorsRebuildTheirMatrix() {
    let spectra: [SIMD3<Double>] = [[1, 2, 3], [0, 1, 1], [0, 0, 1], [2, 2, 2], [-3, 1e-4, 1]]
    for (trial, spectrum) in (0..<200).map({ ($0, spectra[$0 % spectra.count]) }) {
      let turn = trial < 5 ? .identity : Matrix3(rotationVector: randomPoint() * 2)
      var matrix = SymmetricMatrix3()
      for (axis, value) in zip([turn.y, turn.x, turn.z], [spectrum.x, spectrum.y, spectrum.z]) {
        matrix.add(outerProductOf: axis.widened, weight: value * 1e-12)
      }
      let (values, vectors) = matrix.eigen
      assertNear((values * 1e12).narrowed, spectrum.narrowed, within: 1e-5)
      XCTAssertEqual(vectors.determinant, 1, accuracy: 1e-5)
      for (axis, value) in zip([vectors.x, vectors.y, vectors.z], [values.x, values.y, values.z]) {
        matrix.add(outerProductOf: axis.widened, weight: -value)
      }
      XCTAssertLessThan(matrix.diagonal.length + matrix.offDiagonal.length, 1e-17)
    }
    XCTAssertEqual(SymmetricMatrix3().eigen.vectors, .identity)
  }
}
