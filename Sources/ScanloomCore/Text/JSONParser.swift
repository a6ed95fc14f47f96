extension JSON {
  /// Real files nest under ten levels; the limit protects the stack.
  package static let maxNesting = 64

  /// Parses UTF-8 JSON. Python's `NaN` and `Infinity` are accepted.
  package init(parsing bytes: [UInt8]) throws {
    var parser = JSONParser(bytes: bytes)
    self = try parser.value(nesting: 0)
    guard parser.peek() == nil else { throw parser.fault("text follows the end") }
  }
}

private struct JSONParser {
  let bytes: [UInt8]
  var offset = 0

  func fault(_ cause: String) -> ScanloomError {
    guard offset < bytes.count else {
      return ScanloomError("the JSON is cut short at byte \(bytes.count)")
    }
    return ScanloomError("invalid JSON at byte \(offset): \(cause)")
  }

  /// The next byte that is not white space.
  mutating func peek() -> UInt8? {
    while offset < bytes.count, bytes[offset] <= UInt8(ascii: " ") { offset += 1 }
    return offset < bytes.count ? bytes[offset] : nil
  }

  mutating func skip(_ mark: Unicode.Scalar) -> Bool {
    guard peek() == UInt8(ascii: mark) else { return false }
    offset += 1
    return true
  }

  mutating func value(nesting: Int) throws -> JSON {
    guard nesting <= JSON.maxNesting else {
      throw ScanloomError("the JSON nests deeper than \(JSON.maxNesting) levels")
    }
    if skip("\"") { return .string(try restOfString()) }
    if skip("[") {
      var elements: [JSON] = []
      while !skip("]") {
        guard elements.isEmpty || skip(",") else { throw fault("expected , or ]") }
        elements.append(try value(nesting: nesting + 1))
      }
      return .array(elements)
    }
    if skip("{") {
      var members: [JSON.Member] = []
      while !skip("}") {
        guard members.isEmpty || skip(",") else { throw fault("expected , or }") }
        guard skip("\"") else { throw fault("expected a name in quotes") }
        let key = try restOfString()
        guard skip(":") else { throw fault("expected :") }
        members.append(JSON.Member(key, try value(nesting: nesting + 1)))
      }
      return .object(members)
    }
    return try bareWord()
  }

  private mutating func bareWord() throws -> JSON {
    let end =
      bytes[offset...].firstIndex {
        $0 <= UInt8(ascii: " ") || $0 == UInt8(ascii: ",") || $0 == UInt8(ascii: "]")
          || $0 == UInt8(ascii: "}")
      } ?? bytes.count
    let word = String(decoding: bytes[offset..<end], as: UTF8.self)
    let value: JSON? =
      switch word {
      case "true": .bool(true)
      case "false": .bool(false)
      case "null": .null
      default: Double(word).map(JSON.number)
      }
    guard let value else { throw fault("expected a value") }
    offset = end
    return value
  }

  private mutating func restOfString() throws -> String {
    var text: [UInt8] = []
    while offset < bytes.count {
      let byte = bytes[offset]
      if byte == UInt8(ascii: "\\") {
        text += try escapes().utf8
        continue
      }
      offset += 1
      if byte == UInt8(ascii: "\"") { return String(decoding: text, as: UTF8.self) }
      text.append(byte)
    }
    throw fault("the string has no end")
  }

  /// Decodes a whole run of escapes, so that surrogate pairs stay together.
  private mutating func escapes() throws -> String {
    var units: [UInt16] = []
    while offset < bytes.count, bytes[offset] == UInt8(ascii: "\\") {
      offset += 1
      guard offset < bytes.count else { throw fault("the escape has no end") }
      let letter = Unicode.Scalar(bytes[offset])
      offset += 1
      switch letter {
      case "b": units.append(8)
      case "t": units.append(9)
      case "n": units.append(10)
      case "f": units.append(12)
      case "r": units.append(13)
      case "u":
        let digits = bytes[offset...].prefix(4)
        guard digits.count == 4,
          let unit = UInt16(String(decoding: digits, as: UTF8.self), radix: 16)
        else { throw fault("expected four hexadecimal digits") }
        units.append(unit)
        offset += 4
      default: units.append(UInt16(letter.value))
      }
    }
    return String(decoding: units, as: UTF16.self)
  }
}
