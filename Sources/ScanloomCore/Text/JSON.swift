/// A JSON value. Objects keep their order, so output is repeatable and easy to read.
package enum JSON: Sendable, Equatable {
  case null
  case bool(Bool)
  case number(Double)
  case string(String)
  case array([JSON])
  case object([Member])

  package struct Member: Sendable, Equatable {
    package var key: String
    package var value: JSON

    package init(_ key: String, _ value: JSON) { (self.key, self.value) = (key, value) }
  }

  package init(_ value: Int) { self = .number(Double(value)) }
  package init(_ value: Double) { self = .number(value) }
  package init(_ value: String) { self = .string(value) }
  package init(_ vector: Vector3) { self = [JSON(vector.x), JSON(vector.y), JSON(vector.z)] }

  /// Keeps a float's shortest spelling: 0.1, not 0.10000000149.
  package init(_ value: Float) { self = .number(Double(value.description) ?? .nan) }

  package init(_ value: Double, decimals: Int) {
    let scale = pow(10, Double(decimals))
    self = .number((value * scale).rounded() / scale)
  }

  /// An object's member, found by a linear search. Setting one on `null` makes an object.
  package subscript(key: String) -> JSON? {
    get { members?.last { $0.key == key }?.value }
    set {
      var members = members ?? []
      let place = members.firstIndex { $0.key == key } ?? members.count
      members.removeAll { $0.key == key }
      if let newValue { members.insert(Member(key, newValue), at: place) }
      self = .object(members)
    }
  }

  package var members: [Member]? { if case .object(let value) = self { value } else { nil } }
  package var array: [JSON]? { if case .array(let value) = self { value } else { nil } }
  package var string: String? { if case .string(let value) = self { value } else { nil } }
  package var double: Double? { if case .number(let value) = self { value } else { nil } }
  package var bool: Bool? { if case .bool(let value) = self { value } else { nil } }
  package var int: Int? { double.flatMap { Int(exactly: $0) } }
  package var float: Float? { double.map { Float($0) } }

  /// The numbers of an array, nested rows included, or nil if it holds anything else.
  package var flattenedNumbers: [Double]? {
    guard let array else { return nil }
    var numbers: [Double] = []
    for element in array {
      guard let more = element.double.map({ [$0] }) ?? element.flattenedNumbers else { return nil }
      numbers += more
    }
    return numbers
  }
}

extension JSON: ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral,
  ExpressibleByStringLiteral, ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral,
  ExpressibleByBooleanLiteral
{
  package init(arrayLiteral elements: JSON...) { self = .array(elements) }
  package init(stringLiteral value: String) { self = .string(value) }
  package init(integerLiteral value: Int) { self.init(value) }
  package init(floatLiteral value: Double) { self.init(value) }
  package init(booleanLiteral value: Bool) { self = .bool(value) }
  package init(dictionaryLiteral members: (String, JSON)...) {
    self = .object(members.map { Member($0, $1) })
  }
}

extension JSON {
  /// The value on one line. It holds no `<`, so it is also safe inside an HTML script element.
  package var text: String {
    switch self {
    case .null: "null"
    case .bool(let value): "\(value)"
    case .number(let value):
      value.isFinite ? Int(exactly: value).map { "\($0)" } ?? "\(value)" : "null"
    case .string(let value): Self.quoted(value)
    case .array(let elements): "[" + elements.map(\.text).joined(separator: ",") + "]"
    case .object(let members):
      "{" + members.map { Self.quoted($0.key) + ":" + $0.value.text }.joined(separator: ",") + "}"
    }
  }

  private static func quoted(_ string: String) -> String {
    var result = "\""
    for scalar in string.unicodeScalars {
      switch scalar {
      case "\"", "\\": result += "\\\(scalar)"
      case "\u{0}"..."\u{1F}", "<":
        result += (scalar.value < 16 ? "\\u000" : "\\u00") + String(scalar.value, radix: 16)
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result + "\""
  }
}
