import Scanloom
import ScanloomApple
import TestSupport
import XCTest

final class SnippetTests: XCTestCase {
  func testManualShowsTheCompiledSnippet() throws {
    func text(_ path: String) throws -> String {
      try String(contentsOf: repositoryRoot.appendingPathComponent(path), encoding: .utf8)
    }
    let snippet = try text("Examples/iOS/Snippets/RoomScanner.swift")
    XCTAssertTrue(try text("docs/ios.md").contains("```swift\n\(snippet)```"))
  }

  @MainActor func testRoomScannerWritesATexturedUSDZ() async throws {
    let file = try temporaryFolder().appendingPathComponent("room.usdz")
    let scanner = try RoomScanner()
    try scanner.start { XCTFail("\($0)") }
    await sweep(scanner.camera.session) { scanner.session.status.frames.keyframes >= 4 }
    try await scanner.finish(writing: file)
    let archive = String(decoding: try Data(contentsOf: file), as: UTF8.self)
    XCTAssertTrue(archive.contains(".usdc") && archive.contains(".jpg"))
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
