/// A file that appears whole or not at all: it is written beside its target and then renamed.
///
/// On Linux it has no name until then, so even a killed process leaves nothing behind.
package final class OutputFile {
  private let path: String
  private let temporaryPath: String
  private let isNameless: Bool
  /// Open for reading and writing until `commit`.
  package private(set) var descriptor: Int32

  /// Temporary files that exist now, for a front end to delete when it is interrupted.
  package static let unfinishedPaths = Locked<Set<String>>([])

  /// Held while several files replace their earlier ones. A front end that is interrupted waits
  /// for it.
  package static let replacingSet = Locked(())

  /// Starts a file. Unless `commit` is called, it vanishes and any earlier file stays as it was.
  package init(_ url: URL) throws {
    // Follow a link, so that its target is replaced and the link survives.
    path = url.resolvingSymlinksInPath().path
    var status = stat()
    let exists = stat(path, &status) == 0
    guard !exists || status.st_mode & S_IFMT == S_IFREG else {
      throw ScanloomError(
        .fileAccess, "cannot write it: a folder or device has this name", file: url.path,
        remedy: "choose another name")
    }
    let folder = URL(fileURLWithPath: path).deletingLastPathComponent().path
    let temporary = "\(folder)/.scanloom-\(String(UInt64.random(in: 0 ... .max), radix: 36)).tmp"
    temporaryPath = temporary
    let nameless = Self.openNameless(in: folder)
    isNameless = nameless != nil
    descriptor = nameless ?? open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
    guard descriptor >= 0 else {
      let code = errno
      throw ScanloomError.system(
        "cannot write it", file: url.path, code: code,
        remedy: code == ENOENT ? "create its folder first" : "choose a folder you can write to")
    }
    if exists { fchmod(descriptor, status.st_mode & 0o777) }
    Self.unfinishedPaths.withLock { _ = $0.insert(temporary) }
  }

  deinit {
    if descriptor >= 0 { close(descriptor) }
    if Self.unfinishedPaths.withLock({ $0.remove(temporaryPath) }) != nil { unlink(temporaryPath) }
  }

  /// Nil where the system or the disk has no such files, or no way to name them later.
  private static func openNameless(in folder: String) -> Int32? {
    #if os(Linux)
      guard access("/proc/self/fd", X_OK) == 0 else { return nil }
      // O_TMPFILE, which Swift does not import.
      let descriptor = open(folder, 0o20_000_000 | O_DIRECTORY | O_RDWR | O_CLOEXEC, 0o666)
      return descriptor >= 0 ? descriptor : nil
    #else
      return nil
    #endif
  }

  /// Throws now what `init` would throw after long work.
  package static func checkWritable(_ url: URL) throws { _ = try OutputFile(url) }

  /// Writes a whole file from memory.
  package static func write(_ bytes: [UInt8], to url: URL) throws {
    let file = try OutputFile(url)
    try file.append(bytes)
    try file.commit()
  }

  /// Appends values as they lie in memory. Each call is a system call, so pass large pieces.
  package func append<Value: BitwiseCopyable>(_ values: [Value]) throws {
    try values.withUnsafeBytes { bytes in
      var written = 0
      while let base = bytes.baseAddress, written < bytes.count {
        let count = writeBytes(descriptor, base + written, bytes.count - written)
        guard count >= 0 || errno == EINTR else { throw failure() }
        written += max(count, 0)
      }
    }
  }

  package func append(_ text: String) throws { try append(Array(text.utf8)) }

  /// Puts the file in its target's place.
  package func commit() throws {
    // A link cannot replace a file, so it takes the temporary name first.
    let source = "/proc/self/fd/\(descriptor)"
    if isNameless, linkat(AT_FDCWD, source, AT_FDCWD, temporaryPath, AT_SYMLINK_FOLLOW) != 0 {
      throw failure()
    }
    let closed = close(descriptor) == 0
    descriptor = -1
    guard closed, rename(temporaryPath, path) == 0 else { throw failure() }
    Self.unfinishedPaths.withLock { _ = $0.remove(temporaryPath) }
  }

  private func failure() -> ScanloomError {
    let code = errno
    return .system(
      "cannot write it", file: path, code: code,
      remedy: code == ENOSPC || code == EDQUOT ? "free some space or choose another disk" : nil)
  }
}

/// The system's `write`, which the static method of that name hides inside the class.
private func writeBytes(_ descriptor: Int32, _ bytes: UnsafeRawPointer, _ count: Int) -> Int {
  write(descriptor, bytes, count)
}
