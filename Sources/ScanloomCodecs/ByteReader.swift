import ScanloomCore

/// Reads fields from the front of some bytes, and throws where they run out.
package struct ByteReader {
  package private(set) var rest: ArraySlice<UInt8>

  package init(_ bytes: ArraySlice<UInt8>) { rest = bytes }

  package mutating func take(_ count: Int) throws -> ArraySlice<UInt8> {
    guard count >= 0, count <= rest.count else { throw ScanloomError("it is cut short") }
    defer { rest = rest.dropFirst(count) }
    return rest.prefix(count)
  }

  package mutating func skip(_ count: Int) throws { _ = try take(count) }

  /// A little-endian integer. One too large for `Int` reads as `Int.max`.
  package mutating func little<Value: FixedWidthInteger>(_: Value.Type) throws -> Int {
    Int(clamping: Value(littleEndian: try load()))
  }

  package mutating func big<Value: FixedWidthInteger>(_: Value.Type) throws -> Int {
    Int(clamping: Value(bigEndian: try load()))
  }

  /// A value as it lies in memory, which is little-endian on every supported processor.
  package mutating func load<Value>() throws -> Value {
    try take(MemoryLayout<Value>.size).withUnsafeBytes { $0.loadUnaligned(as: Value.self) }
  }

  /// Text up to a zero byte, which is passed over.
  package mutating func terminatedString() throws -> String {
    let text = try take(rest.prefix { $0 != 0 }.count)
    try skip(1)
    return String(decoding: text, as: UTF8.self)
  }
}
