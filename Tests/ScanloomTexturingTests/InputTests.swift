import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import TestSupport
import XCTest

final class InputTests: XCTestCase {
  private static let scene = SimulatedScene.wall()
  private static let frames = sweep(scene, frameCount: 4)
  private let source = FrameArray(frames)

  func testARecordingWithoutPhotographsLeavesTheMeshAsItIs() throws {
    let log = WarningLog()
    let scan = SimulatedScan(Self.scene, poses: CameraPath.sweep(), photographInterval: 0)
    XCTAssertEqual(try Mesh.wall.textured(from: scan, reporter: log.reporter), .wall)
    XCTAssertEqual(log.warnings, ["the recording has no photographs, so the model has no texture"])
  }

  func testAMeshNowhereNearTheCamerasIsAnError() {
    for shift: Vector3 in [[100, 0, 0], [0, 0, 10], [0, 0, -10], [0, 0, -500]] {
      var mesh = Mesh.wall
      mesh.positions = mesh.positions.map { $0 + shift }
      assertError(mentions: "nowhere near") { try mesh.textured(from: source) }
    }
  }

  func testAMeshWithoutAreaAndBadOptionsAreErrors() {
    assertError(mentions: "no faces") { try Mesh().textured(from: source) }
    assertError(mentions: "no faces") {
      try Mesh.quad(.zero, [1, 0, 0], [2, 0, 0]).textured(from: source)
    }
    assertError(mentions: "maxPageSide") {
      try Mesh.wall.textured(from: source, options: TextureOptions(maxPageSide: 0))
    }
  }

  func testTheMeshsOriginAndWindingAreAllowedFor() throws {
    var mesh = Mesh.quad([-11, -0.5, 0], [0, 1, 0], [2, 0, 0])
    mesh.origin = [10, 0, 0]
    mesh = try mesh.textured(from: source)
    mesh.positions = mesh.positions.map { $0 + [10, 0, 0] }
    XCTAssertLessThan(mesh.colorError(against: Self.scene), 2)
  }

  func testDegenerateAndNonManifoldFacesAreHarmless() throws {
    let oddities: [Float] = [.nan, .infinity, -1e30, 9e5, 1e-30, 0]
    for seed: UInt64 in 0..<20 {
      var random = SeededRandom(seed: seed)
      var mesh = Mesh.wall
      for _ in 0..<12 {
        var point = Vector3(random.uniform(-1...1), random.uniform(-1...1), random.uniform(-2...0))
        if random.uniform() < 0.4 {
          point[Int(random.next() % 3)] = oddities.randomElement(using: &random)!
        }
        // Behind the wall, so that it stays in view.
        mesh.positions.append([point.x, point.y, -abs(point.z)])
      }
      mesh.triangles += (0..<40).map { _ in Triangle.random(in: 0..<16, using: &random) }
      let options = TextureOptions(maxTexels: 200_000, maxPageSide: 100 + 50 * Int(seed))
      let textured = try mesh.textured(from: source, options: options)
      try textured.validate()
      XCTAssertTrue(
        textured.texture!.cornerUVs.allSatisfy { $0.min() >= 0 && $0.max() <= 1 }, "\(seed)")
    }
  }

  func testPhotographsOfAnySizeWillDo() throws {
    var frames = Self.frames
    for (index, size) in [(1, 1), (3, 2), (64, 1), (701, 333)].enumerated() {
      frames[index].color = Raster(width: size.0, height: size.1, repeating: RGBA(10, 120, 240))
    }
    let mesh = try Mesh.wall.textured(from: FrameArray(frames))
    for probe in mesh.probes(count: 50) {
      assertNear(mesh.color(at: probe), [10, 120, 240], within: 2)
    }
  }

  func testEveryStageCanBeCancelled() {
    struct Stop: Error {}
    for stage in ["unwrap", "survey", "align", "paint"] {
      let reporter = Reporter(onProgress: { if $0.stage == stage { throw Stop() } })
      XCTAssertThrowsError(try Mesh.wall.textured(from: source, reporter: reporter)) {
        XCTAssertTrue($0 is Stop)
      }
    }
  }

  func testALongRecordingIsThinnedEvenly() {
    // A walk of 20 m, after standing still for as many frames.
    let headers = (0..<4000).map {
      FrameHeader(
        number: $0, timeSeconds: Double($0) / 60,
        worldFromCamera: Pose(translation: [Float(max($0 - 2000, 0)) / 100, 0, 0]),
        hasPhotograph: $0 % 2 == 0)
    }
    for (limit, widestGap) in [(600, Float(0.5)), (20, 2.5)] {
      let chosen = PhotographChoice.positions(among: headers, limit: limit)
      let places = [0] + chosen.map { headers[$0].worldFromCamera.translation.x } + [20]
      XCTAssertLessThanOrEqual(chosen.count, min(limit, 120))
      XCTAssertEqual(chosen.count { $0 <= 2000 }, 1)
      XCTAssertTrue(chosen.allSatisfy { $0 % 2 == 0 })
      XCTAssertLessThan(zip(places.dropFirst(), places).map(-).max()!, widestGap)
    }
  }
}
