import ScanloomCore

/// Bytes that are read a piece at a time: a file, part of one, or an archive's entry.
package protocol ByteSource: Sendable {
  var byteCount: Int { get }
  /// False where going back means unpacking again from the start.
  var isSeekable: Bool { get }

  /// Exactly `count` bytes. Both numbers are checked before any allocation.
  func read(offset: Int, count: Int) throws -> [UInt8]
  func readAll() throws -> [UInt8]
}

extension ByteSource {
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

/// What a raw DEFLATE stream unpacks to, in constant memory. Read it from front to back.
package final class InflatedSource: ByteSource {
  private struct Cursor {
    let stream = InflateStream()
    var packedOffset = 0
    var input: ArraySlice<UInt8> = []
    var offset = 0
  }

  private static let pieceBytes = 1 << 18

  private let packed: any ByteSource
  private let cursor = Locked<Cursor?>(nil)
  package let byteCount: Int

  /// A stream that ends before `byteCount` is reported by the read that meets its end.
  package init(_ packed: any ByteSource, byteCount: Int) {
    self.packed = packed
    self.byteCount = min(byteCount, (packed.byteCount + 1) * Deflate.maxRatio)
  }

  package var isSeekable: Bool { false }

  package func read(offset: Int, count: Int) throws -> [UInt8] {
    try checkRange(offset: offset, count: count)
    return try cursor.withLock { saved in
      var cursor = saved.flatMap { $0.offset <= offset ? $0 : nil } ?? Cursor()
      defer { saved = cursor }
      while cursor.offset < offset {
        _ = try next(min(Self.pieceBytes, offset - cursor.offset), from: &cursor)
      }
      return try next(count, from: &cursor)
    }
  }

  private func next(_ count: Int, from cursor: inout Cursor) throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: count) { output, filled in
      while let base = output.baseAddress, filled < count {
        if cursor.input.isEmpty {
          cursor.input = try packed.reader(at: cursor.packedOffset, upTo: Self.pieceBytes).rest
          cursor.packedOffset += cursor.input.count
        }
        let space = UnsafeMutableRawBufferPointer(start: base + filled, count: count - filled)
        guard let made = cursor.stream.unpack(&cursor.input, into: space) else {
          throw ScanloomError.corruptCompression
        }
        filled += made
        cursor.offset += made
      }
    }
  }
}
