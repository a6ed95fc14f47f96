import ScanloomEngine
import ScanloomReplay
import ScanloomSimulation
import TestSupport
import XCTest

final class SessionTests: XCTestCase {
  func testTheScanLiesOnTheTrueSurface() async throws {
    let session = try runningSession()
    try await session.feed(boxFrames)
    let scan = try await session.finish()
    XCTAssertGreaterThan(scan.mesh.triangles.count, 10_000)
    XCTAssertLessThan(boxScan.scene.meanDistance(to: scan.mesh.positions), 0.002)
    XCTAssertEqual(scan.cloud, try FrameArray(boxFrames).pointCloud())
    XCTAssertEqual(scan.status.frames.fused, boxFrames.count)
    XCTAssertEqual(scan.status.state, .finished)
  }

  func testTheIncrementalMeshEqualsAFullExtraction() async throws {
    let frames = SimulatedScan(
      .redBoxBeforeWall(), poses: CameraPath.sweep(), realism: .phone, depthWidth: 128,
      photographWidth: 128
    ).frames()
    let session = try runningSession { $0.keepsEverything = true }
    var display = Display(of: session)
    let volume = try TSDFVolume()
    for frame in frames {
      try session.submit(frame)
      try session.pause()
      await session.catchUp()
      await display.follow { $0.frames.fused == frame.number + 1 }
      try session.start()
      try volume.integrate(frame)
      try volume.fusePendingFrames()
    }
    let expected = Face.all(in: [try volume.field().mesh()])
    XCTAssertGreaterThan(expected.count, 10_000)
    XCTAssertTrue(Face.all(in: display.blocks.values) == expected)
    XCTAssertEqual(display.blocks.values.reduce(0) { $0 + $1.triangles.count }, expected.count)
    let scan = try await session.finish()
    XCTAssertEqual(display.points.count, scan.cloud.count)
  }

  func testSlowAndLateListenersMissNothing() async throws {
    let session = try runningSession()
    var slow = Display(of: session)
    try await session.feed(boxFrames)
    try session.pause()
    await session.catchUp()
    await slow.follow { $0.state == .paused }
    var late = Display(of: session)
    await late.follow { $0.state == .paused }
    XCTAssertGreaterThan(late.points.count, 10_000)
    XCTAssertEqual(slow.points.count, late.points.count)
    XCTAssertTrue(Face.all(in: slow.blocks.values) == Face.all(in: late.blocks.values))
  }

  func testOnlyChangedBlocksArePublished() async throws {
    let session = try runningSession()
    var display = Display(of: session)
    try await session.feed([boxFrames[0]])
    await display.follow { $0.frames.fused == 1 }
    let firstBlocks = Set(display.blocks.keys)
    var elsewhere = boxFrames[0].worldFromCamera
    elsewhere.translation.x += 10
    try await session.feed([boxFrames[0].at(seconds: 1, pose: elsewhere)])
    let update = await display.follow { $0.frames.fused == 2 }
    let changed = try XCTUnwrap(update).changedBlocks.map(\.id)
    XCTAssertFalse(firstBlocks.isEmpty || changed.isEmpty)
    XCTAssertTrue(firstBlocks.isDisjoint(with: changed))
  }

  func testAFrameIsPublishedEvenWhenUpdatesAreWaiting() async throws {
    let session = try runningSession()
    var displays = (0..<3).map { _ in Display(of: session) }
    try session.submit(boxFrames[0])
    await session.catchUp()
    XCTAssertEqual(session.status.frames.fused, 1)
    let update = await displays[0].follow { _ in true }
    XCTAssertEqual(update?.status.frames.fused, 1)
  }

  func testResetStartsAfresh() async throws {
    let session = try runningSession()
    var display = Display(of: session)
    try await session.feed(boxFrames)
    await display.follow { $0.frames.fused > 0 }
    session.reset()
    await display.follow { $0.state == .idle }
    XCTAssertTrue(display.points.isEmpty && display.blocks.isEmpty)
    try session.start()
    try await session.feed(boxFrames.prefix(2))
    let scan = try await session.finish()
    XCTAssertEqual(scan.cloud, try FrameArray(Array(boxFrames.prefix(2))).pointCloud())
  }

  func testUpdatesEndWithTheSession() async throws {
    var display = Display(of: try runningSession())
    let last = await display.follow { _ in false }
    XCTAssertNil(last)
  }

  func testStillPausedAndUntrackedFramesAreSkipped() async throws {
    let session = try runningSession()
    XCTAssertEqual(try session.submit(boxFrames[0]), .accepted)
    XCTAssertEqual(try session.submit(boxFrames[0].at(seconds: 0.05)), .skipped)
    let nowhere = Pose(translation: Vector3(repeating: .nan))
    XCTAssertEqual(
      try session.submit(boxFrames[1].at(seconds: 0.1, pose: nowhere), tracking: .lost), .skipped)
    try session.pause()
    XCTAssertEqual(try session.submit(boxFrames[2]), .skipped)
    let frames = try await session.finish().status.frames
    XCTAssertEqual([frames.submitted, frames.fused, frames.untracked], [3, 1, 1])
  }

  func testFallingBehindDropsFramesAndCountsThem() async throws {
    let (disk, saved) = (DispatchSemaphore(value: 0), Locked(0))
    let session = try makeSession()
    try session.start(
      recordingTo: ClosureSink { frame in
        if frame.number == 0 { disk.wait() }
        saved.withLock { $0 += 1 }
      })
    let receipts = try (0..<150).map {
      try session.submit(boxFrames[$0 % 12].at(seconds: Double($0) / 60))
    }
    disk.signal()
    let frames = try await session.finish().status.frames
    XCTAssertGreaterThanOrEqual(frames.dropped, 50)
    XCTAssertEqual(frames.dropped, receipts.count { $0 == .dropped })
    XCTAssertEqual(frames.fused, receipts.count { $0 == .accepted })
    XCTAssertEqual(saved.withLock { $0 }, frames.fused)
  }

  func testBuffersMayBeOverwrittenAsSoonAsSubmitReturns() async throws {
    let session = try runningSession()
    for frame in boxFrames {
      var (layout, bytes) = ARKitLayout.encode(frame)
      try bytes.withUnsafeMutableBytes { buffer in
        try session.submit(
          layout.frame(in: UnsafeRawBufferPointer(buffer), timeSeconds: frame.timeSeconds))
        buffer.initializeMemory(as: UInt8.self, repeating: 0)
      }
    }
    let cloud = try await session.finish().cloud
    XCTAssertLessThan(boxScan.scene.meanDistance(to: cloud.positions), 0.001)
    XCTAssertEqual(
      Double(cloud.count), Double(try FrameArray(boxFrames).pointCloud().count), accuracy: 300)
    XCTAssertTrue(cloud.colors.allSatisfy { $0.r > 50 })
  }

  func testCallsFromManyThreadsLeaveAConsistentScan() async throws {
    let session = try runningSession()
    await withTaskGroup(of: Void.self) { group in
      for worker in 0..<4 {
        group.addTask {
          var random = SeededRandom(seed: UInt64(worker))
          for step in 0..<40 {
            switch random.next() % 16 {
            case 0: try? session.pause()
            case 1, 2, 3: try? session.start()
            case 4: _ = try? await session.snapshot()
            case 5: session.reset()
            case 6: for await _ in session.updates() { break }
            case 7: session.reduceMemory()
            default:
              _ = try? boxFrames[step % 12].at(seconds: 1).withARKitBuffers {
                try session.submit($0)
              }
            }
          }
        }
      }
    }
    try? session.start()
    await session.catchUp()
    try session.submit(boxFrames[0].at(seconds: 2))
    let scan = try await session.finish()
    XCTAssertEqual(scan.status.frames.fused, scan.status.frames.keyframes)
    XCTAssertEqual(scan.status.pointCount, scan.cloud.count)
  }

  func testAdviceComesAndGoes() throws {
    func advice(metersPerSecond: Float = 0.2, depth: Float = 2, tracking: TrackingState = .normal)
      throws -> [ScanAdvice?]
    {
      let session = try runningSession()
      var position = Vector3.zero
      return try [true, false].map { isAmiss in
        for step in 0..<45 {
          position.x += (isAmiss ? metersPerSecond : 0.2) / 30
          let frame = Frame(
            timeSeconds: Double(step + (isAmiss ? 0 : 45)) / 30,
            depthMeters: Raster(width: 16, height: 12, repeating: isAmiss ? depth : 2),
            intrinsics: boxScan.intrinsics, worldFromCamera: Pose(translation: position))
          try session.submit(frame, tracking: isAmiss ? tracking : .normal)
        }
        return session.status.advice
      }
    }
    XCTAssertEqual(try advice(), [nil, nil])
    XCTAssertEqual(try advice(metersPerSecond: 2), [.movingTooFast, nil])
    XCTAssertEqual(try advice(depth: 7), [.tooFar, nil])
    XCTAssertEqual(try advice(depth: 0.1), [.tooClose, nil])
    XCTAssertEqual(try advice(depth: 7, tracking: .lost), [.trackingLost, nil])
  }
}
