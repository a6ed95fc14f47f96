import ScanloomCore
import ScanloomRecordings

/// The folder that the demo writes into, which may also hold the user's own files.
///
/// A list in the folder tells what the demo wrote. A later run replaces a file only while it is
/// on that list with the same size and time; anything else in the way stops the run at once.
struct DemoFolder {
  private static let listName = ".scanloom-demo.json"
  private static let unfinishedName = ".scanloom-demo-unfinished"

  let url: URL
  private var stamps: [JSON.Member] = []

  /// Creates the folder if need be, and clears away an earlier run's `outputs`.
  init(_ url: URL, outputs: [String]) throws {
    self.url = url
    try url.createFolder()
    try OutputFile.checkWritable(self[Self.listName])
    let written = try earlierStamps()
    for file in try outputs.flatMap(files(under:)) where written[file.key] != file.value {
      throw inTheWay(file.key)
    }
    for name in outputs + [Self.unfinishedName] where stamp(of: name) != nil {
      try changing(name) { try FileManager.default.removeItem(at: self[name]) }
    }
  }

  subscript(name: String) -> URL { url.appendingPathComponent(name) }

  /// Has `write` make the file or folder `name` out of sight, then lists it and moves it into
  /// place, so that an interrupted run leaves nothing that the next would take for the user's.
  mutating func add(_ name: String, _ write: (URL) throws -> Void) throws {
    let (unfinished, draft) = (self[Self.unfinishedName], "\(Self.unfinishedName)/\(name)")
    try unfinished.createFolder()
    defer { try? FileManager.default.removeItem(at: unfinished) }
    try write(self[draft])
    stamps += try files(under: draft).map {
      JSON.Member(String($0.key.dropFirst(Self.unfinishedName.count + 1)), $0.value)
    }
    let list: JSON = ["files": .object(stamps)]
    try OutputFile.write(Array(list.text.utf8), to: self[Self.listName])
    guard stamp(of: name) == nil else { throw inTheWay(name) }
    try changing(name) { try FileManager.default.moveItem(at: self[draft], to: self[name]) }
  }

  private func earlierStamps() throws -> [String: JSON] {
    guard stamp(of: Self.listName) != nil else { return [:] }
    let bytes = try InputFile(path: self[Self.listName].path).readAll()
    guard let members = try? JSON(parsing: bytes)["files"]?.members else {
      throw inTheWay(Self.listName)
    }
    return Dictionary(members.map { ($0.key, $0.value) }) { _, last in last }
  }

  /// Each file at or below `name`, with its stamp. Links count as files and are not followed.
  private func files(under name: String) throws -> [JSON.Member] {
    guard let stamp = stamp(of: name) else { return [] }
    guard stamp == Self.folderStamp else { return [JSON.Member(name, stamp)] }
    let names = try changing(name) {
      try FileManager.default.contentsOfDirectory(atPath: self[name].path)
    }
    // The Finder leaves one of these in any folder that is looked at.
    return try names.sorted().filter { $0 != ".DS_Store" }.flatMap {
      try files(under: "\(name)/\($0)")
    }
  }

  private static let folderStamp: JSON = "folder"

  /// The size and the time of the last change; nil where nothing has this name.
  private func stamp(of name: String) -> JSON? {
    var status = stat()
    guard lstat(self[name].path, &status) == 0 else { return nil }
    guard status.st_mode & S_IFMT != S_IFDIR else { return Self.folderStamp }
    #if canImport(Darwin)
      let time = status.st_mtimespec
    #else
      let time = status.st_mtim
    #endif
    return JSON("\(status.st_size) \(time.tv_sec) \(time.tv_nsec)")
  }

  private func changing<Value>(_ name: String, _ body: () throws -> Value) throws -> Value {
    do {
      return try body()
    } catch {
      throw ScanloomError(
        "cannot replace it", file: self[name].path, remedy: "choose another folder with -o")
    }
  }

  private func inTheWay(_ name: String) -> ScanloomError {
    ScanloomError(
      "the demo would replace this file, which it did not write or which has changed since",
      file: self[name].path, remedy: "move it, or choose another folder with -o")
  }
}
