import ScanloomCore

/// What the start of a text list, and a few lines from the rest, tell about it.
struct ListPreamble {
  private static let sampleLines = 200
  /// No list of points has lines this long.
  private static let maxLineBytes = 1 << 14

  let dialect: ListDialect
  let columns: ListColumns
  /// The offset of the first point's line.
  let start: Int
  /// The cells of the lines before it, which joined files repeat.
  let headings: [[[UInt8]]]

  init(_ text: TextFile, isPTS: Bool) throws {
    let leading = Self.lines(of: text, in: 0..<text.bytes.count, count: Self.sampleLines)
    let ranges = text.ranges(from: 0)
    let later = stride(from: 1, to: ranges.count, by: ranges.count / 100 + 1).flatMap {
      Self.lines(of: text, in: ranges[$0], count: 2)
    }
    let dialect = ListDialect(detecting: (leading + later).map(\.bytes))
    func numbers(_ line: (offset: Int, bytes: [UInt8])) -> [Double?]? {
      let values = dialect.cells(of: line.bytes).map(dialect.number)
      return line.bytes.first != UInt8(ascii: "#") && values.count { $0 != nil } >= 3 ? values : nil
    }
    let rows = leading.map(numbers)
    guard var first = rows.firstIndex(where: { $0 != nil }) else {
      throw ScanloomError("it holds no points: no line near its start has three numbers")
    }
    func named(_ index: Int) -> ListColumns? {
      guard rows[index] == nil else { return nil }
      let cells = dialect.cells(of: Self.withoutUnits(leading[index].bytes))
      return ListColumns(header: cells.map { String(decoding: $0, as: UTF8.self) })
    }
    // A title may hold numbers too, so a header soon after it counts.
    let header =
      (0..<first).last { named($0) != nil }
      ?? (first..<min(first + 8, rows.count)).first { named($0) != nil }
    if let header, let columns = named(header) {
      self.columns = columns
      // A first point with a fault is to be reported, not taken for a heading.
      first =
        (header + 1..<leading.count).first { index in
          leading[index].bytes.first != UInt8(ascii: "#")
            && dialect.cells(of: leading[index].bytes).contains { dialect.number($0) != nil }
        } ?? first
    } else {
      let known = rows.compactMap { $0 }
      columns = ListColumns(
        guessingFrom: known + later.compactMap(numbers), leadingRows: known.count, isPTS: isPTS)
      while first > 0, leading[first - 1].bytes.first != UInt8(ascii: "#"),
        case let cells = dialect.cells(of: leading[first - 1].bytes), cells.count == known[0].count,
        cells.count(where: { dialect.number($0) != nil }) == 2
      {
        first -= 1
      }
    }
    self.dialect = dialect
    start = leading[first].offset
    headings = leading[..<first].map { dialect.cells(of: $0.bytes) }
  }

  /// The first lines that are not blank, comments included.
  private static func lines(of text: TextFile, in range: Range<Int>, count: Int)
    -> [(offset: Int, bytes: [UInt8])]
  {
    text.scan(range) { scanner in
      var lines: [(offset: Int, bytes: [UInt8])] = []
      while lines.count < count, scanner.remainingBytes > 0 {
        let start = scanner.offset
        scanner.skipLine()
        let bytes = text.bytes[start..<scanner.offset].prefix(maxLineBytes)
        if bytes.contains(where: { $0 > 32 }) { lines.append((start, Array(bytes))) }
      }
      return lines
    }
  }

  /// A header without its comment mark and without anything in brackets, as in "# X (m)".
  private static func withoutUnits(_ line: [UInt8]) -> [UInt8] {
    var depth = 0
    let isComment =
      line.first.map("#/%".utf8.contains) == true
      && line.dropFirst().first.map(",;\t".utf8.contains) != true
    return line.drop { isComment && "#/% ".utf8.contains($0) }.filter { byte in
      if "([".utf8.contains(byte) { depth += 1 }
      defer { if ")]".utf8.contains(byte) { depth = max(0, depth - 1) } }
      return depth == 0
    }
  }
}
