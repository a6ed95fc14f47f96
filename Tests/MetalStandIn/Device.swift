import ScanloomVulkan

/// The GPU that the stand-in pretends to be.
package struct PhoneGPU: Sendable {
  /// iOS refuses the work of an app in the background.
  package var isInBackground = false
  /// A kernel that does nothing, as if it had been compiled wrongly.
  package var brokenKernel: String?
  package fileprivate(set) var borrowedBytes = 0

  package static let current = Locked(PhoneGPU())
  package static let kernels: [Shader] = [
    .convertColor, .countSurface, .despeckleDepth, .findBlocks, .fitViews, .guidedFilter,
    .listBlocks,
    .mixPictures, .paintPicture, .paintTiles, .readProbes, .readSigns, .sampleEdges, .sightNodes,
    .unprojectDepth, .updateVoxels,
    .upsampleDepth, .writeMesh,
  ]

  package init() {}
}

/// It runs the SPIR-V that a kernel's Metal was made from, with the arguments that the Metal names.
final class Device: MTLDevice, MTLCommandQueue, Sendable {
  static let shared = try? Device()

  let vulkan: any GPUDevice
  let commands: Locked<any GPUCommands>
  let name = "Metal's stand-in"
  let hasUnifiedMemory = true

  init() throws {
    vulkan = try GPU.vulkan.start(allowsSoftware: true)
    commands = Locked(try vulkan.makeCommands())
  }

  var maxBufferLength: Int { vulkan.maxBufferBytes }

  func makeCommandQueue() -> (any MTLCommandQueue)? { self }
  func makeCommandBuffer() -> (any MTLCommandBuffer)? { CommandBuffer(self) }

  func makeBuffer(length: Int, options: MTLResourceOptions) -> (any MTLBuffer)? {
    precondition(length > 0)
    guard let buffer = try? vulkan.makeBuffer(byteCount: length, in: .host) else { return nil }
    buffer.bytes.initializeMemory(as: UInt8.self, repeating: 0)
    return Buffer(buffer, isShared: options == .storageModeShared)
  }

  func makeBuffer(
    bytesNoCopy pointer: UnsafeMutableRawPointer, length: Int, options: MTLResourceOptions,
    deallocator: (@Sendable (UnsafeMutableRawPointer, Int) -> Void)?
  ) -> (any MTLBuffer)? {
    precondition((Int(bitPattern: pointer) | length) % sysconf(Int32(_SC_PAGESIZE)) == 0)
    PhoneGPU.current.withLock { $0.borrowedBytes += length }
    let buffer = makeBuffer(length: length, options: options)
    buffer?.contents().copyMemory(from: pointer, byteCount: length)
    return buffer
  }

  func makeLibrary(source: String, options: MTLCompileOptions?) throws -> any MTLLibrary {
    guard let shader = PhoneGPU.kernels.first(where: { $0.metal == source }) else {
      throw ScanloomError("the source is none of the kernels'")
    }
    return Program(shader)
  }

  func makeComputePipelineState(function: any MTLFunction) throws -> any MTLComputePipelineState {
    unsafeDowncast(function as AnyObject, to: Program.self)
  }
}

final class Buffer: MTLBuffer {
  let vulkan: any GPUBuffer
  private let isShared: Bool

  init(_ vulkan: any GPUBuffer, isShared: Bool) {
    (self.vulkan, self.isShared) = (vulkan, isShared)
  }

  var length: Int { vulkan.byteCount }

  func contents() -> UnsafeMutableRawPointer {
    precondition(isShared)
    return vulkan.bytes.baseAddress!
  }
}

final class Program: MTLLibrary, MTLFunction, MTLComputePipelineState {
  let shader: Shader
  let maxTotalThreadsPerThreadgroup = 512
  var compiled: (any GPUKernel)?

  init(_ shader: Shader) { self.shader = shader }

  private var declaration: Substring {
    shader.metal.split(separator: "\n").first { $0.hasPrefix("kernel void ") }!.dropFirst(12)
  }

  /// Each of the function's arguments that is bound by index.
  var arguments: [(index: Int, isConstant: Bool)] {
    declaration.drop { $0 != "(" }.split(separator: ",").compactMap { argument in
      let words = argument.split { " ()".contains($0) }
      guard let place = words.firstIndex(of: "[[buffer") else { return nil }
      return (Int(words[place + 1])!, words[0] == "constant")
    }
  }

  func makeFunction(name: String) -> (any MTLFunction)? {
    declaration.hasPrefix(name + "(") ? self : nil
  }
}
