import Scanloom

struct RenderCommand: Command {
  let name = "render"
  let summary = "Draw a picture of a cloud or mesh"
  let operands = ["INPUT"]
  let options = [
    Option.output("PICTURE", help: "The picture to write: .png or .jpg (may be repeated)"),
    Option("size", value: "WxH", help: "Its size in pixels (default: 1600x1200)"),
    Option("style", value: "STYLE", help: "color, shaded or lit (default: color if it has any)"),
    Option("azimuth", value: "DEGREES", help: "Look from this side: 0 is +z, 90 is +x"),
    Option("elevation", value: "DEGREES", help: "Look from this far above the horizon"),
    Option("top", help: "Look straight down"),
    Option("eye", value: "X,Y,Z", help: "Look from this point, such as one inside a room"),
    Option("target", value: "X,Y,Z", help: "With --eye, look at this point (default: the centre)"),
    Option("fov", value: "DEGREES", help: "With --eye, the angle seen across (default: 70)"),
    Option("ortho", help: "Draw to scale, with a scale bar: an elevation, or a plan with --top"),
    Option(
      "section", value: "AXIS=METRES",
      help: "Cut there and draw what lies behind, to scale, as in y=1.2"),
    Option(
      "pixel-size", value: "METRES",
      help: "The scale of --ortho or --section (default: fit the picture)"),
    Option("cutaway", value: "WHEN", help: "Remove ceiling and near walls: auto, on or off"),
    .up,
    Option("point-size", value: "PIXELS", help: "The width of points (default: close the gaps)"),
    Option("background", value: "COLOR", help: "white, black, transparent or RRGGBB"),
  ]
  let examples = [
    "scanloom render room.glb -o room.png",
    "scanloom render room.ply -o above.png --top --style shaded",
    "scanloom render room.glb -o sofa.png --eye 3,1.4,3 --target 2,0.6,0",
    "scanloom render room.glb -o plan.png --section y=1.2 --background white",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    var options = try PictureOptions(arguments)
    let outputs = try arguments.requiredOutputs(example: "picture.png")
    for url in outputs {
      guard ["png", "jpg", "jpeg"].contains(url.pathExtension.lowercased()) else {
        throw UsageError("\(url.lastPathComponent) must end in .png or .jpg")
      }
      guard options.background.a == 255 || url.pathExtension.lowercased() == "png" else {
        throw UsageError("\(url.lastPathComponent) cannot be transparent; write a .png")
      }
      try OutputFile.checkWritable(url)
    }
    let model = try Model(contentsOf: arguments.input, reporter: console.reporter)
    if !arguments.has("up"), let up = try arguments.upOfLAS(model) { options.up = up }
    let picture = try ScanloomError.naming(arguments.input.path) {
      try model.picture(options, reporter: console.reporter)
    }
    for url in outputs {
      try console.reporter.timing(.write) { try picture.image.write(to: url) }
      let remark = picture.isCutAway ? ", ceiling and near walls cut away" : ""
      let scale = picture.pixelMeters.map { ", \($0.asLength) a pixel" } ?? ""
      console.say("Wrote \(url.relativePath): \(options.width)x\(options.height)\(scale)\(remark)")
    }
    console.record(model)
    console.record("picture", Self.report(of: picture, origin: model.points.origin))
  }

  private static func report(of picture: Picture, origin: SIMD3<Double>) -> JSON {
    let eye = origin + picture.modelFromCamera.translation.widened
    var json: JSON = [
      "width": JSON(picture.image.width), "height": JSON(picture.image.height),
      "style": JSON(picture.style.rawValue), "cutaway": .bool(picture.isCutAway),
      "eye": .array((0..<3).map { JSON(eye[$0], decimals: 6) }),
    ]
    if let pixelMeters = picture.pixelMeters { json["pixel_size"] = JSON(pixelMeters) }
    return json
  }
}

extension PictureOptions {
  fileprivate init(_ arguments: Arguments) throws {
    self.init()
    let sizes = "a width and height up to \(Self.sideRange.upperBound), such as 800x600"
    (width, height) = try arguments.parsed("size", expecting: sizes, Self.size) ?? (width, height)
    style = try arguments.choice("style", among: ["color": .color, "shaded": .shaded, "lit": .lit])
    viewpoint = try Viewpoint(arguments)
    fieldOfViewDegrees = try arguments.number("fov", in: 1...170) ?? fieldOfViewDegrees
    section = try arguments.parsed(
      "section", expecting: "an axis and a place on it, such as y=1.2", Self.section)
    isOrthographic = arguments.has("ortho") || section != nil
    pixelMeters = try arguments.length("pixel-size")
    guard isOrthographic || pixelMeters == nil else {
      throw UsageError("--pixel-size needs --ortho or --section")
    }
    let cutaways: KeyValuePairs<String, Bool?> = ["auto": nil, "on": true, "off": false]
    cutsAway = try arguments.choice("cutaway", among: cutaways) ?? nil
    up = try arguments.upAxis() ?? up
    pointPixels = try arguments.number("point-size", in: 0.5...64)
    let colors = "white, black, transparent or six hexadecimal digits"
    background = try arguments.parsed("background", expecting: colors, Self.color) ?? background
  }

  private static func size(_ text: String) -> (Int, Int)? {
    let sides = text.lowercased().split(separator: "x", omittingEmptySubsequences: false)
      .map { Int($0) ?? 0 }
    return sides.count == 2 && sides.allSatisfy(sideRange.contains) ? (sides[0], sides[1]) : nil
  }

  private static func section(_ text: String) -> Section? {
    let parts = text.lowercased().split(separator: "=", omittingEmptySubsequences: false)
    guard parts.count == 2, let axis = Vector3.axes.first(where: { $0.key == parts[0] })?.value,
      let place = Double(parts[1]), place.isFinite
    else { return nil }
    return Section(normal: axis, offsetMeters: place * Double(axis.sum()))
  }

  private static func color(_ text: String) -> RGBA? {
    let named = [
      "white": RGBA(255, 255, 255), "black": RGBA(0, 0, 0), "transparent": RGBA(0, 0, 0, 0),
    ]
    let digits = text.drop { $0 == "#" }
    guard digits.count == 6, digits.allSatisfy(\.isHexDigit), let value = UInt32(digits, radix: 16)
    else { return named[text.lowercased()] }
    return RGBA(UInt8(value >> 16), UInt8(value >> 8 & 255), UInt8(value & 255))
  }
}

extension PictureOptions.Viewpoint {
  fileprivate init(_ arguments: Arguments) throws {
    let clashes = [
      ("eye", "azimuth"), ("eye", "elevation"), ("eye", "top"), ("top", "elevation"),
      ("eye", "ortho"), ("eye", "section"),
    ]
    for (first, second) in clashes where arguments.has(first) && arguments.has(second) {
      throw UsageError("--\(first) and --\(second) cannot be used together")
    }
    guard let eye = try arguments.numbers("eye", count: 3) else {
      if let stray = ["target", "fov"].first(where: arguments.has) {
        throw UsageError("--\(stray) needs --eye")
      }
      let elevation = try arguments.number("elevation", in: -90...90)
      self = .orbit(
        azimuthDegrees: try arguments.number("azimuth", in: -360...360),
        elevationDegrees: arguments.has("top") ? 90 : elevation)
      return
    }
    let target = try arguments.numbers("target", count: 3)
    guard target != eye else { throw UsageError("--eye and --target must differ") }
    self = .eye(SIMD3(eye), target: target.map { SIMD3($0) })
  }
}
