import ScanloomCore

/// How a number is stored in a binary file.
enum ScalarType {
  case int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64

  var byteCount: Int {
    switch self {
    case .int8, .uint8: 1
    case .int16, .uint16: 2
    case .int32, .uint32, .float32: 4
    case .int64, .uint64, .float64: 8
    }
  }

  var isFloat: Bool { self == .float32 || self == .float64 }

  /// The number at `place`, where the caller has checked that `byteCount` bytes exist.
  @inline(__always)
  func load(_ place: UnsafeRawPointer, isBigEndian: Bool = false) -> Double {
    @inline(__always) func bits<Word: FixedWidthInteger & BitwiseCopyable>() -> Word {
      let word = place.loadUnaligned(as: Word.self)
      return isBigEndian ? word.byteSwapped : word
    }
    // The two common types are tested first, which is faster than the jump table.
    if self == .float32 { return Double(Float(bitPattern: bits())) }
    if self == .uint8 { return Double(bits() as UInt8) }
    switch self {
    case .int8: return Double(bits() as Int8)
    case .int16: return Double(bits() as Int16)
    case .uint16: return Double(bits() as UInt16)
    case .int32: return Double(bits() as Int32)
    case .uint32: return Double(bits() as UInt32)
    case .int64: return Double(bits() as Int64)
    case .uint64: return Double(bits() as UInt64)
    default: return Double(bitPattern: bits())
    }
  }
}

extension [UInt8] {
  /// The number at `offset`. Throws if the bytes end before it does.
  @inline(__always)
  func number(_ type: ScalarType, at offset: Int, isBigEndian: Bool = false) throws -> Double {
    guard offset >= 0, offset <= count - type.byteCount else {
      throw ScanloomError("it is cut short at byte \(count)")
    }
    return withUnsafeBytes { type.load($0.baseAddress! + offset, isBigEndian: isBigEndian) }
  }

  /// Three little-endian numbers from `offset` on.
  @inline(__always) func vector(_ type: ScalarType, at offset: Int) throws -> SIMD3<Double> {
    let size = type.byteCount
    return try SIMD3(
      number(type, at: offset), number(type, at: offset + size), number(type, at: offset + 2 * size)
    )
  }

  /// Appends values as they lie in memory, which is little-endian.
  mutating func put<Value: BitwiseCopyable>(_ values: Value...) { put(contentsOf: values) }

  mutating func put(contentsOf values: [some BitwiseCopyable]) {
    values.withUnsafeBytes { append(contentsOf: $0) }
  }

  /// The little-endian whole number of at most 32 bits at `offset`.
  func integer(_ type: ScalarType, at offset: Int) throws -> Int {
    Int(try number(type, at: offset))
  }
}
