import ScanloomUI
import TestSupport
import XCTest

final class DrawingTests: XCTestCase {
  func testTheWorldFallsOnThePixelsThatSawItInEveryOrientation() {
    let camera = Intrinsics(fx: 210, fy: 190, cx: 120, cy: 99, width: 256, height: 192)
    let pose = Pose(eye: Vector3(1, 2, 3), target: Vector3(-2, 1, 0.5))
    let world = SIMD4(pose * camera.unproject(x: 60, y: 30, depthMeters: 2), 1)
    var picture = Raster(width: 256, height: 192, repeating: RGBA.neutral)
    picture[60, 30] = RGBA(255, 0, 0)
    for turns in 0..<4 {
      // The upright picture is doubled, and loses 42 pixels at its left and right.
      let upright = picture.turned(quarters: turns)
      let size = SIMD2(Float(2 * upright.width - 84), Float(2 * upright.height))
      let red = upright.pixels.firstIndex(of: RGBA(255, 0, 0))!
      let p = Projection(camera: camera, worldFromCamera: pose, quarterTurns: turns, viewSize: size)
      let clip =
        SIMD3((p.x * world).sum(), (p.y * world).sum(), (p.z * world).sum()) / (p.w * world).sum()
      XCTAssertEqual(
        size.x / 2 * (1 + clip.x), Float(2 * (red % upright.width) + 1 - 42), accuracy: 0.01)
      XCTAssertEqual(
        size.y / 2 * (1 - clip.y), Float(2 * (red / upright.width) + 1), accuracy: 0.01)
      XCTAssertEqual(clip.z, 0.975, accuracy: 1e-5)
      let place = SIMD4(clip.x, clip.y, 1, 0)
      assertNear([(p.column * place).sum(), (p.row * place).sum(), 0], [60, 30, 0], within: 0.01)
    }
  }

  func testLayoutsAreThoseOfTheShaders() {
    XCTAssertEqual(MemoryLayout<Corner>.stride, 16)
    XCTAssertEqual(MemoryLayout<Projection>.stride, 112)
    XCTAssertEqual(MemoryLayout<Projection>.offset(of: \.pointPixels), 104)
  }

  @MainActor func testSurfaceIsAmberUntilAPhotographShowsIt() async throws {
    let rig = Rig(in: try temporaryFolder())
    func wall(at x: Float, _ color: RGBA?) -> Frame {
      Frame(
        depthMeters: Raster(width: 64, height: 48, repeating: 1),
        color: color.map { Raster(width: 64, height: 48, repeating: $0) },
        intrinsics: Intrinsics(fx: 64, fy: 64, cx: 31.5, cy: 23.5, width: 64, height: 48),
        worldFromCamera: Pose(translation: [x, 0, 0]))
    }
    func amberPlaces() -> Set<Int> {
      let corners = rig.scanner.mesh.chunks.values.flatMap(\.corners)
      return Set(
        corners.filter { Int($0.color.r) > Int($0.color.b) + 100 }.map { Int($0.x.rounded()) })
    }
    rig.scanner.start()
    try await rig.play([wall(at: 0, .neutral), wall(at: 3, nil), wall(at: 3, nil)])
    await eventually { abs(rig.scanner.mesh.photographedShare - 0.5) < 0.1 }
    XCTAssertTrue(amberPlaces().contains(3) && !amberPlaces().contains(0))
    try await rig.play([wall(at: 3, .neutral), wall(at: 3, .neutral)])
    await eventually { rig.scanner.mesh.photographedShare > 0.97 }
  }

  @MainActor func testEachSettingChangesTheNextFrameOnTheCPUAndTheGPU() async throws {
    let frame = Frame(
      depthMeters: Raster(width: 32, height: 24, repeating: 2),
      confidence: Raster(width: 32, height: 24) { _, y in y < 6 ? .medium : .high },
      color: Raster(width: 128, height: 96, repeating: RGBA(128, 128, 128)),
      intrinsics: Intrinsics(fx: 32, fy: 32, cx: 15.5, cy: 11.5, width: 32, height: 24))
    for gpu in [nil, GPU.vulkan] {
      let (camera, hasGPU) = (ReplayedCamera(), (try? gpu?.check()) != nil)
      let viewfinder = Viewfinder(camera: camera, gpu: gpu)
      viewfinder.open()
      await eventually { viewfinder.usesGPU == hasGPU }
      var seconds = 0.0
      func shown(_ change: (inout ViewfinderSettings) -> Void) async throws -> ViewfinderFrame {
        change(&viewfinder.settings)
        seconds += 1
        try camera.play(frame, seconds: seconds)
        await viewfinder.catchUp()
        await eventually { viewfinder.frame?.timeSeconds == seconds }
        return try XCTUnwrap(viewfinder.frame)
      }
      let rosy = try await shown { ($0.filter, $0.mix) = (.rosy, 0.5) }
      XCTAssertEqual(rosy.picture[64, 48], RGBA(128, 64, 128))
      let gray = try await shown { ($0.filter, $0.mix) = (.grayDepth, 1) }
      XCTAssertEqual(
        [gray.picture[64, 0], gray.picture[64, 48]], [RGBA(0, 0, 0), RGBA(102, 102, 102)])
      let high = try await shown { $0.showsCloud = true }
      XCTAssertEqual(high.cloud?.count, 32 * 18)
      XCTAssertEqual(high.confidencePicture?[0, 0], RGBA(0, 255, 0))
      let dense = try await shown { ($0.minConfidence, $0.upsampling) = (.medium, 4) }
      XCTAssertEqual(dense.cloud?.count { abs($0.z - 2) < 0.001 }, 128 * 96)
      XCTAssertEqual(dense.depthPicture?.width, 128)
      // The cloud sways about its middle, so a nearer point moves across the screen.
      let places = [high, dense].map { shown in
        let p = shown.projection(quarterTurns: 0, viewSize: SIMD2(128, 96))
        return [Float(1), 2].map { (p.x * SIMD4(0, 0, $0, 1)).sum() }
      }
      XCTAssertGreaterThan(abs(places[0][0] - places[1][0]), 0.1)
      XCTAssertEqual(places[0][1], places[1][1], accuracy: 0.001)
    }
  }

  func testAMeshIsSplitByPageAndAtSeams() throws {
    var mesh = Mesh(
      positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]],
      triangles: [[0, 1, 2], [2, 1, 3], [0, 1, 3]])
    mesh.texture = MeshTexture(
      pages: [Raster(width: 1, height: 1, repeating: .neutral)],
      cornerUVs: [
        [0, 0], [1, 0], [0, 0.25], [0, 0.25], [0.5, 0], [1, 1], [0, 0], [0, 0], [0, 0],
      ],
      trianglePages: [0, 0, -1])
    let parts = try mesh.parts()
    XCTAssertEqual(parts.map(\.indices), [[0, 1, 2], [0, 1, 2, 2, 3, 4]])
    XCTAssertEqual(parts.map(\.uvs), [[], [[0, 1], [1, 1], [0, 0.75], [0.5, 1], [1, 0]]])
    XCTAssertEqual(parts[1].positions[3], [1, 0, 0])
    XCTAssertEqual(parts[1].normals[3], [0, 0, 1])
  }

  func testAnOrbitKeepsItsDistanceAndNeverTurnsOver() {
    let bounds = Bounds(min: [0, 0, 0], max: [2, 4, 4])
    func offset(_ orbit: Orbit) -> Vector3 { orbit.eye(lookingAt: bounds) - bounds.center }
    let (start, steep) = (offset(Orbit()), offset(Orbit().dragged(byPoints: [0, 1e5])))
    XCTAssertEqual(steep.length, start.length, accuracy: 1e-3)
    XCTAssertTrue(steep.y > start.y && steep.x > 0 && steep.z > 0)
    assertNear(offset(Orbit().magnified(by: 2)), start / 2, within: 1e-4)
  }

  func testAPoseComesBackFromSimd() {
    let pose = Pose(eye: [1, 2, 3], target: [0, 1, -1])
    XCTAssertEqual(simd_float4x4(pose).columns.3, SIMD4(1, 2, 3, 1))
    XCTAssertEqual(Pose(simd_float4x4(pose)), pose)
  }
}
