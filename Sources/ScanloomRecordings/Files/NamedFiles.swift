import ScanloomCore

/// Finds the files that a recording's own lists name, and never one outside the recording.
final class NamedFiles: Sendable {
  private let root: Folder
  /// By path below the root. Listing a folder for each of its files would take quadratic time.
  private let listed = Locked<[[Substring]: Folder]>([:])

  init(in root: Folder) { self.root = root }

  /// The first of `paths` that exists. Otherwise, reading the result throws the reason.
  func file(_ paths: String...) -> StoredFile {
    let shown = root.path + "/" + paths[0]
    do {
      for path in paths {
        if let file = try find(path) { return file }
      }
      throw ScanloomError("it is missing")
    } catch {
      return StoredFile(path: shown) { throw error }
    }
  }

  private func find(_ path: String) throws -> StoredFile? {
    let outside = ScanloomError(
      "it lies outside the recording", remedy: "copy it inside, and name it by a relative path")
    guard path.first.map(Folder.isSeparator) != true, path.dropFirst().first != ":" else {
      throw outside
    }
    var parts: [Substring] = []
    for part in path.split(whereSeparator: Folder.isSeparator) where part != "." {
      if part != ".." {
        parts.append(part)
      } else if parts.popLast() == nil {
        throw outside
      }
    }
    guard let name = parts.popLast(), let file = try folder(at: parts)?.file(String(name)) else {
      return nil
    }
    guard root.encloses(file) else { throw outside }
    return file
  }

  private func folder(at parts: [Substring]) throws -> Folder? {
    try listed.withLock { listed in
      if let known = listed[parts] { return known }
      listed[parts] = try parts.reduce(root as Folder?) { try $0?.folder(String($1)) }
      return listed[parts]
    }
  }
}
