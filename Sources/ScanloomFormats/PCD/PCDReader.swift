import ScanloomCore

/// Reads PCD: ascii, binary and binary_compressed. An organised cloud loses its gaps and its grid.
struct PCDReader {
  private let source: ModelSource
  private let header: PCDHeader

  static func read(_ source: ModelSource) throws -> ModelDraft {
    var draft: ModelDraft
    if let header = try? source.head().scan(nil, PCDHeader.init), header.encoding != .ascii {
      let reader = PCDReader(source: source, header: header)
      draft = try header.encoding == .binary ? reader.readBinary() : reader.readCompressed()
    } else {
      let text = try TextFile(source.file)
      let header = try text.scan(nil, PCDHeader.init)
      guard header.encoding == .ascii else { throw ScanloomError.savedAsText }
      draft = try PCDReader(source: source, header: header).read(text)
    }
    draft.expectsGaps = true
    return draft
  }

  private func draft(fill: (VertexSink) throws -> Void) throws -> ModelDraft {
    var draft = try VertexSink.draft(
      count: header.pointCount, layout: header.layout(), origin: source.origin, fill: fill)
    // "_" is padding.
    var known = ["x", "y", "z", "_"]
    if !draft.mesh.normals.isEmpty { known += ["normal_x", "normal_y", "normal_z"] }
    if !draft.mesh.colors.isEmpty {
      known += ["rgb", "rgba", "r", "g", "b", "red", "green", "blue"]
    }
    draft.unreadValues = header.fields.map(\.name).filter { !known.contains($0) }
    if let viewpoint = header.viewpoint {
      draft.unreadValues.append(
        "viewpoint (\(viewpoint.joined(separator: " "))), which is not applied")
    }
    return draft
  }

  private func readBinary() throws -> ModelDraft {
    let (count, stride) = (header.pointCount, header.recordBytes)
    try source.checkRoom(for: count, "points", stride: stride, at: header.byteCount)
    return try draft {
      try source.readVertices(count: count, stride: stride, at: header.byteCount, into: $0)
    }
  }

  /// The unpacked data holds every point's first field, then every point's second, and so on.
  private func readCompressed() throws -> ModelDraft {
    let (count, stride) = (header.pointCount, header.recordBytes)
    let sizes = try source.file.read(offset: header.byteCount, count: 8)
    let size = try sizes.integer(.uint32, at: 4)
    guard stride > 0, size % stride == 0, size / stride == count else {
      throw ScanloomError(
        "byte \(header.byteCount + 4): \(size) bytes do not make \(count.counting("point"))")
    }
    let packed = try source.file.read(
      offset: header.byteCount + 8, count: sizes.integer(.uint32, at: 0))
    let planes = try LZF.unpack(packed, count: size)
    let pieceSize = 1 << 12
    return try draft { sink in
      try source.mapPieces((count + pieceSize - 1) / pieceSize) { piece in
        let points = piece * pieceSize..<min(count, (piece + 1) * pieceSize)
        sink.store(records: records(points, from: planes), stride: stride, from: points.lowerBound)
      }
    }
  }

  private func records(_ points: Range<Int>, from planes: [UInt8]) -> [UInt8] {
    let stride = header.recordBytes
    var records = [UInt8](repeating: 0, count: points.count * stride)
    var offset = 0
    for size in header.fields.map(\.byteCount) {
      let first = offset * header.pointCount + points.lowerBound * size
      for point in 0..<points.count {
        for byte in 0..<size {
          records[point * stride + offset + byte] = planes[first + point * size + byte]
        }
      }
      offset += size
    }
    return records
  }

  private func read(_ text: TextFile) throws -> ModelDraft {
    let pieces = text.pieces(from: header.byteCount)
    guard pieces.rowCount >= header.pointCount else {
      throw ScanloomError(
        "it is cut short: it declares \(header.pointCount.counting("point")), "
          + "but the data ends after \(pieces.rowCount.counting("line"))")
    }
    try source.checkRoom(for: header.columnCount, "columns", stride: 1, at: 0)
    let colorColumn = header.packedColor.flatMap { header.column(of: $0.name) }
    let isColorFloat = header.packedColor?.type.isFloat ?? false
    return try draft { sink in
      try source.mapPieces(pieces.count) { piece in
        var row = [Double](repeating: 0, count: header.columnCount)
        try text.scan(pieces[piece].bytes) { scanner in
          for point in pieces[piece].rows.clamped(to: 0..<header.pointCount) {
            scanner.findRow()
            for column in row.indices { row[column] = try scanner.number() }
            scanner.skipLine()
            if let colorColumn {
              row[colorColumn] = Self.colorBits(row[colorColumn], isFloat: isColorFloat)
            }
            sink.store(row, at: point)
          }
        }
      }
    }
  }

  /// A double whose low bytes are the colour. Old files print its bits as a float.
  private static func colorBits(_ value: Double, isFloat: Bool) -> Double {
    // Whole numbers are the colour itself even under type F, as some versions of PCL write it.
    if let whole = Int64(exactly: value), !isFloat || (0..<1 << 32).contains(whole) {
      return Double(bitPattern: UInt64(UInt32(truncatingIfNeeded: whole)))
    }
    return Double(bitPattern: UInt64(Float(value).bitPattern))
  }
}
