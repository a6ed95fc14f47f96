import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import XCTest

/// A walk down a plain corridor, whose signs are only ever seen at a slant.
final class AlignmentTests: XCTestCase {
  private static let scene: SimulatedScene = {
    let (white, dark) = (Paint.plain(RGBA(220, 220, 220)), Paint.plain(RGBA(40, 40, 40)))
    var solids: [Solid] = [
      .box(from: [-2, -2, -1], to: [-1, 2, 20], paint: white),
      .box(from: [1, -2, -1], to: [2, 2, 20], paint: white),
      .box(from: [-2, -2, -1], to: [2, -1, 20], paint: white),
    ]
    for step in 0..<10 {
      let (z, side): (Float, Float) = (2 + 0.7 * Float(step), step % 2 == 0 ? 1 : -1)
      solids.append(
        .box(from: [side * 0.9999, -0.2, z], to: [side * 1.1, 0, z + 0.3], paint: dark))
      solids.append(.box(from: [-0.2, -1.1, z], to: [0.2, -0.9999, z + 0.25], paint: dark))
    }
    return SimulatedScene(solids: solids)
  }()

  private static let frames = SimulatedScan(
    scene,
    poses: (0..<14).map {
      Pose(eye: [0, 0, 0.4 * Float($0)], target: [0, -1, 0.4 * Float($0) + 5])
    },
    depthWidth: 128, photographWidth: 480
  ).frames()

  private let corridor = Mesh.joining([
    .quad([-1, -1, 2], [0, 1.3, 0], [0, 0, 7]), .quad([1, -1, 2], [0, 0, 7], [0, 1.3, 0]),
    .quad([-1, -1, 2], [0, 0, 7], [2, 0, 0]),
  ])

  /// Up to 6.5 m, the share that is neither sign nor wall, and the error in levels.
  private func measured(moving error: (_ frame: Int) -> Vector3) throws -> (
    smeared: Float, error: Float
  ) {
    var frames = Self.frames
    for index in frames.indices { frames[index].worldFromCamera.translation += error(index) }
    let mesh = try corridor.textured(
      from: FrameArray(frames), options: TextureOptions(maxTexels: 1 << 21))
    let levels = mesh.probes(count: 60_000).filter { $0.point.z < 6.5 }.map { mesh.color(at: $0).y }
    return (
      Float(levels.count { $0 > 60 && $0 < 200 }) / Float(levels.count),
      mesh.colorError(against: Self.scene) { $0.point.z < 6.5 }
    )
  }

  func testSignsStaySingleWhenCamerasAreMisplaced() throws {
    let exact = try measured { _ in .zero }
    let shaken = try measured {
      Vector3(sin(2.1 * Float($0)), cos(2.6 * Float($0)), sin(1.3 * Float($0))) * 0.015
    }
    // Warps alone leave 1.6 times as much smeared.
    XCTAssertLessThan(shaken.smeared, 1.25 * exact.smeared)
    XCTAssertLessThan(shaken.error, 9, "the signs are in their places")
  }
}
