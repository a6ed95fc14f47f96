import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import XCTest

/// What is in most photographs, and in all the near ones, but not in the mesh.
final class GhostTests: XCTestCase {
  private let gray = Paint.plain(RGBA(150, 150, 150))
  /// Ten frames from 2 m, then two from 3 m, of the foot of the wall z = 0.
  private let poses = (0..<12).map { frame -> Pose in
    let x: Float = frame < 10 ? 0.1 * Float(frame) - 0.45 : Float(frame) - 10.5
    return Pose(eye: [2 + x, 1.4, frame < 10 ? 2 : 3], target: [2, 0.6, 0])
  }

  /// The most that any part of the mesh differs from grey, in levels between two channels.
  private func worstTint(of mesh: Mesh, in scene: SimulatedScene, _ visitors: [Visitor]) throws
    -> [Float]
  {
    try [Realism.phone, .rawPhone].map { realism in
      let scan = SimulatedScan(
        scene, poses: poses, realism: realism, visitors: visitors, photographWidth: 256)
      let frames = scan.frames().withPoseErrors(radians: 0.004, meters: 0.004)
      let textured = try mesh.textured(
        from: FrameArray(frames), options: TextureOptions(maxTexels: 1 << 20))
      let colors = textured.probes(count: 60_000).map { textured.color(at: $0) }
      return colors.map { abs($0.x - $0.y) }.max() ?? .infinity
    }
  }

  func testSomeoneWhoStoodByTheWallLeavesNoTraceOnItOrOnTheFloor() throws {
    let scene = SimulatedScene(solids: [
      .box(from: [-1, -1, -1], to: [5, 3, 0], paint: gray),
      .box(from: [-1, -1, -1], to: [5, 0, 4], paint: gray),
    ])
    let mesh = Mesh.joining([
      .quad([1, 0, 0], [2, 0, 0], [0, 1.4, 0]), .quad([1, 0, 0], [0, 0, 0.9], [2, 0, 0]),
    ])
    for distance: Float in [0.13, 0.5] {
      let person = Visitor.person(at: [2, 0, distance], frames: 0..<10)
      let tints = try worstTint(of: mesh, in: scene, [person])
      XCTAssertLessThan(tints.max() ?? .infinity, 8, "\(distance) m from the wall: \(tints)")
    }
  }

  func testADoorThatWasOpenedLeavesNoTraceOnItsFrameOrTheFloor() throws {
    let layout = FlatLayout(
      rooms: [.init(from: [0, 0], to: [4, 4]), .init(from: [0, -1.62], to: [4, -0.12])],
      openings: [.door(at: [2, -0.06])])
    let scene = SimulatedScene(solids: [
      .box(from: [-1, 0, -0.12], to: [1.55, 3, 0], paint: gray),
      .box(from: [2.45, 0, -0.12], to: [5, 3, 0], paint: gray),
      .box(from: [-1, -1, -2], to: [5, 0, 4], paint: gray),
      .box(from: [-1, 0, -2], to: [5, 3, -0.8], paint: gray),
    ])
    let closed = Visitor.leaf(of: layout.doors[0], in: layout, opensAt: 10)[0]
    let mesh = Mesh.joining([
      .quad([1, 0, 0], [0.55, 0, 0], [0, 1.4, 0]),
      .quad([2.45, 0, 0], [0.55, 0, 0], [0, 1.4, 0]),
      .quad([1.55, 0, 0], [0, 0, -0.12], [0, 1.4, 0]),
      .quad([2.45, 0, -0.12], [0, 0, 0.12], [0, 1.4, 0]),
      .quad([1, 0, -0.8], [0, 0, 1.6], [2, 0, 0]), .quad([1, 0, -0.8], [2, 0, 0], [0, 1.4, 0]),
    ])
    let tints = try worstTint(of: mesh, in: scene, [closed])
    XCTAssertLessThan(tints.max() ?? .infinity, 8, "\(tints)")
  }
}
