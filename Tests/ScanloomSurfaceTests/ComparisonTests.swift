import ScanloomCore
import ScanloomSurface
import TestSupport
import XCTest

final class ComparisonTests: XCTestCase {
  /// A strip one metre wide from x = 0 to `length`, in triangles of very unequal size.
  private func strip(length: Float, origin: SIMD3<Double> = .zero) -> Model {
    let corners: [Vector3] = [
      [0, 0, 0], [length, 0, 0], [length, 1, 0], [0.01, 1, 0], [0, 1, 0],
    ]
    return .mesh(
      Mesh(positions: corners, triangles: [[0, 1, 2], [0, 2, 3], [0, 3, 4]], origin: origin))
  }

  func testDistancesRunOverAreaToFaces() throws {
    let comparison = try ModelComparison(strip(length: 1), reference: strip(length: 2))
    XCTAssertLessThan(comparison.toReference.maximum, 1e-6)
    let missing = comparison.fromReference
    XCTAssertEqual(missing.count, 200_000)
    XCTAssertEqual(missing.mean, 0.25, accuracy: 0.003)
    XCTAssertEqual(missing.rootMeanSquare, (1 / Float(6)).squareRoot(), accuracy: 0.003)
    XCTAssertEqual(missing.percentile95, 0.9, accuracy: 0.003)
    XCTAssertEqual(comparison.fScore, 2 * 0.505 / 1.505, accuracy: 0.003)
  }

  func testOriginsKeepTheirMillimetres() throws {
    let low = strip(length: 1, origin: [600_000, 5_000_000, 4_000_000])
    let high = strip(length: 1, origin: [600_000, 5_000_000, 4_000_000.003])
    let comparison = try ModelComparison(low, reference: high, thresholdMeters: 0.002, samples: 99)
    XCTAssertEqual(comparison.toReference.median, 0.003, accuracy: 1e-6)
    XCTAssertEqual(comparison.fScore, 0)
  }

  func testCloudsAreMeasuredPointByPointAndColoured() throws {
    let heights: [Float] = [0, 0.5, 1, 7, 3]
    let cloud = Model.cloud(PointCloud(positions: heights.map { Vector3(0, 0, $0) }))
    let spot = Model.cloud(PointCloud(positions: [.zero, [.nan, 0, 0]]))
    let way = try ModelComparison(cloud, reference: spot, thresholdMeters: 1).toReference
    XCTAssertEqual([way.mean, way.median, way.maximum, way.shareWithin], [2.3, 1, 7, 0.6])
    let colors = try cloud.coloredByDistance(to: spot, thresholdMeters: 1).points.colors
    XCTAssertEqual(
      colors[..<4], [RGBA(40, 70, 220), RGBA(40, 190, 110), RGBA(245, 225, 50), RGBA(215, 30, 30)])
    assertError(mentions: "no points") { try ModelComparison(cloud, reference: .mesh(Mesh())) }
  }
}
