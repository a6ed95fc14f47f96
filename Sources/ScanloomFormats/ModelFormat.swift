import ScanloomCodecs
import ScanloomCore

/// A file format for clouds or meshes. The raw value is its extension.
public enum ModelFormat: String, Sendable, CaseIterable, Codable {
  case ply, obj, stl, glb, gltf, usdz, off, pcd, las, xyz, pts, csv

  /// Formats that PDAL writes for us. They get what LAS gets.
  private static let encodingsOfLAS = ["laz", "e57"]
  /// Other extensions that programs give to lists of points.
  private static let listAliases = ["txt", "asc", "tsv", "xyzn", "xyzrgb"]
  /// Formats that are only read, each with the one that it is most like.
  private static let relatives: KeyValuePairs<String, ModelFormat> = [
    "usd": .usdz, "usda": .usdz, "usdc": .usdz, "fbx": .glb, "dae": .glb, "ptx": .las, "spz": .ply,
    "splat": .ply,
  ]

  /// The format that a file's extension names, in any letter case. LAZ and E57 count as `.las`.
  public init(of url: URL) throws {
    self = try ScanloomError.naming(url.path) {
      try Self(suffix: url.pathExtension.lowercased(), others: [])
    }
  }

  private init(suffix: String, others: [String]) throws {
    guard let format = Self.encodingsOfLAS.contains(suffix) ? .las : Self(rawValue: suffix) else {
      let known = Self.allCases.map(\.rawValue) + Self.encodingsOfLAS + others
      let isRead = Self.relatives.contains { $0.key == suffix }
      throw ScanloomError(
        .unsupportedFormat,
        suffix.isEmpty
          ? "its name has no extension"
          : "'.\(suffix)' is not a known model format\(isRead ? " for writing" : "")",
        remedy: "use " + known.map { "." + $0 }.joined(separator: ", "))
    }
    self = format
  }

  init(readingSuffix suffix: String) throws {
    let relative =
      Self.listAliases.contains(suffix) ? .xyz : Self.relatives.first { $0.key == suffix }?.value
    self = try relative ?? Self(suffix: suffix, others: Self.relatives.map(\.key))
  }

  /// The format in which a file is read, or the one that it is most like.
  package init(reading url: URL) throws {
    self = try ScanloomError.naming(url.path) { try Self(readingSuffix: Self.suffix(reading: url)) }
  }

  /// The extension that stands for the kind of model in a file, such as "laz", or "obj" for a zip.
  package static func suffix(reading url: URL) throws -> String {
    let suffix = url.pathExtension.lowercased()
    guard suffix == "zip" else { return listAliases.contains(suffix) ? "xyz" : suffix }
    return try ModelArchive(InputFile(path: url.path)).modelName().fileSuffix
  }

  /// Throws now if a program that writing `url` needs is not installed.
  package static func checkEncoder(for url: URL) throws {
    guard encodingsOfLAS.contains(url.pathExtension.lowercased()) else { return }
    try ScanloomError.naming(url.path) { _ = try OptionalTool.pdal.locate() }
  }

  /// Whether a mesh's texture is written.
  public var holdsTexture: Bool { [.obj, .glb, .gltf, .usdz].contains(self) }

  /// Whether triangles are written. Otherwise a mesh is written as its vertices.
  public var holdsTriangles: Bool { ![.pcd, .las, .xyz, .pts, .csv].contains(self) }

  /// Whether a cloud can be written.
  public var holdsClouds: Bool { self != .stl && self != .usdz }

  var holdsColors: Bool { self != .stl }
  var holdsNormals: Bool { ![.stl, .las, .pts].contains(self) }
  var holdsOpacity: Bool { self == .ply || self == .off }

  /// The name used in messages.
  package var name: String { self == .gltf ? "glTF" : rawValue.uppercased() }
}
