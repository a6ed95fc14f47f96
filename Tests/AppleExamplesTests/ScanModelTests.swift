import Scanloom
import ScanloomApple
import TestSupport
import XCTest

/// Drives the app's model through ARKit's stand-in. Model/ and Snippets/ are links to Examples/.
final class ScanModelTests: XCTestCase {
  override func tearDown() { Phone.current = Phone() }

  @MainActor func testScanIsShownMeshedAndSaved() async throws {
    let model = ScanModel(folder: try temporaryFolder())
    model.openCamera()
    var folders: [String] = []
    for _ in 0..<2 {
      model.start()
      await sweep(model.camera.session) { model.cloud.points.count > 2000 }
      XCTAssertTrue(model.cloud.points.allSatisfy { abs($0.z + 2) < 0.005 })
      let exports = try await finish(model)
      XCTAssertFalse(model.camera.session.isRunning)
      XCTAssertEqual(try Model(contentsOf: exports.ply).mesh?.colors.isEmpty, false)
      let textured = try XCTUnwrap(Model(contentsOf: exports.glb).mesh)
      XCTAssertNotNil(textured.texture)
      // A smoothed border may turn up by about a voxel.
      XCTAssertTrue(textured.positions.allSatisfy { abs($0.z + 2) < 0.04 })
      XCTAssertEqual(Array(try Data(contentsOf: exports.usdz).prefix(2)), Array("PK".utf8))
      folders.append(exports.usdz.deletingLastPathComponent().lastPathComponent)
      model.reset()
      XCTAssertTrue(model.cloud.points.isEmpty && model.camera.session.isRunning)
    }
    XCTAssertEqual(folders, ["Scan 1", "Scan 2"])
  }

  @MainActor func testFailedSaveKeepsTheScanForAnotherTry() async throws {
    let folder = try temporaryFolder().appendingPathComponent("scans")
    try Data().write(to: folder)
    let model = ScanModel(folder: folder)
    model.openCamera()
    model.start()
    await sweep(model.camera.session) { model.cloud.points.count > 2000 }
    model.stop()
    await eventually { model.screen.phase == .failed }
    XCTAssertNotNil(model.screen.banner)
    try FileManager.default.removeItem(at: folder)
    _ = try await finish(model)
    XCTAssertNil(model.screen.banner)
  }

  @MainActor func testPauseAndAnEmptyScan() async throws {
    let model = ScanModel(folder: try temporaryFolder())
    model.openCamera()
    model.start()
    model.pause()
    model.camera.session.play(Wall.arFrame())
    model.stop()
    XCTAssertEqual(model.screen.phase, .paused)
    XCTAssertEqual(model.screen.banner, "Nothing has been scanned yet.")
    model.start()
    XCTAssertEqual(model.screen.phase, .scanning)
    let lost = Wall.arFrame(seconds: 1)
    lost.camera.trackingState = .notAvailable
    model.camera.session.play(lost)
    await eventually { model.screen.banner == ScanAdvice.trackingLost.description }
  }

  @MainActor func testControlsReachTheCameraAndThePhoto() async throws {
    let model = ScanModel(folder: try temporaryFolder())
    var shown: Screen?
    model.onChange = { shown = $0 }
    model.controls = Controls(smoothsDepth: true, filter: .rosy, mix: 1)
    XCTAssertEqual(model.camera.session.configuration?.frameSemantics, .smoothedSceneDepth)
    model.takePhoto()
    model.camera.session.play(Wall.arFrame())
    await eventually { shown?.photo != nil && shown?.pictures != nil }
    XCTAssertEqual(shown?.photo?[0, 255], RGBA(128, 0, 128))
  }

  @MainActor func testMissingLiDARAndPermissionAreExplained() async throws {
    Phone.current.permission = .denied
    let forbidden = ScanModel(folder: try temporaryFolder())
    forbidden.openCamera()
    XCTAssertEqual(forbidden.screen.banner, "this app may not use the camera; allow it in Settings")
    Phone.current = Phone()
    Phone.current.hasLiDAR = false
    let model = ScanModel(folder: try temporaryFolder())
    model.openCamera()
    model.start()
    model.reset()
    XCTAssertEqual(model.screen.phase, .unsupported)
  }

  @MainActor private func finish(_ model: ScanModel) async throws -> Exports {
    model.stop()
    await eventually { if case .meshing = model.screen.phase { false } else { true } }
    guard case .finished(let exports) = model.screen.phase else {
      throw ScanloomError(model.screen.error ?? "it did not finish")
    }
    return exports
  }
}

/// Sways the camera in front of the wall until `isDone`.
@MainActor func sweep(_ session: ARSession, until isDone: () -> Bool) async {
  var step = 0
  await eventually {
    step += 1
    let shift = SIMD3<Float>(0.03 * Float(step % 4), 0, 0)
    session.play(Wall.arFrame(seconds: Double(step) / 5, transform: simd_float4x4(shift: shift)))
    return isDone()
  }
}
