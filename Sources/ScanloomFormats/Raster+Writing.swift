import ScanloomCodecs
import ScanloomCore

extension Raster<RGBA> {
  /// Writes a PNG or a JPEG, as the extension says. A JPEG has no alpha, and a quality of 1 to 100.
  public func write(to url: URL, jpegQuality: Int = 92) throws {
    let bytes = try ScanloomError.naming(url.path) {
      switch url.pathExtension.lowercased() {
      case "png": try ImageCodec.encodePNG(self)
      case "jpg", "jpeg": try ImageCodec.encodeJPEG(self, quality: jpegQuality)
      default:
        throw ScanloomError(
          .unsupportedFormat, "a picture cannot be written in this format",
          remedy: "end the name in .png or .jpg")
      }
    }
    try OutputFile.write(bytes, to: url)
  }
}
