import ScanloomCore
import ScanloomImaging

/// Kernels to run in order over numbered buffers: the inputs, any scratch, and last the result.
struct ImageJob {
  struct Input {
    let byteCount: Int
    let write: (UnsafeMutableRawPointer) -> Void

    /// An image without its padding.
    init<Pixel>(_ rows: PixelRows<Pixel>) {
      byteCount = rows.width * rows.height * MemoryLayout<Pixel>.stride
      write = rows.copy(to:)
    }

    /// Two inputs end to end.
    init(_ first: Input, _ second: Input) {
      byteCount = first.byteCount + second.byteCount
      write = {
        first.write($0)
        second.write($0 + first.byteCount)
      }
    }
  }

  struct Pass {
    let shader: Shader
    let buffers: [Int]
    let threadCount: Int
    /// The shader's push constants, a word at a time.
    private(set) var constants = SIMD32<UInt32>.zero

    /// The shader declares its constants as `vectors`, then `integers`, then `numbers`.
    init(
      _ shader: Shader, buffers: [Int], threadCount: Int, vectors: [Vector3] = [], integers: [Int],
      numbers: [Float] = []
    ) {
      (self.shader, self.buffers, self.threadCount) = (shader, buffers, threadCount)
      var words: [UInt32] = vectors.flatMap { [$0.x, $0.y, $0.z, 0].map(\Float.bitPattern) }
      words += integers.map { UInt32(truncatingIfNeeded: $0) }
      words += numbers.map(\.bitPattern)
      for (index, word) in words.enumerated() { constants[index] = word }
    }
  }

  let inputs: [Input]
  var scratchByteCounts: [Int] = []
  let passes: [Pass]
}

#if canImport(CVulkan)
  /// Runs image jobs one at a time, keeping kernels and buffers from each job for the next.
  final class ImageJobRunner {
    /// As in imaging.glsl.
    private static let threadsPerGroup = 64
    private static let groupsPerLine = 1024

    private let device: VulkanDevice
    private let commands: CommandList
    private var kernels: [String: Kernel] = [:]
    private var hostBuffers: [Int: DeviceBuffer] = [:]
    private var deviceBuffers: [Int: DeviceBuffer] = [:]

    init(allowsSoftware: Bool) throws {
      device = try VulkanDevice(allowsSoftware: allowsSoftware)
      commands = try CommandList(device)
    }

    var deviceName: String { device.name }

    func run(_ job: ImageJob, into result: UnsafeMutableRawPointer, byteCount: Int) throws {
      let sizes = job.inputs.map(\.byteCount) + job.scratchByteCounts + [byteCount]
      let buffers = try sizes.enumerated().map { try buffer($0, byteCount: $1, in: .device) }
      let uploads = try job.inputs.enumerated().map { slot, input in
        let upload = try buffer(slot, byteCount: input.byteCount, in: .host)
        upload.bytes.baseAddress.map(input.write)
        return upload
      }
      let download = try buffer(sizes.count - 1, byteCount: byteCount, in: .host)
      let kernels = try job.passes.map(kernel)
      try commands.run { commands in
        for (slot, upload) in uploads.enumerated() {
          commands.copy(upload, byteCount: sizes[slot], to: buffers[slot])
        }
        for (pass, kernel) in zip(job.passes, kernels) {
          let groups = (pass.threadCount - 1) / Self.threadsPerGroup + 1
          try commands.dispatch(
            kernel, buffers: pass.buffers.map { buffers[$0] }, constants: pass.constants,
            groups: SIMD3(min(groups, Self.groupsPerLine), (groups - 1) / Self.groupsPerLine + 1, 1)
          )
        }
        commands.copy(buffers[sizes.count - 1], byteCount: byteCount, to: download)
      }
      download.bytes.baseAddress.map { result.copyMemory(from: $0, byteCount: byteCount) }
    }

    private func kernel(for pass: ImageJob.Pass) throws -> Kernel {
      if let kernel = kernels[pass.shader.base64] { return kernel }
      let kernel = try Kernel(device, shader: pass.shader, bufferCount: pass.buffers.count)
      kernels[pass.shader.base64] = kernel
      return kernel
    }

    private func buffer(_ slot: Int, byteCount: Int, in place: DeviceBuffer.Place) throws
      -> DeviceBuffer
    {
      if let kept = (place == .host ? hostBuffers : deviceBuffers)[slot],
        kept.byteCount >= byteCount
      {
        return kept
      }
      // Kernels read whole words.
      let buffer = try DeviceBuffer(device, byteCount: (byteCount + 3) / 4 * 4, in: place)
      if place == .host { hostBuffers[slot] = buffer } else { deviceBuffers[slot] = buffer }
      return buffer
    }
  }
#else
  /// Stands in where there is no Vulkan, and cannot be started.
  final class ImageJobRunner {
    let deviceName = ""

    init(allowsSoftware: Bool) throws {
      throw ScanloomError.gpu("no GPU can be used: this system has no Vulkan")
    }

    func run(_ job: ImageJob, into result: UnsafeMutableRawPointer, byteCount: Int) throws {}
  }
#endif
