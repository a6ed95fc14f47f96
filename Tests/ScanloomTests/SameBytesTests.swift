import Scanloom
import ScanloomSimulation
import TestSupport
import XCTest

/// The library's short calls and the program must write the same files.
final class SameBytesTests: XCTestCase {
  private func assertSameBytes(_ folder: URL, poses: PoseReport.Outcome, line: UInt = #line) throws
  {
    let recording = try Recording(contentsOf: folder)
    XCTAssertEqual(try Reconstructor().prepare(recording).poses.outcome, poses, line: line)
    let jobs: [(words: [String], name: String, write: (URL) throws -> Void)] = [
      (["cloud"], "a.ply", { try recording.pointCloud().write(to: $0) }),
      (["cloud"], "a.ply", { try Outsider(recording).pointCloud().write(to: $0) }),
      (["cloud", "--smooth"], "a.ply", { try recording.smoothed().pointCloud().write(to: $0) }),
      (["reconstruct"], "a.ply", { try recording.fusedMesh().write(to: $0) }),
      (["reconstruct"], "a.glb", { try Outsider(recording).reconstruct().write(to: $0) }),
    ]
    for (words, name, write) in jobs {
      let expected = try bytes(ofCommand: words + [folder.path], named: name)
      XCTAssertGreaterThan(expected.count, 50_000, line: line)
      XCTAssertTrue(try bytes(named: name, write) == expected, "\(words) \(name)", line: line)
    }
  }

  func testACleanRecording() throws { try assertSameBytes(save(walk()), poses: .consistent) }

  func testADriftingRecording() throws {
    var realism = Realism.phone
    (realism.drift, realism.jumps) = (0.02, [20: Vector3(0.15, 0.05, 0.1)])
    try assertSameBytes(save(walk(realism)), poses: .refined)
  }

  func testARecordingWithoutPoses() throws {
    let frames = walk()
    let folder = try save(
      frames.map { frame in
        var frame = frame
        frame.worldFromCamera = .identity
        return frame
      })
    try assertSameBytes(folder, poses: .tracked)
    let area = try FrameArray(frames).fusedMesh().measures().areaSquareMeters
    let smoothed = try Recording(contentsOf: folder).smoothed().fusedMesh()
    XCTAssertEqual(try smoothed.measures().areaSquareMeters, area, accuracy: 0.1 * area)
  }

  func testAnEditedModel() throws {
    let file = try temporaryFolder().appendingPathComponent("room.ply")
    try SimulatedScene.demoRoom().surfaceMesh(spacingMeters: 0.2).write(to: file)
    var options = EditOptions()
    (options.crop, options.up) = (.init(from: .zero, to: [3, 3, 3]), [0, 0, 1])
    XCTAssertEqual(
      try bytes(named: "a.ply") { try Model(contentsOf: file).edited(options).model.write(to: $0) },
      try bytes(
        ofCommand: ["edit", file.path, "--crop", "0,0,0,3,3,3", "--up", "z"], named: "a.ply"))
  }

  func testAPlan() throws {
    let scan = SimulatedScan(.demoRoom(), realism: .phone, depthWidth: 96, photographInterval: 0)
    let folder = try save(scan.frames())
    let plan = try Recording(contentsOf: folder).floorPlan()
    XCTAssertEqual(plan.areaSquareMeters, 21, accuracy: 0.3)
    XCTAssertEqual(
      try bytes(named: "a.json") { try plan.write(to: $0) },
      try bytes(ofCommand: ["plan", folder.path], named: "a.json"))
  }
}
