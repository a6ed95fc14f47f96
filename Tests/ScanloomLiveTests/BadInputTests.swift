import ScanloomEngine
import TestSupport
import XCTest

final class BadInputTests: XCTestCase {
  func testBadFramesThrowAndLeaveTheScanAsItWas() async throws {
    let session = try runningSession()
    try await session.feed(boxFrames.prefix(6))
    let next = boxFrames[6]
    assertError(mentions: "backwards") { try session.submit(next.at(seconds: 0.2)) }
    assertError(mentions: "time", "nan") { try session.submit(next.at(seconds: .nan)) }
    let nowhere = next.at(seconds: 99, pose: Pose(translation: Vector3(0, .nan, 0)))
    assertError(mentions: "pose") { try session.submit(nowhere) }
    assertError(mentions: "pose") { try nowhere.withARKitBuffers { try session.submit($0) } }
    var torn = next
    torn.depthMeters.pixels.removeLast()
    assertError(mentions: "incomplete") { try session.submit(torn) }
    try await session.feed(boxFrames.dropFirst(6))
    let scan = try await session.finish()
    XCTAssertEqual(scan.status.frames.rejected, 5)
    XCTAssertEqual(scan.cloud, try FrameArray(boxFrames).pointCloud())
  }

  func testCallsInTheWrongOrderThrow() async throws {
    let session = try makeSession()
    assertError(mentions: "not started") { try session.submit(boxFrames[0]) }
    assertError(mentions: "not started") { try session.pause() }
    await assertAsyncError(mentions: "not started") { try await session.finish() }
    try session.start(recordingTo: ClosureSink { _ in })
    assertError(mentions: "already running") { try session.start() }
    await assertAsyncError(mentions: "nothing has been scanned") { try await session.finish() }
    try session.submit(boxFrames[0])
    try session.pause()
    assertError(mentions: "already paused") { try session.pause() }
    assertError(mentions: "already being recorded") {
      try session.start(recordingTo: ClosureSink { _ in })
    }
    let scan = try await session.finish()
    XCTAssertGreaterThan(scan.cloud.count, 1000)
    assertError(mentions: "finished", "reset") { try session.start() }
    assertError(mentions: "finished") { try session.submit(boxFrames[1]) }
    await assertAsyncError(mentions: "finished") { try await session.finish() }
  }

  func testAFullDiskEndsTheRecordingButNotTheScan() async throws {
    let full = ScanloomError.system("cannot write it", file: "depth_00003.png", code: ENOSPC)
    let tried = Locked<[Int]>([])
    let session = try makeSession()
    try session.start(
      recordingTo: ClosureSink { frame in
        tried.withLock { $0.append(frame.number) }
        if frame.number == 3 { throw full }
      })
    try await session.feed(boxFrames)
    let scan = try await session.finish()
    XCTAssertEqual(tried.withLock { $0 }, [0, 1, 2, 3])
    XCTAssertEqual(scan.status.notices, [.recordingStopped(full)])
    XCTAssertEqual(scan.cloud, try FrameArray(boxFrames).pointCloud())
  }

  func testOptionsOutOfRangeThrow() {
    assertError(mentions: "voxel size") { try makeSession { $0.voxelMeters = .nan } }
    assertError(mentions: "cloud's voxel size") { try makeSession { $0.cloudVoxelMeters = 0 } }
    assertError(mentions: "update rate") { try makeSession { $0.updatesPerSecond = 0 } }
    assertError(mentions: "memory budget") { try makeSession { $0.memoryBudgetBytes = 500 } }
    assertError(.invalidOption, mentions: "photographs") {
      try makeSession { $0.maxPhotographs = -1 }
    }
  }

  func testBuffersOfTheWrongSizeOrFormatThrow() throws {
    try [UInt8](repeating: 7, count: 4096).withUnsafeBytes { bytes in
      func image(_ format: PixelFormat, _ width: Int = 16, _ height: Int = 12, row: Int = 64)
        -> RawImage
      {
        RawImage(
          format: format, planes: [.init(bytes, width: width, height: height, bytesPerRow: row)])
      }
      func frame(_ depth: RawImage, confidence: RawImage? = nil, color: RawImage? = nil) throws
        -> RawFrame
      {
        try .arKit(
          timeSeconds: 0, depth: depth, confidence: confidence, color: color,
          intrinsics: boxScan.intrinsics, transform: identityColumns)
      }
      let depth = image(.depthFloat32)
      XCTAssertNoThrow(try frame(depth, color: image(.bgra)))
      assertError(mentions: "depth", "'BGRA'") { try frame(image(.bgra)) }
      assertError(mentions: "depth", "format 32") { try frame(image(PixelFormat(rawValue: 32))) }
      assertError(mentions: "depth", "too short") { try frame(image(.depthFloat32, row: 640)) }
      assertError(mentions: "bytes per row") { try frame(image(.depthFloat32, row: 32)) }
      assertError(mentions: "0x12") { try frame(image(.depthFloat32, 0)) }
      assertError(mentions: "orientation") { try frame(image(.depthFloat32, 12, 16)) }
      assertError(mentions: "8x6") { try frame(depth, confidence: image(.oneComponent8, 8, 6)) }
      assertError(mentions: "holds 7") { try frame(depth, confidence: image(.oneComponent8)) }
      assertError(mentions: "confidence", "'fdep'") { try frame(depth, confidence: depth) }
      assertError(mentions: "colour", "1 plane") { try frame(depth, color: image(.yCbCrFullRange)) }
      let calibration = DepthCalibration(
        intrinsics: boxScan.intrinsics, distortionTable: [0, .nan])
      assertError(mentions: "distortion table") {
        try RawFrame.avDepth(timeSeconds: 0, depth: depth, color: nil, calibration: calibration)
      }
    }
  }

  func testOptionsAreSavedAsJSON() throws {
    var options = ScanOptions()
    (options.voxelMeters, options.cloudVoxelMeters, options.smoothsDepth) = (1, 1, true)
    (options.updatesPerSecond, options.maxPhotographs, options.memoryBudgetBytes) = (1, 1, 1)
    options.limits = DepthLimits(minConfidence: .low, maxDepthMeters: 2)
    (options.keyframes, options.keepsEverything) = (.everyFrame, true)
    try assertCodable(defaults: ScanOptions(), changed: options)
    try assertCodable(defaults: DepthLimits(), changed: options.limits)
    try assertCodable(defaults: ScanOptions().keyframes, changed: options.keyframes)
  }
}
