import ScanloomCore

/// How a text list separates its cells and spells its numbers.
struct ListDialect {
  private static let space = UInt8(ascii: " ")
  private static let quote = UInt8(ascii: "\"")
  private static let dot = UInt8(ascii: ".")
  private static let comma = UInt8(ascii: ",")

  /// A space stands for any run of spaces and tabs.
  private var separator: UInt8
  private var point = dot
  /// A number that reads otherwise if its comma groups thousands, where nothing settled that.
  private(set) var ambiguousNumber: String?

  /// The dialect under which `lines` hold the most numbers.
  init(detecting lines: [[UInt8]]) {
    var best = (count: -1, separator: Self.space, cells: [[UInt8]]())
    for separator in ";\t|, ".utf8 {
      let rows = lines.map { line in
        ListDialect(separator: separator).cells(of: line).filter {
          Self.number($0, point: Self.dot) ?? Self.number($0, point: Self.comma) != nil
        }
      }
      let cells = Array(rows.filter { $0.count >= 3 }.joined())
      if cells.count > best.count { best = (cells.count, separator, cells) }
    }
    separator = best.separator
    let dotted = best.cells.count { Self.number($0, point: Self.comma) == nil }
    let commaed = best.cells.count { Self.number($0, point: Self.dot) == nil }
    let withComma = best.cells.first { $0.contains(Self.comma) }
    let hasDots = best.cells.contains { $0.contains(Self.dot) }
    if commaed > dotted || (withComma != nil && !hasDots) { point = Self.comma }
    if dotted == 0 && commaed == 0 {
      ambiguousNumber = withComma.map { String(decoding: $0, as: UTF8.self) }
    }
  }

  private init(separator: UInt8) { self.separator = separator }

  var separatesBySpaces: Bool { separator == Self.space }

  /// The cells of a line, without quotes or the spaces around them.
  func cells(of line: [UInt8]) -> [[UInt8]] {
    TextFile(verbatim: line).scan { scanner in
      var cells: [[UInt8]] = []
      repeat { cells.append(cell(&scanner)) } while skipSeparator(&scanner)
      return cells
    }
  }

  /// The next cell's number if it is plainly written. Otherwise the scanner stays where it was.
  @inline(__always) func plainNumber(_ scanner: inout TextScanner) -> Double? {
    var ahead = scanner
    skipPadding(&ahead)
    guard let value = ahead.decimal(point: point == separator ? Self.dot : point) else {
      return nil
    }
    if separator != Self.space { skipPadding(&ahead) }
    guard endsCell(ahead.next) else { return nil }
    scanner = ahead
    return value
  }

  /// Reads the next cell, up to its separator.
  func cell(_ scanner: inout TextScanner) -> [UInt8] {
    skipPadding(&scanner)
    var cell: [UInt8] = []
    var isQuoted = scanner.skip(Self.quote)
    while scanner.next != 10, isQuoted || !endsCell(scanner.next) {
      let byte = scanner.next
      _ = scanner.skip(byte)
      if isQuoted && byte == Self.quote && !scanner.skip(Self.quote) {
        isQuoted = false
      } else if byte > 32 || !cell.isEmpty {
        cell.append(byte)
      }
    }
    while let last = cell.last, last <= 32 { cell.removeLast() }
    return cell
  }

  /// Moves to the next cell. Returns false at the end of the line.
  @inline(__always) func skipSeparator(_ scanner: inout TextScanner) -> Bool {
    separator == Self.space ? !scanner.isAtLineEnd() : scanner.skip(separator)
  }

  @inline(__always) private func endsCell(_ byte: UInt8) -> Bool {
    byte == separator || byte == 10 || (separator == Self.space && byte < 32)
  }

  @inline(__always) private func skipPadding(_ scanner: inout TextScanner) {
    while scanner.next <= 32, scanner.next != 10,
      separator == Self.space || scanner.next != separator
    {
      _ = scanner.skip(scanner.next)
    }
  }

  /// A cell's number, as a spreadsheet may show it: grouped, or with a typographic minus.
  func number(_ cell: [UInt8]) -> Double? { Self.number(cell, point: point) }

  private static func number(_ cell: [UInt8], point: UInt8) -> Double? {
    var text: [UInt8] = []
    for scalar in String(decoding: cell, as: UTF8.self).unicodeScalars {
      switch scalar {
      case "\u{2212}", "\u{2013}": text.append(UInt8(ascii: "-"))
      // The replacement character is a no-break space in a single-byte encoding.
      case "\u{A0}", "\u{202F}", "\u{2009}", "\u{2019}", "'", "\u{FFFD}": text.append(space)
      // Full-width digits and signs, as East Asian keyboards type them.
      case "\u{FF01}"..."\u{FF5E}": text.append(UInt8(scalar.value - 0xFEE0))
      case "\u{200B}", "\u{FEFF}": break
      default: text.append(UInt8(clamping: scalar.value))
      }
    }
    while text.last == space { text.removeLast() }
    text = Array(text.drop { $0 == space })
    let word = String(decoding: text, as: UTF8.self).lowercased()
    if ["nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity"].contains(word) {
      return .nan
    }
    guard let plain = ungrouped(text, point: point) else { return nil }
    return TextFile(verbatim: plain).scan { scanner in
      scanner.decimal(point: point).flatMap { scanner.remainingBytes == 0 ? $0 : nil }
    }
  }

  /// The text without marks between thousands, or nil if they are not where such marks go.
  private static func ungrouped(_ text: [UInt8], point: UInt8) -> [UInt8]? {
    let whole = text.prefix { $0 != point }
    let other = point == dot ? comma : dot
    let groups = whole.split(omittingEmptySubsequences: false) { $0 == other || $0 == space }
    guard groups.count > 1 else { return text }
    let lead = groups[0].drop { $0 < 48 }
    guard (1...3).contains(lead.count), lead.first != 48,
      groups.dropFirst().allSatisfy({ $0.count == 3 })
    else { return nil }
    return Array(groups.joined()) + text.dropFirst(whole.count)
  }
}
