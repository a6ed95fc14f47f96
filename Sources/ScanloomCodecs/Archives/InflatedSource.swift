import ScanloomCore

/// What a raw DEFLATE stream unpacks to, in constant memory. Read it from front to back.
package final class InflatedSource: ByteSource {
  private struct Cursor {
    var stream = InflateStream()
    var packedOffset = 0
    var input: ArraySlice<UInt8> = []
    var offset = 0

    /// A cursor at the same place that moves by itself.
    func copy() -> Cursor {
      Cursor(
        stream: InflateStream(copying: stream), packedOffset: packedOffset - input.count,
        offset: offset)
    }
  }

  private struct State {
    var cursor = Cursor()
    /// Places to start again from, at each multiple of `bookmarkBytes` that has been passed.
    var bookmarks = [Cursor()]
  }

  private static let pieceBytes = 1 << 18
  /// Each takes about 40 kB.
  private static let maxBookmarks = 512
  /// Random access unpacks everything once, so it is for what hardly compresses, such as a zip.
  private static let (maxRandomAccessRatio, alwaysQuickBytes) = (50, 64 << 20)

  private let packed: any ByteSource
  private let bookmarkBytes: Int
  private let state = Locked(State())
  package let byteCount: Int

  /// A stream that ends before `byteCount` is reported by the read that meets its end.
  package convenience init(_ packed: any ByteSource, byteCount: Int) {
    self.init(packed, byteCount: byteCount, bookmarkBytes: .max)
  }

  private init(_ packed: any ByteSource, byteCount: Int, bookmarkBytes: Int) {
    (self.packed, self.bookmarkBytes) = (packed, bookmarkBytes)
    self.byteCount = min(byteCount, (packed.byteCount + 1) * Deflate.maxRatio)
  }

  package var isSeekable: Bool { false }

  package func forRandomAccess() -> (any ByteSource)? {
    let limit = max(Self.alwaysQuickBytes, Self.maxRandomAccessRatio * packed.byteCount)
    guard packed.isSeekable, byteCount <= limit else { return nil }
    let spacing = max(Self.pieceBytes, byteCount / Self.maxBookmarks)
    return InflatedSource(packed, byteCount: byteCount, bookmarkBytes: spacing)
  }

  package func read(offset: Int, count: Int) throws -> [UInt8] {
    try checkRange(offset: offset, count: count)
    return try state.withLock { state in
      let bookmark = state.bookmarks[min(offset / bookmarkBytes, state.bookmarks.count - 1)]
      if !(bookmark.offset...offset).contains(state.cursor.offset) {
        state.cursor = bookmark.copy()
      }
      while state.cursor.offset < offset {
        _ = try next(min(Self.pieceBytes, offset - state.cursor.offset), &state)
      }
      return try next(count, &state)
    }
  }

  private func next(_ count: Int, _ state: inout State) throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: count) { output, filled in
      while let base = output.baseAddress, filled < count {
        let toBookmark = bookmarkBytes - state.cursor.offset % bookmarkBytes
        let space = UnsafeMutableRawBufferPointer(
          start: base + filled, count: min(count - filled, toBookmark))
        filled += try unpack(&state.cursor, into: space)
        if state.cursor.offset / bookmarkBytes == state.bookmarks.count {
          state.bookmarks.append(state.cursor.copy())
        }
      }
    }
  }

  private func unpack(_ cursor: inout Cursor, into space: UnsafeMutableRawBufferPointer) throws
    -> Int
  {
    if cursor.input.isEmpty {
      cursor.input = try packed.reader(at: cursor.packedOffset, upTo: Self.pieceBytes).rest
      cursor.packedOffset += cursor.input.count
    }
    guard let made = cursor.stream.unpack(&cursor.input, into: space) else {
      throw ScanloomError.corruptCompression
    }
    cursor.offset += made
    return made
  }
}
