import ScanloomCodecs
import ScanloomCore

/// A text file in memory, as UTF-8 with line feeds, that can be cut into pieces for all cores.
struct TextFile {
  /// Whole lines. A row is a line that is neither blank nor a comment.
  struct Piece {
    var bytes: Range<Int>
    var rows: Range<Int>
  }

  private static let pieceBytes = 1 << 18

  let bytes: [UInt8]

  /// Takes bytes as they are, for files that go on in binary.
  init(verbatim bytes: [UInt8]) { self.bytes = bytes.isEmpty ? [10] : bytes }

  /// Reads a file, which may end its lines in any way.
  init(_ file: any ByteSource) throws {
    var bytes = try file.readAllInPieces().utf8Text()
    if !bytes.dropLast().prefix(1 << 16).contains(10) { bytes = bytes.map { $0 == 13 ? 10 : $0 } }
    self.init(verbatim: bytes)
  }

  /// Lends `body` a scanner over `range`, or over everything.
  @inline(__always)
  func scan<Value>(
    _ range: Range<Int>? = nil, _ body: (inout TextScanner) throws -> Value
  ) rethrows -> Value {
    try bytes.withUnsafeBufferPointer { buffer in
      var scanner = TextScanner(buffer, range: range ?? 0..<buffer.count)
      return try body(&scanner)
    }
  }

  /// The text from `offset` on, cut at line ends.
  func ranges(from offset: Int) -> [Range<Int>] {
    var ranges: [Range<Int>] = []
    var start = offset
    while start < bytes.count {
      let cut = bytes[min(start + Self.pieceBytes, bytes.count)...].firstIndex(of: 10)
      let end = cut.map { $0 + 1 } ?? bytes.count
      ranges.append(start..<end)
      start = end
    }
    return ranges
  }

  /// The same ranges, with their rows numbered from zero.
  func pieces(from offset: Int) -> [Piece] {
    let ranges = ranges(from: offset)
    let counts = Parallel.map(ranges.count) { index in
      scan(ranges[index]) { scanner in
        var count = 0
        while scanner.findRow() {
          scanner.skipLine()
          count += 1
        }
        return count
      }
    }
    var total = 0
    return zip(ranges, counts).map { range, count in
      total += count
      return Piece(bytes: range, rows: total - count..<total)
    }
  }
}

extension [TextFile.Piece] {
  var rowCount: Int { last?.rows.upperBound ?? 0 }
}
