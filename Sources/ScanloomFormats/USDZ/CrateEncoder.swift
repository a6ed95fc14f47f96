import ScanloomCore

/// Encodes a layer in USD's binary "crate" format (usdc), version 0.8.
///
/// The file is a header, the values too large to lie inline, six tables, and a table of contents.
struct CrateEncoder {
  /// The crate's numbers for the types in use.
  private enum ValueType: UInt64 {
    case int = 3
    case float = 8
    case double, string, token, asset
    case float2 = 20
    case double3 = 23
    case float3
    case tokenListOp = 32
    case pathListOp = 34
    case tokenVector = 41
    case specifier
    case variability = 44
  }

  private struct Entry {
    let spec: USDSpec
    /// How to go on in the tree: −2 nowhere, −1 to a child, 0 to a sibling, or else to a child and
    /// also to the sibling this many entries on.
    var jump: Int32 = 0
  }

  private static let headerBytes = 88

  private var bytes =
    Array("PXR-USDC".utf8) + [0, 8] + [UInt8](repeating: 0, count: headerBytes - 10)
  /// The specs in depth-first order. A spec's place is also the number of its path.
  private var entries: [Entry] = []
  private var pathNumbers: [String: UInt32] = [:]
  /// No name may be token 0, because a property is marked by negating its name's number.
  private var tokens = [";-)"]
  private var tokenNumbers: [String: UInt32] = [:]
  private var stringTokens: [UInt32] = []

  static func encode(_ layer: USDSpec) -> [UInt8] {
    var encoder = CrateEncoder()
    encoder.list(layer, at: "", hasSibling: false)
    let tables = encoder.tables()
    var contents: [UInt8] = []
    contents.put(tables.count)
    for (name, table) in tables {
      contents += Array(name.utf8) + repeatElement(0, count: 16 - name.count)
      contents.put(encoder.bytes.count, table.count)
      encoder.bytes += table
    }
    var start: [UInt8] = []
    start.put(encoder.bytes.count)
    encoder.bytes.replaceSubrange(16..<24, with: start)
    encoder.bytes += contents
    return encoder.bytes
  }

  private mutating func list(_ spec: USDSpec, at path: String, hasSibling: Bool) {
    let place = entries.count
    pathNumbers[path] = UInt32(place)
    entries.append(Entry(spec: spec))
    for (index, child) in spec.children.enumerated() {
      let childPath = path + (child.isProperty ? "." : "/") + child.name
      list(child, at: childPath, hasSibling: index + 1 < spec.children.count)
    }
    let size = Int32(entries.count - place)
    entries[place].jump = size > 1 ? (hasSibling ? size : -1) : (hasSibling ? 0 : -2)
  }

  private mutating func token(_ text: String) -> UInt32 {
    if let known = tokenNumbers[text] { return known }
    tokenNumbers[text] = UInt32(tokens.count)
    tokens.append(text)
    return UInt32(tokens.count - 1)
  }

  /// Stores every value, and returns the tables that describe them.
  private mutating func tables() -> [(String, [UInt8])] {
    var (fieldNames, fieldSets, setStarts, pathNames): ([Int32], [Int32], [Int32], [Int32]) =
      ([], [], [], [])
    var references: [UInt8] = []
    for entry in entries {
      pathNames.append(Int32(token(entry.spec.name)) * (entry.spec.isProperty ? -1 : 1))
      setStarts.append(Int32(fieldSets.count))
      for (name, value) in entry.spec.fields {
        fieldSets.append(Int32(fieldNames.count))
        fieldNames.append(Int32(token(name)))
        references.put(store(value))
      }
      fieldSets.append(-1)
    }
    let numbers = Self.packed(entries.indices.map { Int32($0) })
    let text = Array((tokens.joined(separator: "\0") + "\0").utf8)
    var strings: [UInt8] = []
    strings.put(contentsOf: stringTokens)
    func table(_ counts: Int..., parts: [UInt8]...) -> [UInt8] {
      var table: [UInt8] = []
      table.put(contentsOf: counts)
      return table + parts.joined()
    }
    let count = entries.count
    let kinds = Self.packed(entries.map(\.spec.kind.rawValue))
    let jumps = Self.packed(entries.map(\.jump))
    return [
      ("TOKENS", table(tokens.count, text.count, parts: Self.framed(text))),
      ("STRINGS", table(stringTokens.count, parts: strings)),
      ("FIELDS", table(fieldNames.count, parts: Self.packed(fieldNames), Self.framed(references))),
      ("FIELDSETS", table(fieldSets.count, parts: Self.packed(fieldSets))),
      ("PATHS", table(count, count, parts: numbers, Self.packed(pathNames), jumps)),
      ("SPECS", table(count, parts: numbers, Self.packed(setStarts), kinds)),
    ]
  }

  /// A value's reference: two flags, its type, and 48 bits of the value itself or of its offset.
  private mutating func store(_ value: USDValue) -> UInt64 {
    switch value {
    case .token(let text): return Self.inline(.token, token(text))
    case .asset(let path): return Self.inline(.asset, token(path))
    case .string(let text):
      stringTokens.append(token(text))
      return Self.inline(.string, UInt32(stringTokens.count - 1))
    case .float(let number): return Self.inline(.float, number.bitPattern)
    case .double(let number): return Self.inline(.double, number.bitPattern)
    case .define: return Self.inline(.specifier, 0)
    case .uniform: return Self.inline(.variability, 1)
    case .float3(let vector): return append(.float3, [vector.x, vector.y, vector.z])
    case .double3(let vector): return append(.double3, [vector.x, vector.y, vector.z])
    case .tokenArray(let texts): return appendArray(.token, texts.map { token($0) })
    case .intArray(let numbers): return appendArray(.int, numbers)
    case .float2Array(let vectors): return appendArray(.float2, vectors)
    case .float3Array(let vectors):
      let scalars = (0..<3 * vectors.count).map { vectors[$0 / 3][$0 % 3] }
      return 1 << 63 | append(.float3, count: vectors.count, scalars)
    case .names(let names): return append(.tokenVector, count: names.count, names.map { token($0) })
    case .prependedTokens(let texts):
      return append(.tokenListOp, flags: 0x20, count: texts.count, texts.map { token($0) })
    case .explicitPath(let path):
      return append(.pathListOp, flags: 0x03, count: 1, [pathNumbers[path, default: 0]])
    }
  }

  private static func inline(_ type: ValueType, _ bits: UInt32) -> UInt64 {
    1 << 62 | type.rawValue << 48 | UInt64(bits)
  }

  private mutating func appendArray(_ type: ValueType, _ values: [some BitwiseCopyable]) -> UInt64 {
    1 << 63 | append(type, count: values.count, values)
  }

  private mutating func append(
    _ type: ValueType, flags: UInt8? = nil, count: Int? = nil, _ values: [some BitwiseCopyable]
  ) -> UInt64 {
    // Aligned arrays can be used straight from a mapped file.
    bytes += repeatElement(0, count: -bytes.count & 7)
    let offset = bytes.count
    if let flags { bytes.append(flags) }
    if let count { bytes.put(count) }
    bytes.put(contentsOf: values)
    return type.rawValue << 48 | UInt64(offset)
  }

  /// Integers as the tables want them: differences, each with a 2-bit code for its width.
  /// The tables are tiny, so every difference gets the full 32 bits.
  private static func packed(_ values: [Int32]) -> [UInt8] {
    var bytes: [UInt8] = [0, 0, 0, 0]
    bytes += repeatElement(0xFF, count: (values.count + 3) / 4)
    bytes.put(contentsOf: zip(values, [0] + values).map { $0 &- $1 })
    return framed(bytes)
  }

  /// A size, a zero for "one chunk", and an LZ4 block that is a single run of literal bytes.
  private static func framed(_ bytes: [UInt8]) -> [UInt8] {
    var block: [UInt8] = [0, UInt8(min(bytes.count, 15) << 4)]
    if bytes.count >= 15 {
      block += repeatElement(255, count: (bytes.count - 15) / 255)
      block.append(UInt8((bytes.count - 15) % 255))
    }
    var framed: [UInt8] = []
    framed.put(block.count + bytes.count)
    return framed + block + bytes
  }
}
