import ScanloomCodecs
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
    let records = try LASRecords(source.file, header: header, start: start)
    let box = try box(header)
    let units = LASUnits(records, box: box, steps: layout.scale)
    var origin = units.isInDegrees ? units.centre : likelyOrigin(box)
    if source.convertsToMeters {
      (layout.scale, layout.offset) = (layout.scale * units.meters, units.inMeters(layout.offset))
      origin = units.inMeters(origin)
    }
    if source.origin != .zero { origin = source.origin }
    var draft = try VertexSink.draft(count: count, layout: layout, origin: origin) {
      try source.readVertices(count: count, stride: stride, at: start, into: $0)
    }
    // The fields are often there but unused.
    if draft.mesh.colors.allSatisfy({ $0 == RGBA(0, 0, 0) }) { draft.mesh.colors = [] }
    let sample = try source.file.read(offset: start, count: min(count, 100) * stride)
    draft.unreadValues = try unreadValues(header, sample: sample, stride: stride)
    draft.unreadValues += records.unread
    draft.unit = source.convertsToMeters ? .meters : units.unit
    draft.doubts = units.warning(isConverted: source.convertsToMeters).map { [$0] } ?? []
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
    // The header counts the second returns, and each point holds how many its pulse had.
    let hasReturns =
      try header.integer(.uint32, at: isVersion14(header) ? 263 : 115) > 0
      || Swift.stride(from: 14, to: sample.count, by: stride).contains {
        format < 6 ? sample[$0] >> 3 & 7 > 1 : sample[$0] >> 4 > 1
      }
    return used.map(\.0) + (hasReturns ? ["return numbers"] : [])
  }

  static func isVersion14(_ header: [UInt8]) throws -> Bool {
    try header.integer(.uint8, at: 25) >= 4
      && header.integer(.uint16, at: 94) >= version14HeaderBytes
  }

  /// LAZ sets a high bit of the point format, whatever the file is called.
  static func isCompressed(_ file: any ByteSource) -> Bool {
    guard let header = try? file.read(offset: 0, count: 105) else { return false }
    return header.starts(with: "LASF".utf8) && header[104] >= 64
  }

  private static func layout(_ header: [UInt8], stride: Int) throws -> VertexLayout {
    let number = try header.integer(.uint8, at: 104)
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
    guard try isVersion14(header) else { return legacy }
    let count = Int(try header.number(.uint64, at: 247).clamped(to: 0...1e18))
    return count > 0 ? count : legacy
  }

  /// The greatest corner of the header's box, and the least.
  private static func box(_ header: [UInt8]) throws -> [SIMD3<Double>] {
    try (0..<2).map { end in
      SIMD3(try (0..<3).map { try header.number(.float64, at: 179 + 16 * $0 + 8 * end) })
    }
  }

  /// The origin that the box suggests, which saves reading the points twice.
  private static func likelyOrigin(_ box: [SIMD3<Double>]) -> SIMD3<Double> {
    GlobalShift.shift(for: (box + [(box[0] + box[1]) / 2]).map(\.narrowed)) ?? .zero
  }
}
