import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import XCTest

final class PoorPhotographTests: XCTestCase {
  private let checked = SimulatedScene.wall(
    paint: .checker(RGBA(70, 90, 110), RGBA(170, 150, 130), cellMeters: 0.11))

  private func textured(
    _ scene: SimulatedScene, poses: [Pose] = CameraPath.sweep(), faults: [Int: PhotographFault]
  ) throws -> (mesh: Mesh, warnings: [ScanWarning]) {
    let scan = SimulatedScan(
      scene, poses: poses, realism: Realism(photographFaults: faults), depthWidth: 128,
      photographWidth: 320)
    let warnings = Locked<[ScanWarning]>([])
    let reporter = Reporter().handlingWarnings { warning in warnings.withLock { $0.append(warning) }
    }
    let mesh = try Mesh.wall.textured(from: FrameArray(scan.frames()), reporter: reporter)
    return (mesh, warnings.withLock { $0 })
  }

  func testPoorPhotographsArePassedOverAndCountedInOneWarning() throws {
    let faults: [Int: PhotographFault] = [
      1: .black, 2: .black, 4: .blownOut, 5: .blurred(degrees: [2, 0]),
      6: .blurred(degrees: [0, 3]), 7: .blurred(degrees: [2, 2]), 9: .blownOut,
    ]
    let (sound, spoilt) = (
      try textured(checked, faults: [:]), try textured(checked, faults: faults)
    )
    XCTAssertEqual(sound.warnings, [])
    XCTAssertEqual(spoilt.warnings.map(\.kind), [.poorPhotographs])
    XCTAssertEqual(
      spoilt.warnings.first?.description,
      "passed over 7 of 12 photographs (2 black, 2 blown out, 3 blurred), "
        + "except where no other shows the surface")
    XCTAssertLessThan(
      spoilt.mesh.colorError(against: checked), 1.15 * sound.mesh.colorError(against: checked))
  }

  func testOneDistantSoundPhotographBeatsManyNearBlackOnes() throws {
    let poses = CameraPath.sweep() + CameraPath.sweep(distance: 3, frameCount: 1)
    let faults = Dictionary(uniqueKeysWithValues: (0..<12).map { ($0, PhotographFault.black) })
    let scene = SimulatedScene.wall()
    XCTAssertLessThan(
      try textured(scene, poses: poses, faults: faults).mesh.colorError(against: scene), 3)
  }

  func testWhatOnlyAPoorPhotographShowsIsPaintedFromIt() throws {
    let poses = [-0.4, 0.4].map { (x: Float) in Pose(eye: [x, 0, 1.2], target: [x, 0, 0]) }
    let (mesh, warnings) = try textured(
      checked, poses: poses, faults: [1: .blurred(degrees: [2, 0])])
    XCTAssertEqual(warnings.map(\.kind), [.poorPhotographs])
    // One flat colour would be 33 levels out.
    XCTAssertLessThan(mesh.colorError(against: checked) { $0.point.x > 0.4 }, 16)
  }

  func testDarkWhiteAndSoftSubjectsAreNotPoorPhotographs() throws {
    let poses =
      CameraPath.sweep(distance: 3, frameCount: 3) + [Pose(eye: [0, 0, 0.6], target: .zero)]
    for paint: Paint in [
      .plain(RGBA(12, 12, 12)), .plain(RGBA(255, 255, 255)), .mottled(blotchMeters: 0.1),
    ] {
      let panel = Solid.box(from: [-0.6, -0.45, -0.1], to: [0.6, 0.45, 0.001], paint: paint)
      let scene = SimulatedScene.wall(paint: .plain(.neutral)).adding([panel])
      XCTAssertEqual(try textured(scene, poses: poses, faults: [:]).warnings, [], "\(paint)")
    }
  }
}
