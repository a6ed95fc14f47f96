import ScanloomCore

/// Reads LAS 1.0 to 1.4, point formats 0 to 10. The offsets are the ASPRS specification's.
enum LASReader {
  static let leastHeaderBytes = 227
  private static let version14HeaderBytes = 375

  /// For each point format: its size, and where its colour starts.
  private static let formats: [(bytes: Int, color: Int?)] = [
    (20, nil), (28, nil), (26, 20), (34, 28), (57, nil), (63, 28), (30, nil), (36, 30), (38, 30),
    (59, nil), (67, 30),
  ]

  static func read(_ source: ModelSource) throws -> ModelDraft {
    let header = try source.file.read(
      offset: 0, count: min(source.file.byteCount, version14HeaderBytes))
    guard header.starts(with: "LASF".utf8) else {
      throw ScanloomError("it is not a LAS file: it does not start with 'LASF'")
    }
    let start = try header.integer(.uint32, at: 96)
    let stride = try header.integer(.uint16, at: 105)
    var layout = try layout(header, stride: stride)
    let count = try pointCount(header)
    guard start >= leastHeaderBytes else {
      throw ScanloomError("byte 96: the points are said to start inside the header")
    }
    try source.checkRoom(for: count, "points", stride: stride, at: start)
    let declared = try LASUnits.metersPerUnit(in: source.file, header: header, start: start)
    let factors = source.convertsToMeters ? declared : .one
    (layout.scale, layout.offset) = (layout.scale * factors, layout.offset * factors)
    let origin = try source.origin == .zero ? likelyOrigin(header) * factors : source.origin
    var draft = try VertexSink.draft(count: count, layout: layout, origin: origin) {
      try source.readVertices(count: count, stride: stride, at: start, into: $0)
    }
    // The fields are often there but unused.
    if draft.mesh.colors.allSatisfy({ $0 == RGBA(0, 0, 0) }) { draft.mesh.colors = [] }
    let sample = try source.file.read(offset: start, count: min(count, 100) * stride)
    draft.unreadValues = try unreadValues(header, sample: sample, stride: stride)
    if declared != .one, !source.convertsToMeters {
      draft.unitMeters = declared.x == 1 ? declared.z : declared.x
    }
    return draft
  }

  /// Which of the other fields the first points use.
  private static func unreadValues(_ header: [UInt8], sample: [UInt8], stride: Int) throws
    -> [String]
  {
    let format = try header.integer(.uint8, at: 104)
    var fields = [("intensity", 12..<14), ("classification", format < 6 ? 15..<16 : 16..<17)]
    if format != 0 && format != 2 { fields.append(("GPS time", format < 6 ? 20..<28 : 22..<30)) }
    let used = fields.filter { _, bytes in
      sample.indices.contains { bytes.contains($0 % stride) && sample[$0] != 0 }
    }
    let hasRecords = try header.integer(.uint32, at: 100) > 0
    return used.map(\.0) + (hasRecords ? ["coordinate system and other header records"] : [])
  }

  private static func layout(_ header: [UInt8], stride: Int) throws -> VertexLayout {
    let number = try header.integer(.uint8, at: 104)
    guard number < 64 else {
      throw ScanloomError(
        .unsupportedFormat, "its points are compressed (LAZ)", remedy: "unpack it with laszip")
    }
    guard number < formats.count, stride >= formats[number].bytes else {
      throw ScanloomError("byte 104: there is no point format \(number) of \(stride) bytes")
    }
    var layout = VertexLayout(position: .init { .init(offset: 4 * $0, type: .int32) })
    layout.color = formats[number].color.map { first in
      VertexLayout.Triple { .init(offset: first + 2 * $0, type: .uint16) }
    }
    layout.colorRange = .whole
    layout.scale = try header.vector(.float64, at: 131)
    layout.offset = try header.vector(.float64, at: 155)
    guard layout.scale.isFinite, layout.offset.isFinite, all(layout.scale .!= 0) else {
      throw ScanloomError("byte 131: the scale or offset of the coordinates is unusable")
    }
    return layout
  }

  private static func pointCount(_ header: [UInt8]) throws -> Int {
    let legacy = try header.integer(.uint32, at: 107)
    guard try header.integer(.uint8, at: 25) >= 4,
      try header.integer(.uint16, at: 94) >= version14HeaderBytes
    else { return legacy }
    let count = Int(try header.number(.uint64, at: 247).clamped(to: 0...1e18))
    return count > 0 ? count : legacy
  }

  /// The origin that the header's box suggests, which saves reading the points twice.
  private static func likelyOrigin(_ header: [UInt8]) throws -> SIMD3<Double> {
    var corners = [Vector3.zero, .zero]
    for index in 0..<6 {
      corners[index % 2][index / 2] = Float(try header.number(.float64, at: 179 + 8 * index))
    }
    return GlobalShift.shift(for: corners + [(corners[0] + corners[1]) / 2]) ?? .zero
  }
}
