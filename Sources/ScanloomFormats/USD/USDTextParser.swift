import ScanloomCore

/// Reads a layer in USD's text form, usda.
struct USDTextParser {
  private static let listEdits = ["prepend", "append", "add", "delete", "reorder"]
  private static let qualifiers = ["custom", "uniform", "varying", "config"]

  private var lexer: USDLexer

  static func layer(in bytes: [UInt8]) throws -> USDPrim {
    guard bytes.starts(with: "#usda".utf8) else {
      throw ScanloomError("it is not a USD layer: it starts with neither '#usda' nor 'PXR-USDC'")
    }
    var parser = USDTextParser(lexer: USDLexer(bytes))
    let root = USDPrim()
    root.metadata = try parser.metadata(depth: 0)
    while parser.lexer.peek() != nil { try parser.statement(in: root, depth: 0) }
    return root
  }

  private mutating func body(of prim: USDPrim, depth: Int) throws {
    guard depth < USDPrim.maxDepth else { throw USDPrim.tooDeep }
    prim.metadata = try metadata(depth: depth)
    try lexer.expect("{")
    while !lexer.skip("}") { try statement(in: prim, depth: depth) }
  }

  private mutating func statement(in parent: USDPrim, depth: Int) throws {
    guard !lexer.skip(";") else { return }
    let word = try lexer.word()
    if let specifier = ["def": USDPrim.Specifier.def, "over": .over, "class": .class][word] {
      let typeName = lexer.isAtString() ? "" : try lexer.word()
      let prim = parent.child(try lexer.string())
      (prim.specifier, prim.typeName) = (specifier, typeName)
      try body(of: prim, depth: depth + 1)
    } else if word == "variantSet" {
      let set = try lexer.string()
      try lexer.expect("=")
      try lexer.expect("{")
      while !lexer.skip("}") {
        let variant = USDPrim()
        parent.variants[set, default: [:]][try lexer.string()] = variant
        try body(of: variant, depth: depth + 1)
      }
    } else {
      try property(startingWith: word, in: parent, depth: depth)
    }
  }

  private mutating func property(startingWith first: String, in prim: USDPrim, depth: Int) throws {
    var type = first
    while Self.listEdits.contains(type) || Self.qualifiers.contains(type) {
      type = try lexer.word()
    }
    if lexer.skip("[") { try lexer.expect("]") }
    // "reorder nameChildren" has no name.
    let parts = (lexer.peek() == "=" ? type : try lexer.word()).split(separator: ".")
    let (name, aspect) = (String(parts.first ?? ""), parts.dropFirst().first)
    var property = prim.properties[name] ?? USDProperty()
    if lexer.skip("=") {
      let stated = try aspect == "timeSamples" ? firstSample(depth: depth) : value(depth: depth)
      if type == "rel" || aspect == "connect" {
        if case .link(_, let path) = stated.items.first { property.target = path }
      } else if aspect == nil || property.value == nil {
        property.value = stated
      }
    }
    property.metadata.merge(try metadata(depth: depth)) { $1 }
    if first != "delete" && first != "reorder" { prim.properties[name] = property }
  }

  private mutating func firstSample(depth: Int) throws -> USDData {
    try lexer.expect("{")
    var first: USDData?
    while !lexer.skip("}") {
      _ = try lexer.number()
      try lexer.expect(":")
      let sample = try value(depth: depth)
      first = first ?? sample
      _ = lexer.skip(",")
    }
    return first ?? .none
  }

  /// What stands in round brackets after a layer's first line or a name, if anything does.
  private mutating func metadata(depth: Int) throws -> [String: USDData] {
    var entries: [String: USDData] = [:]
    guard lexer.skip("(") else { return entries }
    while !lexer.skip(")") {
      guard !lexer.skip(";") else { continue }
      if lexer.isAtString() {
        _ = try lexer.string()
        continue
      }
      let first = try lexer.word()
      let key = Self.listEdits.contains(first) ? try lexer.word() : first
      try lexer.expect("=")
      let stated = try value(depth: depth + 1)
      // A lone reference may have an offset in time.
      _ = try metadata(depth: depth + 1)
      guard first != "delete", first != "reorder" else { continue }
      let earlier = entries[key]?.items ?? []
      entries[key] =
        earlier.isEmpty
        ? stated : .list(first == "prepend" ? stated.items + earlier : earlier + stated.items)
    }
    return entries
  }

  private mutating func value(depth: Int) throws -> USDData {
    guard depth < USDPrim.maxDepth else { throw USDPrim.tooDeep }
    switch lexer.peek() {
    case "[", "(":
      var (numbers, items): ([Double], [USDData]) = ([], [])
      try sequence(numbers: &numbers, items: &items, depth: depth)
      return items.isEmpty && !numbers.isEmpty ? .numbers(numbers) : .list(items)
    case "{": return try dictionary(depth: depth)
    case "\"", "'": return .text(try lexer.string())
    case "@", "<":
      let asset = lexer.peek() == "@" ? try lexer.asset() : ""
      return .link(asset: asset, path: lexer.peek() == "<" ? try lexer.path() : "")
    default:
      guard !lexer.isAtNumber() else { return .numbers([try lexer.number()]) }
      let word = try lexer.word()
      return ["None": .none, "true": .numbers([1]), "false": .numbers([0])][word] ?? .text(word)
    }
  }

  /// An array or tuple. Numbers, however they are nested, are gathered into one run.
  private mutating func sequence(numbers: inout [Double], items: inout [USDData], depth: Int) throws
  {
    guard depth < USDPrim.maxDepth else { throw USDPrim.tooDeep }
    let end: Unicode.Scalar = lexer.skip("[") ? "]" : ")"
    if end == ")" { try lexer.expect("(") }
    while !lexer.skip(end) {
      if lexer.isAtNumber() {
        numbers.append(try lexer.number())
      } else if lexer.peek() == "(" || lexer.peek() == "[" {
        try sequence(numbers: &numbers, items: &items, depth: depth + 1)
      } else {
        items.append(try value(depth: depth + 1))
        // A reference or a sublayer may have an offset in time.
        _ = try metadata(depth: depth + 1)
      }
      _ = lexer.skip(",")
    }
  }

  /// Only its strings are kept, which is how variants are selected.
  private mutating func dictionary(depth: Int) throws -> USDData {
    try lexer.expect("{")
    var choices: [String: String] = [:]
    while !lexer.skip("}") {
      guard !lexer.skip(";"), !lexer.skip(","), !lexer.skip(":") else { continue }
      // Relocations are pairs of paths.
      if lexer.peek() == "<" {
        _ = try lexer.path()
        continue
      }
      _ = try lexer.word()
      if lexer.skip("[") { try lexer.expect("]") }
      let key = lexer.isAtString() ? try lexer.string() : try lexer.word()
      try lexer.expect("=")
      choices[key] = try value(depth: depth + 1).text
    }
    return .choices(choices)
  }
}
