import ScanloomSimulation
import ScanloomUI
import TestSupport
import XCTest

final class LibraryTests: XCTestCase {
  private static let room = SimulatedScan(.demoRoom(), depthWidth: 64, photographWidth: 64)

  @MainActor func testADriftedRoomIsCorrectedReopenedRenamedSharedAndDeleted() async throws {
    let (folder, out) = (try temporaryFolder(), try temporaryFolder())
    var frames = Self.room.frames()
    for index in frames.indices {
      frames[index].worldFromCamera.translation.y += 0.15 * Float(index) / Float(frames.count)
    }
    let id = try await Rig(in: folder).scan(frames).id
    try Data().write(to: folder.appendingPathComponent("not a scan"))
    let library = ScanLibrary(folder: folder)
    XCTAssertEqual(library.scans.map(\.id), [id])
    assertError(mentions: "needs a name") { try library.rename(library.scans[0], to: " \n") }
    try library.rename(library.scans[0], to: "../Zoë's <den>")
    let scan = ScanLibrary(folder: folder).scans[0]
    XCTAssertEqual(scan.name, "../Zoë's <den>")

    let mesh = try await scan.loadMesh()
    let cloud = try Model(contentsOf: XCTUnwrap(scan.url(of: .cloud))).points
    let lowest = cloud.bounds.min.y
    let floor = zip(cloud.positions, cloud.normals).filter { $1.y > 0.95 && $0.y < lowest + 0.25 }
      .map(\.0.y)
    XCTAssertLessThan(try XCTUnwrap(floor.quantile(0.9)) - XCTUnwrap(floor.quantile(0.1)), 0.04)

    XCTAssertEqual(scan.exports.count, 12)
    for export in scan.exports {
      let file = try await scan.export(export, to: out.appendingPathComponent(export.id))
      XCTAssertEqual(file.lastPathComponent, "-Zoë's <den>.\(export.format)")
      if export.id == "plan.json" {
        XCTAssertEqual(try FloorPlan(contentsOf: file).title, scan.name)
      } else if export.content == .plan || export.format == "usdz" {
        XCTAssertGreaterThan(try Data(contentsOf: file).count, 1000)
      } else {
        let model = try Model(contentsOf: file)
        XCTAssertEqual(model.mesh != nil, export.content == .mesh)
        let height = model.points.bounds.size[export.format == "las" ? 2 : 1]
        XCTAssertEqual(height, mesh.bounds.size.y, accuracy: 0.15, export.id)
      }
    }
    try await library.delete(scan)
    XCTAssertEqual(try FileManager.default.contentsOfDirectory(atPath: folder.path), ["not a scan"])
  }

  @MainActor func testAnObjectIsCutFromItsTableOrTheWholeScanIsKept() async throws {
    let scene = SimulatedScene(solids: [
      .box(center: [0, -0.05, 0], size: [1.2, 0.1, 1.2], paint: .mottled(blotchMeters: 0.1)),
      .box(center: [0, 0.1, 0], size: [0.3, 0.2, 0.15], paint: .mottled(blotchMeters: 0.05)),
    ])
    let poses = (0..<16).map { step -> Pose in
      let angle = Float(step) * .pi / 8
      return Pose(eye: [0.6 * sin(angle), 0.55, 0.6 * cos(angle)], target: [0, 0.1, 0])
    }
    let rig = Rig(in: try temporaryFolder())
    rig.scanner.subject = .object
    let circled = SimulatedScan(scene, poses: poses, depthWidth: 96, photographWidth: 96)
    let size = try await rig.scan(circled.frames()).loadMesh().bounds.size
    assertNear([max(size.x, size.z), size.y, min(size.x, size.z)], [0.3, 0.2, 0.15], within: 0.03)
    let wall = try await rig.scan(boxFrames.prefix(3))
    XCTAssertEqual(wall.notes.count { $0.hasSuffix("so the whole scan is kept.") }, 1)
    XCTAssertFalse(wall.exports.contains { $0.content == .plan })
  }

  @MainActor func testRepeatedKillsLowerTheDetailAndThenAreLeftToThePerson() async throws {
    let (rig, graves) = (Rig(in: try temporaryFolder()), try temporaryFolder())
    rig.scanner.start()
    try await rig.play(boxFrames.prefix(3))
    var folder = try XCTUnwrap(rig.scanner.scan).folder
    var triangleCounts: [Int] = []
    for kills in 0...4 {
      let home = graves.appendingPathComponent("\(kills)")
      try FileManager.default.createDirectory(at: home, withIntermediateDirectories: true)
      let (scan, grave) = (
        home.appendingPathComponent("scan"), graves.appendingPathComponent("grave\(kills)")
      )
      try FileManager.default.copyItem(at: folder, to: scan)
      let library = ScanLibrary(folder: home)
      library.onStep = { _ in try? FileManager.default.copyItem(at: scan, to: grave) }
      await library.recover()
      XCTAssertEqual(library.scans[0].isFinished, kills < 4)
      if kills == 4 { try await library.finish(library.scans[0]) }
      XCTAssertEqual(library.scans[0].notes.contains { $0.contains("save memory") }, kills >= 2)
      let mesh = try Model(contentsOf: XCTUnwrap(library.scans[0].url(of: .mesh))).mesh
      triangleCounts.append(mesh?.triangles.count ?? 0)
      folder = grave
    }
    XCTAssertEqual(triangleCounts[1], triangleCounts[0])
    XCTAssertLessThan(triangleCounts[2], triangleCounts[0] / 3)
  }

  @MainActor func testRecoveryGivesWayToANewScanAndLeavesThatAlone() async throws {
    let (killed, rig) = (Rig(in: try temporaryFolder()), Rig(in: try temporaryFolder()))
    killed.scanner.start()
    try await killed.play(boxFrames.prefix(3))
    try FileManager.default.copyItem(
      at: XCTUnwrap(killed.scanner.scan).folder,
      to: rig.library.folder.appendingPathComponent("old"))
    let gate = DispatchSemaphore(value: 0)
    rig.library.onStep = { _ in
      gate.wait()
      gate.signal()
    }
    let recovering = Task { await rig.library.recover() }
    await eventually { rig.library.isBusy }
    rig.scanner.start()
    gate.signal()
    await recovering.value
    await rig.library.recover()
    XCTAssertEqual(rig.library.scans.map(\.isFinished), [false, false])
    XCTAssertEqual(rig.library.problems, [:])
    await rig.scanner.discard()
    await rig.library.recover()
    try assertHolds(rig.library["old"], boxFrames.prefix(3))
  }

  @MainActor func testACameraWithoutPosesScans() async throws {
    let scan = SimulatedScan(.demoRoom(), realism: .phone, depthWidth: 128, photographWidth: 128)
    let (rig, frames) = (Rig(in: try temporaryFolder()), (0..<30).map { scan.frame(at: $0) })
    rig.camera.givesPoses = false
    let saved = try await rig.scan(frames)
    let path = try Recording(contentsOf: saved.recordingFolder).headers.map(\.worldFromCamera)
    XCTAssertEqual(path.count, 30)
    let (truth, found) = (
      scan.truePoses[0].inverse * scan.truePoses[29], path[0].inverse * path[29]
    )
    assertNear(found.translation, truth.translation, within: 0.03)
    XCTAssertLessThan(found.angleRadians(to: truth), 0.03)
    assertNear(path[0].inverse.rotation.y, scan.truePoses[0].inverse.rotation.y, within: 0.04)
  }
}
