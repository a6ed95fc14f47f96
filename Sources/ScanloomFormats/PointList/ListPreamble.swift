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
  /// The offset of the first of those lines that has enough numbers to be a damaged point.
  let doubtfulTitle: Int?

  init(_ text: TextFile, kind: ListKind) throws {
    let leading = Self.lines(of: text, in: 0..<text.bytes.count, count: Self.sampleLines)
    let ranges = text.ranges(from: 0)
    let later = stride(from: 1, to: ranges.count, by: ranges.count / 100 + 1).flatMap {
      Self.lines(of: text, in: ranges[$0], count: 2)
    }
    let dialect = ListDialect(detecting: (leading + later).map(\.bytes))
    let lines = leading.map { Line($0.bytes, dialect) }
    let points = lines.filter(\.couldBePoint)
    guard !points.isEmpty else {
      throw ScanloomError("it holds no points: no line near its start has three numbers")
    }
    let width = points[points.count / 2].cells.count
    let first: Int
    if let (header, named) = Self.header(among: lines, dialect, width: width),
      let next = lines[(header + 1)...].firstIndex(where: { $0.numberCount > 0 })
    {
      (columns, first) = (named, next)
    } else {
      let titleCount = points.prefix { $0.isNumericTitle(above: points.suffix(points.count / 2)) }
        .count
      let sample =
        points[titleCount...] + later.map { Line($0.bytes, dialect) }.filter(\.couldBePoint)
      columns = ListColumns(
        guessingFrom: sample.map(\.values), leadingRows: points.count - titleCount, kind: kind)
      let (position, titles) = (columns.position, points[..<titleCount].map(\.bytes))
      // A first point with a fault is to be reported, not taken for a title.
      first =
        lines.firstIndex {
          !titles.contains($0.bytes)
            && ($0.hasNumbers(at: position) || $0.isFaultyPoint(at: position, width: width))
        } ?? 0
    }
    self.dialect = dialect
    start = leading[first].offset
    headings = lines[..<first].map(\.cells)
    doubtfulTitle = lines[..<first].firstIndex {
      $0.couldBePoint || ($0.cells.count == width && $0.numberCount >= 2)
    }.map { leading[$0].offset }
  }

  /// The line that names the columns. Titles may hold numbers, so it may come after a few of those.
  private static func header(among lines: [Line], _ dialect: ListDialect, width: Int)
    -> (index: Int, columns: ListColumns)?
  {
    let firstPoint = lines.firstIndex(where: \.couldBePoint) ?? 0
    let candidates = Array((0..<firstPoint).reversed()) + lines.indices[firstPoint...].prefix(8)
    for index in candidates where !lines[index].couldBePoint {
      let names = dialect.cells(of: bareNames(lines[index].bytes)).map {
        String(decoding: $0, as: UTF8.self)
      }
      guard let columns = ListColumns(header: names) else { continue }
      guard dialect.separatesBySpaces, names.count > width else { return (index, columns) }
      // Names of several words, as in "Point ID X Y Z", leave only the ends of the line in place.
      if columns.position.contains(0), columns.used.allSatisfy({ $0 < width }) {
        return (index, columns)
      }
      if columns.used.contains(names.count - 1),
        let shifted = ListColumns(header: names.suffix(width))
      {
        return (index, shifted)
      }
    }
    return nil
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

  /// A header without a comment's lead-in or anything in brackets, as in "# columns: X (m)".
  private static func bareNames(_ line: [UInt8]) -> [UInt8] {
    var names = line[...]
    let isColumnName = line.dropFirst().first.map(",;\t".utf8.contains) ?? false
    if "#/%".utf8.contains(line[0]), !isColumnName {
      if let colon = line.firstRange(of: ": ".utf8) { names = line[colon.upperBound...] }
      names = names.drop(while: "#/% ".utf8.contains)
    }
    var depth = 0
    return names.filter { byte in
      if "([".utf8.contains(byte) { depth += 1 }
      defer { if ")]".utf8.contains(byte) { depth = max(0, depth - 1) } }
      return depth == 0
    }
  }
}

/// A line of the sample. A comment has cells but no values.
private struct Line {
  let bytes: [UInt8]
  let cells: [[UInt8]]
  let values: [Double?]

  init(_ bytes: [UInt8], _ dialect: ListDialect) {
    self.bytes = bytes
    cells = dialect.cells(of: bytes)
    let isComment = bytes.first { $0 > 32 } == UInt8(ascii: "#") && !cells[0].isSpreadsheetError
    values = isComment ? [] : cells.map(dialect.number)
  }

  var numberCount: Int { values.count { $0 != nil } }
  var couldBePoint: Bool { numberCount >= 3 }

  func hasNumbers(at columns: [Int]) -> Bool {
    columns.allSatisfy { $0 < values.count && values[$0] != nil }
  }

  /// As "1 2o 3" is, and "Scan 12 2024" is not.
  func isFaultyPoint(at position: [Int], width: Int) -> Bool {
    guard cells.count == width, numberCount >= 2, position[0] < width else { return false }
    let cell = cells[position[0]]
    return cell.isEmpty || cell.isSpreadsheetError || cell.contains { (48...57).contains($0) }
  }

  /// A date or a grid's size: whole numbers in another shape than that of all the `points`, which
  /// have fractions.
  func isNumericTitle(above points: ArraySlice<Line>) -> Bool {
    guard let shape = points.first?.shape, shape != self.shape else { return false }
    return isWhole && points.allSatisfy { $0.shape == shape && !$0.isWhole }
  }

  private var isWhole: Bool { values.allSatisfy { $0 == $0?.rounded() } }

  /// Which of the cells that are not empty hold numbers.
  private var shape: [Bool] { zip(cells, values).filter { !$0.0.isEmpty }.map { $0.1 != nil } }
}
