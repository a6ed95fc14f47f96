import ScanloomCodecs
import ScanloomCore

/// A texture page as an image file: JPEG for an opaque photograph, and PNG for anything else.
package struct EncodedPage {
  /// With no more colours than this, a picture is flat artwork, which JPEG would only smear.
  private static let artworkColors = 256

  package let bytes: [UInt8]
  let isOpaque: Bool
  private let isJPEG: Bool

  package var mediaType: String { isJPEG ? "image/jpeg" : "image/png" }
  var fileExtension: String { isJPEG ? "jpg" : "png" }

  /// Each page of the mesh's texture; nil for one that no triangle uses. Pages from `losslessFrom`
  /// on are never JPEG.
  static func pages(of mesh: Mesh, for target: ModelTarget, losslessFrom: Int = .max) throws
    -> [EncodedPage?]
  {
    guard let texture = mesh.texture else { return [] }
    var isUsed = [Bool](repeating: false, count: texture.pages.count)
    for page in texture.trianglePages where page >= 0 { isUsed[Int(page)] = true }
    let quality = target.options.jpegQuality
    return try Parallel.map(isUsed.count) { index in
      Result {
        isUsed[index]
          ? try EncodedPage(texture.pages[index], quality: index < losslessFrom ? quality : nil)
          : nil
      }
    }.map { try $0.get() }
  }

  package init(_ image: Raster<RGBA>, quality: Int?) throws {
    isOpaque = Parallel.mapRanges(image.pixels.count, size: 1 << 19) { range in
      image.pixels[range].withUnsafeBytes { $0.bindMemory(to: UInt32.self).reduce(.max, &) }
    }.allSatisfy { unsafeBitCast($0, to: RGBA.self).a == 255 }
    var colors = KeyIndex()
    for pixel in image.pixels {
      colors.insert(UInt64(unsafeBitCast(pixel, to: UInt32.self)))
      if colors.count > Self.artworkColors { break }
    }
    isJPEG = quality != nil && isOpaque && colors.count > Self.artworkColors
    bytes =
      try isJPEG
      ? ImageCodec.encodeJPEG(image, quality: quality ?? 100) : ImageCodec.encodePNG(image)
  }

  /// Adds the image to the model's companions, and returns its name.
  func save(in files: OutputSet, label: String) throws -> String {
    let (name, file) = try files.companion(suffix: "_\(label).\(fileExtension)")
    try file.append(bytes)
    return name
  }
}
