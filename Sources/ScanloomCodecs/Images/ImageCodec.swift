import ScanloomCore

/// What an image file says about itself.
package struct ImageHeader: Sendable, Equatable {
  package var width, height: Int
  package var bitsPerSample: Int

  /// Throws unless the size is one that may be allocated.
  package static func checkSize(width: Int, height: Int) throws {
    guard width > 0, height > 0 else { throw ScanloomError("the image has no pixels") }
    guard max(width, height) <= ImageCodec.maxSide else {
      throw ScanloomError(
        "the image is \(width)x\(height) pixels, over the limit of \(ImageCodec.maxSide) a side")
    }
  }
}

/// PNG and JPEG; and WebP, TIFF, EXR and HEIC where their optional decoders are installed.
///
/// Samples are as stored: colour profiles and gamma are ignored, and `Orientation` is the caller's.
package enum ImageCodec {
  /// The longest side that is read or written, in pixels.
  package static let maxSide = 16_384

  /// The size of a picture, without decoding it.
  package static func header(_ bytes: [UInt8]) throws -> ImageHeader {
    guard let kind = rareKind(of: bytes) else {
      return try isPNG(bytes) ? PNGLayout(file: bytes).header : JPEG.header(bytes)
    }
    let header = try kind.header(bytes)
    try ImageHeader.checkSize(width: header.width, height: header.height)
    return header
  }

  /// Decodes a picture. With `longSideAtLeast`, a JPEG may come at 1/2, 1/4 or 1/8 of its
  /// size, which is faster; the view stays the same, edge to edge.
  package static func decodeColor(_ bytes: [UInt8], longSideAtLeast: Int? = nil) throws
    -> Raster<RGBA>
  {
    if let kind = rareKind(of: bytes) { return try kind.decode(bytes, header: header(bytes)) }
    return try isPNG(bytes)
      ? PNGImage(bytes).colors : JPEG.decode(bytes, longSideAtLeast: longSideAtLeast)
  }

  /// The samples of a grey PNG as they are stored: 8-bit ones are not scaled up.
  package static func decodeGray16(_ bytes: [UInt8]) throws -> Raster<UInt16> {
    guard rareKind(of: bytes) == nil, try isPNG(bytes) else {
      throw ScanloomError(.unsupportedFormat, "it is not a grey PNG")
    }
    return try PNGImage(bytes).grays()
  }

  /// An image with no transparent pixel is stored without alpha.
  package static func encodePNG(_ image: Raster<RGBA>) throws -> [UInt8] {
    try checkWhole(image)
    return try PNGEncoder.encode(image)
  }

  package static func encodePNG(_ image: Raster<UInt16>) throws -> [UInt8] {
    try checkWhole(image)
    return try PNGEncoder.encodeGray(image.map(\.bigEndian))
  }

  package static func encodePNG(_ image: Raster<UInt8>) throws -> [UInt8] {
    try checkWhole(image)
    return try PNGEncoder.encodeGray(image)
  }

  /// `quality` runs from 1 to 100; above 90, colour keeps its full resolution. Alpha is dropped.
  package static func encodeJPEG(_ image: Raster<RGBA>, quality: Int) throws -> [UInt8] {
    try checkWhole(image)
    return try JPEG.systemEncode(image, quality: quality.clamped(to: 1...100))
  }

  private static func rareKind(of bytes: [UInt8]) -> (any RarePicture.Type)? {
    rarePictures.first { $0.recognizes(bytes) }
  }

  private static func isPNG(_ bytes: [UInt8]) throws -> Bool {
    if bytes.starts(with: PNGLayout.signature) { return true }
    if bytes.starts(with: JPEG.signature) { return false }
    throw ScanloomError(
      .unsupportedFormat,
      bytes.isEmpty ? "the file is empty" : "it is not a PNG, JPEG, WebP, TIFF, EXR or HEIC picture"
    )
  }

  private static func checkWhole<Pixel>(_ image: Raster<Pixel>) throws {
    try ImageHeader.checkSize(width: image.width, height: image.height)
    guard image.pixels.count == image.width * image.height else {
      throw ScanloomError("the image is incomplete")
    }
  }
}
