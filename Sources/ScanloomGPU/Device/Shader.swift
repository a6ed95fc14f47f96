import ScanloomCore

/// A compiled file of the Shaders folder. `make shaders` writes one constant for each.
package struct Shader: Sendable {
  /// Where Metal finds the push constants, beyond every storage buffer.
  package static let metalConstantsIndex = 8

  /// The name of its function in Metal.
  package let name: String
  /// Metal takes this at each dispatch, where Vulkan reads it from the shader.
  package let threadsPerGroup: SIMD3<Int>
  /// SPIR-V, which may be broken into lines.
  let base64: String
  /// The same SPIR-V as Metal source.
  package let metal: String

  package var words: [UInt32] {
    let bytes = Data(base64Encoded: base64, options: .ignoreUnknownCharacters) ?? Data()
    return [UInt8](bytes).withUnsafeBytes { Array($0.bindMemory(to: UInt32.self)) }
  }
}
