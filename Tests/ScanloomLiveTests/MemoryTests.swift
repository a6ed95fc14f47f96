import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

final class MemoryTests: XCTestCase {
  func testATightBudgetCoarsensAndSaysSo() async throws {
    let budget = 3 << 20
    let session = try runningSession {
      ($0.voxelMeters, $0.memoryBudgetBytes, $0.keepsEverything) = (0.01, budget, true)
    }
    var display = Display(of: session)
    for frame in boxFrames {
      try await session.feed([frame])
      XCTAssertLessThanOrEqual(session.status.memoryBytes, budget)
    }
    let scan = try await session.finish()
    let status = scan.status
    XCTAssertTrue(status.notices.contains(.coarsenedMesh(voxelMeters: status.voxelMeters)))
    XCTAssertTrue(status.notices.contains(.thinnedCloud(voxelMeters: status.cloudVoxelMeters)))
    XCTAssertEqual(status.frames.fused, boxFrames.count)
    XCTAssertGreaterThan(scan.mesh.triangles.count, 1000)
    XCTAssertLessThan(boxScan.scene.meanDistance(to: scan.mesh.positions), 0.005)
    await display.follow { $0.state == .finished && $0.frames.fused == boxFrames.count }
    XCTAssertEqual(display.points.count, scan.cloud.count)
    XCTAssertTrue(Face.all(in: display.blocks.values).isSuperset(of: Face.all(in: [scan.mesh])))
  }

  func testFreeSpaceCountsAgainstTheBudget() async throws {
    let budget = 3 << 20
    let session = try runningSession { ($0.voxelMeters, $0.memoryBudgetBytes) = (0.01, budget) }
    try await session.feed(boxFrames)
    let scan = try await session.finish()
    XCTAssertLessThanOrEqual(scan.status.memoryBytes, budget)
    XCTAssertGreaterThan(scan.mesh.triangles.count, 500)
    XCTAssertLessThan(
      boxScan.scene.meanDistance(to: scan.mesh.positions), scan.status.voxelMeters / 4)
  }

  func testACoarsenedVolumeKeepsItsSurfaceAndTakesMoreFrames() throws {
    let scan = SimulatedScan(
      .sphere(paint: .plain(RGBA(40, 160, 90))), poses: CameraPath.orbit(), depthWidth: 128,
      photographWidth: 128)
    let frames = scan.frames()
    let (fine, direct) = (try TSDFVolume(voxelMeters: 0.02), try TSDFVolume(voxelMeters: 0.04))
    for frame in frames {
      try fine.integrate(frame)
      try direct.integrate(frame)
    }
    let (coarse, expected) = (try fine.coarsened(), try direct.mesh())
    XCTAssertLessThan(coarse.blocks.count, fine.blocks.count / 2)
    for count in [0, 3] {
      for frame in frames.prefix(count) { try coarse.integrate(frame) }
      let mesh = try coarse.mesh()
      XCTAssertLessThan(scan.scene.meanDistance(to: mesh.positions), 0.003)
      XCTAssertEqual(
        Float(mesh.triangles.count) / Float(expected.triangles.count), 1, accuracy: 0.03)
      assertNear(meanLevels(mesh.colors), meanLevels(expected.colors), within: 3)
    }
  }

  func testAThinnedCloudEqualsOneMadeAtThatSize() throws {
    let thinned = try CloudAccumulator(voxelMeters: 1 / 64)
    for frame in boxFrames.prefix(8) { try thinned.add(frame) }
    thinned.coarsen()
    for frame in boxFrames.dropFirst(8) { try thinned.add(frame) }
    let cloud = thinned.cloud()
    let expected = try FrameArray(boxFrames).pointCloud(CloudOptions(voxelMeters: 1 / 32))
    let tree = KDTree(expected.positions)
    let gaps = cloud.positions.compactMap { tree.nearest(to: $0)?.distanceSquared }
    XCTAssertEqual(Float(cloud.count) / Float(expected.count), 1, accuracy: 0.02)
    XCTAssertGreaterThan(gaps.count { $0 < 1e-6 }, cloud.count * 9 / 10)
    assertNear(meanLevels(cloud.colors), meanLevels(expected.colors), within: 1)
  }

  func testMemoryIsFlatAfterTheFirstLap() async throws {
    let session = try runningSession()
    var laps: [ScanStatus] = []
    for lap in 0..<3 {
      try await session.feed(boxFrames.map { $0.at(seconds: $0.timeSeconds + 1.2 * Double(lap)) })
      laps.append(try await session.snapshot().status)
    }
    XCTAssertEqual(laps[2].frames.fused, 3 * boxFrames.count)
    XCTAssertEqual(laps[2].memoryBytes, laps[0].memoryBytes)
    XCTAssertEqual(laps[2].photographCount, laps[0].photographCount)
  }

  func testAMemoryWarningFreesAThird() async throws {
    let session = try runningSession()
    try await session.feed(boxFrames)
    let before = try await session.snapshot().status.memoryBytes
    session.reduceMemory()
    let status = try await session.finish().status
    XCTAssertLessThanOrEqual(status.memoryBytes, before / 3 * 2)
    XCTAssertFalse(status.notices.isEmpty)
  }

  func testKeptPhotographsAreBoundedSpreadOutAndTrue() async throws {
    let frames = SimulatedScan(
      .sphere(), poses: CameraPath.orbit(frameCount: 48), depthWidth: 32, photographWidth: 64
    ).frames()
    let session = try runningSession { $0.maxPhotographs = 10 }
    try await session.feed(frames)
    let kept = try await session.finish().photographs
    XCTAssertTrue((6...10).contains(kept.headers.count), "\(kept.headers.count)")
    for frame in frames {
      let angles = kept.headers.map {
        acos(min(1, $0.worldFromCamera.rotation.z.dot(frame.worldFromCamera.rotation.z)))
      }
      XCTAssertLessThan(angles.min() ?? .pi, 1.1)
    }
    var read = 0
    try kept.forEachFrame(at: Array(kept.headers.indices), photographs: .full, reporter: Reporter())
    {
      _, frame in
      let original = frames[frame.number]
      let gaps = zip(frame.depthMeters.pixels, original.depthMeters.pixels).map { abs($0 - $1) }
      XCTAssertLessThan(gaps.max() ?? 1, 0.00051)
      XCTAssertEqual(frame.color, original.color)
      XCTAssertEqual(frame.worldFromCamera, original.worldFromCamera)
      read += 1
    }
    XCTAssertEqual(read, kept.headers.count)
  }

  func testASteadyPhotographReplacesABlurredOne() async throws {
    let session = try runningSession()
    let times = [0, 0.1, 10, 20]
    try await session.feed(zip([0, 11, 5, 11], times).map { boxFrames[$0].at(seconds: $1) })
    let kept = try await session.finish().photographs
    XCTAssertEqual(kept.headers.map(\.timeSeconds), [0, 10, 20])
  }

  private func meanLevels(_ colors: [RGBA]) -> Vector3 {
    colors.reduce(Vector3.zero) { $0 + $1.levels } / Float(colors.count)
  }
}
