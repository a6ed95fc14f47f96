import ScanloomCore
import ScanloomImaging

/// Kernels to run in order over numbered buffers: the inputs, any scratch, and last the result.
struct ImageJob {
  struct Input {
    /// Smaller images cost less to copy than to map.
    private static let minBorrowedBytes = 1 << 18

    let byteCount: Int
    let write: (UnsafeMutableRawPointer) -> Void
    /// The image's own memory, if the device reads that.
    private(set) var borrowed: (any GPUBuffer)?
    /// Where the first row starts in the buffer, and how far apart the rows are.
    private(set) var layout: [Int]

    /// An image without its padding.
    init<Pixel>(_ rows: PixelRows<Pixel>) {
      let rowBytes = rows.width * MemoryLayout<Pixel>.stride
      (byteCount, layout) = (rows.height * rowBytes, [0, rowBytes])
      write = rows.copy(to:)
    }

    /// A camera's plane where it lies, if the device can read it there; otherwise a copy.
    init<Pixel>(_ rows: PixelRows<Pixel>, borrowedBy device: any GPUDevice) {
      self.init(rows)
      let span = (rows.height - 1) * rows.bytesPerRow + layout[1]
      let isAligned = (Int(bitPattern: rows.row(0)) | rows.bytesPerRow) % 4 == 0
      guard isAligned, (Self.minBorrowedBytes..<1 << 30).contains(span),
        let (buffer, offset) = device.borrow(
          UnsafeRawBufferPointer(start: rows.row(0), count: span))
      else { return }
      (borrowed, layout) = (buffer, [offset, rows.bytesPerRow])
    }
  }

  struct Pass {
    let shader: Shader
    let buffers: [Int]
    let threadCount: Int
    /// The shader's push constants, a word at a time.
    private(set) var constants = KernelConstants.zero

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

/// Runs image jobs one at a time, keeping kernels and buffers from each job for the next.
final class ImageJobRunner {
  /// As in imaging.glsl.
  private static let groupsPerLine = 1024

  private let device: any GPUDevice
  private let commands: any GPUCommands
  private var kernels: [String: any GPUKernel] = [:]
  private var hostBuffers: [Int: any GPUBuffer] = [:]
  private var deviceBuffers: [Int: any GPUBuffer] = [:]

  init(_ device: any GPUDevice) throws {
    self.device = device
    commands = try device.makeCommands()
  }

  func run(_ job: ImageJob, into result: UnsafeMutableRawPointer, byteCount: Int) throws {
    // Where memory is shared, kernels work in the host's buffers and nothing is sent or fetched.
    let place: BufferPlace = device.sharesMemory ? .host : .device
    var buffers: [any GPUBuffer] = []
    var uploads: [(source: any GPUBuffer, target: any GPUBuffer, byteCount: Int)] = []
    for (slot, input) in job.inputs.enumerated() {
      buffers.append(try input.borrowed ?? buffer(slot, byteCount: input.byteCount, in: place))
      guard input.borrowed == nil else { continue }
      let staging = try buffer(slot, byteCount: input.byteCount, in: .host)
      staging.bytes.baseAddress.map(input.write)
      if place == .device { uploads.append((staging, buffers[slot], Self.whole(input.byteCount))) }
    }
    for size in job.scratchByteCounts + [byteCount] {
      buffers.append(try buffer(buffers.count, byteCount: size, in: place))
    }
    let download = try buffer(buffers.count - 1, byteCount: byteCount, in: .host)
    let kernels = try job.passes.map(kernel)
    try commands.run { commands in
      for (source, target, count) in uploads { commands.copy(source, byteCount: count, to: target) }
      for (pass, kernel) in zip(job.passes, kernels) {
        let groups = (pass.threadCount - 1) / pass.shader.threadsPerGroup.x + 1
        try commands.dispatch(
          kernel, buffers: pass.buffers.map { buffers[$0] }, words: pass.constants,
          groups: SIMD3(min(groups, Self.groupsPerLine), (groups - 1) / Self.groupsPerLine + 1, 1))
      }
      if place == .device {
        commands.copy(buffers[buffers.count - 1], byteCount: byteCount, to: download)
      }
    }
    download.bytes.baseAddress.map { result.copyMemory(from: $0, byteCount: byteCount) }
  }

  /// Kernels read whole words.
  private static func whole(_ byteCount: Int) -> Int { (byteCount + 3) / 4 * 4 }

  private func kernel(for pass: ImageJob.Pass) throws -> any GPUKernel {
    if let kernel = kernels[pass.shader.name] { return kernel }
    let kernel = try device.makeKernel(pass.shader, bufferCount: pass.buffers.count)
    kernels[pass.shader.name] = kernel
    return kernel
  }

  private func buffer(_ slot: Int, byteCount: Int, in place: BufferPlace) throws
    -> any GPUBuffer
  {
    if let kept = (place == .host ? hostBuffers : deviceBuffers)[slot],
      kept.byteCount >= byteCount
    {
      return kept
    }
    let buffer = try device.makeBuffer(byteCount: Self.whole(byteCount), in: place)
    if place == .host { hostBuffers[slot] = buffer } else { deviceBuffers[slot] = buffer }
    return buffer
  }
}
