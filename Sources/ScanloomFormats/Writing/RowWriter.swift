import ScanloomCore

/// Puts numbers and text into a buffer that has room for them. Binary values are little-endian.
struct RowWriter {
  /// The most that one number takes as text, with the byte after it.
  static let numberBytes = 26

  private let buffer: UnsafeMutableRawBufferPointer
  private(set) var count = 0

  init(_ buffer: UnsafeMutableRawBufferPointer) { self.buffer = buffer }

  @inline(__always) mutating func put<Value: BitwiseCopyable>(_ value: Value) {
    precondition(count &+ MemoryLayout<Value>.size <= buffer.count)
    buffer.storeBytes(of: value, toByteOffset: count, as: Value.self)
    count &+= MemoryLayout<Value>.size
  }

  /// Three values, without the padding that the vector has in memory.
  @inline(__always) mutating func pack<Scalar: BitwiseCopyable>(_ vector: SIMD3<Scalar>) {
    put(vector.x)
    put(vector.y)
    put(vector.z)
  }

  @inline(__always) mutating func text(_ text: StaticString) {
    for index in 0..<text.utf8CodeUnitCount { put(text.utf8Start[index]) }
  }

  /// Ends a line, in place of the separator after its last number.
  @inline(__always) mutating func endLine() { buffer[count - 1] = UInt8(ascii: "\n") }

  /// A whole number as text, and a separator.
  @inline(__always) mutating func text(_ value: Int, then separator: UInt8 = 32) {
    digits(UInt64(value), atLeast: 1)
    put(separator)
  }

  /// A float as short text that reads back exactly, and a separator. With an origin, the sum is
  /// written, to the float's own decimals or a micrometre.
  mutating func text(_ value: Float, origin: Double = 0, then separator: UInt8 = 32) {
    let decimals = Self.decimals(of: value)
    let sum = origin + Double(value)
    if origin == 0, let decimals {
      fixed(sum, decimals: decimals)
    } else if origin != 0, abs(sum) < 1e12 {
      // A small origin with a fraction is a longitude or a latitude.
      let finest = abs(origin) <= 360 ? 9 : 6
      fixed(sum, decimals: origin == origin.rounded() ? min(decimals ?? 6, 6) : finest)
    } else {
      for byte in (origin == 0 ? value.description : sum.description).utf8 { put(byte) }
    }
    put(separator)
  }

  @inline(__always)
  mutating func text(_ vector: Vector3, origin: SIMD3<Double> = .zero, then separator: UInt8 = 32) {
    for axis in 0..<3 { text(vector[axis], origin: origin[axis], then: separator) }
  }

  /// Red, green and blue from 0 to 255.
  @inline(__always) mutating func text(_ color: RGBA, then separator: UInt8 = 32) {
    text(Int(color.r), then: separator)
    text(Int(color.g), then: separator)
    text(Int(color.b), then: separator)
  }

  /// Enough decimals to tell `value` from its neighbours; nil where an exponent is shorter.
  @inline(__always) private static func decimals(of value: Float) -> Int? {
    let size = abs(value)
    guard size >= 1e-5, size < 1e9 else { return size == 0 ? 0 : nil }
    // Start near six significant digits: 1233 / 4096 is log₁₀ 2.
    var decimals = max(0, 5 - (Int(size.exponent) * 1233) >> 12)
    while true {
      let power = exactPowerOfTen(decimals)
      if Float(Double(Int(Double(size) * power + 0.5)) / power) == size { return decimals }
      decimals += 1
    }
  }

  @inline(__always) private mutating func fixed(_ value: Double, decimals: Int) {
    let scaled = UInt64(abs(value) * exactPowerOfTen(decimals) + 0.5)
    let power = UInt64(exactPowerOfTen(decimals))
    if value < 0 && scaled > 0 { text("-") }
    digits(scaled / power, atLeast: 1)
    guard scaled % power > 0 else { return }
    text(".")
    digits(scaled % power, atLeast: decimals)
    while buffer[count - 1] == UInt8(ascii: "0") { count -= 1 }
  }

  @inline(__always) private mutating func digits(_ value: UInt64, atLeast least: Int) {
    var length = 1
    var rest = value
    while rest >= 10 { (rest, length) = (rest / 10, length + 1) }
    length = max(length, least)
    precondition(count + length <= buffer.count)
    rest = value
    for place in (count..<count + length).reversed() {
      buffer[place] = UInt8(truncatingIfNeeded: 48 &+ rest % 10)
      rest /= 10
    }
    count += length
  }
}

extension OutputFile {
  /// Appends `count` rows of at most `maxRowBytes`, encoded on all cores a batch at a time.
  @inline(__always)
  func appendRows(
    _ count: Int, maxRowBytes: Int, reporter: Reporter, _ encode: (Int, inout RowWriter) -> Void
  ) throws {
    try appendPieces(count, maxRowBytes: maxRowBytes, reporter: reporter) { rows, writer in
      for row in rows { encode(row, &writer) }
    }
  }

  @inline(never) private func appendPieces(
    _ count: Int, maxRowBytes: Int, reporter: Reporter,
    _ encode: (Range<Int>, inout RowWriter) -> Void
  ) throws {
    let pieceRows = min(count, max(1, (1 << 19) / maxRowBytes))
    // The buffers are reused, since fresh pages cost more than filling them.
    var buffers = [[UInt8]](repeating: [], count: 2 * Parallel.threadCount)
    for first in stride(from: 0, to: count, by: max(1, pieceRows * buffers.count)) {
      try reporter.progress(.write, first, of: count)
      buffers.withUnsafeMutableBufferPointer { buffers in
        let pieces = buffers
        Parallel.forEach(pieces.count) { piece in
          let start = min(count, first + piece * pieceRows)
          let rows = start..<min(count, start + pieceRows)
          pieces[piece] += repeatElement(
            0, count: max(0, rows.count * maxRowBytes - pieces[piece].count))
          let used = pieces[piece].withUnsafeMutableBytes { bytes in
            var writer = RowWriter(bytes)
            encode(rows, &writer)
            return writer.count
          }
          pieces[piece].removeLast(pieces[piece].count - used)
        }
      }
      for buffer in buffers { try append(buffer) }
    }
  }
}
