/// Records a scan's keyframes. Those that the disk refuses are held until it takes them.
final class ScanRecorder: FrameSink {
  private let writer: ScannerAppWriter
  private let onFailure: @Sendable (any Error) -> Void
  /// Few, since the scan is offered no frames while there are any.
  private let unsaved = Locked<[Frame]>([])
  private let isBehind = Locked(false)

  init(folder: URL, onFailure: @escaping @Sendable (any Error) -> Void) throws {
    (writer, self.onFailure) = (try ScannerAppWriter(folder: folder), onFailure)
  }

  /// It never waits for the disk.
  var isKeepingUp: Bool { isBehind.withLock { !$0 } }

  func append(_ frame: Frame) {
    let wasKeepingUp = isKeepingUp
    unsaved.withLock { $0.append(frame) }
    do { try flush() } catch { if wasKeepingUp { onFailure(error) } }
  }

  /// Throws if the disk still refuses a frame.
  func flush() throws {
    try unsaved.withLock { frames in
      defer { isBehind.withLock { $0 = !frames.isEmpty } }
      while let oldest = frames.first {
        try writer.append(oldest)
        frames.removeFirst()
      }
    }
  }
}
