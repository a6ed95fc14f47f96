import ScanloomUI
import TestSupport
import XCTest

/// Whatever befalls a scan, no finished frame is lost. It runs here on simulated frames, and in
/// `RealScannerTests` on an iPad's.
class ScannerTests: XCTestCase {
  /// Twelve keyframes.
  func frames() throws -> [Frame] { boxFrames }

  @MainActor func testStopAndRestartMakeSeparateScans() async throws {
    let (rig, frames) = (Rig(in: try temporaryFolder()), try frames())
    rig.scanner.start()
    await rig.scanner.stop()
    XCTAssertEqual(rig.scanner.banner, "Nothing has been scanned yet.")
    try await rig.play(frames[..<3])
    rig.scanner.pause()
    try await rig.play(frames[3..<5])
    rig.scanner.start()
    try await rig.play(frames[5..<8])
    await eventually { rig.scanner.mesh.triangleCount > 1000 }
    try assertHolds(await rig.finish(), frames[..<3] + frames[5..<8])
    XCTAssertNil(rig.camera.request)
    rig.scanner.newScan()
    XCTAssertEqual(rig.camera.request?.startsNewWorld, true)
    rig.scanner.start()
    XCTAssertEqual(rig.camera.request?.startsNewWorld, false)
    try await rig.play(frames[..<2])
    await rig.scanner.discard()
    try assertHolds(await rig.scan(frames[8...]), frames[8...])
    XCTAssertEqual(rig.library.scans.map(\.name), ["Scan 2", "Scan 1"])
  }

  @MainActor func testACameraThatFailsIsStartedAgainInTheSameWorld() async throws {
    let rig = Rig(in: try temporaryFolder())
    rig.scanner.start()
    rig.camera.request?.onError(ScanloomError("the sensor failed"))
    rig.camera.stop()
    await eventually { rig.scanner.banner == "The sensor failed." }
    rig.scanner.pause()
    rig.scanner.start()
    XCTAssertEqual(rig.camera.request?.startsNewWorld, false)
    XCTAssertNil(rig.scanner.banner)
  }

  @MainActor func testAKillAtAnyMomentIsRecoveredFrom() async throws {
    let (rig, frames, graves) = (
      Rig(in: try temporaryFolder()), try frames(), try temporaryFolder()
    )
    rig.scanner.start()
    let folder = try XCTUnwrap(rig.scanner.scan).folder
    // What the disk holds at a moment is what a kill then would leave.
    let kill: @Sendable (String) -> Void = {
      try? FileManager.default.copyItem(at: folder, to: graves.appendingPathComponent($0))
    }
    kill("empty")
    try await rig.play(frames[..<4])
    kill("scanning")
    let halfWritten = ["recording/depth_00004.png", "recording/.scanloom-1.tmp", "scan.json"]
    for name in halfWritten {
      try Data([1]).write(to: graves.appendingPathComponent("scanning/" + name))
    }
    try await rig.play(frames[4...])
    rig.library.onStep = { if [.integrate, .paint].contains($0.kind) { kill($0.stage) } }
    _ = try await rig.finish()

    let library = ScanLibrary(folder: graves)
    for stage in ["integrate", "paint"] {
      let scan = try XCTUnwrap(library[stage])
      XCTAssertFalse(scan.isFinished)
      XCTAssertNil(scan.url(of: .model))
      XCTAssertNotNil(scan.url(of: .cloud))
      let plain = try await scan.loadMesh()
      XCTAssertGreaterThan(plain.triangles.count, 1000)
    }
    await library.recover()
    XCTAssertEqual(library.problems, [:])
    XCTAssertNil(library["empty"])
    try assertHolds(library["scanning"], frames[..<4])
    for stage in ["integrate", "paint"] { try assertHolds(library[stage], frames) }
  }

  @MainActor func testAFullDiskPausesTheScanUntilThereIsRoom() async throws {
    let (rig, frames) = (Rig(in: try temporaryFolder()), try frames())
    rig.scanner.start()
    try await rig.play(frames[..<3])
    try await withFullDisk {
      try await rig.play(frames[3..<6])
      await eventually { rig.scanner.phase == .paused }
      rig.scanner.start()
    }
    XCTAssertEqual(rig.scanner.phase, .paused)
    XCTAssertEqual(rig.scanner.banner?.contains("cannot write it"), true)
    rig.scanner.start()
    try await rig.play(frames[6..<9])
    try await withFullDisk {
      try await rig.play(frames[9...])
      await rig.scanner.stop()
      rig.scanner.newScan()
    }
    XCTAssertEqual(rig.scanner.phase, .failed)
    try assertHolds(await rig.finish(), frames[..<4] + frames[6..<10])
  }

  @MainActor func testHeatThinsTheFramesAndThenPauses() async throws {
    let (rig, frames) = (Rig(in: try temporaryFolder()), try frames())
    let threads = Parallel.threadCount
    rig.scanner.start()
    rig.scanner.heat = .serious
    XCTAssertEqual(Parallel.threadCount, max(1, threads / 2))
    try await rig.play(frames[..<6], framesPerSecond: 20)
    rig.scanner.heat = .critical
    rig.scanner.start()
    try await rig.play(frames[6..<9])
    XCTAssertEqual(rig.scanner.phase, .paused)
    XCTAssertEqual(rig.scanner.banner?.contains("too hot"), true)
    rig.scanner.heat = .nominal
    XCTAssertEqual(Parallel.threadCount, threads)
    rig.scanner.start()
    try await rig.play(frames[9...], framesPerSecond: 60)
    try assertHolds(await rig.finish(), [0, 2, 4, 9, 10, 11].map { frames[$0] })
  }

  @MainActor func testLowMemoryCostsOnlyTheLiveMeshItsDetail() async throws {
    let (rig, frames) = (Rig(in: try temporaryFolder()), try frames())
    let undisturbed = try await rig.scan(frames)
    rig.scanner.newScan()
    rig.scanner.start()
    try await rig.play(frames[..<6])
    for _ in 0..<4 { rig.scanner.reduceMemory() }
    await eventually { rig.scanner.status.voxelMeters > 0.02 }
    try await rig.play(frames[6...])
    let squeezed = try await rig.finish()
    try assertHolds(squeezed, frames)
    let counts = try [undisturbed, squeezed].map {
      try XCTUnwrap(Model(contentsOf: XCTUnwrap($0.url(of: .mesh))).mesh).triangles.count
    }
    // Other photographs were recorded, which moves the poses a little. Coarser voxels would cost 75%.
    XCTAssertEqual(counts[1], counts[0], accuracy: counts[0] / 20)
  }

  /// No file can grow beyond a few bytes.
  @MainActor private func withFullDisk(_ body: () async throws -> Void) async throws {
    #if os(Linux)
      let resource = Int32(RLIMIT_FSIZE.rawValue)
    #else
      let resource = RLIMIT_FSIZE
    #endif
    var usual = rlimit()
    getrlimit(resource, &usual)
    var tight = rlimit(rlim_cur: 64, rlim_max: usual.rlim_max)
    signal(SIGXFSZ, SIG_IGN)
    setrlimit(resource, &tight)
    defer { setrlimit(resource, &usual) }
    try await body()
  }
}

final class RealScannerTests: ScannerTests {
  @MainActor func testARealCameraIsTrackedWithoutItsPoses() async throws {
    let recording = try Recording(contentsOf: sharedSample("recordings/3dscanner-chair"))
    var frames: [Frame] = []
    try recording.forEachFrame(at: Array(0..<40), photographs: .depth, reporter: Reporter()) {
      frames.append($1)
    }
    let rig = Rig(in: try temporaryFolder())
    rig.camera.givesPoses = false
    rig.scanner.start()
    try await rig.play(frames)
    let path = try Recording(contentsOf: XCTUnwrap(rig.scanner.scan).recordingFolder).headers
    let (first, last) = (try XCTUnwrap(path.first), try XCTUnwrap(path.last))
    XCTAssertEqual(last.timeSeconds, 8, accuracy: 0.01)
    let found = first.worldFromCamera.inverse * last.worldFromCamera
    let arKits = frames[0].worldFromCamera.inverse * frames[39].worldFromCamera
    assertNear(found.translation, arKits.translation, within: 0.1)
    XCTAssertLessThan(found.angleRadians(to: arKits), 0.06)
  }

  override func frames() throws -> [Frame] {
    let recording = try Recording(contentsOf: sharedSample("recordings/arkitscenes-kitchen"))
    let apart = KeyframeSpacing(meters: 0.1, degrees: 6).positions(in: recording.headers)
    var frames: [Frame] = []
    try recording.forEachFrame(
      at: Array(apart.prefix(12)), photographs: .full, reporter: Reporter()
    ) {
      frames.append($1)
    }
    return frames
  }
}
