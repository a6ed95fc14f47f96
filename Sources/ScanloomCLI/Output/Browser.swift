import ScanloomCodecs
import ScanloomCore

/// The user's web browser.
enum Browser {
  /// A name in a new temporary folder that only this user can read.
  static func temporaryPage() throws -> URL {
    let parent = FileManager.default.temporaryDirectory
    var template = Array(parent.appendingPathComponent("scanloom-XXXXXX").path.utf8CString)
    let folder = template.withUnsafeMutableBufferPointer { name in
      name.baseAddress.flatMap { mkdtemp($0) }.map { String(cString: $0) }
    }
    guard let folder else {
      throw ScanloomError(
        "cannot make a folder here", file: parent.path, remedy: "name a page with -o")
    }
    return URL(fileURLWithPath: folder).appendingPathComponent("view.html")
  }

  /// Starts the program that `BROWSER` names, or else the system's opener, without a shell and
  /// without waiting for it. Returns whether one started.
  static func open(_ page: URL) -> Bool {
    #if os(Linux)
      let opener = "xdg-open"
    #else
      let opener = "open"
    #endif
    let chosen = (ProcessInfo.processInfo.environment["BROWSER"] ?? "").split(separator: ":")
    guard let nowhere = fopen("/dev/null", "r+") else { return false }
    defer { fclose(nowhere) }
    let silence = [Int32](repeating: fileno(nowhere), count: 3)
    return (chosen.map(String.init) + [opener]).contains { name in
      guard let path = name.contains("/") ? name : Spawn.locate(name) else { return false }
      return (try? Spawn.start(path, arguments: [page.path], descriptors: silence)) != nil
    }
  }
}
