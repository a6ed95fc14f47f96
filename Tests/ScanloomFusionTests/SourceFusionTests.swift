import ScanloomEngine
import ScanloomSimulation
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
    let scan = try Reconstructor(gpu: nil, reporter: log.reporter)
      .prepare(FrameArray([broken, flatFrame(depthMeters: 1)]))
    _ = try scan.cloud()
    let result = scan.counts
    XCTAssertEqual([result.frames.used, result.frames.skipped], [1, 1])
    XCTAssertEqual(log.warnings.map { $0.contains("frame 7") }, [true])
  }

  func testEmptyResultsNameTheirCause() {
    var unsure = flatFrame(depthMeters: 1)
    unsure.confidence = unsure.depthMeters.map { _ in .medium }
    assertError(mentions: "high confidence", "minimum confidence") {
      try FrameArray([unsure]).fusedMesh()
    }
    assertError(mentions: "7.00 m", "maximum depth") {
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

  func testAnUnreadableKeyframeGivesWayToALaterFrame() throws {
    var frames = [Frame](repeating: flatFrame(depthMeters: 1), count: 9)
    for index in 0..<3 { frames[index].confidence = Raster(width: 1, height: 1, repeating: .high) }
    let scan = try Reconstructor(gpu: nil).prepare(FrameArray(frames))
    let (mesh, result) = (try scan.mesh(), scan.counts)
    XCTAssertEqual([result.frames.used, result.frames.skipped], [1, 2])
    XCTAssertEqual(mesh.bounds.center.z, 1, accuracy: 0.005)
  }

  func testAVoxelSizeThatCannotFitIsRefusedBeforeFusingWithOneThatDoes() throws {
    let source = FrameArray(SimulatedScan(.demoRoom(), realism: .phone).firstFrames(12))
    let limit = MemoryBudget.programBytes + SceneSize.workingBytes + 2 << 20
    let jobs: [(Float, Reporter) throws -> Void] = [
      { _ = try source.fusedMesh(.init(voxelMeters: $0, maxMemoryBytes: limit), reporter: $1) },
      { _ = try source.pointCloud(.init(voxelMeters: $0, maxMemoryBytes: limit), reporter: $1) },
    ]
    for job in jobs {
      let unstarted = Reporter(onProgress: { _ in XCTFail("work began") })
      var remedy = ""
      XCTAssertThrowsError(try job(0.002, unstarted)) {
        remedy = ($0 as? ScanloomError)?.remedy ?? ""
      }
      let fitting = try XCTUnwrap(remedy.split(separator: " ").compactMap { Float($0) }.first)
      XCTAssertNoThrow(try job(fitting, Reporter()))
      assertError(mentions: "does not fit in 82 MB") { try job(fitting / 3, Reporter()) }
    }
  }

  func testRunningOutOfMemoryMidwayAlsoNamesASizeThatFits() {
    let source = FrameArray([flatFrame(depthMeters: 3)])
    let options = FusionOptions(
      maxMemoryBytes: MemoryBudget.programBytes + SceneSize.workingBytes + 1 << 20)
    assertError(mentions: "does not fit in 81 MB", "would fit") {
      try source.fusedMesh(options)
    }
    assertError(mentions: "raise the memory limit") {
      try source.fusedMesh(FusionOptions(maxMemoryBytes: 1 << 20))
    }
  }

  func testSpeckleRemovalKeepsExactlyTheLargePiecesInAnyOrder() {
    // Strips of many lengths, with an unused vertex after each, in more faces than one task takes.
    var (mesh, expected) = (Mesh(), Mesh())
    func appendStrip(faces: Int, at x: Float, to mesh: inout Mesh) {
      let first = UInt32(mesh.positions.count)
      mesh.positions += (0..<faces + 2).map { Vector3(x, Float($0), 0) }
      mesh.triangles += (0..<UInt32(faces)).map { Triangle(0, 1, 2) &+ first &+ $0 }
    }
    for (index, faces) in ([150_000] + (0..<3000).map { 1 + $0 % 140 }).enumerated() {
      appendStrip(faces: faces, at: Float(index), to: &mesh)
      mesh.positions.append(.zero)
      if faces >= 72 { appendStrip(faces: faces, at: Float(index), to: &expected) }
    }
    for _ in 0..<2 {
      var cleaned = mesh
      cleaned.removeSpeckle(voxelMeters: 0.02)
      XCTAssertTrue(cleaned == expected)
      mesh.triangles.reverse()
      expected.triangles.reverse()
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
