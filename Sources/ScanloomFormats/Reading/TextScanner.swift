import ScanloomCore

/// A cursor over borrowed text, which reads words and numbers without allocating.
struct TextScanner {
  private let start, end: UnsafePointer<UInt8>
  private var cursor: UnsafePointer<UInt8>

  private static let newline = UInt8(ascii: "\n")

  /// Scans `range` of a whole file's bytes, which must outlive the scanner.
  init(_ bytes: UnsafeBufferPointer<UInt8>, range: Range<Int>) {
    precondition(range.lowerBound >= 0 && range.upperBound <= bytes.count)
    start = bytes.baseAddress!
    cursor = start + range.lowerBound
    end = start + range.upperBound
  }

  var offset: Int { cursor - start }
  var remainingBytes: Int { end - cursor }

  /// The next byte; the end of the text reads as the end of a line.
  @inline(__always) var next: UInt8 { cursor < end ? cursor.pointee : Self.newline }

  /// Counted afresh each time, since only messages need it.
  var lineNumber: Int {
    UnsafeBufferPointer(start: start, count: offset).count { $0 == Self.newline } + 1
  }

  /// An error that gives the current line.
  func fault(_ cause: String) -> ScanloomError { ScanloomError("line \(lineNumber): \(cause)") }

  /// The error for finding something other than `expectation` here.
  func unexpected(_ expectation: String) -> ScanloomError {
    var copy = self
    let found = copy.word()
    guard !found.isEmpty else {
      return fault(copy.cursor == end ? "it is cut short" : "\(expectation) is missing")
    }
    return fault("expected \(expectation), not '\(found.prefix(40))'")
  }

  @inline(__always) mutating func skipSpaces() {
    var place = cursor
    while place < end, place.pointee <= 32, place.pointee != Self.newline { place += 1 }
    cursor = place
  }

  /// Whether only spaces or a comment remain on this line.
  @inline(__always) mutating func isAtLineEnd() -> Bool {
    skipSpaces()
    return next == Self.newline || next == UInt8(ascii: "#")
  }

  /// Moves to the start of the next line.
  @inline(__always) mutating func skipLine() {
    if cursor < end, cursor.pointee == Self.newline {
      cursor += 1
    } else if let found = memchr(cursor, Int32(Self.newline), end - cursor) {
      cursor = UnsafePointer(found.assumingMemoryBound(to: UInt8.self)) + 1
    } else {
      cursor = end
    }
  }

  /// Moves past blank lines and comments. Returns false at the end of the text.
  @inline(__always) @discardableResult mutating func findRow() -> Bool {
    while cursor < end, isAtLineEnd() { skipLine() }
    return cursor < end
  }

  /// Moves past `mark` if it is the next byte.
  @inline(__always) mutating func skip(_ mark: UInt8) -> Bool {
    guard cursor < end, cursor.pointee == mark else { return false }
    cursor += 1
    return true
  }

  /// Moves past the word at the cursor if it is this lower-case one, in any case.
  @inline(__always) mutating func skip(word: StaticString) -> Bool {
    let count = word.utf8CodeUnitCount
    guard count <= remainingBytes else { return false }
    for index in 0..<count {
      let byte = cursor[index]
      guard (byte &- 65 < 26 ? byte | 32 : byte) == word.utf8Start[index] else { return false }
    }
    guard count == remainingBytes || cursor[count] <= 32 else { return false }
    cursor += count
    return true
  }

  mutating func skipWord() {
    skipSpaces()
    while next > 32 { cursor += 1 }
  }

  /// The next word on this line; empty at its end.
  mutating func word() -> String {
    skipSpaces()
    let first = cursor
    skipWord()
    return text(from: first)
  }

  /// The rest of this line, without the spaces around it.
  mutating func restOfLine() -> String {
    skipSpaces()
    let first = cursor
    while next != Self.newline { cursor += 1 }
    while cursor > first, cursor[-1] <= 32 { cursor -= 1 }
    return text(from: first)
  }

  /// The words that remain on this line.
  mutating func words() -> [String] {
    var words: [String] = []
    while !isAtLineEnd() { words.append(word()) }
    return words
  }

  private func text(from first: UnsafePointer<UInt8>) -> String {
    String(decoding: UnsafeBufferPointer(start: first, count: cursor - first), as: UTF8.self)
  }

  /// The next word on this line, which must be a number.
  @inline(__always) mutating func number() throws -> Double {
    skipSpaces()
    var ahead = self
    guard let value = ahead.decimal(), ahead.next <= 32 else { return try unusualNumber() }
    cursor = ahead.cursor
    return value
  }

  /// The same as `number`, but faster where the number is whole.
  @inline(__always) mutating func likelyWholeNumber() throws -> Double {
    skipSpaces()
    var ahead = self
    var value: UInt64 = 0
    let count = ahead.digits(into: &value)
    guard count > 0, count <= 18, ahead.next <= 32 else { return try unusualNumber() }
    cursor = ahead.cursor
    return Double(Int(truncatingIfNeeded: value))
  }

  /// The next three numbers on this line.
  mutating func vector() throws -> SIMD3<Double> { try SIMD3(number(), number(), number()) }

  /// NaN, infinities, and the decimal commas of programs that write in their user's locale.
  @inline(never) private mutating func unusualNumber() throws -> Double {
    for point in ".,".utf8 {
      var copy = self
      if let value = copy.decimal(point: point), copy.next <= 32 || copy.next == UInt8(ascii: "#"),
        copy.next <= 32 || copy.cursor[-1] != point
      {
        self = copy
        return value
      }
    }
    var copy = self
    let word = copy.word().lowercased().drop { $0 == "-" || $0 == "+" }
    // Microsoft's C library prints "1.#QNAN", "1.#INF" and "nan(ind)".
    let isSpecial = ["nan", "inf", "infinity"].contains(word)
    guard isSpecial || word.hasPrefix("1.#") || word.hasPrefix("nan(") else {
      throw unexpected("a number")
    }
    self = copy
    return .nan
  }

  /// The whole number at the cursor, if there is one of at most 18 digits.
  @inline(__always) mutating func integer() -> Int? {
    let isNegative = skipSign()
    var value: UInt64 = 0
    let count = digits(into: &value)
    guard count > 0, count <= 18 else { return nil }
    return isNegative ? -Int(value) : Int(value)
  }

  /// The decimal number at the cursor, if there is one; correctly rounded up to 15 digits.
  @inline(__always) mutating func decimal(point: UInt8 = UInt8(ascii: ".")) -> Double? {
    let first = cursor
    let isNegative = skipSign()
    var mantissa: UInt64 = 0
    let wholeCount = singleDigits(into: &mantissa)
    let fractionCount = skip(point) ? digits(into: &mantissa) : 0
    guard wholeCount &+ fractionCount > 0 else { return nil }
    var exponent = 0 &- fractionCount
    if next | 32 == UInt8(ascii: "e") {
      cursor += 1
      guard let stated = integer() else { return nil }
      exponent &+= stated
    }
    guard wholeCount &+ fractionCount <= 19, exponent.magnitude <= 22 else {
      return Self.extremeNumber(first..<cursor, point: point)
    }
    let power = exactPowerOfTen(abs(exponent))
    let value = exponent < 0 ? Double(mantissa) / power : Double(mantissa) * power
    return isNegative ? -value : value
  }

  /// Too many digits or too large an exponent for one multiplication: the library's job.
  @inline(never)
  private static func extremeNumber(_ text: Range<UnsafePointer<UInt8>>, point: UInt8) -> Double? {
    Double(
      String(
        decoding: text.map { $0.pointee == point ? UInt8(ascii: ".") : $0.pointee }, as: UTF8.self))
  }

  @inline(__always) private mutating func skipSign() -> Bool {
    // Without a branch, because signs come in no predictable order.
    let sign = next
    let isNegative = sign == UInt8(ascii: "-")
    cursor += (sign &- UInt8(ascii: "+")) & ~2 == 0 ? 1 : 0
    return isNegative
  }

  /// Appends a run of digits to `value`, and returns their count. The first eight are taken in
  /// one word, since a loop would mispredict where they end.
  @inline(__always) private mutating func digits(into value: inout UInt64) -> Int {
    guard remainingBytes >= 8 else { return singleDigits(into: &value) }
    let word = UnsafeRawPointer(cursor).loadUnaligned(as: UInt64.self) ^ 0x3030_3030_3030_3030
    let others = ((word &+ 0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080
    let count = others.trailingZeroBitCount >> 3
    guard count > 0 else { return 0 }
    // Neighbouring digits merge into pairs, then fours, then all eight.
    var merged = word &<< UInt64(truncatingIfNeeded: 64 &- 8 &* count)
    merged = (merged &* 2561) >> 8 & 0x00FF_00FF_00FF_00FF
    merged = (merged &* 6_553_601) >> 16 & 0x0000_FFFF_0000_FFFF
    merged = (merged &* 42_949_672_960_001) >> 32
    value = value &* wholePowersOfTen[count] &+ merged
    cursor += count
    return cursor < end && cursor.pointee &- 48 < 10 ? count &+ singleDigits(into: &value) : count
  }

  @inline(__always) private mutating func singleDigits(into value: inout UInt64) -> Int {
    var place = cursor
    while place < end, place.pointee &- 48 < 10 {
      value = value &* 10 &+ UInt64(place.pointee &- 48)
      place += 1
    }
    defer { cursor = place }
    return place - cursor
  }
}

private let wholePowersOfTen: [UInt64] = [
  1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000,
]

private let powersOfTen: [Double] = [
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
  1e18, 1e19, 1e20, 1e21, 1e22,
]

/// Ten to a power from 0 to 22: those that a double holds exactly.
@inline(__always) func exactPowerOfTen(_ exponent: Int) -> Double { powersOfTen[exponent] }
