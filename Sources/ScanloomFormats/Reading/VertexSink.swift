import ScanloomCore

/// Decodes records into a draft's arrays. Threads may share it if they store different vertices.
struct VertexSink {
  private let layout: VertexLayout
  private let shift: SIMD3<Double>
  private let positions, normals: UnsafeMutableBufferPointer<Vector3>
  private let colors: UnsafeMutableBufferPointer<RGBA>
  /// Colours whose range is known only once all have been seen.
  private let rawColors: UnsafeMutableBufferPointer<SIMD4<Float>>
  private let uvs: UnsafeMutableBufferPointer<SIMD2<Float>>
  private let densities: UnsafeMutableBufferPointer<Float>

  /// A draft of `count` vertices, each of which `fill` must store unless it throws.
  static func draft(
    count: Int, layout: VertexLayout, origin: SIMD3<Double>, fill: (VertexSink) throws -> Void
  ) throws -> ModelDraft {
    guard count <= Int(Int32.max) else {
      throw ScanloomError(.outOfMemory, "its \(count.grouped) points are more than can be read")
    }
    func array<Value: BitwiseCopyable>(
      if isStored: Bool, _ body: (UnsafeMutableBufferPointer<Value>) throws -> Void
    ) throws -> [Value] {
      try [Value](count: isStored ? count : 0, fill: body)
    }
    var draft = ModelDraft(mesh: Mesh(origin: origin))
    var raw: [SIMD4<Float>] = []
    let hasColor = layout.color != nil
    draft.mesh.positions = try array(if: true) { positions in
      draft.mesh.normals = try array(if: layout.normal != nil) { normals in
        draft.mesh.colors = try array(if: hasColor && layout.colorRange == .byte) { colors in
          raw = try array(if: hasColor && layout.colorRange != .byte) { rawColors in
            draft.vertexUVs = try array(if: layout.uv != nil) { uvs in
              draft.mesh.densities = try array(if: layout.density != nil) { densities in
                try fill(
                  VertexSink(
                    layout: layout, shift: layout.offset - origin, positions: positions,
                    normals: normals, colors: colors, rawColors: rawColors, uvs: uvs,
                    densities: densities))
              }
            }
          }
        }
      }
    }
    if !raw.isEmpty { draft.mesh.colors = RGBA.scaling(raw, range: layout.colorRange) }
    return draft
  }

  /// Stores a row of text, which must be as long as the layout's columns.
  @inline(__always)
  func store(_ row: [Double], at index: Int) {
    row.withUnsafeBytes { store($0.baseAddress!, at: index) }
  }

  /// Stores the whole records in `bytes` as the vertices from `first` on.
  func store(records bytes: [UInt8], stride: Int, from first: Int) {
    bytes.withUnsafeBytes { bytes in
      for index in 0..<bytes.count / stride {
        store(bytes.baseAddress! + index * stride, at: first + index)
      }
    }
  }

  /// Stores a record, which must be as long as the layout says.
  @inline(__always)
  func store(_ record: UnsafeRawPointer, at index: Int) {
    precondition(index >= 0 && index < positions.count)
    @inline(__always) func value(_ field: VertexLayout.Field) -> Double {
      field.type.load(record + field.offset, isBigEndian: layout.isBigEndian)
    }
    @inline(__always) func vector(_ fields: VertexLayout.Triple) -> SIMD3<Double> {
      SIMD3(value(fields.x), value(fields.y), value(fields.z))
    }
    let scaled: SIMD3<Double> = vector(layout.position) * layout.scale
    positions[index] = (scaled + shift).narrowed
    if let normal = layout.normal { normals[index] = vector(normal).narrowed }
    if let color = layout.color {
      var levels = SIMD4(vector(color).narrowed, .infinity)
      if let alpha = layout.alpha { levels.w = Float(value(alpha)) }
      if colors.isEmpty { rawColors[index] = levels } else { colors[index] = RGBA(levels: levels) }
    }
    if let uv = layout.uv { uvs[index] = SIMD2(Float(value(uv.u)), 1 - Float(value(uv.v))) }
    if let density = layout.density { densities[index] = Float(value(density)) }
  }
}

extension ModelSource {
  /// Reads `count` binary records from `offset` on all cores, in pieces that stay in the cache.
  func readRecords(
    count: Int, stride: Int, at offset: Int,
    _ decode: (_ bytes: [UInt8], _ first: Int) throws -> Void
  ) throws {
    let size = max(1, (1 << 16) / stride)
    // Threads that fill the same huge page would wait for one another.
    let batch = 32 * size
    try mapPieces((count + batch - 1) / batch) { piece in
      for first in Swift.stride(from: piece * batch, to: min(count, (piece + 1) * batch), by: size)
      {
        let length = min(size, count - first) * stride
        try decode(file.read(offset: offset + first * stride, count: length), first)
      }
    }
  }

  func readVertices(count: Int, stride: Int, at offset: Int, into sink: VertexSink) throws {
    try readRecords(count: count, stride: stride, at: offset) {
      sink.store(records: $0, stride: stride, from: $1)
    }
  }
}

extension RGBA {
  /// A colour from red, green, blue and opacity on the 0 to 255 scale.
  @inline(__always)
  init(levels: SIMD4<Float>) {
    self.init(levels: levels.xyz)
    a = RGBA(levels: SIMD3(repeating: levels.w)).r
  }

  /// Colours from stored values, whose brightest tells their range. NaN gives a neutral grey.
  static func scaling(_ values: [SIMD4<Float>], range: VertexLayout.ColorRange) -> [RGBA] {
    if range == .harmonics { return values.map { Splats.color(harmonics: $0.xyz) } }
    var brightest: Float = 0
    for value in values {
      let level = max(value.x, value.y, value.z)
      if level > brightest && level.isFinite { brightest = level }
    }
    // Processed colours overshoot their range a little.
    let byteLimit: Float = range == .any ? 300 : 255
    let scale: Float = range == .any && brightest < 2 ? 255 : brightest <= byteLimit ? 1 : 1 / 257
    return Parallel.map(values.count, size: 1 << 16) {
      values[$0].sum().isNaN ? .neutral : RGBA(levels: values[$0] * scale)
    }
  }
}
