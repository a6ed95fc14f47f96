import ScanloomApple
import ScanloomCore
import ScanloomLive
import TestSupport
import XCTest

final class ARKitTests: XCTestCase {
  override func tearDown() { Phone.current = Phone() }

  func testFrameKeepsItsPixelsAndGivesItsBuffersBack() throws {
    let arFrame = Wall.arFrame(seconds: 7)
    arFrame.smoothedSceneDepth = nil
    let frame = try XCTUnwrap(arFrame.withRawFrame { try $0.frame() })
    XCTAssertEqual(frame.timeSeconds, 7)
    XCTAssertEqual(frame.depthMeters, Raster(width: 64, height: 48, repeating: 2))
    XCTAssertEqual(frame.confidence, Raster(width: 64, height: 48) { $1 == 47 ? .medium : .high })
    XCTAssertEqual(
      frame.intrinsics, Intrinsics(fx: 50, fy: 55, cx: 31.5, cy: 23.5, width: 64, height: 48))
    assertColor(frame.color?[127, 95], RGBA(200, 50, 50))
    assertColor(frame.color?[128, 96], RGBA(128, 128, 128))
    assertError(mentions: "mine") { try arFrame.withRawFrame { _ in throw ScanloomError("mine") } }
    let depth = arFrame.sceneDepth
    let buffers = [arFrame.capturedImage, depth?.depthMap, depth?.confidenceMap]
    XCTAssertEqual(buffers.map { $0?.lockCount }, [0, 0, 0])
  }

  func testColorFollowsTheBuffersMatrix() throws {
    let arFrame = Wall.arFrame()
    arFrame.capturedImage.attachments = [kCVImageBufferYCbCrMatrixKey: "ITU_R_709_2"]
    assertColor(try arFrame.withRawFrame { try $0.frame() }?.color?[0, 0], RGBA(213, 65, 49))
  }

  func testScanLiesWhereARKitsAxesSay() async throws {
    let scan = try ScanSession()
    try scan.start()
    // Turned a quarter to the left, the camera looks along −x and its left is +z.
    let frame = Wall.arFrame(transform: simd_float4x4(yawRadians: .pi / 2, shift: SIMD3(5, 1, 3)))
    frame.smoothedSceneDepth = nil
    XCTAssertEqual(try scan.submit(frame), .accepted)
    frame.sceneDepth = nil
    XCTAssertEqual(try scan.submit(frame), .skipped)
    let cloud = try await scan.finish().cloud
    XCTAssertGreaterThan(cloud.count, 2000)
    for (point, color) in zip(cloud.positions, cloud.colors) {
      XCTAssertEqual(point.x, 3, accuracy: 0.002)
      XCTAssertEqual(color.r > 170, point.y > 1 && point.z > 3, "\(point)")
    }
  }

  @MainActor func testOnlyAResetTracksInAnotherRoom() async throws {
    let (source, inbox) = (ARKitSource(), Inbox())
    source.onCondition = inbox.onCondition
    func scan(_ room: String, resetting: Bool) throws {
      Phone.current.room = room
      try source.start(resetting: resetting, onError: inbox.onError, onFrame: inbox.onFrame)
      source.session.play(Wall.arFrame())
      source.stop()
    }
    try scan("kitchen", resetting: true)
    try scan("hall", resetting: false)
    try scan("kitchen", resetting: false)
    try scan("hall", resetting: true)
    source.relocalizes = false
    try scan("attic", resetting: false)
    XCTAssertEqual(inbox.tracking, [.normal, .lost, .normal, .normal, .normal])
    XCTAssertEqual(inbox.conditions.prefix(3), [.normal, .relocalizing, .normal])
    XCTAssertEqual(source.session.worldCount, 3)
  }

  @MainActor func testFramesThatKeepComingWithoutDepthAreReportedOnce() async throws {
    let (source, inbox) = (ARKitSource(), Inbox())
    try source.start(onError: inbox.onError, onFrame: inbox.onFrame)
    // As an ARView does unless it is told not to.
    source.session.run(ARWorldTrackingConfiguration())
    let frame = Wall.arFrame()
    for count in 1...300 {
      source.session.play(frame)
      XCTAssertEqual(inbox.errors.count, count < 120 ? 0 : 1)
    }
    XCTAssertEqual(inbox.errors.first?.contains("automaticallyConfigureSession"), true)
  }

  @MainActor func testSourceDeliversTheDepthThatWasAskedFor() async throws {
    let (source, inbox) = (ARKitSource(), Inbox())
    for smooths in [false, true] {
      try source.start(.init(smoothsDepth: smooths), onError: inbox.onError, onFrame: inbox.onFrame)
      let frame = Wall.arFrame()
      if smooths { frame.camera.trackingState = .limited(.relocalizing) }
      source.session.play(frame)
    }
    XCTAssertEqual(inbox.frames.map { $0.depthMeters[0, 0] }, [Wall.meters, Wall.smoothedMeters])
    XCTAssertEqual(inbox.tracking, [.normal, .lost])
    XCTAssertEqual(
      source.session.delegate?.sessionShouldAttemptRelocalization(source.session), true)
    source.stop()
    XCTAssertFalse(source.session.isRunning)
  }

  @MainActor func testBadFramesAreReportedAndTheStreamGoesOn() async throws {
    let (source, inbox) = (ARKitSource(), Inbox())
    try source.start(onError: inbox.onError, onFrame: inbox.onFrame)
    let (unlockable, misformatted) = (Wall.arFrame(), Wall.arFrame())
    unlockable.capturedImage.lockStatus = -6660
    misformatted.sceneDepth = ARDepthData(depthMap: Wall.photograph(), confidenceMap: nil)
    for frame in [unlockable, misformatted, Wall.arFrame()] { source.session.play(frame) }
    source.session.delegate?.session(source.session, didFailWithError: ScanloomError("too hot"))
    XCTAssertEqual(inbox.errors.count, 3)
    for (error, phrase) in zip(inbox.errors, ["-6660", "'420f'", "too hot"]) {
      XCTAssertTrue(error.contains(phrase), error)
    }
    XCTAssertEqual(inbox.frames.count, 1)
    XCTAssertEqual(unlockable.sceneDepth?.depthMap.lockCount, 0)
  }

  @MainActor func testSourceNeedsLiDARAndPermission() async {
    let (source, inbox) = (ARKitSource(), Inbox())
    XCTAssertTrue(ARKitSource.isSupported)
    Phone.current.permission = .denied
    assertError(mentions: "Settings") {
      try source.start(onError: inbox.onError, onFrame: inbox.onFrame)
    }
    Phone.current.hasLiDAR = false
    XCTAssertFalse(ARKitSource.isSupported)
    assertError(mentions: "no LiDAR") {
      try source.start(onError: inbox.onError, onFrame: inbox.onFrame)
    }
    XCTAssertFalse(source.session.isRunning)
  }

  @MainActor func testMeshAnchorsJoinInWorldCoordinates() async throws {
    let (source, inbox) = (ARKitSource(), Inbox())
    try source.start(.init(buildsMeshAnchors: true), onError: inbox.onError, onFrame: inbox.onFrame)
    let configuration = source.session.configuration as? ARWorldTrackingConfiguration
    XCTAssertEqual(configuration?.sceneReconstruction, .mesh)
    let frame = Wall.arFrame()
    frame.anchors = [
      anchor(indices: [0, 1, 2] as [UInt32]), ARAnchor(transform: simd_float4x4()),
      anchor(
        indices: [2, 0, 1] as [UInt16],
        at: simd_float4x4(yawRadians: .pi / 2, shift: SIMD3(0, 5, 0))),
    ]
    source.session.play(frame)
    let mesh = try source.anchorMesh()
    XCTAssertEqual(mesh.triangles, [Triangle(0, 1, 2), Triangle(5, 3, 4)])
    assertNear(mesh.positions[2], Vector3(0, 1, 0), within: 0)
    assertNear(mesh.positions[4], Vector3(0, 5, -1), within: 1e-6)
    assertNear(mesh.normals[4], Vector3(1, 0, 0), within: 1e-6)
    assertError(mentions: "mesh anchor") {
      try Mesh(anchors: [anchor(indices: [0, 1, 3] as [UInt32])])
    }
  }

  private func anchor<Index: BitwiseCopyable>(
    indices: [Index], at transform: simd_float4x4 = simd_float4x4()
  ) -> ARAnchor {
    ARMeshAnchor(
      transform: transform, vertices: [0, 0, 0, 1, 0, 0, 0, 1, 0],
      normals: [0, 0, 1, 0, 0, 1, 0, 0, 1], indices: indices)
  }
}
