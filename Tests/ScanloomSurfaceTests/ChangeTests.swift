import ScanloomCore
import ScanloomSimulation
import ScanloomSurface
import TestSupport
import XCTest

final class ChangeTests: XCTestCase {
  /// A room 4 m by 3 m with a cube of 60 cm on its floor.
  private static func room(cubeAt corner: Vector3) -> PointCloud {
    let layout = FlatLayout(rooms: [.init(from: [0, 0], to: [4, 3])])
    let cube = Solid.box(from: corner, to: corner + 0.6, paint: .plain(.neutral))
    let scene = SimulatedScene(layout: layout, furnished: false).adding([cube])
    return Model.mesh(scene.surfaceMesh(spacingMeters: 0.1)).evenPoints(100_000)
  }

  private static let (earlier, later) = (room(cubeAt: [0.5, 0, 0.5]), room(cubeAt: [2.8, 0, 1.8]))

  func testAMovedCubeIsRemovedInOnePlaceAndAddedInAnother() throws {
    let changes = try ModelChanges(.cloud(Self.later), reference: .cloud(Self.earlier))
    XCTAssertEqual([changes.added.count, changes.removed.count], [1, 1])
    // Five faces of 0.36 m², less the foot of each side, which is near the floor.
    XCTAssertEqual(changes.addedSquareMeters, 1.7, accuracy: 0.2)
    XCTAssertEqual(changes.removedSquareMeters, 1.7, accuracy: 0.2)
    assertNear(try XCTUnwrap(changes.added.first).bounds.max, [3.4, 0.6, 2.4], within: 0.03)
    assertNear(try XCTUnwrap(changes.removed.first).bounds.max, [1.1, 0.6, 1.1], within: 0.03)
    let green = zip(changes.cloud.positions, changes.cloud.colors).filter {
      $1 == ModelChanges.addedColor
    }
    assertNear(Bounds(of: green.map(\.0)).center, [3.1, 0.3, 2.1], within: 0.05)
  }

  func testWhatOneScanMissedIsNotAChange() throws {
    let whole = Self.earlier
    let part = whole.selecting(whole.positions.indices.filter { whole.positions[$0].x < 3 })
    let changes = try ModelChanges(.cloud(part), reference: .cloud(whole))
    XCTAssertEqual(changes.added + changes.removed, [])
    XCTAssertEqual(changes.unseenByReferenceSquareMeters, 0, accuracy: 0.01)
    // An end wall, and a metre of the floor, the ceiling and two walls.
    XCTAssertEqual(changes.unseenByModelSquareMeters, 3 * 2.6 + 2 * (3 + 2.6), accuracy: 1.5)
  }

  func testModelsInDifferentFramesLookUnaligned() throws {
    func looksUnaligned(movedBy shift: Vector3) throws -> Bool {
      let moved = Self.later.transformed(by: Pose(translation: shift))
      return try ModelComparison(.cloud(moved), reference: .cloud(Self.earlier)).looksUnaligned
    }
    XCTAssertFalse(try looksUnaligned(movedBy: [0.01, 0.01, 0]))
    XCTAssertTrue(try looksUnaligned(movedBy: [1, 0, 0.5]))
  }
}
