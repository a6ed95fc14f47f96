import ScanloomCore

/// A private temporary folder, deleted when this object goes away or the program is interrupted.
final class ScratchFolder {
  let path = FileManager.default.temporaryDirectory.path + "/scanloom-\(UUID())"

  init() throws {
    guard mkdir(path, 0o700) == 0 else {
      throw ScanloomError.system(
        "cannot make a temporary folder", file: path, remedy: "set TMPDIR to one you can write to")
    }
    OutputFile.unfinishedPaths.withLock { _ = $0.insert(path) }
  }

  deinit {
    guard OutputFile.unfinishedPaths.withLock({ $0.remove(path) }) != nil else { return }
    try? FileManager.default.removeItem(atPath: path)
  }

  /// Puts `content` in the folder, as a link if it is on disk already, and returns its path.
  func add(_ content: any ByteSource, as name: String) throws -> String {
    let target = path + "/" + name
    if let file = content as? InputFile, file.path.hasPrefix("/"), access(file.path, R_OK) == 0,
      symlink(file.path, target) == 0
    {
      return target
    }
    let copy = try OutputFile(URL(fileURLWithPath: target))
    try copy.append(contentsOf: content)
    try copy.commit()
    return target
  }
}

extension OutputFile {
  /// Appends all of `source`, a piece at a time.
  package func append(contentsOf source: any ByteSource) throws {
    let pieceBytes = 4 << 20
    for offset in stride(from: 0, to: source.byteCount, by: pieceBytes) {
      try Task.checkCancellation()
      try append(source.read(offset: offset, count: min(pieceBytes, source.byteCount - offset)))
    }
  }
}
