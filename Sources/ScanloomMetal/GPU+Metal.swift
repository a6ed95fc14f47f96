import ScanloomCore
@_exported import ScanloomGPU

#if canImport(Metal)
  // A Mac gives its default device only to a program that links Core Graphics.
  import CoreGraphics
  @_exported import Metal
#else
  @_exported import MetalStandIn
#endif

extension GPU {
  /// The GPU of an iPhone, iPad or Mac. It is used only if it passes `check()`.
  public static let metal = GPU(isTested: false) { _ in try MetalDevice() }
}

extension MTLDevice {
  /// Compiles a shader's generated source, so that an app needs no Metal toolchain to build.
  package func function(for shader: Shader) throws -> any MTLFunction {
    let options = MTLCompileOptions()
    // The kernels are tested with IEEE arithmetic.
    options.fastMathEnabled = false
    let library = try explaining("compile \(shader.name)") {
      try makeLibrary(source: shader.metal, options: options)
    }
    return try required(library.makeFunction(name: shader.name), to: "find \(shader.name)")
  }
}

/// Metal gives nil where it has no memory, or no reason to tell.
func required<Value>(_ value: Value?, to action: String) throws -> Value {
  guard let value else { throw ScanloomError.gpu("the GPU could not \(action)") }
  return value
}

func explaining<Value>(_ action: String, _ body: () throws -> Value) throws -> Value {
  do { return try body() } catch {
    throw ScanloomError.gpu("the GPU could not \(action) (\(error))")
  }
}
