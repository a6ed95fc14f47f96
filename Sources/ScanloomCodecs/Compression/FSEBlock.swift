import ScanloomCore

/// An entropy-coded block of LZFSE. One stream holds its literals. Another holds, for each match,
/// the number of literals before it, its length and its distance.
struct FSEBlock {
  /// An alphabet whose symbols stand for consecutive ranges of values.
  private struct Alphabet {
    let stateCount: Int
    /// For each symbol, how many plain bits pick the value within its range.
    let extraBits: [Int]
  }

  private struct Stream {
    var byteCount = 0
    /// Zero or negative: the last byte's unused bits.
    var endBits = 0
    var states: [Int] = []
  }

  /// Literal counts, match lengths, distances and literals: the order of their frequencies.
  private static let alphabets = [
    Alphabet(stateCount: 64, extraBits: Array(repeating: 0, count: 16) + [2, 3, 5, 8]),
    Alphabet(stateCount: 64, extraBits: Array(repeating: 0, count: 16) + [3, 5, 8, 11]),
    Alphabet(stateCount: 256, extraBits: (0..<64).map { $0 / 4 }),
    Alphabet(stateCount: 1024, extraBits: Array(repeating: 0, count: 256)),
  ]
  private static let symbolCount = 360
  private static let maxMatches = 10_000
  private static let maxLiterals = 40_000

  private(set) var literalCount = 0
  private(set) var matchCount = 0
  private var literalStream = Stream()
  private var matchStream = Stream()
  private var frequencies: [Int] = []

  /// The `bvx1` header, after the unpacked size.
  init(plainHeader reader: inout ByteReader) throws {
    let counts = try (0..<5).map { _ in try reader.little(UInt32.self) }
    (literalCount, matchCount) = (counts[1], counts[2])
    func stream(byteCount: Int, stateCount: Int) throws -> Stream {
      Stream(
        byteCount: byteCount, endBits: try reader.little(Int32.self),
        states: try (0..<stateCount).map { _ in try reader.little(UInt16.self) })
    }
    literalStream = try stream(byteCount: counts[3], stateCount: 4)
    matchStream = try stream(byteCount: counts[4], stateCount: 3)
    frequencies = try (0..<Self.symbolCount).map { _ in try reader.little(UInt16.self) }
    try reader.skip(2)
  }

  /// The `bvx2` header, which holds the same in bit fields.
  init(packedHeader reader: inout ByteReader) throws {
    let words: [UInt64] = try (0..<3).map { _ in try reader.load() }
    func field(_ word: Int, _ start: Int, _ bits: Int) -> Int {
      Int(words[word] >> UInt64(start) & (1 << UInt64(bits) - 1))
    }
    (literalCount, matchCount) = (field(0, 0, 20), field(0, 40, 20))
    literalStream = Stream(
      byteCount: field(0, 20, 20), endBits: field(0, 60, 3) - 7,
      states: (0..<4).map { field(1, 10 * $0, 10) })
    matchStream = Stream(
      byteCount: field(1, 40, 20), endBits: field(1, 60, 3) - 7,
      states: (0..<3).map { field(2, 32 + 10 * $0, 10) })
    var packed = try reader.take(field(2, 0, 32) - 32)
    var (bits, bitCount) = (0, 0)
    frequencies = (0..<Self.symbolCount).map { _ in
      while bitCount < 16 {
        bits |= Int(packed.popFirst() ?? 0) << bitCount
        bitCount += 8
      }
      // The number of leading ones picks a range, and the bits after them a value in it.
      let ones = min((~bits).trailingZeroBitCount, 4)
      let (prefixBits, valueBits) = (min(ones + 1, 4), [1, 1, 2, 4, 10][ones])
      let value = [0, 2, 4, 8, 24][ones] + (bits >> prefixBits & (1 << valueBits - 1))
      bits >>= prefixBits + valueBits
      bitCount -= prefixBits + valueBits
      return value
    }
  }

  func unpack(from reader: inout ByteReader, into output: inout MatchOutput) throws {
    guard literalCount <= Self.maxLiterals, matchCount <= Self.maxMatches else {
      throw ScanloomError.corruptCompression
    }
    var rest = frequencies[...]
    let tables = try Self.alphabets.map { alphabet in
      defer { rest = rest.dropFirst(alphabet.extraBits.count) }
      return try Self.table(alphabet, frequencies: rest)
    }
    let literals = try literals(from: &reader, table: tables[3])
    var bits = try BackwardBits(reader.take(matchStream.byteCount), endBits: matchStream.endBits)
    var states = (matchStream.states[0], matchStream.states[1], matchStream.states[2])
    let (counts, lengths, distances) = (tables[0], tables[1], tables[2])
    var (nextLiteral, distance) = (0, 0)
    for _ in 0..<matchCount {
      let count = try bits.decode(counts, state: &states.0)
      let length = try bits.decode(lengths, state: &states.1)
      let newDistance = try bits.decode(distances, state: &states.2)
      if newDistance != 0 { distance = newDistance }
      try output.copy(count, from: literals, at: nextLiteral)
      try output.repeat(length, from: distance)
      nextLiteral += count
    }
  }

  /// Four coders take turns.
  private func literals(from reader: inout ByteReader, table: [FSEState]) throws -> [UInt8] {
    var bits = try BackwardBits(
      reader.take(literalStream.byteCount), endBits: literalStream.endBits)
    var states = SIMD4(literalStream.states)
    return try (0..<literalCount).map {
      UInt8(truncatingIfNeeded: try bits.decode(table, state: &states[$0 & 3]))
    }
  }

  /// A symbol of frequency f owns f states, whose successors between them cover every state.
  private static func table(_ alphabet: Alphabet, frequencies: ArraySlice<Int>) throws -> [FSEState]
  {
    var table: [FSEState] = []
    table.reserveCapacity(alphabet.stateCount)
    var firstValue = 0
    for (frequency, extraBits) in zip(frequencies, alphabet.extraBits) {
      guard table.count + frequency <= alphabet.stateCount else {
        throw ScanloomError.corruptCompression
      }
      for rank in frequency..<2 * frequency {
        let shift = rank.leadingZeroBitCount - alphabet.stateCount.leadingZeroBitCount
        table.append(
          FSEState(
            firstValue: Int32(firstValue),
            firstSuccessor: Int16(rank << shift - alphabet.stateCount),
            successorBits: UInt8(shift), valueBits: UInt8(extraBits)))
      }
      firstValue += 1 << extraBits
    }
    return table
  }
}

private struct FSEState {
  let firstValue: Int32
  let firstSuccessor: Int16
  let successorBits, valueBits: UInt8
}

/// Reads a stream from its last bit to its first.
private struct BackwardBits {
  /// Padded, so that a word can be loaded at any byte.
  private let bytes: [UInt8]
  private var position: Int

  init(_ stream: ArraySlice<UInt8>, endBits: Int) throws {
    guard (-7...0).contains(endBits) else { throw ScanloomError.corruptCompression }
    bytes = Array(stream) + [0, 0, 0, 0]
    position = max(0, 8 * stream.count + endBits)
  }

  @inline(__always)
  mutating func decode(_ table: [FSEState], state: inout Int) throws -> Int {
    guard state < table.count else { throw ScanloomError.corruptCompression }
    let entry = table[state]
    let (valueBits, count) = (Int(entry.valueBits), Int(entry.successorBits &+ entry.valueBits))
    guard count <= position else { throw ScanloomError.corruptCompression }
    position &-= count
    let start = position >> 3
    let word = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: start, as: UInt32.self) }
    let bits: Int = Int(word) &>> (position & 7) & (1 &<< count &- 1)
    state = Int(entry.firstSuccessor) &+ bits &>> valueBits
    return Int(entry.firstValue) &+ (bits & (1 &<< valueBits &- 1))
  }
}
