import ScanloomEngine
import ScanloomSimulation
import ScanloomVulkan
import TestSupport
import XCTest

/// What every back end must do. It runs here on the CPU, and in `GPUBackendTests` on Vulkan.
class BackendTests: XCTestCase {
  /// More than one batch, with noise, flying pixels and frames without a photograph.
  fileprivate static let roomFrames = Array(
    SimulatedScan(.demoRoom(), realism: .phone, depthWidth: 100, photographInterval: 2).firstFrames(
      40))

  func makeBackend() throws -> any FusionBackend { CPUBackend() }

  func fuse(
    _ frames: [Frame], voxelMeters: Float = 0.02, limits: DepthLimits = DepthLimits()
  ) throws -> TSDFVolume {
    let model = try FusionModel(voxelMeters: voxelMeters, limits: limits)
    let volume = TSDFVolume(model: model, backend: try makeBackend())
    for frame in frames { try volume.integrate(frame) }
    return volume
  }

  func testVoxelsAgreeWithTheScalarReference() throws {
    let cases: [(voxelMeters: Float, frameCount: Int, limits: DepthLimits)] = [
      (0.02, 40, DepthLimits()), (0.05, 40, DepthLimits(minConfidence: .low, maxDepthMeters: 3)),
      (0.005, 2, DepthLimits()),
    ]
    for (voxelMeters, frameCount, limits) in cases {
      let frames = try Self.roomFrames.prefix(frameCount).map { try $0.readyForFusion() }
      let volume = try fuse(frames, voxelMeters: voxelMeters, limits: limits)
      let result = ReferenceVolume(model: volume.model, frames: frames)
        .disagreement(with: try volume.field())
      XCTAssertGreaterThan(result.observed, 10_000)
      XCTAssertLessThan(result.distance, 0.004, "at \(voxelMeters) m")
      XCTAssertLessThan(result.color, 0.004, "at \(voxelMeters) m")
    }
  }

  func testSphereIsClosedOutwardAndTrue() throws {
    let center = Vector3(-0.13, 0.21, 0.07)
    let scene = SimulatedScene(solids: [
      .sphere(center: center, radius: 0.5, paint: .plain(RGBA(200, 40, 90)))
    ])
    let poses = (0..<26).map { index -> Pose in
      let height: Float = 1 - (Float(index) + 0.5) / 13
      let (ring, angle) = ((1 - height * height).squareRoot(), Float(index) * 2.4)
      return Pose(
        eye: center + 1.5 * Vector3(ring * cos(angle), height, ring * sin(angle)), target: center)
    }
    let mesh = try fuse(SimulatedScan(scene, poses: poses).frames(photographs: .depth)).mesh()

    var directedEdges = Set<SIMD2<UInt32>>()
    for face in mesh.triangles {
      directedEdges.formUnion([SIMD2(face.x, face.y), SIMD2(face.y, face.z), SIMD2(face.z, face.x)])
    }
    XCTAssertEqual(directedEdges.count, 3 * mesh.triangles.count)
    XCTAssertTrue(directedEdges.allSatisfy { directedEdges.contains(SIMD2($0.y, $0.x)) })
    XCTAssertEqual(mesh.positions.count - mesh.triangles.count / 2, 2, "Euler's formula")
    XCTAssertLessThan(scene.meanDistance(to: mesh.positions), 0.0005)
    let facing = zip(mesh.positions, mesh.normals).map { ($0 - center).normalized.dot($1) }
    XCTAssertGreaterThan(facing.min() ?? 0, 0.95)
    let colorErrors = mesh.colors.map { ($0.levels - Vector3(200, 40, 90)).length }
    XCTAssertLessThan(colorErrors.max() ?? 255, 3)
  }

  func testOneFrameOfASlantedWallGivesAFlatWholeMesh() throws {
    let pose = Pose(eye: Vector3(0.8, 0.2, 1), target: Vector3(0.2, 0, 0))
    let frames = SimulatedScan(.wall(), poses: [pose]).frames(photographs: .omitted)
    let mesh = try fuse(frames, voxelMeters: 0.01).mesh()
    XCTAssertGreaterThan(mesh.triangles.count, 20_000)
    XCTAssertLessThan(mesh.positions.map { abs($0.z) }.max() ?? 1, 0.001)
    XCTAssertTrue(mesh.triangles.allSatisfy { mesh.areaNormal(of: $0).z > 0 })
    XCTAssertEqual(mesh.colors, [])
  }

  func testFlyingPixelsLeaveNoSkirt() throws {
    let scene = SimulatedScene.redBoxBeforeWall()
    var frames = SimulatedScan(scene, poses: CameraPath.sweep(), realism: Realism(blursEdges: true))
      .frames(photographs: .omitted)
    for index in frames.indices { frames[index].confidence = nil }
    let mesh = try fuse(frames, voxelMeters: 0.01).mesh()
    // The flying pixels themselves lie up to 15 cm from both surfaces.
    XCTAssertLessThan(mesh.positions.map(scene.distance).max() ?? 1, 0.04)
  }

  func testNearerAndSurerReadingsCountForMore() throws {
    let limits = DepthLimits(minConfidence: .low)
    var unsure = flatFrame(depthMeters: 1.01)
    unsure.confidence = unsure.depthMeters.map { _ in .low }
    let far = flatFrame(depthMeters: 2.41, cameraZ: -1.4)
    for (other, share) in [(unsure, Float(0.2 / 1.2)), (far, 1 / (1 + 2.41 * 2.41))] {
      let mesh = try fuse([flatFrame(depthMeters: 1), other], limits: limits).mesh()
      let middle = try XCTUnwrap(mesh.positions.first { abs($0.x) < 0.02 && abs($0.y) < 0.02 })
      XCTAssertEqual(middle.z, 1 + 0.01 * share, accuracy: 0.0001)
    }
  }

  func testUnphotographedSurfaceIsNeutralAndDoesNotDarkenTheRest() throws {
    var photographed = flatFrame(depthMeters: 1)
    photographed.color = Raster(width: 8, height: 6, repeating: RGBA(250, 200, 10))
    var aside = flatFrame(depthMeters: 1)
    aside.worldFromCamera.translation.x = 0.6
    let mesh = try fuse([aside, photographed, flatFrame(depthMeters: 1)]).mesh()
    XCTAssertEqual(Set(mesh.colors), [RGBA(250, 200, 10), .neutral])
    XCTAssertTrue(zip(mesh.positions, mesh.colors).allSatisfy { $0.x < 0.6 || $1 == .neutral })
  }

  func testColourCanBeginAfterGeometryAlone() throws {
    var aside = flatFrame(depthMeters: 1)
    aside.worldFromCamera.translation.x = 0.6
    let volume = try fuse([aside])
    XCTAssertEqual(try volume.field().mesh().colors, [])
    var photographed = flatFrame(depthMeters: 1)
    photographed.color = Raster(width: 8, height: 6, repeating: RGBA(250, 200, 10))
    try volume.integrate(photographed)
    XCTAssertEqual(Set(try volume.field().mesh().colors), [RGBA(250, 200, 10), .neutral])
  }

  func testSpeckleIsRemoved() throws {
    var frame = flatFrame(depthMeters: 2)
    for index in 0..<25 { frame.depthMeters[30 + index % 5, 20 + index / 5] = 1 }
    let volume = try fuse([frame])
    XCTAssertLessThan(try volume.field().mesh().bounds.min.z, 1.1)
    XCTAssertGreaterThan(try volume.mesh().bounds.min.z, 1.99)
  }

  func testAbsurdDepthIsIgnored() throws {
    var frame = flatFrame(depthMeters: 1)
    let absurd: [Float] = [.nan, .infinity, -.infinity, -1, 1e30, .leastNonzeroMagnitude, 900]
    for index in 0..<64 * 20 { frame.depthMeters.pixels[index] = absurd[index / 9 % absurd.count] }
    let mesh = try fuse([frame], limits: DepthLimits(maxDepthMeters: .infinity)).mesh()
    XCTAssertGreaterThan(mesh.triangles.count, 1000)
    XCTAssertTrue(mesh.positions.allSatisfy { abs($0.z - 1) < 0.001 })
  }

  func testFramesFarApartAndOfOtherSizesAreAllFused() throws {
    let frames = [
      flatFrame(depthMeters: 1), flatFrame(depthMeters: 1, cameraZ: 3000),
      flatFrame(depthMeters: 1, cameraZ: 3002, width: 37),
      flatFrame(depthMeters: 1, cameraZ: -500, width: 1500),
    ]
    let walls = Set(try fuse(frames).mesh().positions.map { ($0.z * 100).rounded() })
    XCTAssertEqual(walls, [100, 300_100, 300_300, -49_900])
  }

  func testAMeshTakenMidwayChangesNothing() throws {
    let frames = (0..<100).map { flatFrame(depthMeters: 1, cameraZ: Float($0 / 10) / 4) }
    let interrupted = try fuse(Array(frames[..<32]))
    XCTAssertEqual(try interrupted.mesh().bounds.max.z, 1.75, accuracy: 0.001)
    for frame in frames[32...] { try interrupted.integrate(frame) }
    let mesh = try interrupted.mesh()
    XCTAssertEqual(Set(mesh.positions.map { ($0.z * 100).rounded() }).count, 10)
    XCTAssertTrue(try mesh == fuse(frames).mesh())
  }

  func testMeshDoesNotDependOnThreads() throws {
    let meshes = try [1, 3].map { count in
      try withThreads(count) { try fuse(Self.roomFrames).mesh() }
    }
    XCTAssertFalse(meshes[0].triangles.isEmpty)
    XCTAssertTrue(meshes[0] == meshes[1])
  }
}

final class GPUBackendTests: BackendTests {
  override func makeBackend() throws -> any FusionBackend {
    // So small that the tests cross pages and overflow the table.
    var sizes = GPUFusionSizes()
    (sizes.blocksPerPage, sizes.tableBits) = (512, 10)
    do {
      return try GPUBackend(GPU.vulkan.start(allowsSoftware: true), sizes: sizes)
    } catch  where ProcessInfo.processInfo.environment["CI"] == nil {
      throw XCTSkip("\(error)")
    }
  }

  func testExtractionMatchesTheCPUsOnTheSameVoxels() throws {
    var frames = Array(Self.roomFrames.prefix(12))
    frames.append(flatFrame(depthMeters: 1, cameraZ: -40))
    let volume = try fuse(frames)
    let expected = try volume.field().mesh()
    let actual = try XCTUnwrap(volume.backend.mesh(of: volume.blocks, voxelMeters: 0.02))
    XCTAssertGreaterThan(volume.blocks.count, 512, "the surface crosses pages")
    XCTAssertTrue(actual.triangles == expected.triangles)
    XCTAssertEqual(actual.colors.count, expected.positions.count)
    XCTAssertTrue(expected.colors.contains(.neutral))
    XCTAssertLessThan(
      zip(actual.positions, expected.positions).map { ($0 - $1).length }.max()!, 1e-5)
    XCTAssertLessThan(
      zip(actual.colors, expected.colors).map { ($0.levels - $1.levels).length }.max()!, 1.8)
  }

  func testMeshMatchesTheCPUs() throws {
    let frames = SimulatedScan(.sphere(), poses: CameraPath.orbit()).frames(photographs: .depth)
    let volume = try fuse(frames)
    let onCPU = try TSDFVolume()
    try frames.forEach(onCPU.integrate)
    let (actual, expected) = (try volume.mesh(), try onCPU.mesh())
    XCTAssertFalse(volume.backend is CPUBackend)
    XCTAssertEqual(Double(actual.triangles.count), Double(expected.triangles.count), accuracy: 20)
    let tree = TriangleTree(expected)
    XCTAssertLessThan(actual.positions.count { tree.nearest(to: $0, within: 0.0002) == nil }, 20)
  }
}
