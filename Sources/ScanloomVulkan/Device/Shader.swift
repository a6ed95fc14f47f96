import ScanloomCore

/// A compiled file of the Shaders folder. `make shaders` writes one constant for each.
struct Shader {
  /// SPIR-V, which may be broken into lines.
  let base64: String

  var words: [UInt32] {
    let bytes = Data(base64Encoded: base64, options: .ignoreUnknownCharacters) ?? Data()
    return [UInt8](bytes).withUnsafeBytes { Array($0.bindMemory(to: UInt32.self)) }
  }
}
