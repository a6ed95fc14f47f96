import ScanloomCore

/// A file format for clouds or meshes. The raw value is its extension.
public enum ModelFormat: String, Sendable, CaseIterable, Codable {
  case ply, obj, stl, glb, gltf, usdz, off, pcd, las, xyz, pts, csv

  /// Other extensions that programs give to lists of points.
  private static let listAliases = ["txt", "asc", "tsv", "xyzn", "xyzrgb"]

  /// The format that a file's extension names, in any letter case.
  public init(of url: URL) throws {
    let suffix = url.pathExtension.lowercased()
    guard let format = Self(rawValue: suffix) else {
      let known = Self.allCases.map { "." + $0.rawValue }.joined(separator: ", ")
      throw ScanloomError(
        .unsupportedFormat,
        suffix.isEmpty ? "its name has no extension" : "'.\(suffix)' is not a known model format",
        file: url.path,
        remedy: suffix == "laz" ? "use .las, which laszip converts to and from" : "use \(known)")
    }
    self = format
  }

  /// The format in which a file is read.
  package init(reading url: URL) throws {
    self = Self.listAliases.contains(url.pathExtension.lowercased()) ? .xyz : try Self(of: url)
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
