import ScanloomCodecs
import ScanloomCore

/// Gaussian splats, which are read as their centres, in the colour that they show on average.
enum Splats {
  static let unread = "the splats' shapes, opacity and changes of colour with the view"
  /// The first spherical harmonic, 1 / (2√π).
  private static let constantHarmonic: Float = 0.282_094_8

  /// From the three coefficients of the first harmonic.
  static func color(harmonics: Vector3) -> RGBA {
    RGBA(levels: 255 * (0.5 + constantHarmonic * harmonics))
  }

  /// Whether a PLY property belongs to a splat's shape or shading.
  static func isShape(_ property: String) -> Bool {
    ["f_rest_", "f_dc_", "scale_", "rot_", "opacity"].contains(where: property.hasPrefix)
  }

  static func draft(count: Int, origin: SIMD3<Double>, splat: (Int) -> (SIMD3<Double>, RGBA))
    -> ModelDraft
  {
    let splats = Parallel.map(count, size: 1 << 14) {
      let (position, color) = splat($0)
      return ((position - origin).narrowed, color)
    }
    var draft = ModelDraft(
      mesh: Mesh(positions: splats.map(\.0), colors: splats.map(\.1), origin: origin))
    draft.unreadValues = [unread]
    return draft
  }

  /// `.splat`: for each, a position and a size as floats, a colour and a turn as bytes.
  static func readRecords(_ source: ModelSource) throws -> ModelDraft {
    let (stride, colorOffset) = (32, 24)
    guard source.file.byteCount % stride == 0 else {
      throw ScanloomError("it is cut short: its size is not a multiple of \(stride) bytes")
    }
    var layout = VertexLayout(position: .init { .init(offset: 4 * $0, type: .float32) })
    layout.color = .init { .init(offset: colorOffset + $0, type: .uint8) }
    layout.colorRange = .byte
    let count = source.file.byteCount / stride
    var draft = try VertexSink.draft(count: count, layout: layout, origin: source.origin) {
      try source.readVertices(count: count, stride: stride, at: 0, into: $0)
    }
    draft.unreadValues = [unread]
    return draft
  }
}
