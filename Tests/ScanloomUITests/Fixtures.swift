import ScanloomReplay
import ScanloomSimulation
import ScanloomUI
import TestSupport
import XCTest

/// A small scan of a red box before a grey wall.
let boxFrames = SimulatedScan(
  .redBoxBeforeWall(), poses: CameraPath.sweep(), depthWidth: 96, photographWidth: 96
).frames()

/// Hands frames over in ARKit's buffers.
@MainActor final class ReplayedCamera: ScanCamera {
  var givesPoses = true
  let facesUser = false
  private(set) var request: CameraRequest?

  func open(_ request: CameraRequest) { self.request = request }
  func stop() { request = nil }
  func takePhoto() throws -> Raster<RGBA> { throw ScanloomError("it takes no photos") }

  func play(_ frame: Frame, seconds: Double) throws {
    var given = frame
    if !givesPoses { given.worldFromCamera = .identity }
    let (layout, bytes) = ARKitLayout.encode(given)
    try bytes.withUnsafeBytes { try request?.onFrame(layout.frame(in: $0, timeSeconds: seconds)) }
  }
}

/// A scanner with a camera and a library of its own.
@MainActor final class Rig {
  let camera = ReplayedCamera()
  let scanner: LiveScanner
  private var seconds = 0.0

  init(in folder: URL) {
    scanner = LiveScanner(camera: camera, library: ScanLibrary(folder: folder), gpu: nil)
    // Recordings lie as they were seen.
    scanner.viewfinder.interfaceTurns = 0
    scanner.open()
  }

  var library: ScanLibrary { scanner.library }

  /// Slowly enough that none is dropped.
  func play(_ frames: some Sequence<Frame>, framesPerSecond: Double = 5) async throws {
    for frame in frames {
      seconds += 1 / framesPerSecond
      try camera.play(frame, seconds: seconds)
      await scanner.catchUp()
    }
  }

  /// Scans the frames to the end.
  func scan(_ frames: some Sequence<Frame>) async throws -> SavedScan {
    scanner.newScan()
    scanner.start()
    try await play(frames)
    return try await finish()
  }

  func finish() async throws -> SavedScan {
    await scanner.stop()
    XCTAssertEqual(scanner.phase, .finished, scanner.banner ?? "")
    return try XCTUnwrap(scanner.scan)
  }
}

/// Asserts that a finished scan's recording holds just these frames, and that its models show them.
func assertHolds(
  _ scan: SavedScan?, _ frames: some Collection<Frame>, file: StaticString = #filePath,
  line: UInt = #line
) throws {
  let scan = try XCTUnwrap(scan, file: file, line: line)
  XCTAssertTrue(scan.isFinished, file: file, line: line)
  let log = WarningLog()
  let recording = try Recording(contentsOf: scan.recordingFolder, reporter: log.reporter)
  XCTAssertEqual(log.warnings, [], file: file, line: line)
  XCTAssertEqual(recording.headers.count, frames.count, file: file, line: line)
  for (header, frame) in zip(recording.headers, frames) {
    assertNear(
      header.worldFromCamera.translation, frame.worldFromCamera.translation, within: 1e-4,
      file: file, line: line)
  }
  let model = try XCTUnwrap(Model(contentsOf: XCTUnwrap(scan.url(of: .model))).mesh)
  XCTAssertNotNil(model.texture, file: file, line: line)
  let cloud = try Model(contentsOf: XCTUnwrap(scan.url(of: .cloud))).points.positions.spread(500)
  let tree = TriangleTree(model)
  let covered = cloud.count { tree.nearest(to: $0, within: 0.05) != nil }
  XCTAssertGreaterThan(covered, cloud.count * 8 / 10, file: file, line: line)
}
