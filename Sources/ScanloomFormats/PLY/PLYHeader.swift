import ScanloomCore

/// The text at the start of a PLY file.
struct PLYHeader {
  enum Encoding: String {
    case ascii
    case littleEndian = "binary_little_endian"
    case bigEndian = "binary_big_endian"
  }

  struct Property {
    var name: String
    var type: ScalarType
    /// How a list's length is stored; nil for a single number.
    var lengthType: ScalarType?

    var holdsVertexIndices: Bool { name == "vertex_indices" || name == "vertex_index" }
  }

  struct Element {
    var name: String
    var count: Int
    var properties: [Property] = []

    var hasLists: Bool { properties.contains { $0.lengthType != nil } }

    /// The size of a binary record whose lists are empty.
    var leastBytes: Int { properties.reduce(0) { $0 + ($1.lengthType ?? $1.type).byteCount } }

    /// What messages call its records.
    var noun: String { ["vertex": "vertices", "face": "faces"][name] ?? "'\(name)' records" }
  }

  private static let types: [String: ScalarType] = [
    "char": .int8, "int8": .int8, "uchar": .uint8, "uint8": .uint8, "short": .int16,
    "int16": .int16, "ushort": .uint16, "uint16": .uint16, "int": .int32, "int32": .int32,
    "uint": .uint32, "uint32": .uint32, "int64": .int64, "uint64": .uint64, "float": .float32,
    "float32": .float32, "double": .float64, "float64": .float64,
  ]

  private(set) var encoding = Encoding.ascii
  private(set) var elements: [Element] = []
  /// The images named in MeshLab's "TextureFile" comments.
  private(set) var textureNames: [String] = []
  /// The offset of the first record.
  private(set) var byteCount = 0

  /// The header that describes another format's text.
  init(textElements: [Element], byteCount: Int) {
    (elements, self.byteCount) = (textElements, byteCount)
  }

  init(_ scanner: inout TextScanner) throws {
    scanner.findRow()
    guard scanner.word().lowercased() == "ply" else {
      throw ScanloomError("it is not a PLY file: it does not start with 'ply'")
    }
    while true {
      scanner.skipLine()
      guard scanner.findRow() else {
        throw scanner.fault("it is cut short: the header has no 'end_header'")
      }
      let keyword = scanner.word().lowercased()
      if keyword == "end_header" { break }
      try readLine(keyword, &scanner)
    }
    scanner.skipLine()
    byteCount = scanner.offset
    elements.removeAll { $0.properties.isEmpty }
  }

  private mutating func readLine(_ keyword: String, _ scanner: inout TextScanner) throws {
    switch keyword {
    case "format":
      guard let stated = Encoding(rawValue: scanner.word().lowercased()) else {
        throw scanner.fault("the format is not ascii, binary_little_endian or binary_big_endian")
      }
      encoding = stated
    case "element":
      let words = scanner.words()
      guard words.count == 2, let count = Int(words[1]), count >= 0 else {
        throw scanner.fault("expected 'element', a name and a count")
      }
      elements.append(Element(name: words[0].lowercased(), count: count))
    case "property":
      guard let property = Self.property(scanner.words()), !elements.isEmpty else {
        throw scanner.fault("expected 'property', a known type and a name, after an element")
      }
      elements[elements.count - 1].properties.append(property)
    case "comment":
      if scanner.word().lowercased() == "texturefile" { textureNames.append(scanner.restOfLine()) }
    default:
      // "obj_info", and the bare remarks that some exporters leave.
      break
    }
  }

  private static func property(_ words: [String]) -> Property? {
    let words = words.map { $0.lowercased() }
    if words.count >= 4, words[0] == "list", let length = types[words[1]],
      let type = types[words[2]]
    {
      return Property(name: words[3], type: type, lengthType: length)
    }
    guard words.count >= 2, let type = types[words[0]] else { return nil }
    return Property(name: words[1...].joined(separator: " "), type: type)
  }
}

extension PLYHeader.Element {
  private static let colorNames = [
    ["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"],
    ["f_dc_0", "f_dc_1", "f_dc_2"],
  ]

  private func index(_ name: String) -> Int? {
    properties.firstIndex { $0.name == name && $0.lengthType == nil }
  }

  /// The three properties that hold a colour, and what stands for full brightness in them.
  var color: (columns: [Int], range: VertexLayout.ColorRange)? {
    guard
      let columns = Self.colorNames.lazy.map({ $0.compactMap(index) }).first(where: {
        $0.count == 3
      })
    else { return nil }
    let red = properties[columns[0]]
    if red.name == "f_dc_0" { return (columns, .harmonics) }
    return (columns, red.type == .uint8 ? .byte : red.type.isFloat ? .any : .whole)
  }

  /// Where the vertex's values lie: in its binary record, or in a row with a column each.
  func vertexLayout(asRow: Bool) throws -> VertexLayout {
    func find(_ name: String) -> VertexLayout.Field? {
      guard let index = index(name) else { return nil }
      let offset = properties[..<index].reduce(0) { $0 + $1.type.byteCount }
      return asRow ? .column(index) : .init(offset: offset, type: properties[index].type)
    }
    guard let position = VertexLayout.Triple(["x", "y", "z"], find: find) else {
      throw ScanloomError("its vertices lack an x, y or z property")
    }
    var layout = VertexLayout(position: position)
    layout.normal =
      .init(["nx", "ny", "nz"], find: find)
      ?? .init(["normal_x", "normal_y", "normal_z"], find: find)
    if let (columns, range) = color {
      layout.color = .init(columns.map { properties[$0].name }, find: find)
      layout.colorRange = range
      if index("alpha").map({ properties[$0].type }) == properties[columns[0]].type {
        layout.alpha = find("alpha")
      }
    }
    for (u, v) in [("s", "t"), ("u", "v"), ("texture_u", "texture_v")] {
      if let u = find(u), let v = find(v) { layout.uv = (u, v) }
    }
    layout.density = find("density")
    return layout
  }
}
