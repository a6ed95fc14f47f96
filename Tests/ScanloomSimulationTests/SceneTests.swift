import ScanloomCore
import ScanloomSimulation
import TestSupport
import XCTest

let demoRoom = SimulatedScene.demoRoom()

final class SceneTests: XCTestCase {
  private let grey = Paint.plain(.neutral)

  func testEachShapeHasItsAnalyticDistanceAndHit() throws {
    let size = Vector3(2, 2, 2)
    let root = Float(2).squareRoot()
    // How far each solid reaches from the origin along +x, and along the diagonal of x and y.
    let cases: [(solid: Solid, straight: Float, diagonal: Float)] = [
      (.sphere(center: .zero, radius: 1, paint: grey), 1, 1),
      (.box(center: .zero, size: size, paint: grey), 1, root),
      (.box(center: .zero, size: size, turn: [0, 0, .pi / 4], paint: grey), root, 1),
      (.box(center: .zero, size: size, edgeRadius: 0.5, paint: grey), 1, 0.5 * root + 0.5),
      (.cylinder(from: [-2, -2, 0], to: [2, 2, 0], radius: 1, paint: grey), .nan, 2 * root),
      (.cylinder(from: [0, 0, -1], to: [0, 0, 1], radius: 0.7, paint: grey), 0.7, 0.7),
    ]
    for (solid, straight, diagonal) in cases {
      let scene = SimulatedScene(solids: [solid])
      for (direction, reach) in [(Vector3(1, 0, 0), straight), (Vector3(1, 1, 0) / root, diagonal)]
      where !reach.isNaN {
        XCTAssertEqual(scene.distance(to: direction * 5), 5 - reach, accuracy: 1e-5)
        let hit = try XCTUnwrap(scene.cast(from: direction * 5, along: -direction))
        assertNear(hit.point, direction * reach, within: 1e-5)
        XCTAssertNil(scene.cast(from: direction * 5, along: direction))
      }
      XCTAssertLessThan(scene.signedDistance(to: .zero), -0.69)
    }
  }

  func testTiledCameraAndTreeAgreeWithTestingEverySolid() {
    let camera = Intrinsics(fx: 60, fy: 60, cx: 35, cy: 25, width: 70, height: 50)
    let singles = demoRoom.solids.map { SimulatedScene(solids: [$0]) }
    for pose in CameraPath.handHeld(through: demoRoom, frameCount: 7) {
      let depth = demoRoom.depth(from: pose, intrinsics: camera)
      for pixel in stride(from: 0, to: depth.pixels.count, by: 3) {
        let (y, x) = pixel.quotientAndRemainder(dividingBy: camera.width)
        let ray = pose.rotation * camera.unproject(x: Float(x), y: Float(y), depthMeters: 1)
        let hits = singles.compactMap { $0.cast(from: pose.translation, along: ray)?.distance }
        XCTAssertEqual(depth[x, y], hits.min() ?? 0, accuracy: 2e-4)
        XCTAssertEqual(demoRoom.cast(from: pose.translation, along: ray)?.distance, hits.min())
        let point = pose.translation + ray * 0.7
        let nearest = singles.map { $0.signedDistance(to: point) }.min()
        XCTAssertEqual(demoRoom.signedDistance(to: point), nearest)
      }
    }
  }

  func testRedBoxBeforeWallHasItsStatedDepthsAndColours() {
    let pose = Pose(eye: [0, 0, 2], target: .zero)
    let frame = SimulatedScan(.redBoxBeforeWall(), poses: [pose]).frame(at: 0, photographs: .depth)
    XCTAssertEqual(frame.depthMeters[128, 96], 1.3, accuracy: 1e-5)
    XCTAssertEqual(frame.depthMeters[5, 5], 2, accuracy: 1e-5)
    XCTAssertEqual(frame.color?[128, 96], RGBA(220, 30, 30))
    XCTAssertEqual(frame.color?[5, 5], RGBA(200, 200, 200))
  }

  func testColourIsTheSameFromEverySideAndDarkerUnderTheSofa() {
    let spot = Vector3(2.4, 0, 3.1)
    for eye: Vector3 in [[1, 1.5, 3], [2.5, 2, 1]] {
      XCTAssertEqual(demoRoom.cast(from: eye, along: spot - eye)?.color, demoRoom.color(at: spot))
    }
    XCTAssertLessThan(demoRoom.color(at: [2.3, 0, 0.4]).r, demoRoom.color(at: spot).r / 3 * 2)
  }

  func testSurfaceMeshFacesOutwardsAndHasTheTrueArea() {
    let cases: [(Solid, Float)] = [
      (.sphere(center: [1, 2, 3], radius: 0.5, paint: grey), .pi),
      (.box(center: .zero, size: [1, 2, 3], turn: [0.3, 0.2, 0.1], paint: grey), 22),
      (.cylinder(from: .zero, to: [0, 0, 1], radius: 0.5, paint: grey), 1.5 * .pi),
    ]
    for (solid, area) in cases {
      let scene = SimulatedScene(solids: [solid])
      let mesh = scene.surfaceMesh()
      let outward = mesh.triangles.map { mesh.areaNormal(of: $0).dot(mesh.normals[Int($0.x)]) / 2 }
      XCTAssertEqual(outward.reduce(0, +), area, accuracy: 0.005 * area)
      XCTAssertLessThan(scene.meanDistance(to: mesh.positions), 1e-6)
    }
  }

  func testWallsAndOpeningsStandWhereTheLayoutSays() throws {
    let outline: [FlatLayout.Point] = [
      [0, 0], [0, 4], [2, 4], [2, 3], [3, 3], [4, 2], [4, 0],
    ]
    let layout = FlatLayout(
      rooms: [.init(outline: outline), .init(from: [4.12, 0], to: [6, 2])],
      openings: [.door(at: [4.06, 1], width: 0.8), .window(at: [2, 0])], ceilingHeight: 2.5)
    XCTAssertEqual(layout.rooms[0].area, 13.5)
    let scene = SimulatedScene(solids: layout.shell { _, _ in grey })
    func reach(_ origin: Vector3, _ direction: Vector3) -> Float {
      scene.cast(from: origin, along: direction)?.distance ?? -1
    }
    XCTAssertEqual(reach([1, 1, 2.5], [1, 0, 0]), 2.5, accuracy: 1e-5, "the slanted wall")
    XCTAssertEqual(reach([1, 1, 3.5], [1, 0, 0]), 1, accuracy: 1e-5, "the arm of the L")
    XCTAssertEqual(reach([1, 1, 1], [1, 0, 0]), 5, accuracy: 1e-5, "through the door")
    XCTAssertEqual(reach([4.06, 1, 1], [0, 0, 1]), 0.4, accuracy: 1e-5, "the door's side")
    XCTAssertEqual(reach([4.06, 1, 1], [0, 1, 0]), 1.05, accuracy: 1e-5, "the door's top")
    XCTAssertEqual(reach([1, 1, 1], [0, 1, 0]), 1.5, accuracy: 1e-5, "the ceiling")
    XCTAssertEqual(reach([2, 1.5, 1], [0, 0, -1]), -1, "through the window")
    XCTAssertEqual(reach([2, 0.8, 1], [0, 0, -1]), 1, accuracy: 1e-5, "under the window")
  }
}
