import ScanloomCore
import ScanloomImaging

/// What `frames` shows, with the settings of each picture.
struct PictureStyle {
  enum Kind: String, CaseIterable {
    case color, depth, gray, confidence, rosy, mix
    case millimeters = "depth-mm"

    var showsPhotograph: Bool { [.color, .rosy, .mix].contains(self) }
    var showsDepth: Bool { ![.color, .rosy].contains(self) }
  }

  private static let kindNames = Kind.allCases.map(\.rawValue).joined(separator: ", ")

  static let options = [
    Option("show", value: "PICTURE", help: "\(kindNames) (default: color)"),
    Option("range", value: "METRES", help: "Depth that the colours span (default: 2.5; gray: 5)"),
    Option("offset", value: "METRES", help: "Depth that gray shows as black (default: 0)"),
    Option("mix", value: "FACTOR", help: "Depth's share in mix, from 0 to 1 (default: 0.5)"),
    Option("matrix", value: "R,R,R,G,G,G,B,B,B", help: "A colour matrix in place of rosy's"),
    Option("depth-rate", value: "FPS", help: "Take new depth at most this often"),
  ]

  let kind: Kind
  let depthFramesPerSecond: Double
  private let rangeMeters, offsetMeters, mixFactor: Float?
  private let colorMatrix: ColorMatrix

  init(_ arguments: Arguments) throws {
    kind =
      try arguments.parsed("show", expecting: "one of \(Self.kindNames)") {
        Kind(rawValue: ["colour": "color", "grey": "gray"][$0.lowercased()] ?? $0.lowercased())
      } ?? .color
    rangeMeters = try arguments.number("range", in: 0.001...1000)
    offsetMeters = try arguments.number("offset", in: 0...1000)
    mixFactor = try arguments.number("mix", in: 0...1)
    depthFramesPerSecond = Double(try arguments.number("depth-rate", in: 0.001...1000) ?? .infinity)
    let numbers = try arguments.numbers("matrix", count: 9)?.map { Float($0) }
    colorMatrix =
      numbers.map {
        ColorMatrix(Matrix3(rows: Vector3($0[0..<3]), Vector3($0[3..<6]), Vector3($0[6..<9])))
      } ?? .rosy
  }

  /// The options that cannot change this kind of picture.
  var idleOptions: [String] {
    let users: KeyValuePairs<String, [Kind]> = [
      "range": [.depth, .gray, .mix], "offset": [.gray], "mix": [.mix], "matrix": [.rosy],
    ]
    let forDepth = ["upsample", "smooth", "depth-rate", "min-confidence", "max-depth"]
    return users.filter { !$0.value.contains(kind) }.map(\.key) + (kind.showsDepth ? [] : forDepth)
  }

  /// The picture of a frame's depth or confidence; for `mix`, the layer that goes on top.
  func depthPicture(of frame: Frame, pool: RasterPool) throws -> FrameImage {
    let depth = frame.depthMeters
    switch kind {
    case .millimeters:
      return .gray16(depth.map { $0 > 0 && $0 < 65.535 ? UInt16($0 * 1000 + 0.5) : 0 })
    case .confidence:
      let levels = frame.confidence ?? depth.map { $0 > 0 && $0.isFinite ? .high : .low }
      return .color(try ConfidenceColors().apply(to: levels, pool: pool))
    case .gray:
      var gray = GrayDepth()
      gray.offsetMeters = offsetMeters ?? gray.offsetMeters
      gray.rangeMeters = rangeMeters ?? gray.rangeMeters
      return .color(try gray.apply(to: depth, pool: pool))
    default:
      let jet = rangeMeters.map(JetDepth.init) ?? JetDepth()
      return .color(try jet.apply(to: depth, pool: pool))
    }
  }

  /// The picture of a photograph, with `depthPicture` mixed in if there is one.
  func picture(of photograph: Raster<RGBA>, depthPicture: FrameImage?, pool: RasterPool) throws
    -> FrameImage
  {
    if case .color(let overlay) = depthPicture {
      var mix = Mix(overlay: overlay)
      mix.factor = mixFactor ?? mix.factor
      return .color(try mix.apply(to: photograph, pool: pool))
    }
    return .color(kind == .rosy ? try colorMatrix.apply(to: photograph, pool: pool) : photograph)
  }
}

enum FrameImage {
  case color(Raster<RGBA>)
  case gray16(Raster<UInt16>)

  var size: (width: Int, height: Int) {
    switch self {
    case .color(let image): (image.width, image.height)
    case .gray16(let image): (image.width, image.height)
    }
  }
}
