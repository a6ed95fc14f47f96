import ScanloomCore
import ScanloomFormats
import ScanloomMeshEditing

/// What `info` says about a model file.
enum ModelInfo {
  static func describe(_ url: URL, console: Console) throws {
    let reporter = console.reporter
    let reading = try reporter.timing(.read) { try Model.read(url, reporter: reporter) }
    let (model, unread, units) = (reading.model, reading.unread, symbols(for: reading.unit))
    let suffix = try ModelFormat.suffix(reading: url)
    console.record("format", JSON(suffix))
    console.record("units", reading.unit == .unstated ? .null : .array(units.map(JSON.string)))
    console.record(model)
    var rows = [
      (
        "Format",
        "\(ModelFormat(rawValue: suffix)?.name ?? suffix.uppercased()) \(model.mesh == nil ? "point cloud" : "mesh")"
      )
    ]
    rows.append((model.mesh == nil ? "Points" : "Vertices", model.points.count.grouped))
    if let mesh = model.mesh { rows.append(("Triangles", mesh.triangles.count.grouped)) }
    rows += appearance(of: model, console: console) + extent(of: model.points, units: units)
    if reading.unit == .unstated { rows.append(("Units", "not stated, and taken for metres")) }
    if let mesh = model.mesh { rows += try measures(of: mesh, console: console) }
    if !unread.isEmpty { rows.append(("Not read", unread.joined(separator: ", "))) }
    for (label, value) in rows {
      console.answer(label + String(repeating: " ", count: 11 - label.count) + value)
    }
  }

  /// For each axis.
  private static func symbols(for unit: ModelReading.Unit) -> [String] {
    func symbol(_ meters: Double) -> String {
      meters == 1 ? "m" : abs(meters - 0.3048) < 1e-4 ? "ft" : "units of \(meters) m"
    }
    switch unit {
    case .unstated, .meters: return ["m", "m", "m"]
    case .other(let across, let up): return [across, across, up].map(symbol)
    case .degrees(let up): return ["degrees", "degrees", symbol(up)]
    }
  }

  private static func appearance(of model: Model, console: Console) -> [(String, String)] {
    let points = model.points
    let pages = model.mesh?.texture?.pages ?? []
    console.record("has_normals", .bool(!points.normals.isEmpty))
    console.record("has_color", .bool(!points.colors.isEmpty))
    console.record("has_texture", .bool(!pages.isEmpty))
    var rows = [("Normals", points.normals.isEmpty ? "no" : "yes"), ("Colours", "no")]
    if !points.colors.isEmpty {
      let sum = points.colors.reduce(SIMD3<Double>.zero) { $0 + $1.levels.widened }
      let mean = (0..<3).map { sum[$0] / Double(points.count) }
      console.record("mean_color", .array(mean.map { JSON($0, decimals: 3) }))
      rows[1].1 = "yes, on average " + mean.map { $0.fixed(0) }.joined(separator: ", ")
    }
    if let largest = pages.max(by: { $0.pixels.count < $1.pixels.count }) {
      let size = "\(pages.count > 1 ? "up to " : "")\(largest.width) × \(largest.height)"
      rows.append(("Texture", "\(pages.count.counting("page")) of \(size)"))
    }
    return rows
  }

  /// Only clouds come in other units than the metre.
  private static func measures(of mesh: Mesh, console: Console) throws -> [(String, String)] {
    let measures = try console.reporter.timing(.measure) { try mesh.measures() }
    console.record("area", JSON(measures.areaSquareMeters))
    console.record("closed", .bool(measures.isClosed))
    console.record("pieces", JSON(measures.pieceCount))
    func text(_ value: Double) -> String {
      value.fixed(Int((4 - log10(value).rounded(.down)).clamped(to: 0...12)))
    }
    var closed = "yes"
    if !measures.isClosed {
      closed = "no: " + measures.borderEdgeCount.counting("border edge")
      if !measures.isManifold {
        closed += ", \(measures.nonManifoldEdgeCount.grouped) non-manifold"
      }
    }
    var rows = [
      ("Pieces", measures.pieceCount.grouped), ("Closed", closed),
      ("Area", text(measures.areaSquareMeters) + " m²"),
    ]
    if let volume = measures.volumeCubicMeters {
      console.record("volume", JSON(volume))
      rows.append(("Volume", text(volume) + " m³"))
    }
    return rows
  }

  private static func extent(of points: PointCloud, units: [String]) -> [(String, String)] {
    let bounds = points.bounds
    let decimals = bounds.size.max() < 0.1 || units[0] == "degrees" ? 6 : 3
    func text(_ vector: SIMD3<Double>) -> String {
      (0..<3).map { vector[$0].fixed(decimals) }.joined(separator: ", ")
    }
    let sides = (0..<3).map { (axis: Int) -> String in
      let sharesUnit = axis < 2 && units[axis] == units[axis + 1]
      return bounds.size[axis].fixed(decimals) + (sharesUnit ? "" : " \(units[axis])")
    }
    return [
      ("Size", sides.joined(separator: " × ")),
      ("From", text(points.origin + bounds.min.widened)),
      ("To", text(points.origin + bounds.max.widened)),
    ]
  }
}
