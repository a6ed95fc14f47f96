/// A way to share a saved scan as one file.
public struct ScanExport: Sendable, Hashable, Identifiable {
  /// What the file shows.
  @frozen public enum Content: String, Sendable, CaseIterable {
    case cloud, mesh, plan
  }

  /// What the file shows.
  public let content: Content
  /// The file's extension.
  public let format: String

  /// Such as "cloud.ply".
  public var id: String { "\(content.rawValue).\(format)" }

  fileprivate static let all: [ScanExport] =
    ["ply", "las", "pcd", "xyz"].map { ScanExport(content: .cloud, format: $0) }
    + ["usdz", "glb", "ply", "stl"].map { ScanExport(content: .mesh, format: $0) }
    + ["pdf", "svg", "dxf", "json"].map { ScanExport(content: .plan, format: $0) }
}

extension SavedScan {
  /// File systems allow 255 bytes.
  private static let maxNameBytes = 200

  /// The ways in which it can be shared, given the files that it has so far.
  public var exports: [ScanExport] { ScanExport.all.filter { source(of: $0) != nil } }

  /// Writes a file to share, named after the scan. By default it goes into a temporary folder that
  /// the scan's next export empties.
  public func export(_ export: ScanExport, to folder: URL? = nil) async throws -> URL {
    guard let source = source(of: export) else {
      throw ScanloomError(.wrongState, "this scan has no \(export.content.rawValue) yet")
    }
    let temporary = FileManager.default.temporaryDirectory.appendingPathComponent("scanloom-\(id)")
    let target = (folder ?? temporary).appendingPathComponent("\(fileName).\(export.format)")
    return try await inBackground {
      if folder == nil { try? FileManager.default.removeItem(at: temporary) }
      try target.deletingLastPathComponent().createFolder()
      if export.content == .plan {
        var plan = try FloorPlan(contentsOf: source)
        plan.title = name
        try plan.write(to: target)
      } else if source.pathExtension == export.format {
        try OutputFile.write(InputFile(path: source.path).readAll(), to: target)
      } else {
        try Model(contentsOf: source).upright(for: ModelFormat(of: target)).write(to: target)
      }
      return target
    }
  }

  /// The textured mesh if it has been made, and otherwise the plain one.
  public func loadMesh() async throws -> Mesh {
    guard let file = url(of: .model) ?? url(of: .mesh),
      let mesh = try await inBackground({ try Model(contentsOf: file).mesh })
    else { throw ScanloomError(.wrongState, "this scan has no mesh yet") }
    return mesh
  }

  /// The floor plan under the scan's name, or nil if it has none.
  public func loadPlan() async throws -> FloorPlan? {
    guard let file = url(of: .plan) else { return nil }
    var plan = try await inBackground { try FloorPlan(contentsOf: file) }
    plan.title = name
    return plan
  }

  private func source(of export: ScanExport) -> URL? {
    switch (export.content, export.format) {
    case (.cloud, _): url(of: .cloud)
    case (.plan, _): url(of: .plan)
    case (.mesh, "usdz"): url(of: .quickLook) ?? url(of: .mesh)
    case (.mesh, "glb"): url(of: .model) ?? url(of: .mesh)
    case (.mesh, _): url(of: .mesh)
    }
  }

  private var fileName: String {
    var safe = String(
      name.map { "/\\:\0".contains($0) || $0.isNewline ? "-" : $0 }.drop { $0 == "." })
    while safe.utf8.count > Self.maxNameBytes { safe.removeLast() }
    return safe.isEmpty ? "Scan" : safe
  }
}
