import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import TestSupport
import XCTest

final class PaintingTests: XCTestCase {
  private static let mottled = SimulatedScene.wall(paint: .mottled(blotchMeters: 0.06))
  private static let mottledFrames = sweep(mottled)
  private let red = Vector3(220, 30, 30)
  private let gray = Vector3(200, 200, 200)

  func testAWallOfTwoTrianglesGetsItsTrueColors() throws {
    let mesh = try Mesh.wall.textured(from: FrameArray(Self.mottledFrames))
    XCTAssertEqual(mesh.positions, Mesh.wall.positions)
    XCTAssertEqual(mesh.triangles, Mesh.wall.triangles)
    XCTAssertLessThan(mesh.colorError(against: Self.mottled), 2)
  }

  func testASphereGetsItsTrueColorsAcrossChartsAndPages() throws {
    let scene = SimulatedScene.sphere()
    let scan = SimulatedScan(
      scene, poses: CameraPath.orbit(), depthWidth: 128, photographWidth: 320)
    let mesh = try scene.surfaceMesh().textured(
      from: scan, options: TextureOptions(maxPageSide: 256))
    let pages = try XCTUnwrap(mesh.texture).pages
    XCTAssertGreaterThan(pages.count, 1)
    XCTAssertTrue(pages.allSatisfy { $0.width <= 256 && $0.height <= 256 })
    XCTAssertLessThan(mesh.colorError(against: scene), 3)
  }

  func testARedBoxLeavesNoRedOnTheWallDespitePoseErrors() throws {
    let whole = Mesh.joining([.wall, .cube(center: [0, 0, 0.5], side: 0.4)])
    let frames = sweep(.redBoxBeforeWall()).withPoseErrors(radians: 0.015, meters: 0.01)
    // With one photograph, part of the wall is never seen. Without the box, only depth betrays it.
    for (mesh, frames) in [(whole, frames), (whole, [frames[3]]), (Mesh.wall, frames)] {
      let textured = try mesh.textured(from: FrameArray(frames))
      let onWall = textured.probes(count: 20_000).filter { $0.point.z == 0 }
      XCTAssertLessThan(
        onWall.map { (textured.color(at: $0) - gray).length }.max()!, 8,
        "\(mesh.triangles.count) faces, \(frames.count) frames")
    }
  }

  func testABoxOfTinyFacesHidesWhatAPlainOneDoes() throws {
    let cube = Mesh.cube(center: [0, 0, 0.5], side: 0.4)
    let tiny = stride(from: 0, to: 24, by: 4).flatMap { first in
      let corner = cube.positions[first]
      let (along, across) = (
        (cube.positions[first + 1] - corner) / 30, (cube.positions[first + 3] - corner) / 30
      )
      return (0..<900).map {
        Mesh.quad(corner + along * Float($0 % 30) + across * Float($0 / 30), along, across)
      }
    }
    // Without depth readings, only the mesh tells what is hidden.
    var frame = sweep(.redBoxBeforeWall())[3]
    frame.depthMeters = frame.depthMeters.map { _ in 0 }
    let textured = try Mesh.joining([.wall] + tiny).textured(from: FrameArray([frame]))
    let onWall = textured.probes(count: 20_000).filter { $0.point.z == 0 }
    XCTAssertLessThan(onWall.map { (textured.color(at: $0) - gray).length }.max()!, 8)
  }

  func testTheUnseenBackOfABoxTakesTheBoxsColor() throws {
    let mesh = try Mesh.joining([.wall, .cube(center: [0, 0, 0.5], side: 0.4)])
      .textured(from: FrameArray(sweep(.redBoxBeforeWall())))
    let back = mesh.probes().filter { $0.normal.z < -0.9 }
    XCTAssertGreaterThan(back.count, 100)
    let errors = back.map { (mesh.color(at: $0) - red).length }
    XCTAssertLessThan(errors.reduce(0, +) / Float(errors.count), (gray - red).length / 10)
  }

  func testExposureVaryingByThirtyPercentLeavesNoStep() throws {
    var frames = sweep(.wall(paint: .plain(RGBA(170, 160, 150))))
    for index in frames.indices {
      let factor: Float = [0.7, 1.3, 1, 1.3, 0.7][index % 5]
      frames[index].color = frames[index].color?.map { RGBA(levels: $0.levels * factor) }
    }
    let mesh = try Mesh.quad([-1.7, -0.7, 0], [3.4, 0, 0], [0, 1.4, 0]).textured(
      from: FrameArray(frames))
    let levels = mesh.probes().map { mesh.color(at: $0).x }
    XCTAssertLessThanOrEqual(levels.max()! - levels.min()!, 3)
    XCTAssertEqual(levels[0], 170, accuracy: 12)
  }

  func testAlignmentUndoesPoseErrors() throws {
    let source = FrameArray(Self.mottledFrames.withPoseErrors(radians: 0.01, meters: 0.005))
    func error(aligning: Bool) throws -> Float {
      try Mesh.wall.textured(from: source, options: TextureOptions(alignsPhotographs: aligning))
        .colorError(against: Self.mottled)
    }
    XCTAssertLessThan(try error(aligning: true), try error(aligning: false) / 2)
  }

  func testSomethingInOnePhotographOnlyIsLeftOut() throws {
    var frames = Self.mottledFrames
    for y in 90..<150 {
      for x in 130..<190 { frames[4].color?[x, y] = RGBA(0, 255, 0) }
    }
    let mesh = try Mesh.wall.textured(from: FrameArray(frames))
    XCTAssertLessThan(mesh.colorError(against: Self.mottled), 3)
  }

  func testSharpPhotographsArePreferredToBlurredOnes() throws {
    let scene = SimulatedScene.wall(
      paint: .checker(RGBA(110, 110, 110), RGBA(150, 150, 150), cellMeters: 0.07))
    let sharp = sweep(scene)
    let smeared = sharp.map { frame in
      var (frame, image) = (frame, frame.color!)
      frame.color = Raster(width: image.width, height: image.height) { x, y in
        let run = (-3...3).map { image[(x + $0).clamped(to: 0...image.width - 1), y].levels }
        return RGBA(levels: run.reduce(.zero, +) / 7)
      }
      return frame
    }
    func error(_ frames: [Frame]) throws -> Float {
      try Mesh.wall.textured(from: FrameArray(frames)).colorError(against: scene)
    }
    let (best, worst) = (try error(sharp), try error(smeared))
    let mixed = try error(sharp.indices.map { $0 % 2 == 0 ? smeared[$0] : sharp[$0] })
    XCTAssertLessThan(mixed, best + (worst - best) / 8)
  }

  func testDistantPhotographsDoNotBlurWhatANearOneShows() throws {
    let scene = SimulatedScene.wall(
      paint: .checker(RGBA(40, 40, 40), RGBA(220, 220, 220), cellMeters: 0.12))
    let near = sweep(scene, frameCount: 1)
    let far = SimulatedScan(
      scene, poses: CameraPath.sweep(distance: 3.6, frameCount: 6), depthWidth: 128,
      photographWidth: 320
    ).frames().map { frame in
      // All are a little off in the same direction, so they agree with one another.
      var frame = frame
      frame.worldFromCamera.translation.x += 0.03
      return frame
    }
    func error(_ frames: [Frame]) throws -> Float {
      let options = TextureOptions(alignsPhotographs: false)
      return try Mesh.wall.textured(from: FrameArray(frames), options: options)
        .colorError(against: scene) { abs($0.point.x) < 0.6 }
    }
    let (best, worst, mixed) = (try error(near), try error(far), try error(near + far))
    XCTAssertLessThan(mixed, best + (worst - best) / 8)
  }

  func testTheResultIsTheSameOnAnyNumberOfThreads() throws {
    let mesh = Mesh.joining([.wall, .cube(center: [0, 0, 0.5], side: 0.4)])
    let source = FrameArray(Self.mottledFrames.withPoseErrors(radians: 0.005, meters: 0))
    XCTAssertTrue(
      try withThreads(1) { try mesh.textured(from: source) }
        == withThreads(5) { try mesh.textured(from: source) })
  }
}
