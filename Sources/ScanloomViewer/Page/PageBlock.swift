import ScanloomCodecs
import ScanloomCore

/// One thing in a page, such as a frame or a model: a description, and the bytes that it points to.
/// Web/data/blocks.js reads it.
struct PageBlock {
  enum Kind: String { case page, scene, piece, furniture, frame }

  let kind: Kind
  var description: JSON = [:]
  private var bytes: [UInt8] = []

  init(_ kind: Kind) { self.kind = kind }

  /// The size of `html`.
  var pageBytes: Int { opening.utf8.count + (bytes.count + 2) / 3 * 4 + Self.closing.utf8.count }

  /// An inert element. Neither the JSON nor base64 can hold a `<`, so no text can end it early.
  var html: String { opening + Data(bytes).base64EncodedString() + Self.closing }

  private static let closing = "</script>\n"

  private var opening: String {
    "<script type=\"text/plain\" class=\"\(kind.rawValue)\">\(description.text)\n"
  }

  /// Stores bytes, and returns where they start and end.
  mutating func add(_ more: [UInt8]) -> JSON {
    bytes += more
    return [JSON(bytes.count - more.count), JSON(bytes.count)]
  }

  /// Stores a table of numbers as whole multiples of `step`, column after column. Each is written
  /// as its difference from the one before, seven bits a byte, and the whole is deflated.
  mutating func addTable(
    rows: Int, columns: Int = 1, step: Double = 1, _ value: (_ row: Int, _ column: Int) -> Double
  ) throws -> JSON {
    var packed: [UInt8] = []
    packed.reserveCapacity(2 * rows * columns)
    let (scale, limit) = (1 / step, Double(1 << 29))
    for column in 0..<columns {
      var previous = 0
      for row in 0..<rows {
        let whole = Int((value(row, column) * scale).rounded().clamped(to: -limit...limit))
        let change = whole - previous
        var code = (change << 1) ^ (change >> 63)
        while code > 127 {
          packed.append(UInt8(code & 127 | 128))
          code >>= 7
        }
        packed.append(UInt8(code))
        previous = whole
      }
    }
    let range = add(try Deflate.pack(packed, wrapper: .zlib, level: 4))
    return ["range": range, "rows": JSON(rows), "columns": JSON(columns), "step": JSON(step)]
  }
}

extension Array {
  /// At most `limit` elements, evenly spaced from the first to the last.
  func evenlyThinned(to limit: Int) -> [Element] {
    guard limit < count else { return self }
    return (0..<limit).map { self[$0 * (count - 1) / Swift.max(limit - 1, 1)] }
  }
}

extension Pose {
  /// The sixteen numbers of the matrix, column after column.
  var columnsJSON: JSON {
    let columns =
      [rotation.x, rotation.y, rotation.z].map { SIMD4($0, 0) } + [SIMD4(translation, 1)]
    return .array(columns.flatMap { column in (0..<4).map { JSON(column[$0]) } })
  }
}
