import ScanloomCore
import ScanloomFusion
import TestSupport
import XCTest

final class SourceFusionTests: XCTestCase {
  private func headers(_ poses: [Pose], photographInterval: Int = 1) -> [FrameHeader] {
    poses.enumerated().map {
      FrameHeader(
        number: $0, timeSeconds: 0, worldFromCamera: $1, hasPhotograph: $0 % photographInterval == 0
      )
    }
  }

  func testKeyframesWaitForAMoveOrATurn() {
    let creeping = (0..<7).map { Pose(translation: Vector3(0.008 * Float($0), 0, 0)) }
    let turning = (0..<5).map {
      Pose(rotation: Matrix3(rotationVector: Vector3(0, 0.02 * Float($0), 0)))
    }
    XCTAssertEqual(KeyframeSpacing().positions(in: headers(creeping)), [0, 3, 6])
    XCTAssertEqual(KeyframeSpacing().positions(in: headers(turning)), [0, 2, 4])
    XCTAssertEqual(
      KeyframeSpacing.everyFrame.positions(in: headers([.identity, .identity])), [0, 1])
    XCTAssertEqual(
      KeyframeSpacing().positions(in: headers(creeping, photographInterval: 4)), [0, 3, 4])
  }

  func testBadFrameIsSkippedAndCounted() throws {
    var broken = flatFrame(depthMeters: 1, cameraZ: .nan)
    broken.number = 7
    let log = WarningLog()
    let result = try FrameArray([broken, flatFrame(depthMeters: 1)])
      .countedMesh(FusionOptions(), backend: CPUBackend(), reporter: log.reporter)
    XCTAssertEqual([result.frames.used, result.frames.skipped], [1, 1])
    XCTAssertEqual(log.warnings.map { $0.contains("frame 7") }, [true])
  }

  func testEmptyResultsNameTheirCause() {
    var unsure = flatFrame(depthMeters: 1)
    unsure.confidence = unsure.depthMeters.map { _ in .medium }
    assertError(mentions: "high confidence", "--min-confidence") {
      try FrameArray([unsure]).fusedMesh()
    }
    assertError(mentions: "7.00 m", "--max-depth") {
      try FrameArray([flatFrame(depthMeters: 7)]).pointCloud()
    }
    assertError(mentions: "no reading") {
      try FrameArray([flatFrame(depthMeters: .nan)]).pointCloud()
    }
    assertError(mentions: "no frames") { try FrameArray([]).fusedMesh() }
    assertError(mentions: "no surface", "smaller voxel") {
      try FrameArray([flatFrame(depthMeters: 1)]).fusedMesh(FusionOptions(voxelMeters: 5))
    }
    assertError(mentions: "voxel size") { try TSDFVolume(voxelMeters: .nan) }
  }

  func testMemoryLimitIsAnErrorNotACrash() {
    let source = FrameArray([flatFrame(depthMeters: 3)])
    assertError(mentions: "does not fit in 1 MB") {
      try source.fusedMesh(FusionOptions(maxMemoryBytes: 1 << 20))
    }
  }

  func testThrowingFromProgressCancels() {
    let reporter = Reporter(onProgress: { if $0.completed == 1 { throw CancellationError() } })
    XCTAssertThrowsError(try FrameArray([flatFrame(depthMeters: 1)]).fusedMesh(reporter: reporter))
    {
      XCTAssertTrue($0 is CancellationError)
    }
  }
}
