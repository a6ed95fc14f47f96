// swift-format-ignore-file: AlwaysUseLowerCamelCase
// Metal's compute calls, as its documentation declares them. Device.swift runs them on Vulkan.

@_exported import AppleStandIns

public func autoreleasepool<Value>(invoking body: () throws -> Value) rethrows -> Value {
  try body()
}

public struct MTLSize {
  let sides: SIMD3<Int>

  public init(width: Int, height: Int, depth: Int) { sides = SIMD3(width, height, depth) }
}

public enum MTLResourceOptions { case storageModeShared, storageModePrivate }

public final class MTLCompileOptions {
  public var fastMathEnabled = true

  public init() {}
}

public func MTLCreateSystemDefaultDevice() -> (any MTLDevice)? { Device.shared }

public protocol MTLDevice: AnyObject {
  var name: String { get }
  var maxBufferLength: Int { get }
  var hasUnifiedMemory: Bool { get }

  func makeCommandQueue() -> (any MTLCommandQueue)?
  func makeBuffer(length: Int, options: MTLResourceOptions) -> (any MTLBuffer)?
  func makeBuffer(
    bytesNoCopy pointer: UnsafeMutableRawPointer, length: Int, options: MTLResourceOptions,
    deallocator: (@Sendable (UnsafeMutableRawPointer, Int) -> Void)?
  ) -> (any MTLBuffer)?
  func makeLibrary(source: String, options: MTLCompileOptions?) throws -> any MTLLibrary
  func makeComputePipelineState(function: any MTLFunction) throws -> any MTLComputePipelineState
}

public protocol MTLLibrary: AnyObject {
  func makeFunction(name: String) -> (any MTLFunction)?
}

public protocol MTLFunction: AnyObject {}

public protocol MTLComputePipelineState: AnyObject {
  var maxTotalThreadsPerThreadgroup: Int { get }
}

public protocol MTLCommandQueue: AnyObject {
  func makeCommandBuffer() -> (any MTLCommandBuffer)?
}

public protocol MTLCommandBuffer: AnyObject {
  var error: (any Error)? { get }

  func makeBlitCommandEncoder() -> (any MTLBlitCommandEncoder)?
  func makeComputeCommandEncoder() -> (any MTLComputeCommandEncoder)?
  func commit()
  func waitUntilCompleted()
}

public protocol MTLCommandEncoder: AnyObject {
  func endEncoding()
}

public protocol MTLBlitCommandEncoder: MTLCommandEncoder {
  func copy(
    from sourceBuffer: any MTLBuffer, sourceOffset: Int, to destinationBuffer: any MTLBuffer,
    destinationOffset: Int, size: Int)
  func fill(buffer: any MTLBuffer, range: Range<Int>, value: UInt8)
}

public protocol MTLComputeCommandEncoder: MTLCommandEncoder {
  func setComputePipelineState(_ state: any MTLComputePipelineState)
  func setBuffer(_ buffer: (any MTLBuffer)?, offset: Int, index: Int)
  func setBytes(_ bytes: UnsafeRawPointer, length: Int, index: Int)
  func dispatchThreadgroups(_ threadgroupsPerGrid: MTLSize, threadsPerThreadgroup: MTLSize)
}
