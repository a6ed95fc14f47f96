import ScanloomCore

/// Reads XYZ, PTS and CSV: a point on each line, as programs, people and spreadsheets write them.
struct PointListReader {
  /// What a stretch of the file held besides points.
  private struct Tally {
    var points = 0
    var declaredPoints = 0
    var skipped = 0
    var firstSkippedOffset: Int?

    mutating func skip(lineAt offset: Int) {
      skipped += 1
      firstSkippedOffset = firstSkippedOffset ?? offset
    }
  }

  private static let summaryWords = [
    "total", "totals", "sum", "mean", "average", "subtotal", "grand",
  ]

  private let text: TextFile
  private let preamble: ListPreamble
  private let isPTS: Bool
  private let isUsed: [Bool]

  static func read(_ source: ModelSource, isPTS: Bool) throws -> ModelDraft {
    let isColored = source.name.fileSuffix == "xyzrgb"
    let text = try TextFile(source.file)
    let preamble = try ListPreamble(text, kind: isPTS ? .pts : isColored ? .colored : .plain)
    let columns = preamble.columns
    let width = (columns.used.max() ?? 0) + 1
    let reader = PointListReader(
      text: text, preamble: preamble, isPTS: isPTS, isUsed: (0..<width).map(columns.used.contains))
    let pieces = text.pieces(from: preamble.start)
    var tallies: [Tally] = []
    var draft = try VertexSink.draft(
      count: pieces.rowCount, layout: columns.layout, origin: source.origin
    ) { sink in
      tallies = try source.mapPieces(pieces.count) { try reader.read(pieces[$0], into: sink) }
    }
    try reader.checkDeclaredCount(tallies)
    draft.warnings = reader.warnings(tallies)
    draft.unreadValues = columns.unread
    draft.expectsGaps = true
    return draft
  }

  /// A line without a point is stored as NaN, and so left out later.
  private func read(_ piece: TextFile.Piece, into sink: VertexSink) throws -> Tally {
    var tally = Tally()
    var row = [Double](repeating: 0, count: isUsed.count)
    try text.scan(piece.bytes) { scanner in
      for index in piece.rows {
        skipToRow(&scanner, tally: &tally)
        let line = scanner
        if readPlainRow(&scanner, into: &row) {
          tally.points += 1
        } else {
          scanner = line
          try readUnusualRow(&scanner, into: &row, tally: &tally)
        }
        sink.store(row, at: index)
        scanner.skipLine()
      }
      skipToRow(&scanner, tally: &tally)
    }
    return tally
  }

  /// Blank lines and comments go, but not a leading tab, which may end an empty cell.
  @inline(__always) private func skipToRow(_ scanner: inout TextScanner, tally: inout Tally) {
    var ahead = scanner
    while ahead.remainingBytes > 0, ahead.isAtLineEnd() {
      let offset = ahead.offset
      if text.bytes[offset...].isSpreadsheetError { tally.skip(lineAt: offset) }
      ahead.skipLine()
      scanner = ahead
    }
  }

  @inline(__always)
  private func readPlainRow(_ scanner: inout TextScanner, into row: inout [Double]) -> Bool {
    let dialect = preamble.dialect
    for column in row.indices {
      guard column == 0 || dialect.skipSeparator(&scanner) else { return false }
      if let value = dialect.plainNumber(&scanner) {
        row[column] = value
      } else if isUsed[column] || Self.isSummary(dialect.cell(&scanner)) {
        return false
      }
    }
    return true
  }

  private static func isSummary(_ cell: [UInt8]) -> Bool {
    let word = cell.prefix { $0 > 32 && $0 != UInt8(ascii: ":") }.map { $0 | 32 }
    return summaryWords.contains { word.elementsEqual($0.utf8) }
  }

  private func readUnusualRow(
    _ scanner: inout TextScanner, into row: inout [Double], tally: inout Tally
  ) throws {
    let (dialect, position) = (preamble.dialect, preamble.columns.position)
    let offset = scanner.offset
    var cells: [[UInt8]] = []
    repeat { cells.append(dialect.cell(&scanner)) } while dialect.skipSeparator(&scanner)
    for column in row.indices { row[column] = .nan }
    if isPTS, let count = Self.count(in: cells) {
      tally.declaredPoints += count
      return
    }
    if cells.allSatisfy(\.isEmpty) || preamble.headings.contains(cells) { return }
    let values = row.indices.map { $0 < cells.count ? dialect.number(cells[$0]) : nil }
    let isNote = values[position[0]] == nil && position.count { values[$0] != nil } < 2
    if !isNote && !cells.prefix(position.min().map { $0 + 1 } ?? 1).contains(where: Self.isSummary)
    {
      for column in row.indices where isUsed[column] {
        let cell = column < cells.count ? String(decoding: cells[column], as: UTF8.self) : nil
        guard let value = values[column] ?? (cell.map(Self.meansNoValue) == true ? .nan : nil)
        else {
          let found = cell.map { "holds '\($0.prefix(40))', not a number" } ?? "is missing"
          throw scanner.fault("column \(column + 1) \(found)")
        }
        row[column] = value
      }
      tally.points += 1
      if position.allSatisfy({ row[$0].isFinite }) { return }
    }
    tally.skip(lineAt: offset)
  }

  private static func meansNoValue(_ cell: String) -> Bool {
    ["", "-", "na", "n/a", "null", "none"].contains(cell.lowercased())
      || cell.uppercased().utf8.isSpreadsheetError
  }

  /// The count on a line of its own, with which each scan of a PTS file starts.
  private static func count(in cells: [[UInt8]]) -> Int? {
    cells.count == 1 ? UInt32(String(decoding: cells[0], as: UTF8.self)).map(Int.init) : nil
  }

  private func checkDeclaredCount(_ tallies: [Tally]) throws {
    guard isPTS, let first = preamble.headings.last.flatMap(Self.count) else { return }
    let declared = tallies.reduce(first) { $0 + $1.declaredPoints }
    let found = tallies.reduce(0) { $0 + $1.points }
    guard found < declared else { return }
    throw ScanloomError(
      "it is cut short: it declares \(declared.counting("point")), but has \(found.grouped)",
      remedy: "correct the count, or rename it .xyz to read what is there")
  }

  private func warnings(_ tallies: [Tally]) -> [String] {
    var warnings: [String] = []
    if let offset = tallies.lazy.compactMap(\.firstSkippedOffset).first {
      let count = tallies.reduce(0) { $0 + $1.skipped }
      let line = text.scan(offset..<offset) { $0.lineNumber }
      warnings.append("left out \(count.counting("line")) without a point, first line \(line)")
    }
    if let offset = preamble.doubtfulTitle {
      warnings.append("took line \(text.scan(offset..<offset) { $0.lineNumber }) for a title")
    }
    if preamble.columns.skipsNumbering {
      warnings.append(
        "took the first column for point numbers; a header 'x y z' would override that")
    }
    if let number = preamble.dialect.ambiguousNumber,
      let value = preamble.dialect.number(Array(number.utf8))
    {
      warnings.append("read '\(number)' as \(value); its comma could mark decimals or thousands")
    }
    return warnings
  }
}
