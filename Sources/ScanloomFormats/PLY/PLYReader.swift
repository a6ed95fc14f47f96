import ScanloomCore

/// Reads PLY: text, and binary in both byte orders.
struct PLYReader {
  private let source: ModelSource
  private let header: PLYHeader
  /// Which element holds the vertices.
  private let vertexElement: Int

  private var vertices: PLYHeader.Element { header.elements[vertexElement] }

  static func read(_ source: ModelSource) throws -> ModelDraft {
    if let header = try? source.head().scan(nil, PLYHeader.init), header.encoding != .ascii {
      guard !CompressedSplatReader.recognizes(header) else {
        return try CompressedSplatReader.read(source, header: header)
      }
      return try PLYReader(source, header).readBinary()
    }
    let text = try TextFile(source.file)
    let header = try text.scan(nil, PLYHeader.init)
    guard header.encoding == .ascii else { throw ScanloomError.savedAsText }
    return try PLYReader(source, header).read(text)
  }

  init(_ source: ModelSource, _ header: PLYHeader) throws {
    guard let vertexElement = header.elements.firstIndex(where: { $0.name == "vertex" }) else {
      throw ScanloomError("it holds no points: the header has no vertex element")
    }
    (self.source, self.header, self.vertexElement) = (source, header, vertexElement)
    var offset = header.byteCount
    for element in header.elements {
      let stride = header.encoding == .ascii ? element.properties.count : element.leastBytes
      try source.checkRoom(for: element.count, element.noun, stride: stride, at: offset)
      offset += element.count * stride
    }
  }

  private func records(ofElement index: Int, sink: VertexSink) -> PLYRecords {
    PLYRecords(
      header.elements[index], vertexCount: vertices.count, sink: index == vertexElement ? sink : nil
    )
  }

  private func draft(layout: VertexLayout, fill: (VertexSink) throws -> FaceList) throws
    -> ModelDraft
  {
    var faces = FaceList()
    var draft = try VertexSink.draft(count: vertices.count, layout: layout, origin: source.origin) {
      faces = try fill($0)
    }
    draft.faces = faces
    let companions = source.companions
    draft.materials = header.textureNames.map { name in
      Material(image: .init(name: name) { try companions.open(name.unquoted).readAll() })
    }
    draft.defaultMaterial = 0
    draft.faceColorRange = header.elements.first { $0.name == "face" }?.color?.range ?? .whole
    draft.unreadValues = try unreadProperties()
    return draft
  }

  private func unreadProperties() throws -> [String] {
    let layout = try vertices.vertexLayout(asRow: true)
    let ofVertices = vertices.properties.enumerated().filter { !layout.reads(column: $0.offset) }
    var names = ofVertices.map(\.element.name)
    if vertices.properties.contains(where: { $0.name == "f_dc_0" }) {
      names = names.filter { !Splats.isShape($0) } + [Splats.unread]
    }
    for faces in header.elements where faces.name == "face" && faces.count > 0 {
      let colors = faces.color?.columns ?? []
      for (column, property) in faces.properties.enumerated()
      where property.lengthType == nil && property.name != "texnumber" && !colors.contains(column) {
        names.append("face " + property.name)
      }
    }
    return names
  }

  private func readBinary() throws -> ModelDraft {
    let isBigEndian = header.encoding == .bigEndian
    var layout = try vertices.vertexLayout(asRow: vertices.hasLists)
    layout.isBigEndian = isBigEndian && !vertices.hasLists
    return try draft(layout: layout) { sink in
      var faces = FaceList()
      var offset = header.byteCount
      var rest: PLYBinaryValues?
      for (index, element) in header.elements.enumerated() where element.count > 0 {
        try source.checkRoom(
          for: element.count, element.noun, stride: element.leastBytes, at: offset)
        if faces.triangles.isEmpty, header.textureNames.count < 2, let fast = PLYTriangles(element),
          let triangles = try fast.read(
            source, at: offset, vertexCount: vertices.count, isBigEndian: isBigEndian)
        {
          faces = FaceList(triangles: triangles)
          offset += element.count * fast.stride
          continue
        }
        if element.hasLists {
          var values =
            try rest
            ?? PLYBinaryValues(
              bytes: source.file.read(offset: offset, count: source.file.byteCount - offset),
              start: offset, isBigEndian: isBigEndian, offset: offset)
          values.offset = offset
          try records(ofElement: index, sink: sink)
            .read(0..<element.count, from: &values, into: &faces)
          (rest, offset) = (values, values.offset)
          continue
        }
        if index == vertexElement {
          try source.readVertices(
            count: element.count, stride: element.leastBytes, at: offset, into: sink)
        }
        offset += element.count * element.leastBytes
      }
      return faces
    }
  }

  func read(_ text: TextFile) throws -> ModelDraft {
    let pieces = text.pieces(from: header.byteCount)
    let recordCount = header.elements.reduce(0) { $0 + $1.count }
    return try draft(layout: vertices.vertexLayout(asRow: true)) { sink in
      do {
        guard pieces.rowCount >= recordCount else {
          throw ScanloomError(
            "it is cut short: the header declares \(recordCount.counting("record")), "
              + "but the data ends after \(pieces.rowCount.counting("line"))")
        }
        return FaceList(
          joining: try source.mapPieces(pieces.count) {
            try read(pieces[$0], of: text, isLineByLine: true, into: sink)
          })
      } catch let error as ScanloomError where pieces.rowCount != recordCount {
        // The format also lets records share lines or run over several.
        let whole = TextFile.Piece(
          bytes: header.byteCount..<text.bytes.count, rows: 0..<recordCount)
        guard let faces = try? read(whole, of: text, isLineByLine: false, into: sink) else {
          throw error
        }
        return faces
      }
    }
  }

  private func read(
    _ piece: TextFile.Piece, of text: TextFile, isLineByLine: Bool, into sink: VertexSink
  ) throws -> FaceList {
    try text.scan(piece.bytes) { scanner in
      scanner.findRow()
      var values = PLYTextValues(scanner: scanner, isLineByLine: isLineByLine)
      var faces = FaceList()
      var first = 0
      for (index, element) in header.elements.enumerated() {
        let rows = piece.rows.clamped(to: first..<first + element.count)
        try records(ofElement: index, sink: sink)
          .read(rows.lowerBound - first..<rows.upperBound - first, from: &values, into: &faces)
        first += element.count
      }
      return faces
    }
  }
}
