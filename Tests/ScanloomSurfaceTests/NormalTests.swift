import ScanloomCore
import ScanloomSurface
import TestSupport
import XCTest

final class NormalTests: XCTestCase {
  private func normals(of cloud: PointCloud, _ options: NormalOptions = .init()) throws -> [Vector3]
  {
    try cloud.withoutNormals.estimatingNormals(options).normals
  }

  func testClosedObjectsFaceOutward() throws {
    var pair = Clouds.sphere(3000)
    pair.positions += pair.positions.map { $0 * 0.5 + 3 }
    pair.normals += pair.normals
    let objects = [
      "sphere": Clouds.sphere(5000), "noisy": Clouds.sphere(60_000, noise: 0.01), "pair": pair,
      "torus": Clouds.torus(9000), "box": Clouds.box([30, 30, 30]),
      "plate": Clouds.box([50, 4, 50]),
      "dome": Clouds.sphere(6000).keeping { $0.z < 0 },
    ]
    for (name, cloud) in objects {
      XCTAssertGreaterThan(cloud.share(of: try normals(of: cloud)), 0.999, name)
    }
  }

  func testOutliersDoNotTurnAnObjectInsideOut() throws {
    var box = Clouds.box([50, 30, 40])
    box.positions = box.positions.map { $0 / 25 - 1 }
    var random = SeededRandom(seed: 9)
    for cloud in [Clouds.sphere(9000), Clouds.torus(12_000), box] {
      for (percent, reach): (Int, Float) in [(1, 3), (3, 1.6), (3, 3), (10, 2)] {
        let outliers = (0..<cloud.count * percent / 100).map { _ in
          Vector3(random.uniform(-1...1), random.uniform(-1...1), random.uniform(-1...1)) * reach
        }
        let found = try normals(of: PointCloud(positions: cloud.positions + outliers))
        XCTAssertGreaterThan(cloud.share(of: found), 0.995, "\(percent)% within \(reach)")
      }
    }
  }

  func testOneDoorTellsARoomFromABox() throws {
    for spacing: Float in [0.05, 0.1] {
      for isOnLattice in [true, false] {
        let room = Clouds.room(spacing: spacing, isOnLattice: isOnLattice)
        XCTAssertGreaterThan(room.share(of: try normals(of: room)), 0.99, "\(spacing)")
      }
    }
    // The same room with its door walled up.
    var box = Clouds.room(spacing: 0.05, isOnLattice: false).keeping { $0.z > 0 }
    let wall = box.keeping { $0.z == 5 }
    box.positions += wall.positions.map { $0 - [0, 0, 5] }
    box.normals += wall.normals.map { -$0 }
    XCTAssertLessThan(box.share(of: try normals(of: box)), 0.01)
  }

  func testBumpsDoNotHideADenseObjectFromOutside() throws {
    var bumpy = Clouds.sphere(300_000)
    bumpy.positions = bumpy.positions.map { point in
      let height: Float = sin(40 * point.x) * sin(40 * point.y) * sin(40 * point.z)
      return point * (1 + 0.02 * height)
    }
    XCTAssertGreaterThan(bumpy.share(of: try normals(of: bumpy)), 0.999)
  }

  func testFlatsFaceIntoTheirRoomsAndOutOfTheirFurniture() throws {
    for (seed, roomCount) in [(UInt64(1), 3), (2, 2), (3, 1)] {
      let flat = Clouds.flat(seed: seed, roomCount: roomCount)
      XCTAssertGreaterThan(flat.share(of: try normals(of: flat)), 0.98, "flat \(seed)")
      let roofless = flat.keeping { $0.y < 52 }
      XCTAssertGreaterThan(roofless.share(of: try normals(of: roofless)), 0.97, "roofless \(seed)")
    }
  }

  func testTheSideCanBeChosen() throws {
    let box = Clouds.box([20, 12, 30])
    XCTAssertEqual(box.share(of: try normals(of: box, NormalOptions(facing: .inward))), 0)
    let bare = box.keeping { $0.y > 0 }
    XCTAssertEqual(bare.share(of: try normals(of: bare, NormalOptions(facing: .outward))), 1)
    var square = Clouds.square(500)
    square.origin = [0, 4_000_000, 0]
    for (height, share) in [(4_000_001.0, Float(1)), (3_999_999, 0)] {
      let found = try normals(of: square, NormalOptions(facing: .toward([0, height, 0])))
      XCTAssertEqual(square.share(of: found, above: 0.999), share)
    }
  }

  func testNormalsAreAccurateThroughNoiseAndClumps() throws {
    let clumped = Clouds.sphere(4000).clumped(by: 12, jitter: Vector3(repeating: 1e-3))
    for cloud in [Clouds.sphere(5000), clumped] {
      XCTAssertGreaterThan(cloud.share(of: try normals(of: cloud), above: cos(0.1)), 0.97)
    }
    let noisy = Clouds.sphere(100_000, noise: 0.01)
    XCTAssertGreaterThan(noisy.share(of: try normals(of: noisy), above: cos(0.3)), 0.95)
  }

  func testRadiusAndCountBothLimitTheNeighbourhood() throws {
    let box = Clouds.box([20, 20, 20])
    let index = try XCTUnwrap(box.positions.firstIndex(of: Vector3(2.5, 0, 10.5)))
    func tilt(_ options: NormalOptions) throws -> Float {
      1 + (try normals(of: box, options)[index].y)
    }
    XCTAssertLessThan(try tilt(NormalOptions(neighbors: 9, radiusMeters: 8)), 1e-6)
    XCTAssertLessThan(try tilt(NormalOptions(neighbors: 150, radiusMeters: 2)), 1e-6)
    XCTAssertGreaterThan(try tilt(NormalOptions(neighbors: 150, radiusMeters: 8)), 0.02)
    // With no neighbour in reach, a point still gets the normal of its surroundings.
    XCTAssertLessThan(try tilt(NormalOptions(radiusMeters: 0.01)), 1e-3)
  }
}
