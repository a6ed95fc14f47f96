import ScanloomCore

/// How a stored picture must be turned to be seen upright. The raw values are EXIF's.
package enum Orientation: Int, Sendable, CaseIterable {
  case upright = 1
  case mirrored, upsideDown, flipped, transposed, clockwise, transverse, anticlockwise

  /// HEIF keeps its boxes of properties before the picture itself.
  private static let heifHeadBytes = 1 << 16

  /// From the tag in a JPEG, PNG, WebP, TIFF or HEIC. One that cannot be read is taken as upright.
  package init(ofPicture bytes: [UInt8]) {
    if HEIFPicture.recognizes(bytes) {
      let (head, box) = (bytes.prefix(Self.heifHeadBytes), [0, 0, 0, 9] + "irot".utf8)
      let quarters = head.firstRange(of: box).flatMap { head[$0.upperBound...].first } ?? 0
      self = [.upright, .anticlockwise, .upsideDown, .clockwise][Int(quarters & 3)]
    } else {
      self = (try? EXIF(inPicture: bytes))?[.orientation].flatMap(Self.init) ?? .upright
    }
  }

  /// The quarter turns that best bring the floor to the bottom of a source's pictures.
  package init(holding source: some FrameSource) {
    let metadata = source.metadata
    let worldUp = metadata.hasPoses ? metadata.upDirection ?? .zero : .zero
    let up = source.headers.reduce(Vector3.zero) {
      $0 + $1.worldFromCamera.rotation.transposed * worldUp
    }
    if abs(up.x) > abs(up.y) {
      self = up.x > 0 ? .anticlockwise : .clockwise
    } else {
      self = up.y > 0 ? .upsideDown : .upright
    }
  }

  package var swapsSides: Bool { rawValue >= Self.transposed.rawValue }

  var inverse: Orientation {
    self == .clockwise ? .anticlockwise : self == .anticlockwise ? .clockwise : self
  }

  /// The stored picture, upright.
  package func apply<Pixel>(to stored: Raster<Pixel>) -> Raster<Pixel> {
    guard self != .upright else { return stored }
    let reversesColumns = [.mirrored, .upsideDown, .transverse, .anticlockwise].contains(self)
    let reversesRows = [.upsideDown, .flipped, .clockwise, .transverse].contains(self)
    let (width, height, swaps) = (stored.width, stored.height, swapsSides)
    return Raster(width: swaps ? height : width, height: swaps ? width : height) { x, y in
      let (column, row) = swaps ? (y, x) : (x, y)
      return stored[
        reversesColumns ? width - 1 - column : column, reversesRows ? height - 1 - row : row]
    }
  }
}

/// The single numbers in the first directory of a TIFF, which is also how EXIF is laid out.
struct EXIF {
  enum Tag: Int {
    case width = 256
    case height, bits
    case orientation = 274
  }

  private var values: [Int: Int] = [:]

  subscript(tag: Tag) -> Int? { values[tag.rawValue] }

  init(_ bytes: ArraySlice<UInt8>) throws {
    let isBigEndian = bytes.first == UInt8(ascii: "M")
    func number<Word: FixedWidthInteger>(_ type: Word.Type, at offset: Int) throws -> Int {
      var reader = ByteReader(bytes.dropFirst(offset))
      return try isBigEndian ? reader.big(type) : reader.little(type)
    }
    let (short, long) = (3, 4)
    let directory = try number(UInt32.self, at: 4)
    for index in 0..<(try number(UInt16.self, at: directory)) {
      let entry = directory + 2 + 12 * index
      let (tag, type) = try (number(UInt16.self, at: entry), number(UInt16.self, at: entry + 2))
      guard type == short || type == long, try number(UInt32.self, at: entry + 4) == 1 else {
        continue
      }
      values[tag] =
        try type == short ? number(UInt16.self, at: entry + 8) : number(UInt32.self, at: entry + 8)
    }
  }

  init(inPicture bytes: [UInt8]) throws {
    guard !TIFFPicture.recognizes(bytes) else {
      try self.init(bytes[...])
      return
    }
    let (isJPEG, isWebP) = (bytes.starts(with: JPEG.signature), WebPPicture.recognizes(bytes))
    let label = "Exif\0\0".utf8
    var reader = ByteReader(bytes.dropFirst(isJPEG ? 2 : isWebP ? 12 : 8))
    var found: ArraySlice<UInt8>?
    while found == nil {
      if isJPEG {
        let startOfScan = 0xFFDA
        guard try reader.big(UInt16.self) != startOfScan else { throw ScanloomError("no tags") }
        let segment = try reader.take(reader.big(UInt16.self) - 2)
        if segment.starts(with: label) { found = segment }
      } else if isWebP {
        let (name, count) = try (reader.take(4), reader.little(UInt32.self))
        let chunk = try reader.take(count)
        if name.elementsEqual("EXIF".utf8) { found = chunk } else { try reader.skip(count % 2) }
      } else {
        let (count, name) = try (reader.big(UInt32.self), reader.take(4))
        let chunk = try reader.take(count + 4)
        if name.elementsEqual("eXIf".utf8) { found = chunk }
      }
    }
    let block = found ?? []
    try self.init(block.dropFirst(block.starts(with: label) ? label.count : 0))
  }
}
