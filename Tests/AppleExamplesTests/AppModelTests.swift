import ScanloomApple
import ScanloomUI
import TestSupport
import XCTest

/// Drives the app's model, and so the scanner and the viewfinder, through Apple's stand-ins.
/// Model/ and Snippets/ are links to Examples/.
final class AppModelTests: XCTestCase {
  override func tearDown() { Phone.current = Phone() }

  @MainActor private func sweep(_ scanner: LiveScanner, from start: Double) async throws {
    let session = try XCTUnwrap(scanner.viewfinder.camera as? ARKitSource).session
    for step in 0..<5 {
      let shifted = simd_float4x4(shift: SIMD3(0.03 * Float(step), 0, 0))
      session.play(Wall.arFrame(seconds: start + Double(step) / 5, transform: shifted))
      await scanner.catchUp()
    }
  }

  @MainActor func testANewScanInAnotherRoomIsTracked() async throws {
    let model = AppModel(folder: try temporaryFolder(), gpu: nil)
    let scanner = try XCTUnwrap(model.scanner)
    scanner.open()
    for (index, room) in ["kitchen", "hall"].enumerated() {
      Phone.current.room = room
      scanner.newScan()
      scanner.start()
      try await sweep(scanner, from: Double(index))
      await scanner.stop()
      XCTAssertEqual(scanner.phase, .finished, scanner.banner ?? "")
      XCTAssertEqual(scanner.status.frames.fused, 5)
      XCTAssertFalse(scanner.viewfinder.isOpen)
    }
    XCTAssertEqual(model.library.scans.map(\.name), ["Scan 2", "Scan 1"])
  }

  @MainActor func testAnInterruptedScanWaitsForItsWorldAndThenOffersAWayOut() async throws {
    let model = AppModel(folder: try temporaryFolder(), gpu: nil)
    let scanner = try XCTUnwrap(model.scanner)
    let session = try XCTUnwrap(scanner.viewfinder.camera as? ARKitSource).session
    scanner.start()
    try await sweep(scanner, from: 0)
    session.interrupt()
    await eventually { scanner.banner == CameraCondition.interrupted.advice }
    Phone.current.room = "hall"
    session.endInterruption()
    try await sweep(scanner, from: 10)
    await eventually { scanner.banner == CameraCondition.relocalizing.advice }
    await eventually { scanner.viewfinder.frame?.timeSeconds == 10.8 }
    try await sweep(scanner, from: 40)
    await eventually { scanner.banner?.contains("Stop to save") == true }
    Phone.current.room = "kitchen"
    try await sweep(scanner, from: 50)
    await eventually { scanner.banner == nil }
    await scanner.stop()
    XCTAssertEqual([scanner.status.frames.fused, scanner.status.frames.untracked], [10, 10])
    XCTAssertEqual(session.worldCount, 1)
  }

  @MainActor func testOtherModesPauseAScanAndGiveItsWorldBack() async throws {
    let model = AppModel(folder: try temporaryFolder(), gpu: nil)
    let scanner = try XCTUnwrap(model.scanner)
    let session = try XCTUnwrap(scanner.viewfinder.camera as? ARKitSource).session
    scanner.start()
    model.mode = .depth
    XCTAssertEqual(scanner.phase, .paused)
    XCTAssertFalse(session.isRunning || model.canSwitchSensor)
    let viewfinder = try XCTUnwrap(model.viewfinder)
    viewfinder.open()
    viewfinder.settings.smoothsDepth = true
    try XCTUnwrap(viewfinder.camera as? ARKitSource).session.play(Wall.arFrame())
    await eventually { viewfinder.frame?.cloud?.first?.z == Wall.smoothedMeters }
    model.mode = .scan
    XCTAssertFalse(viewfinder.isOpen)
    scanner.start()
    XCTAssertTrue(model.scanner === scanner && scanner.phase == .scanning)
    XCTAssertEqual(session.worldCount, 1)
  }

  @MainActor func testTheCameraModeFiltersAnUprightStillPhoto() async throws {
    let model = AppModel(folder: try temporaryFolder(), gpu: nil)
    model.mode = .camera
    let viewfinder = try XCTUnwrap(model.viewfinder)
    let session = try XCTUnwrap(viewfinder.camera as? DepthCameraSource).session
    viewfinder.open()
    (viewfinder.settings.filter, viewfinder.settings.mix) = (.rosy, 1)
    viewfinder.settings.depthFramesPerSecond = 10
    XCTAssertEqual(session.inputs[0].device.activeDepthDataMinFrameDuration.seconds, 0.1)
    await eventually { session.isRunning }
    let photo = try await viewfinder.takePhoto()
    XCTAssertEqual([photo.width, photo.height], [384, 512])
    XCTAssertEqual([photo[0, 0], photo[383, 0]], [RGBA(128, 0, 128), RGBA(200, 0, 50)])
  }

  @MainActor func testMissingSensorsAndPermissionAreExplained() async throws {
    Phone.current.permission = .denied
    let forbidden = try XCTUnwrap(AppModel(folder: try temporaryFolder(), gpu: nil).scanner)
    forbidden.start()
    XCTAssertEqual(forbidden.phase, .ready)
    XCTAssertEqual(forbidden.banner, "This app may not use the camera; allow it in Settings.")
    XCTAssertEqual(forbidden.library.scans, [])
    Phone.current = Phone()
    Phone.current.hasLiDAR = false
    let model = AppModel(folder: try temporaryFolder(), gpu: nil)
    XCTAssertEqual(model.scanner?.viewfinder.camera.facesUser, true)
    XCTAssertFalse(model.canSwitchSensor)
  }
}
