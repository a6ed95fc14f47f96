import ScanloomCore

/// The system's default Metal device, with a queue of its own.
package final class MetalDevice: GPUDevice, @unchecked Sendable {
  /// Compiled once for the process, by name.
  private static let kernels = Locked<[String: MetalKernel]>([:])

  private let device: any MTLDevice
  private let queue: any MTLCommandQueue

  package init() throws {
    guard let device = MTLCreateSystemDefaultDevice() else {
      throw ScanloomError.gpu("no GPU can be used: Metal finds no device")
    }
    self.device = device
    queue = try required(device.makeCommandQueue(), to: "start")
  }

  package var name: String { device.name }
  package var maxBufferBytes: Int { device.maxBufferLength }
  package var sharesMemory: Bool { device.hasUnifiedMemory }

  package func makeBuffer(byteCount: Int, in place: BufferPlace) throws -> any GPUBuffer {
    let storage: MTLResourceOptions = place == .host ? .storageModeShared : .storageModePrivate
    // Validation wants room for one element of a kernel's array, even where there are none.
    let length = max(byteCount, 4096)
    let buffer = length > maxBufferBytes ? nil : device.makeBuffer(length: length, options: storage)
    return MetalBuffer(
      try required(buffer, to: "hold \(byteCount >> 20) MB more"), byteCount: byteCount, in: place)
  }

  /// Metal maps whole pages, so the buffer starts a little before `bytes` and ends a little after.
  package func borrow(_ bytes: UnsafeRawBufferPointer) -> (buffer: any GPUBuffer, offset: Int)? {
    guard let start = bytes.baseAddress, sharesMemory else { return nil }
    let pageBytes = sysconf(Int32(_SC_PAGESIZE))
    let offset = Int(bitPattern: start) % pageBytes
    let length = (offset + bytes.count + pageBytes - 1) / pageBytes * pageBytes
    let buffer = device.makeBuffer(
      bytesNoCopy: UnsafeMutableRawPointer(mutating: start - offset), length: length,
      options: .storageModeShared, deallocator: nil)
    return buffer.map { (MetalBuffer($0, byteCount: length, in: .device), offset) }
  }

  package func makeKernel(_ shader: Shader, bufferCount: Int) throws -> any GPUKernel {
    try Self.kernels.withLock { kernels in
      let kernel = try kernels[shader.name] ?? MetalKernel(shader, on: device)
      kernels[shader.name] = kernel
      return kernel
    }
  }

  package func makeCommands() throws -> any GPUCommands { MetalCommands(queue) }
}

final class MetalBuffer: GPUBuffer {
  let buffer: any MTLBuffer
  let byteCount: Int
  let bytes: UnsafeMutableRawBufferPointer

  init(_ buffer: any MTLBuffer, byteCount: Int, in place: BufferPlace) {
    (self.buffer, self.byteCount) = (buffer, byteCount)
    bytes =
      place == .host
      ? .init(start: buffer.contents(), count: byteCount) : .init(start: nil, count: 0)
  }
}

final class MetalKernel: GPUKernel {
  let pipeline: any MTLComputePipelineState
  let threadsPerGroup: SIMD3<Int>

  init(_ shader: Shader, on device: any MTLDevice) throws {
    let function = try device.function(for: shader)
    let pipeline = try explaining("prepare \(shader.name)") {
      try device.makeComputePipelineState(function: function)
    }
    let threads = shader.threadsPerGroup
    guard threads.x * threads.y * threads.z <= pipeline.maxTotalThreadsPerThreadgroup else {
      throw ScanloomError.gpu("the GPU runs too few threads together for \(shader.name)")
    }
    (self.pipeline, threadsPerGroup) = (pipeline, threads)
  }
}
