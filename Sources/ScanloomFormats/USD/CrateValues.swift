import ScanloomCodecs
import ScanloomCore

/// Decodes a crate's values. Each has a reference of 64 bits: three flags, its type, and 48 bits of
/// the value itself or of its offset.
struct CrateValues {
  /// The crate's numbers for the types that are not made of numbers.
  private enum Compound: Int {
    case string = 10
    case token, asset
    case pathListOp = 34
    case referenceListOp
    case variantSelections = 45
    case timeSamples, payload
    case stringVector = 50
    case payloadListOp = 55
  }

  /// A type that is `width` numbers. `scalar` is nil for half floats.
  private struct Numeric {
    let scalar: ScalarType?
    var width = 1
    /// The side, where it is a matrix.
    var side: Int?
    var isQuaternion = false

    init?(_ type: Int) {
      let families: [ScalarType?] = [.float64, .float32, nil, .int32]
      let specifier = 42
      switch type {
      case 1...9:
        let scalars: [ScalarType?] = [
          .uint8, .uint8, .int32, .uint32, .int64, .uint64, nil, .float32, .float64,
        ]
        scalar = scalars[type - 1]
      case 13...15: (scalar, width, side) = (.float64, (type - 11) * (type - 11), type - 11)
      case 16...18: (scalar, width, isQuaternion) = (families[type - 16], 4, true)
      case 19...30: (scalar, width) = (families[(type - 19) % 4], (type - 19) / 4 + 2)
      case specifier: scalar = .int32
      default: return nil
      }
    }

    var scalarBytes: Int { scalar?.byteCount ?? 2 }

    func read(_ count: Int, from reader: inout ByteReader) throws -> [Double] {
      let size = scalarBytes
      return try reader.take(count * width * size).withUnsafeBytes { bytes in
        (0..<count * width).map { index in
          // A quaternion's w is stored last.
          let place = isQuaternion ? index & ~3 + (index + 3) & 3 : index
          let start = bytes.baseAddress! + place * size
          return scalar?.load(start)
            ?? Double(Float(halfBits: start.loadUnaligned(as: UInt16.self)))
        }
      }
    }
  }

  static var corrupt: ScanloomError { ScanloomError("its binary USD is corrupt or cut short") }
  /// Packed integers take two bits at least, and LZ4 shrinks them 256 times at most.
  private static let maxNumbersInByte = 1024
  /// Shorter arrays are never packed.
  private static let leastPackedCount = 16

  let bytes: [UInt8]
  let minorVersion: Int
  var (tokens, strings): ([String], [String]) = ([], [])
  /// By number: the parent's number, and what this path adds to it.
  var paths: [Int: (parent: Int?, step: String)] = [:]
  /// Equal values are stored once.
  private var known: [UInt64: USDData] = [:]
  private var spent = 0

  init(bytes: [UInt8], minorVersion: Int) {
    (self.bytes, self.minorVersion) = (bytes, minorVersion)
  }

  func reader(at offset: Int) -> ByteReader { ByteReader(bytes.dropFirst(max(offset, 0))) }

  /// Values may overlap, so their sizes are bounded in sum.
  mutating func spend(_ count: Int) throws {
    guard count <= Self.maxNumbersInByte * bytes.count - spent else { throw Self.corrupt }
    spent += count
  }

  mutating func value(_ reference: UInt64?, isSample: Bool = false) throws -> USDData? {
    guard let reference else { return nil }
    if let value = known[reference] { return value }
    let (type, payload) = (Int(reference >> 48 & 0xFF), Int(reference & 0xFFFF_FFFF_FFFF))
    let (isArray, isInline) = (reference >> 63 == 1, reference >> 62 & 1 == 1)
    var (reader, value) = (reader(at: payload), USDData.none)
    if isArray {
      // An empty array has no offset.
      value =
        payload == 0 ? .list([]) : try array(type, &reader, isPacked: reference >> 61 & 1 == 1)
    } else if let numeric = Numeric(type) {
      value = .numbers(
        try isInline ? Self.inline(numeric, payload) : numeric.read(1, from: &reader))
    } else if type == Compound.timeSamples.rawValue, !isSample {
      value = try firstSample(at: payload)
    } else if let compound = Compound(rawValue: type) {
      value = try self.compound(compound, index: payload, &reader)
    }
    known[reference] = value
    return value
  }

  /// Doubles are narrowed to floats, and vectors and a matrix's diagonal to signed bytes.
  private static func inline(_ type: Numeric, _ payload: Int) throws -> [Double] {
    var bytes: [UInt8] = []
    bytes.put(UInt32(truncatingIfNeeded: payload))
    var reader = ByteReader(bytes[...])
    guard type.width * type.scalarBytes > 4 else { return try type.read(1, from: &reader) }
    guard type.width > 1 else {
      return [try bytes.number(type.scalar == .float64 ? .float32 : .int32, at: 0)]
    }
    let small = bytes.map { Double(Int8(bitPattern: $0)) }
    guard let side = type.side else { return Array(small.prefix(type.width)) }
    return (0..<type.width).map { $0 % (side + 1) == 0 ? small[$0 / side] : 0 }
  }

  private mutating func array(_ type: Int, _ reader: inout ByteReader, isPacked: Bool) throws
    -> USDData
  {
    if minorVersion < 5 { try reader.skip(4) }
    let count = try minorVersion < 7 ? reader.little(UInt32.self) : reader.little(UInt64.self)
    try spend(count)
    guard let numeric = Numeric(type) else {
      guard type == Compound.token.rawValue else { return .none }
      return .list(
        try (0..<count).map { _ in .text(try tokens.checked(reader.little(UInt32.self))) })
    }
    try spend(count * (numeric.width - 1))
    guard isPacked, count >= Self.leastPackedCount else {
      return .numbers(try numeric.read(count, from: &reader))
    }
    guard numeric.scalar != .int64, numeric.scalar != .uint64 else { return .none }
    // Floats are packed as whole numbers, or as indices into a table.
    guard numeric.scalar?.isFloat ?? true, try reader.little(UInt8.self) == UInt8(ascii: "t") else {
      return .numbers(try reader.packedIntegers(count).map(Double.init))
    }
    let size = try reader.little(UInt32.self)
    let table = try numeric.read(size, from: &reader)
    return .numbers(try reader.packedIntegers(count).map(table.checked))
  }

  /// A jump to the times, which is followed by a jump to the values.
  private mutating func firstSample(at offset: Int) throws -> USDData {
    func landing(from offset: Int) throws -> Int {
      var reader = reader(at: offset)
      return offset + min(try reader.little(UInt64.self), bytes.count)
    }
    var samples = reader(at: try landing(from: landing(from: offset) + 8))
    guard try samples.little(UInt64.self) > 0 else { return .none }
    let first: UInt64 = try samples.load()
    return try value(first, isSample: true) ?? .none
  }

  private mutating func compound(_ type: Compound, index: Int, _ reader: inout ByteReader) throws
    -> USDData
  {
    switch type {
    case .string: return .text(try strings.checked(index))
    case .token, .asset: return .text(try tokens.checked(index))
    case .payload: return try item(of: .payloadListOp, &reader)
    case .stringVector: return .list(try items(of: type, &reader))
    case .timeSamples: return .none
    case .variantSelections:
      var choices: [String: String] = [:]
      for _ in 0..<(try reader.little(UInt64.self)) {
        try spend(1)
        let set = try strings.checked(reader.little(UInt32.self))
        choices[set] = try strings.checked(reader.little(UInt32.self))
      }
      return .choices(choices)
    case .pathListOp, .referenceListOp, .payloadListOp:
      // Flags tell which lists follow: the explicit, added, prepended and appended items.
      let flags = try reader.little(UInt8.self)
      return .list(
        try [2, 4, 32, 64].filter { flags & $0 != 0 }.flatMap { _ in try items(of: type, &reader) })
    }
  }

  private mutating func items(of type: Compound, _ reader: inout ByteReader) throws -> [USDData] {
    let count = try reader.little(UInt64.self)
    guard count <= reader.rest.count / 4 else { throw Self.corrupt }
    return try (0..<count).map { _ in try item(of: type, &reader) }
  }

  private mutating func item(of type: Compound, _ reader: inout ByteReader) throws -> USDData {
    let asset = type == .pathListOp ? "" : try strings.checked(reader.little(UInt32.self))
    var (number, path) = (type == .stringVector ? nil : try reader.little(UInt32.self), "")
    while let (parent, step) = number.flatMap({ paths[$0] }), parent != nil {
      (number, path) = (parent, step.hasPrefix("/{") ? path : step + path)
    }
    try spend(1 + path.utf8.count)
    let timeOffsetBytes = 16
    if type == .referenceListOp || (type == .payloadListOp && minorVersion >= 8) {
      try reader.skip(timeOffsetBytes)
    }
    // A reference's own dictionary: keys, each with a jump to its value.
    for _ in 0..<(type == .referenceListOp ? try reader.little(UInt64.self) : 0) {
      try reader.skip(4)
      try reader.skip(reader.little(UInt64.self))
    }
    return .link(asset: asset, path: path)
  }
}
