import ScanloomCore

/// The words of a usda file. Each call first passes over white space and comments.
struct USDLexer {
  private let text: TextFile
  private var offset = 0

  init(_ bytes: [UInt8]) { text = TextFile(verbatim: bytes) }

  private var rest: ArraySlice<UInt8> { text.bytes[offset...] }

  /// The next character, or nil at the end.
  mutating func peek() -> Unicode.Scalar? {
    while offset < text.bytes.count {
      let next = Unicode.Scalar(text.bytes[offset])
      if next <= " " {
        offset += 1
      } else if next == "#" || (next == "/" && rest.starts(with: "//".utf8)) {
        offset = rest.firstIndex(of: 10) ?? text.bytes.count
      } else if next == "/", rest.starts(with: "/*".utf8) {
        offset = rest.firstRange(of: "*/".utf8)?.upperBound ?? text.bytes.count
      } else {
        return next
      }
    }
    return nil
  }

  mutating func skip(_ mark: Unicode.Scalar) -> Bool {
    guard peek() == mark else { return false }
    offset += 1
    return true
  }

  mutating func expect(_ mark: Unicode.Scalar) throws {
    guard skip(mark) else { throw unexpected("'\(mark)'") }
  }

  mutating func isAtString() -> Bool { peek() == "\"" || peek() == "'" }

  mutating func isAtNumber() -> Bool {
    switch peek() ?? " " {
    case "0"..."9", "-", "+", ".": true
    case "i", "n": ["inf", "nan"].contains(String(decoding: letters, as: UTF8.self))
    default: false
    }
  }

  mutating func number() throws -> Double {
    _ = peek()
    let (plain, end) = text.scan(offset..<text.bytes.count) { ($0.decimal(), $0.offset) }
    if let plain {
      offset = end
      return plain
    }
    let sign: Double = skip("-") ? -1 : 1
    guard
      let special = ["inf": Double.infinity, "nan": .nan][String(decoding: letters, as: UTF8.self)]
    else { throw unexpected("a number") }
    offset += 3
    return sign * special
  }

  /// A keyword, a type, or a name such as "inputs:st.connect".
  mutating func word() throws -> String {
    _ = peek()
    let word = letters
    guard !word.isEmpty else { throw unexpected("a name") }
    offset += word.count
    return String(decoding: word, as: UTF8.self)
  }

  mutating func string() throws -> String {
    guard isAtString() else { throw unexpected("a name in quotes") }
    return try quoted(by: text.bytes[offset], escapes: true)
  }

  /// A file's name, between at signs.
  mutating func asset() throws -> String { try quoted(by: UInt8(ascii: "@"), escapes: false) }

  /// What stands between angle brackets.
  mutating func path() throws -> String {
    try expect("<")
    return try take(upTo: [UInt8(ascii: ">")], escapes: false)
  }

  private var letters: ArraySlice<UInt8> {
    rest.prefix {
      switch Unicode.Scalar($0) {
      case "a"..."z", "A"..."Z", "0"..."9", "_", ":", ".", "\u{80}"...: true
      default: false
      }
    }
  }

  /// The mark stands once or three times at each end.
  private mutating func quoted(by mark: UInt8, escapes: Bool) throws -> String {
    let fence = rest.starts(with: [mark, mark, mark]) ? [mark, mark, mark] : [mark]
    offset += fence.count
    return try take(upTo: fence, escapes: escapes)
  }

  private mutating func take(upTo fence: [UInt8], escapes: Bool) throws -> String {
    var content: [UInt8] = []
    while !rest.starts(with: fence) {
      if escapes, rest.first == UInt8(ascii: "\\") { offset += 1 }
      guard let byte = rest.first else { throw unexpected("more") }
      content.append(byte)
      offset += 1
    }
    offset += fence.count
    return String(decoding: content, as: UTF8.self)
  }

  private func unexpected(_ expectation: String) -> ScanloomError {
    let line = text.bytes[..<offset].count { $0 == 10 } + 1
    let found = String(decoding: rest.prefix(20).prefix { $0 >= 32 }, as: UTF8.self)
    return ScanloomError(
      "line \(line): "
        + (rest.isEmpty ? "it is cut short" : "expected \(expectation), but found '\(found)'"))
  }
}
