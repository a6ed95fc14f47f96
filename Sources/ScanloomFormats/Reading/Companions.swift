import ScanloomCore

/// Finds the files that a model names. A model may come from a stranger, so only files in its own
/// folder, or below it, are ever opened.
struct Companions {
  private let folder: URL

  init(ofModelAt path: String) {
    folder = URL(fileURLWithPath: path).deletingLastPathComponent().resolvingSymlinksInPath()
  }

  /// Opens `name`, taken relative to each of `subfolders` in turn.
  ///
  /// Exporters leave backslashes, the wrong letter case and paths from their own machine, so the
  /// file's bare name is tried as well.
  func open(_ name: String, in subfolders: [String] = [""]) throws -> InputFile {
    let parts = Self.parts(of: name)
    let bare = Array(parts.suffix(1))
    for path in subfolders.map({ Self.parts(of: $0) + parts }) + [bare, ["textures"] + bare] {
      if let file = file(at: path) { return file }
    }
    throw ScanloomError(.fileAccess, "'\(name)' is not in the model's folder")
  }

  /// The folder part of a name.
  static func subfolder(of name: String) -> String {
    parts(of: name).dropLast().joined(separator: "/")
  }

  private static func parts(of name: String) -> [String] {
    name.split { $0 == "/" || $0 == "\\" }.map(String.init).filter { $0 != "." }
  }

  private func file(at parts: [String]) -> InputFile? {
    var steps: [String] = []
    for part in parts {
      guard !part.utf8.contains(0) else { return nil }
      if part != ".." { steps.append(part) } else if steps.popLast() == nil { return nil }
    }
    var url = folder
    let inside = folder.pathComponents
    for step in steps {
      guard let entry = Self.entry(like: step, in: url) else { return nil }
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
