import ScanloomCore

/// The checks and choices around the system's JPEG codec.
enum JPEG {
  static let signature: [UInt8] = [0xFF, 0xD8]

  static func header(_ bytes: [UInt8]) throws -> ImageHeader { try frameStart(bytes).header }

  static func decode(_ bytes: [UInt8], longSideAtLeast: Int?) throws -> Raster<RGBA> {
    let (header, rest) = try frameStart(bytes)
    // Even a blank picture spends a bit on each 8x8 block.
    guard header.width * header.height / 512 <= rest.count, holdsEndMarker(rest) else {
      throw ScanloomError("the JPEG is cut short")
    }
    let longSide = max(header.width, header.height)
    // A reduction that does not divide the size would add part of a pixel to the view.
    let reduction = [8, 4, 2].first {
      header.width % $0 == 0 && header.height % $0 == 0
        && longSide / $0 >= longSideAtLeast ?? longSide
    }
    return try systemDecode(bytes, header: header, reduction: reduction ?? 1)
  }

  /// Walks the segments as far as the one that gives the size.
  private static func frameStart(_ bytes: [UInt8]) throws -> (
    header: ImageHeader, rest: ArraySlice<UInt8>
  ) {
    var reader = ByteReader(bytes.dropFirst(signature.count))
    while true {
      try reader.skip(reader.rest.prefix { $0 != 0xFF }.count)
      try reader.skip(reader.rest.prefix { $0 == 0xFF }.count)
      let marker = try reader.big(UInt8.self)
      if marker <= 1 || (0xD0...0xD8).contains(marker) { continue }
      var segment = ByteReader(try reader.take(reader.big(UInt16.self) - 2))
      guard (0xC0...0xCF).contains(marker), ![0xC4, 0xC8, 0xCC].contains(marker) else { continue }
      let bits = try segment.big(UInt8.self)
      let (height, width) = (try segment.big(UInt16.self), try segment.big(UInt16.self))
      try ImageHeader.checkSize(width: width, height: height)
      return (ImageHeader(width: width, height: height, bitsPerSample: bits), reader.rest)
    }
  }

  /// Searches from the end, where the marker is unless the camera appended something.
  private static func holdsEndMarker(_ bytes: ArraySlice<UInt8>) -> Bool {
    bytes.indices.dropFirst().reversed().contains { bytes[$0] == 0xD9 && bytes[$0 - 1] == 0xFF }
  }
}
