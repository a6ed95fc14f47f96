import ScanloomCore

/// A command buffer for each run, and an encoder for each step. Metal orders the steps by the
/// buffers that they use, and keeps those alive.
final class MetalCommands: GPUCommands {
  private let queue: any MTLCommandQueue
  private var recording, running: (any MTLCommandBuffer)?

  init(_ queue: any MTLCommandQueue) { self.queue = queue }

  deinit { running?.waitUntilCompleted() }

  func start(_ record: (any GPUCommands) throws -> Void) throws {
    try wait()
    // A long job never returns to a run loop, which would release Metal's objects.
    try autoreleasepool {
      recording = queue.makeCommandBuffer()
      defer { recording = nil }
      try record(self)
      running = try required(recording, to: "start work")
      running?.commit()
    }
  }

  func wait() throws {
    guard let commands = running.take() else { return }
    commands.waitUntilCompleted()
    if let error = commands.error { try explaining("finish its work") { throw error } }
  }

  func copy(
    _ source: any GPUBuffer, sourceOffset: Int, to target: any GPUBuffer, targetOffset: Int,
    byteCount: Int
  ) {
    blit {
      $0.copy(
        from: source.metal, sourceOffset: sourceOffset, to: target.metal,
        destinationOffset: targetOffset, size: byteCount)
    }
  }

  func zero(_ buffer: any GPUBuffer) {
    blit { $0.fill(buffer: buffer.metal, range: 0..<buffer.byteCount, value: 0) }
  }

  func dispatch(
    _ kernel: any GPUKernel, buffers: [any GPUBuffer], words: KernelConstants, groups: SIMD3<Int>
  ) throws {
    let kernel = unsafeDowncast(kernel as AnyObject, to: MetalKernel.self)
    let encoder = try required(recording?.makeComputeCommandEncoder(), to: "start work")
    encoder.setComputePipelineState(kernel.pipeline)
    for (index, buffer) in buffers.enumerated() {
      encoder.setBuffer(buffer.metal, offset: 0, index: index)
    }
    withUnsafePointer(to: words) {
      encoder.setBytes(
        $0, length: MemoryLayout<KernelConstants>.size, index: Shader.metalConstantsIndex)
    }
    encoder.dispatchThreadgroups(
      MTLSize(groups), threadsPerThreadgroup: MTLSize(kernel.threadsPerGroup))
    encoder.endEncoding()
  }

  /// If there is no encoder, the run is dropped and `start` throws.
  private func blit(_ encode: (any MTLBlitCommandEncoder) -> Void) {
    guard let encoder = recording?.makeBlitCommandEncoder() else {
      recording = nil
      return
    }
    encode(encoder)
    encoder.endEncoding()
  }
}

extension GPUBuffer {
  fileprivate var metal: any MTLBuffer {
    unsafeDowncast(self as AnyObject, to: MetalBuffer.self).buffer
  }
}

extension MTLSize {
  fileprivate init(_ size: SIMD3<Int>) { self.init(width: size.x, height: size.y, depth: size.z) }
}
