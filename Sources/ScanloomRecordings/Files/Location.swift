import ScanloomCodecs
import ScanloomCore
import ScanloomFormats

/// Where a recording lies, and which reader understands it.
struct Location {
  /// An export may be wrapped by the app, by the zip and by whoever unpacked it.
  private static let maxWrappingFolders = 5
  /// Keeps the search quick when it is pointed at a whole disk.
  private static let maxSearchedFolders = 200
  private static let exportRemedy =
    "export the raw data, with depth and poses, as docs/recordings.md shows"

  let reader: any RecordingReader.Type
  let folder: Folder
  /// The folder above, where some layouts keep the intrinsics.
  var parent: Folder?
  /// The one file that the user pointed at, if they did.
  var file: StoredFile?
}

extension Location {
  init(of url: URL) throws {
    let path = url.path
    if Folder.isFolder(path) {
      self = try Self.search(Folder(onDisk: path), parent: try? Folder(onDisk: path + "/.."))
      return
    }
    let file = StoredFile(onDisk: path)
    if ZipArchive.isArchive(try file.open()) {
      self = try Self.search(Folder(zip: file), parent: nil)
      return
    }
    guard let reader = Self.reader(forFileNamed: file.name) else { throw Self.noRecording(path) }
    let folder = try Folder(onDisk: url.deletingLastPathComponent().path)
    self.init(reader: reader, folder: folder, file: file)
  }

  /// Whether a zip holds a model and no recording.
  static func holdsOnlyModels(_ url: URL) -> Bool {
    guard !ModelArchive.modelNames(in: url).isEmpty else { return false }
    do {
      _ = try Location(of: url)
      return false
    } catch {
      return (error as? ScanloomError)?.kind == .unsupportedFormat
    }
  }

  static func reader(forFileNamed name: FileName) -> (any RecordingReader.Type)? {
    allReaders.first { $0.opens(fileNamed: name) }
  }

  static func isArchive(_ name: FileName) -> Bool { name.suffix == "zip" || name.suffix == "r3d" }

  /// Looks a level deeper each time, until a level holds a recording.
  private static func search(_ root: Folder, parent: Folder?) throws -> Location {
    var level = [(folder: root, parent: parent)]
    var budget = maxSearchedFolders
    var firstFailure: (any Error)?
    for _ in 0...maxWrappingFolders {
      let found = level.compactMap { folder, parent in
        allReaders.first { $0.recognizes(folder) }.map {
          Location(reader: $0, folder: folder, parent: parent)
        }
      }
      if found.count > 1 { throw several(found.map(\.folder.path), in: root.path) }
      if let location = found.first { return location }
      var deeper: [(folder: Folder, parent: Folder?)] = []
      for (folder, _) in level {
        let openers =
          folder.folderNames.map { name in { try folder.requiredFolder(name) } }
          + folder.files(where: isArchive).map { file in { try Folder(zip: file) } }
        for open in openers.prefix(budget) {
          budget -= 1
          do { deeper.append((try open(), folder)) } catch { firstFailure = firstFailure ?? error }
        }
      }
      level = deeper
    }
    let model = ModelArchive.modelNames(in: URL(fileURLWithPath: root.path)).first
    // A model's EXR or TIFF texture would pass for depth.
    let mayBeTextured = ["obj", "gltf", "fbx", "dae"].contains(FileName(model ?? "").suffix)
    if !mayBeTextured, DepthFolderReader.holdsBareDepth(root) {
      return Location(reader: DepthFolderReader.self, folder: root)
    }
    if let model {
      throw ScanloomError(
        .unsupportedFormat, "it holds a finished model (\(model)), not a recording",
        file: root.path, remedy: exportRemedy)
    }
    var error = noRecording(root.path)
    if let firstFailure { error.cause += " (\(firstFailure))" }
    throw error
  }

  static func several(_ paths: [String], in root: String) -> ScanloomError {
    let names = paths.prefix(3).map { $0.dropFirst(root.count + 1) }.joined(separator: ", ")
    return ScanloomError(
      "it holds \(paths.count) recordings (\(names)\(paths.count > 3 ? "…" : ""))", file: root,
      remedy: "name one of them, after unpacking if this is a zip")
  }

  private static func noRecording(_ path: String) -> ScanloomError {
    ScanloomError(
      .unsupportedFormat, "it is not a recording in any known layout", file: path,
      remedy: exportRemedy)
  }
}
