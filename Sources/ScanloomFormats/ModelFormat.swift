import ScanloomCore

/// A file format for clouds or meshes. The raw value is its extension.
public enum ModelFormat: String, Sendable, CaseIterable {
  case ply, glb, gltf

  /// The format that a file's extension names, in any letter case.
  public init(of url: URL) throws {
    guard let format = Self(rawValue: url.pathExtension.lowercased()) else {
      let known = Self.allCases.map { "." + $0.rawValue }.joined(separator: ", ")
      throw ScanloomError(
        url.pathExtension.isEmpty
          ? "its name has no extension" : "'.\(url.pathExtension)' is not a known model format",
        file: url.path, remedy: "use one of \(known)")
    }
    self = format
  }

  /// Whether a mesh's texture is written.
  public var holdsTexture: Bool { self != .ply }

  /// Whether triangles are written.
  public var holdsTriangles: Bool { true }

  /// Whether a cloud can be written.
  public var holdsClouds: Bool { true }

  /// The name used in messages.
  package var name: String { rawValue.uppercased() }
}
