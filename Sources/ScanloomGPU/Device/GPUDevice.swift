import ScanloomCore

/// All that the kernels' host code needs of a GPU. Vulkan and Metal each implement it.
///
/// Buffers may be made on any thread. Everything else is for one thread at a time.
package protocol GPUDevice: AnyObject, Sendable {
  /// As its driver gives it.
  var name: String { get }
  /// The most that a kernel can see of one buffer.
  var maxBufferBytes: Int { get }
  /// Whether kernels read the host's buffers as fast as the device's own, as on a phone.
  var sharesMemory: Bool { get }

  /// Its contents start undefined.
  func makeBuffer(byteCount: Int, in place: BufferPlace) throws -> any GPUBuffer
  /// A buffer in which kernels find `bytes` at `offset` without a copy, or nil if there can be none.
  /// It must be let go before the memory is.
  func borrow(_ bytes: UnsafeRawBufferPointer) -> (buffer: any GPUBuffer, offset: Int)?
  /// The shader's storage buffers are bound at 0, 1, 2…
  func makeKernel(_ shader: Shader, bufferCount: Int) throws -> any GPUKernel
  func makeCommands() throws -> any GPUCommands
}

package enum BufferPlace: Sendable {
  /// Fast for kernels, and out of the CPU's reach.
  case device
  /// Where the CPU can read and write it.
  case host
}

/// Memory that kernels can bind and that copies can use.
package protocol GPUBuffer: AnyObject {
  var byteCount: Int { get }
  /// The contents of a buffer on the host; empty for one on the device.
  var bytes: UnsafeMutableRawBufferPointer { get }
}

/// A compiled compute shader.
package protocol GPUKernel: AnyObject {}

/// A kernel's other arguments, in the 128 bytes that every device allows.
package typealias KernelConstants = SIMD32<UInt32>

/// Steps that the device runs in order. Each sees what the steps and lists before it wrote.
///
/// Buffers and kernels must come from the same device. The list keeps them until it has run.
package protocol GPUCommands: AnyObject {
  /// Starts the steps that `record` adds, after waiting for this list's previous run.
  func start(_ record: (any GPUCommands) throws -> Void) throws
  /// Returns when the host can read the results. A failed run throws once.
  func wait() throws

  /// Offsets and counts are whole words.
  func copy(
    _ source: any GPUBuffer, sourceOffset: Int, to target: any GPUBuffer, targetOffset: Int,
    byteCount: Int)
  func zero(_ buffer: any GPUBuffer)
  func dispatch(
    _ kernel: any GPUKernel, buffers: [any GPUBuffer], words: KernelConstants, groups: SIMD3<Int>
  ) throws
}

extension GPUBuffer {
  /// Copies values into a buffer on the host.
  func write<Value: BitwiseCopyable>(_ values: [Value], atByte offset: Int = 0) {
    values.withUnsafeBytes { source in
      precondition(offset + source.count <= bytes.count, "the buffer is too small")
      UnsafeMutableRawBufferPointer(rebasing: bytes[offset...]).copyMemory(from: source)
    }
  }

  /// Copies the first `count` values out of a buffer on the host.
  func read<Value: BitwiseCopyable>(_ type: Value.Type, count: Int) -> [Value] {
    Array(UnsafeMutableBufferPointer(rebasing: bytes.bindMemory(to: type)[..<count]))
  }
}

extension GPUCommands {
  /// Runs the steps that `record` adds, and returns when the host can read their results.
  package func run(_ record: (any GPUCommands) throws -> Void) throws {
    try start(record)
    try wait()
  }

  func copy(
    _ source: any GPUBuffer, fromByte offset: Int = 0, byteCount: Int, to target: any GPUBuffer,
    atByte targetOffset: Int = 0
  ) {
    precondition(offset + byteCount <= source.byteCount)
    precondition(targetOffset + byteCount <= target.byteCount)
    guard byteCount > 0 else { return }
    copy(source, sourceOffset: offset, to: target, targetOffset: targetOffset, byteCount: byteCount)
  }

  /// Runs a kernel on `groups` workgroups. `constants` must be laid out as the shader's are.
  func dispatch<Constants: BitwiseCopyable>(
    _ kernel: any GPUKernel, buffers: [any GPUBuffer], constants: Constants, groups: SIMD3<Int>
  ) throws {
    var words = KernelConstants.zero
    withUnsafeBytes(of: constants) { bytes in
      withUnsafeMutableBytes(of: &words) { $0.copyMemory(from: bytes) }
    }
    try dispatch(kernel, buffers: buffers, words: words, groups: groups)
  }
}
