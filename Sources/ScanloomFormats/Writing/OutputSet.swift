import ScanloomCore

/// A model file and its companions, which replace the earlier ones together or not at all.
package final class OutputSet {
  /// The model file itself.
  package let main: OutputFile
  private let url: URL
  private var companions: [(url: URL, file: OutputFile)] = []

  package init(_ url: URL) throws {
    self.url = url
    main = try OutputFile(url)
  }

  /// Starts a file beside the model, named like it but ending in `suffix`.
  package func companion(suffix: String) throws -> (name: String, file: OutputFile) {
    let name = plainStem + suffix
    let target = url.deletingLastPathComponent().appendingPathComponent(name)
    let file = try OutputFile(target)
    companions.append((target.resolvingSymlinksInPath(), file))
    return (name, file)
  }

  /// The model's name without what OBJ, MTL or a URI would take for syntax. A changed name gets a
  /// checksum, so that "a b" and "a_b" do not share companions.
  private var plainStem: String {
    let stem = url.deletingPathExtension().lastPathComponent
    var plain = ""
    for scalar in stem.unicodeScalars {
      let isWord = scalar.properties.isAlphabetic || ("0"..."9").contains(scalar)
      let isInnerMark = !plain.isEmpty && (scalar == "-" || scalar == ".")
      plain.unicodeScalars.append(isWord || isInnerMark ? scalar : "_")
    }
    guard plain != stem else { return stem }
    let checksum = stem.utf8.reduce(UInt16(0)) { $0 &* 31 &+ UInt16($1) }
    return plain + "_" + String(checksum, radix: 16)
  }

  /// Puts every file in place, the model last. If one fails, the earlier files come back.
  package func commit() throws { try OutputFile.replacingSet.withLock { _ in try replaceAll() } }

  private func replaceAll() throws {
    var replaced: [(path: String, backup: String?)] = []
    do {
      for (target, file) in companions {
        let backup = target.deletingLastPathComponent().path + "/.scanloom-\(UUID()).old"
        replaced.append((target.path, rename(target.path, backup) == 0 ? backup : nil))
        try file.commit()
      }
      try main.commit()
    } catch {
      for (path, backup) in replaced { _ = backup.map { rename($0, path) } ?? unlink(path) }
      throw error
    }
    for case (_, let backup?) in replaced { unlink(backup) }
  }
}
