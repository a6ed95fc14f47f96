import ScanloomCodecs
import ScanloomCore

/// Reads a layer in USD's binary "crate" form (usdc), from version 0.4 on.
///
/// Its tables give the tree of paths, and for each path a set of fields, each a name and a value.
struct CrateDecoder {
  static let magic = "PXR-USDC".utf8

  /// The crate's numbers for what a path names.
  private enum Spec: Int {
    case attribute = 1
    case prim = 6
    case pseudoRoot, relationship
    case variant = 10
  }

  private struct Node {
    /// Nil for the root.
    var parent: Int?
    var name: String
    var isProperty: Bool
    var depth: Int
  }

  /// The fields of a prim or layer that are needed, with the names that text layers give them.
  private static let metadataNames = [
    "active": "active", "defaultPrim": "defaultPrim", "inheritPaths": "inherits",
    "metersPerUnit": "metersPerUnit", "payload": "payload", "references": "references",
    "specializes": "specializes", "subLayers": "subLayers", "upAxis": "upAxis",
    "variantSelection": "variants",
  ]

  private var values: CrateValues
  private var sections: [String: Int] = [:]
  /// By the number of their path.
  private var nodes: [Int: Node] = [:]
  private var prims: [Int: USDPrim] = [:]

  static func layer(in bytes: [UInt8]) throws -> USDPrim {
    var decoder = try CrateDecoder(bytes)
    try decoder.readNames()
    let root = try decoder.readPaths()
    try decoder.readSpecs()
    return root
  }

  private init(_ bytes: [UInt8]) throws {
    var header = ByteReader(bytes.dropFirst(Self.magic.count))
    let version = Array(try header.take(8))
    guard version[0] == 0, version[1] >= 4 else {
      throw ScanloomError(
        .unsupportedFormat, "it is usdc \(version[0]).\(version[1]); 0.4 and later can be read",
        remedy: "export it again")
    }
    values = CrateValues(bytes: bytes, minorVersion: Int(version[1]))
    var contents = values.reader(at: try header.little(UInt64.self))
    for _ in 0..<(try contents.little(UInt64.self)) {
      let name = String(decoding: try contents.take(16).prefix { $0 != 0 }, as: UTF8.self)
      sections[name] = try contents.little(UInt64.self)
      try contents.skip(8)
    }
  }

  private func section(_ name: String) throws -> ByteReader {
    guard let start = sections[name] else { throw CrateValues.corrupt }
    return values.reader(at: start)
  }

  private mutating func readNames() throws {
    var tokens = try section("TOKENS")
    try tokens.skip(8)
    let size = try tokens.little(UInt64.self)
    values.tokens = try tokens.lz4(atMost: size).split(
      separator: 0, omittingEmptySubsequences: false
    )
    .map { String(decoding: $0, as: UTF8.self) }
    var strings = try section("STRINGS")
    for _ in 0..<(try strings.little(UInt64.self)) {
      values.strings.append(try values.tokens.checked(strings.little(UInt32.self)))
    }
  }

  /// Paths come depth first. A jump says whether a child follows, and where the next sibling is.
  private mutating func readPaths() throws -> USDPrim {
    var table = try section("PATHS")
    try table.skip(8)
    let count = try table.little(UInt64.self)
    let (numbers, names, jumps) = try (
      table.packedIntegers(count), table.packedIntegers(count), table.packedIntegers(count)
    )
    let root = USDPrim()
    var pending: [(entry: Int, parent: Int?)] = [(0, nil)]
    while let (entry, parent) = pending.popLast() {
      let (number, jump) = (try numbers.checked(entry), jumps[entry])
      let depth = parent.flatMap { nodes[$0] }.map { $0.depth + 1 } ?? 0
      let name = parent == nil ? "" : try values.tokens.checked(abs(names[entry]))
      let node = Node(parent: parent, name: name, isProperty: names[entry] < 0, depth: depth)
      guard nodes.updateValue(node, forKey: number) == nil else { throw CrateValues.corrupt }
      guard depth <= USDPrim.maxDepth else { throw USDPrim.tooDeep }
      let above = parent.flatMap { prims[$0] }
      values.paths[number] = (parent, (node.isProperty ? "." : "/") + name)
      if parent == nil {
        prims[number] = root
      } else if !node.isProperty {
        prims[number] = above.map { Self.prim(named: name, in: $0) }
      }
      if jump >= 0 { pending.append((entry + max(jump, 1), parent)) }
      if jump > 0 || jump == -1 { pending.append((entry + 1, number)) }
    }
    return root
  }

  /// A variant is named as in "{set=choice}".
  private static func prim(named name: String, in parent: USDPrim) -> USDPrim {
    guard name.hasPrefix("{") else { return parent.child(name) }
    let (parts, variant) = (name.dropFirst().dropLast().split(separator: "="), USDPrim())
    if parts.count == 2 {
      parent.variants[String(parts[0]), default: [:]][String(parts[1])] = variant
    }
    return variant
  }

  private mutating func readSpecs() throws {
    var table = try section("FIELDS")
    let fieldCount = try table.little(UInt64.self)
    let names = try table.packedIntegers(fieldCount).map(values.tokens.checked)
    var stored = ByteReader(try table.lz4(atMost: 8 * names.count)[...])
    let references: [UInt64] = try names.map { _ in try stored.load() }
    table = try section("FIELDSETS")
    let sets = try table.packedIntegers(table.little(UInt64.self))
    table = try section("SPECS")
    let count = try table.little(UInt64.self)
    let (paths, starts, kinds) = try (
      table.packedIntegers(count), table.packedIntegers(count), table.packedIntegers(count)
    )
    for index in paths.indices {
      guard let kind = Spec(rawValue: kinds[index]), let node = nodes[paths[index]] else {
        continue
      }
      var fields: [String: UInt64] = [:]
      for field in sets.dropFirst(max(starts[index], 0)).prefix(while: { $0 >= 0 }) {
        try values.spend(1)
        fields[try names.checked(field)] = references[field]
      }
      if kind == .attribute || kind == .relationship {
        let property = try property(fields)
        node.parent.flatMap { prims[$0] }?.properties[node.name] = property
      } else if let prim = prims[paths[index]] {
        try describe(prim, fields)
      }
    }
  }

  private mutating func describe(_ prim: USDPrim, _ fields: [String: UInt64]) throws {
    let specifier = try values.value(fields["specifier"])?.numbers?.first.flatMap {
      Int(exactly: $0)
    }
    prim.specifier = specifier.flatMap(USDPrim.Specifier.init) ?? .over
    prim.typeName = try values.value(fields["typeName"])?.text ?? ""
    for (field, name) in Self.metadataNames {
      prim.metadata[name] = try values.value(fields[field])
    }
  }

  private mutating func property(_ fields: [String: UInt64]) throws -> USDProperty {
    var property = USDProperty(value: try values.value(fields["default"] ?? fields["timeSamples"]))
    let targets = try values.value(fields["connectionPaths"] ?? fields["targetPaths"])
    if case .link(_, let path) = targets?.items.first { property.target = path }
    property.metadata["interpolation"] = try values.value(fields["interpolation"])
    return property
  }
}

extension Array {
  /// The element at an index that a crate gives.
  func checked(_ index: Int) throws -> Element {
    guard indices.contains(index) else { throw CrateValues.corrupt }
    return self[index]
  }
}

extension ByteReader {
  /// A size, a zero for "one chunk", and an LZ4 block.
  mutating func lz4(atMost limit: Int) throws -> [UInt8] {
    let framed = try take(little(UInt64.self))
    guard framed.first == 0 else { throw CrateValues.corrupt }
    return try LZ4.unpack(framed.dropFirst(), atMost: limit)
  }

  /// 32-bit integers as differences: the commonest, a 2-bit code for each, and those that differ.
  mutating func packedIntegers(_ count: Int) throws -> [Int] {
    guard count >= 0, count <= Int32.max else { throw CrateValues.corrupt }
    let codeBytes = (count + 3) / 4
    let bytes = try lz4(atMost: 4 + codeBytes + 4 * count)
    guard count > 0 else { return [] }
    guard bytes.count >= 4 + codeBytes else { throw CrateValues.corrupt }
    let common = Int32(try bytes.integer(.int32, at: 0))
    let types: [ScalarType] = [.int8, .int16, .int32]
    var (offset, sum) = (4 + codeBytes, Int32(0))
    return try (0..<count).map { index in
      let code = Int(bytes[4 + index / 4] >> (2 * (index % 4)) & 3)
      sum &+= code == 0 ? common : Int32(try bytes.integer(types[code - 1], at: offset))
      if code > 0 { offset += types[code - 1].byteCount }
      return Int(sum)
    }
  }
}
