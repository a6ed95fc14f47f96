import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

/// Plans of simulated recordings, which know what was seen through and where the camera was.
final class RecordedPlanTests: XCTestCase {
  private static let layout = FlatLayout(
    rooms: [.init(from: [0, 0], to: [4.2, 3.4]), .init(from: [4.32, 0], to: [7.3, 3.4])],
    openings: [.door(at: [4.26, 1]), .window(at: [2, 0])])

  private func frames(of scene: SimulatedScene, poses: [Pose]? = nil, realism: Realism = .rawPhone)
    -> [Frame]
  {
    SimulatedScan(scene, poses: poses, realism: realism, depthWidth: 160, photographInterval: 0)
      .frames()
  }

  private func plan(of frames: [Frame]) throws -> FloorPlan {
    var options = ReconstructionOptions()
    options.refinement = .never
    return try Reconstructor(options, gpu: nil).prepare(FrameArray(frames)).floorPlan()
  }

  func testGeneratedFlatsWithARealSensorsFaults() throws {
    for seed: UInt64 in [1, 2] {
      let scene = SimulatedScene.generatedFlat(seed: seed)
      // Depth that is invented in the glass can stay at a window's edge, and narrow it.
      assertMatches(
        try plan(of: frames(of: scene)), scene.layout!, cornerMeters: 0.02,
        windowNarrowingMeters: 0.06)
    }
  }

  func testATwoStoreyHouseWithARealSensorsFaults() throws {
    let rise: Float = 2.85
    let steps = (1...12).map { step in
      let (x, top) = (0.4 + 0.26 * Float(step), rise * Float(step) / 15)
      return Solid.box(
        from: [x, top - 0.19, 2.2], to: [x + 0.26, top, 3], paint: .plain(.neutral))
    }
    let below = frames(of: SimulatedScene(layout: Self.layout, furnished: false).adding(steps))
    let above = frames(of: SimulatedScene(layout: Self.layout, seed: 1)).map { frame in
      var lifted = frame
      lifted.number += below.count
      lifted.worldFromCamera.translation.y += rise
      return lifted
    }
    let plan = try plan(of: below + above)
    XCTAssertEqual(plan.storeys.count, 2)
    XCTAssertEqual(plan.storeys.last?.floorLevelMeters ?? 0, Double(rise), accuracy: 0.02)
    for storey in plan.storeys.indices {
      assertMatches(plan, Self.layout, storey: storey, cornerMeters: 0.02)
    }
    XCTAssertEqual(plan.stairs.map(\.storey), [0])
  }

  func testARoomThatWasOnlyLookedIntoIsNotCounted() throws {
    let scene = SimulatedScene(layout: Self.layout, furnished: false)
    let poses = CameraPath.handHeld(through: scene).filter { $0.translation.x < 3.9 }
    let plan = try plan(of: frames(of: scene, poses: poses, realism: .phone))
    XCTAssertEqual(plan.areaSquareMeters, 4.2 * 3.4, accuracy: 0.1)
    XCTAssertEqual(plan.doors.map(\.rooms), [[0]])
  }

  func testAPatchOfWallThatNoFrameMeasuredIsNoDoor() throws {
    let whole = frames(of: SimulatedScene(layout: Self.layout, furnished: false), realism: .phone)
    let patchy = whole.map { frame in
      var frame = frame
      let depth = frame.depthMeters
      frame.depthMeters = Raster(width: depth.width, height: depth.height) { x, y in
        let local = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depth[x, y])
        let point = frame.worldFromCamera * local
        let isMissed = abs(point.x - 4.2) < 0.05 && abs(point.z - 2.5) < 0.45 && point.y < 2.05
        return isMissed ? 0 : depth[x, y]
      }
      return frame
    }
    XCTAssertEqual(try plan(of: patchy).doors.map { ($0.start.y + $0.end.y).rounded() }, [2])
  }
}
