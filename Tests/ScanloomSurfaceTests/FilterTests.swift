import ScanloomCore
import ScanloomSurface
import TestSupport
import XCTest

final class FilterTests: XCTestCase {
  func testVoxelsAverageTheirPoints() throws {
    let cloud = PointCloud(
      positions: [[0.25, 0.5, 0], [0.75, 0, -0.0], [-0.5, 0, 0], [.nan, 0, 0]],
      normals: [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]],
      colors: [RGBA(10, 0, 0), RGBA(30, 0, 200), RGBA(1, 2, 3), RGBA(9, 9, 9)])
    let merged = try cloud.downsampled(voxelMeters: 1)
    XCTAssertEqual(merged.positions, [[0.5, 0.25, 0], [-0.5, 0, 0]])
    XCTAssertEqual(merged.colors, [RGBA(20, 0, 100), RGBA(1, 2, 3)])
    assertNear(merged.normals[0], Vector3(1, 1, 0).normalized, within: 1e-6)
    XCTAssertEqual(try cloud.downsampled(voxelMeters: 0), cloud.selecting([0, 1, 2]))
    assertError(mentions: "voxel size") { try cloud.downsampled(voxelMeters: -1) }
  }

  func testVoxelsMatchADictionaryOnAnyThreadCount() throws {
    var cloud = Clouds.sphere(150_000).withoutNormals
    cloud.positions.append(Vector3(3e30, 0, 0))
    func voxel(_ point: Vector3) -> Vector3 { (point * 32).rounded(.down) }
    let groups = Dictionary(grouping: cloud.positions, by: voxel)
    let merged = try withThreads(1) { try cloud.downsampled(voxelMeters: 1 / 32) }
    XCTAssertEqual(merged.count, groups.count)
    for point in merged.positions {
      let members = try XCTUnwrap(groups[voxel(point)])
      assertNear(point, members.reduce(.zero, +) / Float(members.count), within: 1e-5)
    }
    XCTAssertEqual(merged, try withThreads(5) { try cloud.downsampled(voxelMeters: 1 / 32) })
  }

  func testVoxelsAndBoxesAreInSurveyCoordinates() throws {
    let cloud = PointCloud(
      positions: [[0.001, 0, 0], [0.004, 0, 0], [0.006, 0, 0], [0.012, 0, 0]],
      origin: [5_000_000.005, 0, 0])
    let merged = try cloud.downsampled(voxelMeters: 0.01)
    XCTAssertEqual(merged.positions.map { ($0.x * 1e4).rounded() }, [25, 90])
    let cropped = try cloud.cropped(from: [5_000_000.012, 1, 1], to: [5_000_000.008, 0, -1])
    XCTAssertEqual(cropped, cloud.selecting([1, 2]))
  }

  func testOutlierRemovalMatchesItsDefinition() throws {
    var cloud = Clouds.sphere(600).withoutNormals
    cloud.positions += [[3, 0, 0], [0, 0, 0], [0, -2, 2]]
    let distances = cloud.positions.map { point in
      cloud.positions.map { ($0 - point).length }.sorted()
    }
    let means: [Float] = distances.map { $0[1...8].reduce(0, +) / 8 }
    let mean = means.reduce(0, +) / 603
    let variance: Float = means.map { ($0 - mean) * ($0 - mean) }.reduce(0, +) / 603
    let usual = means.indices.filter { means[$0] <= mean + 0.5 * variance.squareRoot() }
    let crowded = means.indices.filter { distances[$0][5] <= 0.2 }
    cloud.positions.append(Vector3(.infinity, 0, 0))
    XCTAssertEqual(
      try cloud.removingOutliers(neighbors: 8, deviations: 0.5), cloud.selecting(usual))
    XCTAssertEqual(
      try cloud.removingOutliers(withFewerThan: 5, within: 0.2), cloud.selecting(crowded))
    XCTAssertEqual(try cloud.removingOutliers(), cloud.selecting(Array(0..<600)))
  }

  func testTinyAndDuplicateCloudsPassThroughOutlierRemoval() throws {
    for count in [0, 1, 2, 500] {
      let cloud = PointCloud(positions: Array(repeating: Vector3(1, 2, 3), count: count))
      XCTAssertEqual(try cloud.removingOutliers(neighbors: .max), cloud)
    }
  }

  func testSpacingSeesThroughClumpsDuplicatesAndNoise() throws {
    let plain = Clouds.square(2500)
    let spacing = try plain.spacingMeters()
    XCTAssertEqual(spacing, 0.02, accuracy: 0.004)
    for jitter: Vector3 in [.zero, [2e-4, 2e-4, 2e-4], [2e-4, 0, 2e-4]] {
      let clumped = try plain.clumped(by: 24, jitter: jitter).spacingMeters()
      XCTAssertEqual(clumped / spacing, 0.8, accuracy: 0.45, "\(jitter)")
    }
    XCTAssertEqual(try Clouds.sphere(200_000, noise: 0.01).spacingMeters(), 0.03, accuracy: 0.01)
  }
}
