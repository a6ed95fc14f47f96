import ScanloomCore
import ScanloomImaging
import ScanloomLive
import ScanloomMetal
import ScanloomSimulation
import TestSupport
import XCTest

/// The Metal adapter, through a stand-in that runs its calls on Vulkan.
final class MetalTests: XCTestCase {
  private static let frames = SimulatedScan(
    .redBoxBeforeWall(), poses: CameraPath.sweep(), depthWidth: 96, photographWidth: 96
  ).frames()

  /// Unlike `GPU.metal`, it has not passed its check yet.
  private var gpu: GPU { GPU(isTested: false) { _ in try MetalDevice() } }

  override func setUpWithError() throws {
    PhoneGPU.current.withLock { $0 = PhoneGPU() }
    try XCTSkipIf(
      MTLCreateSystemDefaultDevice() == nil && ProcessInfo.processInfo.environment["CI"] == nil,
      "there is no Vulkan device")
  }

  func testTheCheckPassesAndNoticesEachBrokenKernel() throws {
    XCTAssertEqual(try GPU.metal.check(), "Metal's stand-in")
    let files = try FileManager.default.contentsOfDirectory(
      atPath: repositoryRoot.path + "/Shaders")
    XCTAssertEqual(
      PhoneGPU.kernels.map { $0.name + ".comp" }, files.filter { $0.hasSuffix(".comp") }.sorted())
    for kernel in PhoneGPU.kernels {
      PhoneGPU.current.withLock { $0.brokenKernel = kernel.name }
      XCTAssertThrowsError(try gpu.check(), kernel.name) {
        XCTAssertTrue("\($0)".contains("give different results"), "\(kernel.name): \($0)")
      }
    }
  }

  func testACamerasPaddedPlanesAreReadWhereTheyLie() throws {
    let imaging = try GPUImaging(.metal)
    var random = SeededRandom(seed: 3)
    let (width, height, bytesPerRow) = (1001, 600, 1088)
    let bytes = (0..<2 * height * bytesPerRow).map { _ in UInt8(truncatingIfNeeded: random.next()) }
    try bytes.withUnsafeBytes { bytes in
      let second = UnsafeRawBufferPointer(rebasing: bytes[(height * bytesPerRow + 64)...])
      let image = try YCbCrImage(
        luma: PixelRows(bytes, width: width, height: height, bytesPerRow: bytesPerRow),
        chroma: PixelRows(second, width: 501, height: 300, bytesPerRow: bytesPerRow),
        encoding: .arKit)
      XCTAssertTrue(
        try imaging.photograph(of: image, width: width, height: height) == image.photograph())
      XCTAssertGreaterThan(PhoneGPU.current.withLock { $0.borrowedBytes }, width * height * 3 / 2)
      let bgra = try PixelRows<BGRA>(second, width: 250, height: 400, bytesPerRow: bytesPerRow)
      XCTAssertTrue(
        try imaging.photograph(of: bgra, width: 250, height: 400)
          == BGRAConversion(width: 250, height: 400).apply(to: bgra, pool: nil))
    }
  }

  func testALiveScanIsTheCPUsAlsoWhenItCoarsens() async throws {
    for coarsens in [false, true] {
      let change: (Int, ScanSession) -> Void = { index, session in
        if coarsens, index == 5 { for _ in 0..<3 { session.reduceMemory() } }
      }
      let actual = try await scan(on: .metal, before: change)
      XCTAssertEqual(actual.status.gpuName, "Metal's stand-in")
      XCTAssertEqual(actual.status.warnings, [])
      XCTAssertEqual(actual.status.voxelMeters > 0.02, coarsens)
      assertSameSurface(actual, try await scan(on: nil, before: change))
    }
  }

  func testAScanGoesOnOnTheCPUWhenTheGPUFailsAtAnyMoment() async throws {
    let expected = try await scan(on: nil)
    for moment in [0, 1, 5, Self.frames.count] {
      PhoneGPU.current.withLock { $0 = PhoneGPU() }
      let actual = try await scan(on: .metal) { index, _ in
        if index == moment { PhoneGPU.current.withLock { $0.isInBackground = true } }
      }
      XCTAssertNil(actual.status.gpuName)
      XCTAssertEqual(actual.status.warnings.map(\.kind), [.gpuUnused], "at \(moment)")
      XCTAssertEqual(actual.status.notices, [])
      assertSameSurface(actual, expected)
    }
  }

  func testAWrongGPUIsNotUsedAndTheSessionSaysSo() async throws {
    PhoneGPU.current.withLock { $0.brokenKernel = "updateVoxels" }
    let (actual, expected) = (try await scan(on: gpu), try await scan(on: nil))
    XCTAssertEqual(
      actual.status.warnings.map(\.description),
      ["Metal's stand-in and the CPU give different results in fusion, so the CPU is used"])
    XCTAssertTrue(actual.mesh == expected.mesh)
  }

  /// `before` is called ahead of each frame, and of finishing.
  private func scan(on gpu: GPU?, before: (Int, ScanSession) -> Void = { _, _ in }) async throws
    -> Scan
  {
    // Filling holes would magnify what rounding does at a border.
    var options = ScanOptions()
    options.keepsEverything = true
    let session = try ScanSession(options: options, gpu: gpu)
    let updates = session.updates()
    try session.start()
    for (index, frame) in Self.frames.enumerated() {
      before(index, session)
      try session.submit(frame)
      try session.pause()
      try session.start()
      await session.catchUp()
    }
    before(Self.frames.count, session)
    defer { withExtendedLifetime(updates) {} }
    return try await session.finish()
  }

  private func assertSameSurface(_ actual: Scan, _ expected: Scan, line: UInt = #line) {
    XCTAssertEqual(actual.status.frames, expected.status.frames, line: line)
    let (count, tree) = (expected.mesh.positions.count, TriangleTree(expected.mesh))
    XCTAssertGreaterThan(count, 200, line: line)
    XCTAssertEqual(actual.mesh.positions.count, count, accuracy: count / 100, line: line)
    let strays = actual.mesh.positions.count { tree.nearest(to: $0, within: 0.001) == nil }
    XCTAssertLessThanOrEqual(strays, count / 100, line: line)
  }
}
