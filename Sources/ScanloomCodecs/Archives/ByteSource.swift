import ScanloomCore

/// Bytes that are read a piece at a time: a file, part of one, or an archive's entry.
package protocol ByteSource: Sendable {
  var byteCount: Int { get }
  /// False where going back means unpacking again from the start.
  var isSeekable: Bool { get }

  /// Exactly `count` bytes. Both numbers are checked before any allocation.
  func read(offset: Int, count: Int) throws -> [UInt8]
  func readAll() throws -> [UInt8]
  /// The same bytes for reading in any order, at the cost of some memory; nil if that is too slow.
  func forRandomAccess() -> (any ByteSource)?
}

extension ByteSource {
  package func forRandomAccess() -> (any ByteSource)? { isSeekable ? self : nil }

  package func readAll() throws -> [UInt8] { try read(offset: 0, count: byteCount) }

  /// A reader over up to `count` bytes, for a header whose parser notices when they run out.
  package func reader(at offset: Int, upTo count: Int) throws -> ByteReader {
    try checkRange(offset: offset, count: 0)
    return ByteReader(try read(offset: offset, count: min(count, byteCount - offset))[...])
  }

  package func checkRange(offset: Int, count: Int) throws {
    guard offset >= 0, count >= 0, offset <= byteCount, count <= byteCount - offset else {
      throw ScanloomError("it is cut short: it has no \(count) bytes at byte \(offset)")
    }
  }
}

extension InputFile: ByteSource {
  package var isSeekable: Bool { true }
}

/// A stretch of another source.
struct ByteWindow: ByteSource {
  private let whole: any ByteSource
  private let start: Int
  let byteCount: Int

  init(_ whole: any ByteSource, offset: Int, count: Int) throws {
    try whole.checkRange(offset: offset, count: count)
    (self.whole, start, byteCount) = (whole, offset, count)
  }

  var isSeekable: Bool { whole.isSeekable }

  func read(offset: Int, count: Int) throws -> [UInt8] {
    try checkRange(offset: offset, count: count)
    return try whole.read(offset: start + offset, count: count)
  }
}

/// Bytes that are in memory already.
package struct MemoryBytes: ByteSource {
  private let bytes: [UInt8]

  package init(_ bytes: [UInt8]) { self.bytes = bytes }

  package var byteCount: Int { bytes.count }
  package var isSeekable: Bool { true }

  package func readAll() -> [UInt8] { bytes }

  package func read(offset: Int, count: Int) throws -> [UInt8] {
    try checkRange(offset: offset, count: count)
    return Array(bytes[offset..<offset + count])
  }
}
