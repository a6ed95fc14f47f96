import ScanloomCodecs
import ScanloomCore

/// Finds the files that a model names. A model may come from a stranger, so only files in its own
/// folder or below it, or in its own archive, are ever opened.
struct Companions {
  private enum Place {
    case folder(URL)
    /// With the path to the model's folder in it.
    case archive(ModelArchive, folder: [String])
  }

  private let place: Place

  init(ofModelAt path: String) {
    place = .folder(
      URL(fileURLWithPath: path).deletingLastPathComponent().resolvingSymlinksInPath())
  }

  init(ofModelNamed name: String, in archive: ModelArchive) {
    place = .archive(archive, folder: Self.parts(of: name).dropLast())
  }

  /// Opens `name`, taken relative to each of `subfolders` in turn.
  func open(_ name: String, in subfolders: [String] = [""]) throws -> any ByteSource {
    try locate(name, in: subfolders).open()
  }

  /// The file's own path, which is the same however it was named, and a way to open it.
  ///
  /// Exporters leave backslashes, the wrong letter case and paths from their own machine, so the
  /// file's bare name is tried as well.
  func locate(_ name: String, in subfolders: [String] = [""]) throws -> (
    path: String, open: () throws -> any ByteSource
  ) {
    let parts = Self.parts(of: name)
    let bare = Array(parts.suffix(1))
    for path in subfolders.map({ Self.parts(of: $0) + parts }) + [bare, ["textures"] + bare] {
      switch place {
      case .folder(let folder):
        guard let file = Self.steps(path).flatMap({ Self.file(at: $0, in: folder) }) else {
          continue
        }
        return (file.path, { file })
      case .archive(let archive, let folder):
        guard let entry = Self.steps(folder + path).flatMap(archive.entry) else { continue }
        return (entry.name, { try archive.open(entry) })
      }
    }
    throw ScanloomError(.fileAccess, "'\(name)' is not in the model's folder")
  }

  /// The names in the model's own folder, sorted.
  var names: [String] {
    switch place {
    case .folder(let folder):
      ((try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []).sorted()
    case .archive(let archive, let folder):
      archive.names.map(Self.parts).filter { Array($0.dropLast()) == folder }.compactMap(\.last)
        .sorted()
    }
  }

  /// The folder part of a name.
  static func subfolder(of name: String) -> String {
    parts(of: name).dropLast().joined(separator: "/")
  }

  static func parts(of name: String) -> [String] {
    name.split { $0 == "/" || $0 == "\\" }.map(String.init).filter { $0 != "." }
  }

  /// The path without its "..", or nil if they lead outside.
  private static func steps(_ parts: [String]) -> [String]? {
    var steps: [String] = []
    for part in parts {
      guard !part.utf8.contains(0) else { return nil }
      if part != ".." { steps.append(part) } else if steps.popLast() == nil { return nil }
    }
    return steps
  }

  private static func file(at steps: [String], in folder: URL) -> InputFile? {
    var url = folder
    let inside = folder.pathComponents
    for step in steps {
      guard let entry = entry(like: step, in: url) else { return nil }
      // A link may lead anywhere.
      url = url.appendingPathComponent(entry).resolvingSymlinksInPath()
      guard url.pathComponents.starts(with: inside) else { return nil }
    }
    return try? InputFile(path: url.path)
  }

  private static func entry(like name: String, in folder: URL) -> String? {
    if FileManager.default.fileExists(atPath: folder.path + "/" + name) { return name }
    let entries = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    return entries.filter { $0.lowercased() == name.lowercased() }.min()
  }
}

extension String {
  /// What follows the last dot of a file's name, in lower case.
  var fileSuffix: String {
    let parts = Companions.parts(of: self).last?.split(separator: ".") ?? []
    return parts.dropFirst().last?.lowercased() ?? ""
  }

  /// A file's name without its folder and its suffix, in lower case.
  var fileStem: String {
    let name = Companions.parts(of: self).last ?? ""
    return name[..<(name.lastIndex(of: ".") ?? name.endIndex)].lowercased()
  }
}
