import ScanloomCore

/// Reads OFF. After its header it is laid out like ASCII PLY, whose reader does the rest.
enum OFFReader {
  static func read(_ source: ModelSource) throws -> ModelDraft {
    let text = try TextFile(source.file)
    let header = try text.scan(nil, header)
    var draft = try PLYReader(source, header).read(text)
    if !draft.faces.triangles.isEmpty { readFaceColors(text, header: header, into: &draft) }
    return draft
  }

  /// A face's corners may be followed by its colour, or by one number that picks it from a map.
  private static func readFaceColors(
    _ text: TextFile, header: PLYHeader, into draft: inout ModelDraft
  ) {
    draft.faceColorRange = .any
    text.scan(header.byteCount..<text.bytes.count) { scanner in
      for _ in 0..<header.elements[0].count where scanner.findRow() { scanner.skipLine() }
      var first = 0
      for _ in 0..<header.elements[1].count where scanner.findRow() {
        guard let corners = scanner.integer(), (0...scanner.remainingBytes).contains(corners) else {
          return
        }
        for _ in 0..<corners { scanner.skipWord() }
        let faces = first..<first + max(corners - 2, 0)
        guard faces.upperBound <= draft.faces.triangles.count else { return }
        if !scanner.isAtLineEnd() {
          if let color = try? scanner.vector() {
            draft.faces.color(faces, color.narrowed)
          } else {
            draft.noteUnread("indices of face colours")
          }
        }
        first = faces.upperBound
        scanner.skipLine()
      }
    }
  }

  private static func header(_ scanner: inout TextScanner) throws -> PLYHeader {
    scanner.findRow()
    var names = ["x", "y", "z"]
    // The keyword is optional, and some data sets leave no space between it and the counts.
    var keyword = ""
    while (65...90).contains(scanner.next & ~32) {
      keyword.unicodeScalars.append(Unicode.Scalar(scanner.next & ~32))
      _ = scanner.skip(scanner.next)
    }
    guard keyword.isEmpty || keyword.hasSuffix("OFF") else {
      throw ScanloomError("it is not an OFF file: it does not start with 'OFF'")
    }
    if keyword.contains("N") { names += ["nx", "ny", "nz"] }
    if keyword.contains("C") { names += ["red", "green", "blue"] }
    scanner.findRow()
    let vertexCount = try count(&scanner, of: "vertices")
    let faceCount = try count(&scanner, of: "faces")
    scanner.skipLine()
    var firstVertex = scanner
    firstVertex.findRow()
    if keyword.contains("C"), !keyword.contains("ST"), firstVertex.words().count > names.count {
      names.append("alpha")
    }
    let corners = PLYHeader.Property(name: "vertex_indices", type: .int32, lengthType: .int32)
    return PLYHeader(
      textElements: [
        .init(
          name: "vertex", count: vertexCount,
          properties: names.map { .init(name: $0, type: .float32) }),
        .init(name: "face", count: faceCount, properties: [corners]),
      ], byteCount: scanner.offset)
  }

  private static func count(_ scanner: inout TextScanner, of noun: String) throws -> Int {
    scanner.skipSpaces()
    let start = scanner
    guard let count = scanner.integer(), count >= 0, scanner.next <= 32 else {
      throw start.unexpected("the number of \(noun)")
    }
    return count
  }
}
