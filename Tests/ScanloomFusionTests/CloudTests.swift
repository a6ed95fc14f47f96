import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

final class CloudTests: XCTestCase {
  private static let frames = SimulatedScan(
    .demoRoom(), realism: .phone, depthWidth: 100, photographInterval: 3
  ).firstFrames(12)

  private func cloud(_ frames: [Frame], voxelMeters: Float) throws -> PointCloud {
    let accumulator = try CloudAccumulator(voxelMeters: voxelMeters)
    try frames.forEach(accumulator.add)
    return accumulator.cloud()
  }

  /// The scalar reference: every trusted pixel in order, with its colour if it has one.
  private func referencePoints() -> [(position: Vector3, color: RGBA?)] {
    Self.frames.flatMap { frame in
      let depth = frame.trustedDepth(DepthLimits())
      return depth.pixels.indices.filter { depth.pixels[$0] > 0 }.map { index in
        let point = frame.intrinsics.unproject(
          x: Float(index % depth.width), y: Float(index / depth.width),
          depthMeters: depth.pixels[index])
        return (frame.worldFromCamera * point, frame.color?.pixels[index])
      }
    }
  }

  func testVoxelZeroKeepsEveryTrustedPixel() throws {
    let (actual, expected) = (try cloud(Self.frames, voxelMeters: 0), referencePoints())
    XCTAssertEqual(actual.count, expected.count)
    XCTAssertLessThan(
      zip(actual.positions, expected).map { ($0 - $1.position).length }.max() ?? 1, 1e-5)
    XCTAssertTrue(actual.colors == expected.map { $0.color ?? .neutral })
  }

  func testVoxelsHoldTheMeansOfTheirPoints() throws {
    func voxel(_ position: Vector3) -> GridCell { GridCell(position / 0.07, rounding: .down) }
    let groups = Dictionary(grouping: referencePoints()) { voxel($0.position) }
    let actual = try cloud(Self.frames, voxelMeters: 0.07)
    XCTAssertEqual(Double(actual.count), Double(groups.count), accuracy: 3)
    let wrong = zip(actual.positions, actual.colors).filter { position, color in
      guard let group = groups[voxel(position)] else { return true }
      let mean = group.map(\.position).reduce(.zero, +) / Float(group.count)
      let levels = group.compactMap(\.color?.levels)
      let meanColor =
        levels.isEmpty ? RGBA.neutral.levels : levels.reduce(.zero, +) / Float(levels.count)
      return (position - mean).length > 1e-4 || (color.levels - meanColor).length > 1
    }
    // A point on a voxel's border may round either way.
    XCTAssertLessThan(wrong.count, actual.count / 200)
  }

  func testNormalsAreTrueAndFaceTheCamera() throws {
    let frames = SimulatedScan(.sphere(), poses: CameraPath.orbit(frameCount: 8)).frames(
      photographs: .omitted)
    let merged = try cloud(frames, voxelMeters: 0.02)
    let facing = zip(merged.positions, merged.normals).map { $0.normalized.dot($1) }.sorted()
    XCTAssertGreaterThan(facing[0], 0)
    XCTAssertGreaterThan(facing[facing.count / 20], 0.99)
    XCTAssertEqual(merged.colors, [])

    let (single, eye) = (
      try cloud([Self.frames[0]], voxelMeters: 0), Self.frames[0].worldFromCamera.translation
    )
    XCTAssertTrue(
      zip(single.positions, single.normals).allSatisfy {
        (eye - $0).dot($1) > 0 && abs($1.length - 1) < 1e-4
      })
  }

  func testBothSidesOfASheetLeaveAUnitNormal() throws {
    var back = flatFrame(depthMeters: 1)
    back.worldFromCamera = Pose(eye: Vector3(0, 0, 2.01), target: .zero)
    let merged = try cloud([flatFrame(depthMeters: 1.01), back], voxelMeters: 0.05)
    XCTAssertTrue(merged.normals.allSatisfy { abs($0.z) > 0.999 })
  }

  func testCloudDoesNotDependOnThreads() throws {
    let clouds = try [1, 3].map { count in
      try withThreads(count) { try cloud(Self.frames, voxelMeters: 0.02) }
    }
    XCTAssertTrue(clouds[0] == clouds[1])
  }

  func testAbsurdDepthGivesNoPoint() throws {
    var frame = flatFrame(depthMeters: 1)
    frame.depthMeters.pixels.replaceSubrange(0..<5, with: [.nan, .infinity, -2, 1e30, 0])
    let points = try cloud([frame], voxelMeters: 0)
    XCTAssertEqual(points.count, 64 * 48 - 5)
    XCTAssertTrue(points.normals.allSatisfy(\.isFinite))
  }
}
