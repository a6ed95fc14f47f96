import ScanloomCodecs
import ScanloomCore

/// A folder on disk or in a zip. Names match whatever their case or Unicode form, and what
/// operating systems leave behind, such as `__MACOSX` and `.DS_Store`, is not seen.
struct Folder: Sendable {
  /// For messages.
  let path: String
  /// By lower-case name.
  private let filesByName: [String: StoredFile]
  private let subfolders: [String: @Sendable () throws -> Folder]
  private let isOnDisk: Bool

  init(onDisk path: String) throws {
    guard let listing = opendir(path) else {
      throw ScanloomError.system("cannot open it", file: path)
    }
    defer { closedir(listing) }
    var files: [String: StoredFile] = [:]
    var subfolders: [String: @Sendable () throws -> Folder] = [:]
    while let entry = readdir(listing) {
      let name = withUnsafePointer(to: &entry.pointee.d_name) {
        String(cString: UnsafeRawPointer($0).assumingMemoryBound(to: CChar.self))
      }
      guard !Self.isClutter(name[...]) else { continue }
      let child = path + "/" + name
      if Int(entry.pointee.d_type) != Int(DT_REG), Self.isFolder(child) {
        subfolders[name.lowercased()] = { try Folder(onDisk: child) }
      } else {
        files[name.lowercased()] = StoredFile(onDisk: child)
      }
    }
    (self.path, filesByName, self.subfolders, isOnDisk) = (path, files, subfolders, true)
  }

  init(zip file: StoredFile) throws {
    let archive = try ScanloomError.naming(file.path) {
      guard let source = try file.open().forRandomAccess() else {
        throw ScanloomError("it is a zip compressed too deeply", remedy: "unpack the outer one")
      }
      return try ZipArchive(source)
    }
    self.init(archive, path: file.path, entries: archive.entries.map { ($0.name[...], $0) })
  }

  /// Each entry comes with the part of its name that lies below this folder.
  private init(_ archive: ZipArchive, path: String, entries: [(Substring, ZipArchive.Entry)]) {
    var files: [String: StoredFile] = [:]
    var groups: [Substring: [(Substring, ZipArchive.Entry)]] = [:]
    for (rest, entry) in entries {
      var parts = rest.split(maxSplits: 1, whereSeparator: Self.isSeparator)
      if parts.count == 2, parts[0] == "." {
        parts = parts[1].split(maxSplits: 1, whereSeparator: Self.isSeparator)
      }
      guard let name = parts.first, !Self.isClutter(name) else { continue }
      if parts.count == 1 {
        files[name.lowercased()] = StoredFile(path: path + "/" + name) { try archive.open(entry) }
      } else {
        groups[name, default: []].append((parts[1], entry))
      }
    }
    var subfolders: [String: @Sendable () throws -> Folder] = [:]
    for (name, group) in groups.sorted(by: { $0.key < $1.key }) {
      subfolders[name.lowercased()] = { Folder(archive, path: path + "/" + name, entries: group) }
    }
    (self.path, filesByName, self.subfolders, isOnDisk) = (path, files, subfolders, false)
  }

  static func isFolder(_ path: String) -> Bool {
    var status = stat()
    return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR
  }

  static func isSeparator(_ character: Character) -> Bool { character == "/" || character == "\\" }

  private static func isClutter(_ name: Substring) -> Bool {
    name.utf8.first == UInt8(ascii: ".") || name == "__MACOSX" || name == "@eaDir"
  }

  /// In lower case, sorted.
  var folderNames: [String] { subfolders.keys.sorted() }

  func hasFolder(_ name: String) -> Bool { subfolders[name.lowercased()] != nil }

  /// The first of `names` that is a folder here.
  func folder(_ names: String...) throws -> Folder? {
    try names.lazy.compactMap { subfolders[$0.lowercased()] }.first?()
  }

  func requiredFolder(_ name: String) throws -> Folder {
    guard let folder = try folder(name) else {
      throw ScanloomError("this folder of the recording is missing", file: path + "/" + name)
    }
    return folder
  }

  /// The first of `names` that is a file here.
  func file(_ names: String...) -> StoredFile? {
    names.lazy.compactMap { filesByName[$0.lowercased()] }.first
  }

  func requiredFile(_ name: String) throws -> StoredFile {
    guard let file = file(name) else { throw missing(name) }
    return file
  }

  /// A file that should be here. If it is not, reading it throws.
  func expectedFile(_ name: String) -> StoredFile {
    file(name) ?? StoredFile(missing: missing(name))
  }

  /// The warning for a recording that has lost the file or folder of its poses.
  func lacksPoses(_ name: String) -> String { "no poses: \(missing(name))" }

  func missing(_ name: String) -> ScanloomError {
    .missing(path + "/" + name)
  }

  func hasFile(where isWanted: (FileName) -> Bool) -> Bool {
    filesByName.keys.contains { isWanted(FileName($0)) }
  }

  /// Sorted by the number in their names, and then by name.
  func files(where isWanted: (FileName) -> Bool) -> [StoredFile] {
    let found = filesByName.compactMap { name, file -> (Double, String, StoredFile)? in
      let parts = FileName(name)
      return isWanted(parts) ? (parts.lastNumber ?? 0, name, file) : nil
    }
    return found.sorted { ($0.0, $0.1) < ($1.0, $1.1) }.map(\.2)
  }

  /// The files named `prefix`, a number, `ending` and one of `suffixes`, by that number.
  func numberedFiles(_ prefix: String = "", ending: String = "", suffixes: [String])
    -> [Int: StoredFile]
  {
    let found = filesByName.compactMap { name, file -> (Int, StoredFile)? in
      let parts = FileName(name)
      guard suffixes.contains(parts.suffix) else { return nil }
      return parts.number(after: prefix, before: ending).map { ($0, file) }
    }
    return Dictionary(found) { $0.path < $1.path ? $0 : $1 }
  }

  /// Whether `file`, with every symbolic link followed, lies in this folder or below it.
  func encloses(_ file: StoredFile) -> Bool {
    func resolved(_ path: String) -> String? {
      let text = realpath(path, nil)
      defer { free(text) }
      return text.map { String(cString: $0) + "/" }
    }
    guard isOnDisk, let target = resolved(file.path) else { return true }
    return resolved(path).map { target.utf8.starts(with: $0.utf8) } ?? false
  }
}
