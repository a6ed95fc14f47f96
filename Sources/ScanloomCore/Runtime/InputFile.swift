/// A regular file that any thread can read at any offset.
package final class InputFile: Sendable {
  package let path: String
  package let byteCount: Int
  private let descriptor: Int32

  package init(path: String) throws {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    let descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
    guard descriptor >= 0 else { throw ScanloomError.system("cannot open it", file: path) }
    var status = stat()
    guard fstat(descriptor, &status) == 0, status.st_mode & S_IFMT == S_IFREG else {
      close(descriptor)
      throw ScanloomError(
        .fileAccess, "cannot read it: it is a folder or device, not a file", file: path)
    }
    self.path = path
    self.descriptor = descriptor
    byteCount = Int(status.st_size)
  }

  /// Reads back what has been appended to an unfinished file.
  package init(growing file: OutputFile, maxBytes: Int) {
    (path, byteCount) = ("a temporary file", maxBytes)
    descriptor = fcntl(file.descriptor, F_DUPFD_CLOEXEC, 0)
  }

  deinit { close(descriptor) }

  package func readAll() throws -> [UInt8] { try read(offset: 0, count: byteCount) }

  /// Exactly `count` bytes. Both numbers are checked against the file before any allocation.
  package func read(offset: Int, count: Int) throws -> [UInt8] {
    guard offset >= 0, count >= 0, offset <= byteCount, count <= byteCount - offset else {
      throw ScanloomError(
        "it is cut short: \(count) bytes are needed at byte \(offset), but it has \(byteCount)",
        file: path)
    }
    return try [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
      while let base = buffer.baseAddress, filled < count {
        let got = pread(descriptor, base + filled, count - filled, off_t(offset + filled))
        guard got != 0 else {
          throw ScanloomError(.fileAccess, "it shrank while it was read", file: path)
        }
        guard got > 0 || errno == EINTR else {
          throw ScanloomError.system("cannot read it", file: path)
        }
        filled += max(got, 0)
      }
    }
  }
}
