import ScanloomCodecs
import ScanloomCore
import ScanloomFormats

/// Rows of fields, as programs, editors and spreadsheets save them: in UTF-8 or UTF-16, with any
/// line ends, separated by commas, semicolons, bars, tabs or spaces, and quoted or not.
struct TextTable {
  struct Row: Sendable {
    let lineNumber: Int
    fileprivate let text: ArraySlice<UInt8>

    var isComment: Bool {
      let start = text.drop { $0 <= 32 }
      return start.first == UInt8(ascii: "#") && !start.isSpreadsheetError
    }

    /// Fields are split when asked for, so that a long table takes little memory.
    var fields: [String] {
      let separator = separator
      var fields: [String] = []
      var (start, isQuoted) = (text.startIndex, false)
      func close(at end: Int) {
        let field = trimmed(text[start..<end], alsoQuotes: true)
        if separator != nil || !field.isEmpty { fields.append(decoded(field)) }
        start = end + 1
      }
      for (index, byte) in zip(text.indices, text) {
        if byte == UInt8(ascii: "\"") { isQuoted.toggle() }
        if !isQuoted, separator.map({ $0 == byte }) ?? (byte <= 32) { close(at: index) }
      }
      close(at: text.endIndex)
      while fields.last?.isEmpty == true { fields.removeLast() }
      return fields
    }

    /// Throws unless every field is a number.
    func numbers() throws -> [Double] { try fields.filter { !$0.isEmpty }.map(number) }

    func number(_ field: String) throws -> Double {
      guard let value = TextTable.number(field) else {
        throw fault(field.isEmpty ? "a value is missing" : "'\(field.prefix(40))' is not a number")
      }
      return value
    }

    func fault(_ cause: String) -> ScanloomError { ScanloomError("line \(lineNumber): \(cause)") }

    /// Runs `body`, naming this line in its errors.
    func naming<Value>(_ body: () throws -> Value) throws -> Value {
      do {
        return try body()
      } catch let error as ScanloomError where error.file == nil && !error.cause.hasPrefix("line") {
        throw fault(error.cause)
      }
    }

    /// Nil for white space. Commas come last, because beside the others they are decimal marks.
    private var separator: UInt8? {
      let line = trimmed(text, alsoQuotes: false)
      var (found, isQuoted) = (Set<UInt8>(), false)
      for byte in line {
        switch Unicode.Scalar(byte) {
        case "\"": isQuoted.toggle()
        case ";", "|", "\t", ",": if !isQuoted { found.insert(byte) }
        default: break
        }
      }
      if let mark = ";|".utf8.first(where: found.contains) { return mark }
      let (tab, comma) = (UInt8(ascii: "\t"), UInt8(ascii: ","))
      if found.contains(comma) {
        let commaEndsField = zip(line, line.dropFirst()).contains { $0 == comma && $1 <= 32 }
        return found.contains(tab) && !commaEndsField ? tab : comma
      }
      // Tabs alone keep their empty fields. Where spaces part numbers too, both are white space.
      let spacesPartNumbers = line.split(separator: tab).contains { field in
        field.split(separator: 32).dropLast().contains { (48...57).contains($0.last ?? 0) }
      }
      return found.contains(tab) && !spacesPartNumbers ? tab : nil
    }
  }

  /// Lines that are neither blank nor comments.
  let rows: [Row]
  /// Lines that start with `#`.
  let comments: [Row]

  init(_ bytes: [UInt8]) throws {
    let text = try bytes.utf8Text()
    let lineEnd = UInt8(ascii: text.contains(10) ? "\n" : "\r")
    let lines = text.split(separator: lineEnd, omittingEmptySubsequences: false).enumerated()
      .map { Row(lineNumber: $0 + 1, text: $1) }
      .filter { row in row.text.contains { $0 > 32 && !",;|\"".utf8.contains($0) } }
    (rows, comments) = (lines.filter { !$0.isComment }, lines.filter(\.isComment))
  }

  /// The rows from the first that starts with a number, which passes over titles and headers.
  var dataRows: [Row] {
    Array(rows.drop { $0.fields.first { !$0.isEmpty }.flatMap(Self.number) == nil })
  }

  /// Every number in those rows, in order.
  func numbers() throws -> [Double] { try dataRows.flatMap { try $0.numbers() } }

  /// Also reads a decimal comma, marks between thousands beside it, and a typographic minus.
  static func number(_ field: String) -> Double? {
    if let plain = Double(field) { return plain }
    var text = field.filter { !$0.isWhitespace }
    if text.contains("."), text.contains(",") {
      let point = text.last { $0 == "." || $0 == "," }
      text.removeAll { ($0 == "." || $0 == ",") && $0 != point }
    }
    return Double(String(text.map { ["−": "-", ",": "."][$0] ?? $0 }))
  }
}

private func trimmed(_ text: ArraySlice<UInt8>, alsoQuotes: Bool) -> ArraySlice<UInt8> {
  func isPadding(_ byte: UInt8) -> Bool { byte <= 32 || (alsoQuotes && (byte == 34 || byte == 39)) }
  var rest = text.drop(while: isPadding)
  while let last = rest.last, isPadding(last) { rest = rest.dropLast() }
  return rest
}

private func decoded(_ text: ArraySlice<UInt8>) -> String { String(decoding: text, as: UTF8.self) }
