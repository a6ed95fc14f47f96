import ScanloomCore

/// The text at the start of a Point Cloud Library file.
struct PCDHeader {
  enum Encoding: String {
    case ascii, binary
    case compressed = "binary_compressed"
  }

  struct Field {
    var name: String
    var type: ScalarType
    var count: Int

    var byteCount: Int { type.byteCount * count }
  }

  private static let types: [String: ScalarType] = [
    "i1": .int8, "u1": .uint8, "i2": .int16, "u2": .uint16, "i4": .int32, "u4": .uint32,
    "i8": .int64, "u8": .uint64, "f4": .float32, "f8": .float64,
  ]

  let fields: [Field]
  let pointCount: Int
  let encoding: Encoding
  let byteCount: Int
  /// The sensor's position and quaternion, unless they move nothing.
  let viewpoint: [String]?

  var recordBytes: Int { fields.reduce(0) { $0 + $1.byteCount } }
  var columnCount: Int { fields.reduce(0) { $0 + $1.count } }

  /// The field that holds blue, green and red in its low bytes, whatever type it claims.
  var packedColor: Field? {
    fields.first { ($0.name == "rgb" || $0.name == "rgba") && $0.type.byteCount == 4 }
  }

  init(_ scanner: inout TextScanner) throws {
    var lines: [String: [String]] = [:]
    while lines["data"] == nil {
      guard scanner.findRow(), lines.count < 32 else {
        throw ScanloomError("it is cut short or not a PCD file: the header has no DATA line")
      }
      let words = scanner.words().map { $0.lowercased() }
      lines[words[0]] = Array(words[1...])
      scanner.skipLine()
    }
    guard let stated = lines["data"]?.first.flatMap(Encoding.init) else {
      throw ScanloomError("the header's DATA is not ascii, binary or binary_compressed")
    }
    func number(_ key: String) -> Int? { lines[key]?.first.flatMap { UInt32($0) }.map(Int.init) }
    let area = number("width").map { $0.multipliedReportingOverflow(by: number("height") ?? 1) }
    guard let count = number("points") ?? (area?.overflow == false ? area?.partialValue : nil)
    else {
      throw ScanloomError("the header gives no usable number of points")
    }
    fields = try Self.fields(lines)
    viewpoint = lines["viewpoint"].flatMap {
      $0.compactMap { Double($0).map(abs) } == [0, 0, 0, 1, 0, 0, 0] ? nil : Array($0.prefix(7))
    }
    (pointCount, encoding, byteCount) = (count, stated, scanner.offset)
  }

  private static func fields(_ lines: [String: [String]]) throws -> [Field] {
    let names = lines["fields"] ?? lines["columns"] ?? []
    func values(_ key: String, default value: String) throws -> [String] {
      guard let values = lines[key] else { return names.map { _ in value } }
      guard values.count == names.count else {
        throw ScanloomError("the header's \(key.uppercased()) does not match its FIELDS")
      }
      return values
    }
    let kinds = try zip(values("type", default: "f"), values("size", default: "4")).map(+)
    let counts = try values("count", default: "1")
    return try names.indices.map { index in
      guard let type = types[kinds[index]], let count = UInt16(counts[index]), count > 0 else {
        throw ScanloomError("the field '\(names[index])' has an unknown type, size or count")
      }
      return Field(name: names[index], type: type, count: Int(count))
    }
  }

  /// The first column of a field in a row of text.
  func column(of name: String) -> Int? {
    fields.firstIndex { $0.name == name }.map { fields[..<$0].reduce(0) { $0 + $1.count } }
  }

  /// In text, the reader puts the packed colour's bits into its column.
  func layout() throws -> VertexLayout {
    func find(_ name: String) -> VertexLayout.Field? {
      if encoding == .ascii { return column(of: name).map(VertexLayout.Field.column) }
      return fields.firstIndex { $0.name == name }.map {
        .init(offset: fields[..<$0].reduce(0) { $0 + $1.byteCount }, type: fields[$0].type)
      }
    }
    guard let position = VertexLayout.Triple(["x", "y", "z"], find: find) else {
      throw ScanloomError("the header's FIELDS lack x, y or z")
    }
    var layout = VertexLayout(position: position)
    layout.normal = .init(["normal_x", "normal_y", "normal_z"], find: find)
    layout.color =
      .init(["r", "g", "b"], find: find) ?? .init(["red", "green", "blue"], find: find)
    if let packed = packedColor.flatMap({ find($0.name) }) {
      layout.color = .init { .init(offset: packed.offset + 2 - $0, type: .uint8) }
      layout.colorRange = .byte
    }
    return layout
  }
}
