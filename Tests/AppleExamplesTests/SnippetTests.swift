import Scanloom
import ScanloomApple
import TestSupport
import XCTest

final class SnippetTests: XCTestCase {
  func testManualShowsTheCompiledSnippet() throws {
    func text(_ path: String) throws -> String {
      try String(contentsOf: repositoryRoot.appendingPathComponent(path), encoding: .utf8)
    }
    for (name, page) in [("RoomScanner", "cameras"), ("ScanScreen", "ios")] {
      let lines = try text("Examples/iOS/Snippets/\(name).swift").split(separator: "\n")
      let code = lines.filter { !$0.hasPrefix("#") }.joined().filter { !$0.isWhitespace }
      XCTAssertTrue(try text("docs/\(page).md").filter { !$0.isWhitespace }.contains(code), name)
    }
  }

  @MainActor func testRoomScannerWritesATexturedUSDZ() async throws {
    let file = try temporaryFolder().appendingPathComponent("room.usdz")
    let scanner = try RoomScanner()
    try scanner.start { XCTFail("\($0)") }
    for step in 0..<4 {
      let shifted = simd_float4x4(shift: SIMD3(0.03 * Float(step), 0, 0))
      scanner.camera.session.play(Wall.arFrame(seconds: Double(step) / 5, transform: shifted))
    }
    try await scanner.finish(writing: file)
    let archive = String(decoding: try Data(contentsOf: file), as: UTF8.self)
    XCTAssertTrue(archive.contains(".usdc") && archive.contains(".jpg"))
  }

  func testTheStructureSensorStartsStopsAndComesBack() throws {
    let (session, sensor) = (try ScanSession(), STSensorController())
    let feed = StructureFeed(session: session)
    func submit(at seconds: Double) throws {
      let depth = STDepthFrame(timestamp: seconds, extrinsics: GLKMatrix4(shiftX: 0.03))
      try feed.submit(depth, color: STColorFrame(), pose: GLKMatrix4(shiftX: Float(seconds)))
    }
    sensor.isAttached = false
    XCTAssertFalse(try feed.start(sensor))
    try feed.stop(sensor)
    sensor.isAttached = true
    for round in 1...2 {
      XCTAssertTrue(try feed.start(sensor))
      XCTAssertEqual(sensor.options?[kSTHoleFilterEnabledKey] as? Bool, false)
      try submit(at: Double(round))
      try feed.stop(sensor)
      try submit(at: Double(round) + 0.5)
      XCTAssertNil(sensor.options)
      XCTAssertEqual(session.status.frames.keyframes, round)
    }
  }

  func testStructureFramesAreRegisteredAndPlaced() async throws {
    let session = try ScanSession()
    try session.start()
    let feed = StructureFeed(session: session)
    let uncalibrated = STDepthFrame(timestamp: 0, extrinsics: GLKMatrix4(shiftX: .nan))
    XCTAssertThrowsError(try feed.submit(uncalibrated, color: STColorFrame(), pose: nil))
    let depth = STDepthFrame(timestamp: 1, extrinsics: GLKMatrix4(shiftX: 0.2))
    try feed.submit(depth, color: STColorFrame(), pose: nil)
    try feed.submit(depth, color: STColorFrame(), pose: GLKMatrix4(shiftX: 5))
    let scan = try await session.finish()
    XCTAssertEqual(scan.status.frames.untracked, 1)
    XCTAssertTrue(scan.cloud.positions.allSatisfy { abs($0.z - 2) < 0.005 })
    // The red ends on the colour camera's axis, 0.2 m to the left of the depth camera.
    let red = zip(scan.cloud.positions, scan.cloud.colors).filter { $1.r > 170 }.map(\.0.x)
    XCTAssertEqual(try XCTUnwrap(red.max()), 4.78, accuracy: 0.03)
  }
}
