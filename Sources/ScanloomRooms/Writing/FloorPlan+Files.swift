import ScanloomCore

extension FloorPlan {
  /// The units of a drawing or a table. JSON, IFC and GLB are always in metres.
  public enum Units: String, Sendable, Codable {
    case meters, feet

    var metersPerUnit: Double { self == .meters ? 1 : 0.3048 }

    /// "4.71 m" or 15' 6".
    package func length(_ meters: Double) -> String {
      guard self == .feet else { return "\(meters.fixed(2)) m" }
      let inches = Int((meters / 0.0254).rounded())
      return "\(inches / 12)' \(inches % 12)\""
    }

    /// "17.5 m²" or "188 sq ft".
    package func area(_ squareMeters: Double) -> String {
      let value = squareMeters / (metersPerUnit * metersPerUnit)
      return self == .meters ? "\(value.fixed(1)) m²" : "\(value.fixed(0)) sq ft"
    }
  }

  /// A size of paper. A sheet lies on it whichever way gives the larger scale.
  public struct Paper: Sendable, Equatable {
    /// 210 by 297 mm.
    public static let a4 = Paper(name: "A4", millimeters: Point(210, 297))
    /// 297 by 420 mm.
    public static let a3 = Paper(name: "A3", millimeters: Point(297, 420))
    /// 8.5 by 11 inches.
    public static let letter = Paper(name: "Letter", millimeters: Point(215.9, 279.4))

    let name: String
    private let millimeters: Point

    /// Upright, in points.
    var size: Point { millimeters * (Layout.pointsPerMeterOfPaper / 1000) }
  }

  package enum Format: String {
    case svg, pdf, dxf, json, ifc, glb, csv

    package init(of url: URL) throws {
      guard let format = Format(rawValue: url.pathExtension.lowercased()) else {
        throw ScanloomError(
          .unsupportedFormat, "a plan cannot be written in this format", file: url.path,
          remedy: "end the name in .svg, .pdf, .dxf, .json, .ifc, .glb or .csv")
      }
      self = format
    }
  }

  /// Writes SVG, PDF, DXF, JSON, IFC, GLB or CSV, as the extension says. Sheets are A4.
  public func write(to url: URL, units: Units = .meters) throws {
    try write(to: url, units: units, paper: .a4, reporter: Reporter())
  }

  /// Writes SVG, PDF, DXF, JSON, IFC, GLB or CSV, as the extension says.
  public func write(
    to url: URL, units: Units = .meters, paper: Paper, reporter: Reporter = Reporter()
  ) throws {
    let bytes: [UInt8] =
      switch try Format(of: url) {
      case .svg: Array(svg(units: units).utf8)
      case .pdf: Array(pdf(units: units, paper: paper, reporter: reporter))
      case .dxf: Array(dxf(units: units, paper: paper).utf8)
      case .json: Array(jsonText().utf8)
      case .ifc: Array(ifc().utf8)
      case .glb: Array(glb())
      case .csv: Array(csv(units: units).utf8)
      }
    try OutputFile.write(bytes, to: url)
  }
}
