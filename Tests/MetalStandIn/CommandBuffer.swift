import ScanloomVulkan

/// It is its own encoders, and traps where Metal's validation would.
final class CommandBuffer: MTLCommandBuffer, MTLBlitCommandEncoder, MTLComputeCommandEncoder {
  private let device: Device
  private var steps: [(any GPUCommands) throws -> Void] = []
  private var isEncoding = false
  private var program: Program?
  private var buffers: [Int: any GPUBuffer] = [:]
  private var constants: [Int: KernelConstants] = [:]
  private var outcome: (any Error)?
  private(set) var error: (any Error)?

  init(_ device: Device) { self.device = device }

  func makeBlitCommandEncoder() -> (any MTLBlitCommandEncoder)? { startEncoding() }
  func makeComputeCommandEncoder() -> (any MTLComputeCommandEncoder)? { startEncoding() }
  func endEncoding() { (isEncoding, program, buffers, constants) = (false, nil, [:], [:]) }

  private func startEncoding() -> CommandBuffer {
    precondition(!isEncoding)
    isEncoding = true
    return self
  }

  func commit() {
    precondition(!isEncoding)
    do {
      if PhoneGPU.current.withLock({ $0.isInBackground }) { throw ScanloomError("not permitted") }
      try device.commands.withLock {
        try $0.run { commands in for step in steps { try step(commands) } }
      }
    } catch {
      outcome = error
    }
    steps = []
  }

  func waitUntilCompleted() { error = outcome }

  func copy(
    from source: any MTLBuffer, sourceOffset: Int, to target: any MTLBuffer, destinationOffset: Int,
    size: Int
  ) {
    precondition(size > 0 && (sourceOffset | destinationOffset | size) % 4 == 0)
    steps.append {
      $0.copy(
        source.onVulkan, sourceOffset: sourceOffset, to: target.onVulkan,
        targetOffset: destinationOffset, byteCount: size)
    }
  }

  func fill(buffer: any MTLBuffer, range: Range<Int>, value: UInt8) {
    precondition(value == 0 && range.lowerBound == 0 && range.upperBound <= buffer.length)
    steps.append { $0.zero(buffer.onVulkan) }
  }

  func setComputePipelineState(_ state: any MTLComputePipelineState) { program = state as? Program }

  func setBuffer(_ buffer: (any MTLBuffer)?, offset: Int, index: Int) {
    precondition(offset == 0)
    buffers[index] = buffer?.onVulkan
  }

  func setBytes(_ bytes: UnsafeRawPointer, length: Int, index: Int) {
    precondition(length == MemoryLayout<KernelConstants>.size)
    constants[index] = bytes.loadUnaligned(as: KernelConstants.self)
  }

  func dispatchThreadgroups(_ groups: MTLSize, threadsPerThreadgroup threads: MTLSize) {
    let (program, vulkan) = (program!, device.vulkan)
    precondition(threads.sides == program.shader.threadsPerGroup && groups.sides.min() > 0)
    precondition(program.arguments.allSatisfy { $0.isConstant || buffers[$0.index] != nil })
    let words = constants[program.arguments.first(where: \.isConstant)!.index]!
    let bound = (0..<buffers.count).map { buffers[$0]! }
    guard PhoneGPU.current.withLock({ $0.brokenKernel }) != program.shader.name else { return }
    steps.append {
      let kernel =
        try program.compiled ?? vulkan.makeKernel(program.shader, bufferCount: bound.count)
      program.compiled = kernel
      try $0.dispatch(kernel, buffers: bound, words: words, groups: groups.sides)
    }
  }
}

extension MTLBuffer {
  fileprivate var onVulkan: any GPUBuffer {
    unsafeDowncast(self as AnyObject, to: Buffer.self).vulkan
  }
}
