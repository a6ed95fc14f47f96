import Scanloom
import ScanloomSimulation
import TestSupport
import XCTest

/// Vulkan's device, which is lost after some lists of commands.
private final class FailingDevice: GPUDevice {
  private final class Commands: GPUCommands {
    let (inner, listsLeft): (any GPUCommands, Locked<Int>)

    init(_ inner: any GPUCommands, listsLeft: Locked<Int>) {
      (self.inner, self.listsLeft) = (inner, listsLeft)
    }

    func start(_ record: (any GPUCommands) throws -> Void) throws {
      try listsLeft.withLock {
        guard $0 > 0 else { throw ScanloomError.gpu("the device was lost") }
        $0 -= 1
      }
      try inner.start(record)
    }

    func wait() throws { try inner.wait() }
    func zero(_ buffer: any GPUBuffer) { inner.zero(buffer) }

    func copy(
      _ from: any GPUBuffer, sourceOffset: Int, to: any GPUBuffer, targetOffset: Int, byteCount: Int
    ) {
      inner.copy(
        from, sourceOffset: sourceOffset, to: to, targetOffset: targetOffset, byteCount: byteCount)
    }

    func dispatch(
      _ kernel: any GPUKernel, buffers: [any GPUBuffer], words: KernelConstants, groups: SIMD3<Int>
    ) throws {
      try inner.dispatch(kernel, buffers: buffers, words: words, groups: groups)
    }
  }

  let inner: any GPUDevice
  let listsLeft: Locked<Int>
  let (name, maxBufferBytes, sharesMemory) = ("a failing GPU", 1 << 27, false)

  init(lists: Int) throws {
    do {
      (inner, listsLeft) = (try GPU.vulkan.start(allowsSoftware: true), Locked(lists))
    } catch  where ProcessInfo.processInfo.environment["CI"] == nil {
      throw XCTSkip("\(error)")
    }
  }

  func borrow(_ bytes: UnsafeRawBufferPointer) -> (buffer: any GPUBuffer, offset: Int)? { nil }
  func makeCommands() throws -> any GPUCommands {
    Commands(try inner.makeCommands(), listsLeft: listsLeft)
  }

  func makeBuffer(byteCount: Int, in place: BufferPlace) throws -> any GPUBuffer {
    try inner.makeBuffer(byteCount: byteCount, in: place)
  }

  func makeKernel(_ shader: Shader, bufferCount: Int) throws -> any GPUKernel {
    try inner.makeKernel(shader, bufferCount: bufferCount)
  }
}

final class HardwareTests: XCTestCase {
  /// On one thread, enough photographs to be worth a GPU.
  private let source = SimulatedScan(
    .wall(), poses: CameraPath.sweep(frameCount: 110), depthWidth: 32, photographWidth: 64)

  private func model(
    _ backend: Backend, on device: FailingDevice, threads: Int = 1, warnings: WarningLog
  ) throws -> Mesh {
    var options = ReconstructionOptions()
    (options.backend, options.refinement, options.fusion.voxelMeters) = (backend, .never, 0.05)
    (options.texture.maxTexels, options.texture.alignsPhotographs) = (1 << 14, false)
    let pipeline = Reconstructor(
      options, gpu: GPU(isTested: true) { _ in device }, reporter: warnings.reporter)
    return try withThreads(threads) {
      try pipeline.prepare(source, for: .texturedMesh).texturedMesh()
    }
  }

  func testTheCPUTakesOverWhereverAChosenGPUFails() throws {
    let (sound, quiet) = (try FailingDevice(lists: 1000), WarningLog())
    let expected = try model(.automatic, on: sound, warnings: quiet)
    let onCPU = try model(.cpu, on: sound, warnings: quiet)
    let lists = 1000 - sound.listsLeft.withLock { $0 }
    XCTAssertEqual(quiet.warnings, [])
    XCTAssertGreaterThan(lists, 20)
    for lost in Array(0..<12) + [16, lists / 2, lists - 1] {
      let log = WarningLog()
      let mesh = try model(.automatic, on: FailingDevice(lists: lost), warnings: log)
      XCTAssertEqual(
        log.warnings, ["the CPU took over from a failing GPU: the device was lost"], "\(lost)")
      // The guessed fringe depends on which of them fused.
      let gaps = [expected, onCPU].map { (mesh.bounds.size - $0.bounds.size).length }
      XCTAssertLessThan(gaps.min()!, 1e-4)
      XCTAssertNotNil(mesh.texture)
    }
  }

  func testADemandedGPUThatFailsIsAnError() throws {
    let device = try FailingDevice(lists: 3)
    XCTAssertThrowsError(try model(.gpu, on: device, warnings: WarningLog())) {
      XCTAssertEqual(($0 as? ScanloomError)?.kind, .deviceUnavailable)
    }
  }

  func testManyCoresLeaveTheGPUAlone() throws {
    let device = try FailingDevice(lists: 1000)
    _ = try model(.automatic, on: device, threads: 16, warnings: WarningLog())
    XCTAssertEqual(device.listsLeft.withLock { $0 }, 1000)
  }
}
