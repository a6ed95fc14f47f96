import ScanloomCore

/// The buffer views of glTF's `EXT_meshopt_compression`, through meshoptimizer.
package enum Meshopt {
  private typealias Decoder =
    @convention(c) (
      UnsafeMutableRawPointer?, Int, Int, UnsafeRawPointer?, Int
    ) -> Int32
  private typealias Filter = @convention(c) (UnsafeMutableRawPointer?, Int, Int) -> Void

  /// A byte of header bits can stand for four channels of 256 vertices.
  private static let maxRatio = 1024

  /// `mode` and `filter` are spelt as in the extension. The library asserts on what is checked here.
  package static func unpack(
    _ bytes: [UInt8], count: Int, stride: Int, mode: String, filter: String
  ) throws -> [UInt8] {
    let decoder: String? =
      switch (mode, stride) {
      case ("ATTRIBUTES", 4...256) where stride % 4 == 0: "VertexBuffer"
      case ("TRIANGLES", 2), ("TRIANGLES", 4): count % 3 == 0 ? "IndexBuffer" : nil
      case ("INDICES", 2), ("INDICES", 4): "IndexSequence"
      default: nil
      }
    let finisher: String? =
      switch (filter, stride) {
      case ("OCTAHEDRAL", 4), ("OCTAHEDRAL", 8): "Oct"
      case ("COLOR", 4), ("COLOR", 8): "Color"
      case ("QUATERNION", 8): "Quat"
      case ("EXPONENTIAL", _) where stride % 4 == 0: "Exp"
      default: nil
      }
    guard let decoder, finisher != nil || filter == "NONE" else {
      throw ScanloomError("its meshopt mode, filter, count and stride do not go together")
    }
    let decode: Decoder = try OptionalTool.meshoptimizer.function("meshopt_decode" + decoder)
    let finish: Filter? = try finisher.map {
      try OptionalTool.meshoptimizer.function("meshopt_decodeFilter" + $0)
    }
    var status: Int32 = 0
    do {
      return try unpackExactly(count * stride, from: bytes[...], maxRatio: maxRatio) {
        status = decode($1.baseAddress, count, stride, $0.baseAddress, $0.count)
        guard status == 0 else { return nil }
        finish?($1.baseAddress, count, stride)
        return $1.count
      }
    } catch  where status == -1 {
      throw ScanloomError(
        "its meshopt data is corrupt, or newer than the installed libmeshoptimizer")
    }
  }
}
