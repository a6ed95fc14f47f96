import ScanloomCodecs
import ScanloomCore
import ScanloomRooms

/// What a page shows where its script does not run, as in a mail's preview: a picture and the plan.
struct PageStill {
  /// The page's own, from Web/page.css.
  private static let background = RGBA(233, 230, 225)
  /// A picture takes about a quarter of a byte a pixel, and should be a small part of the page.
  private static let pageBytesPerPixel = 4

  let title: String
  var planSVG: String?
  private var jpeg: [UInt8]?

  init(title: String) { self.title = title }

  /// Draws the picture, smaller for a small page.
  mutating func draw(_ model: Model, maxBytes: Int, reporter: Reporter) throws {
    var options = PictureOptions()
    let pixels = Double(maxBytes / Self.pageBytesPerPixel)
    options.height = min(Int((pixels * 3 / 4).squareRoot()), 900)
    (options.width, options.background) = (options.height * 4 / 3, Self.background)
    jpeg = try ImageCodec.encodeJPEG(model.picture(options, reporter: reporter).image, quality: 82)
  }

  var titleHTML: String { "<title>\(escapedTitle)</title>\n" }

  var html: String {
    let picture = jpeg.map { Self.image("picture", alt: "The scan", type: "jpeg", $0) }
    let drawing = planSVG.map {
      Self.image("drawing", alt: "Floor plan", type: "svg+xml", Array($0.utf8))
    }
    return """
      <div id="still"><h1>\(escapedTitle)</h1>
      <p id="reason" role="status">Open this file in a web browser to look round and measure.</p>
      \(picture ?? "")\(drawing ?? "")</div>

      """
  }

  private var escapedTitle: String {
    title.replacingScalars(["&": "&amp;", "<": "&lt;", ">": "&gt;"])
  }

  private static func image(_ id: String, alt: String, type: String, _ bytes: [UInt8]) -> String {
    let digits = Data(bytes).base64EncodedString()
    return "<img id=\"\(id)\" alt=\"\(alt)\" src=\"data:image/\(type);base64,\(digits)\">\n"
  }
}
