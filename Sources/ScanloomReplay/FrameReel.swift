import ScanloomCore
import ScanloomImaging
import ScanloomLive

/// A source's frames as ARKit's buffers, in a nameless temporary file. A camera costs an app no
/// decoding and little memory, so a replay must not either.
package struct FrameReel {
  private struct Full: Error {}

  private static let maxBytes = 4 << 30

  /// Each frame's time, counted from the first.
  package private(set) var seconds: [Double] = []
  private var frames: [(layout: ARKitLayout, offset: Int)] = []
  private let file: InputFile

  /// With `photographWidth`, photographs are scaled to that width.
  package init(of source: some FrameSource, photographWidth: Int?, reporter: Reporter) throws {
    let url = FileManager.default.temporaryDirectory
      .appendingPathComponent("scanloom-replay-\(UUID().uuidString)")
    let output = try OutputFile(url)
    var (times, frames, offset) = ([Double](), [(layout: ARKitLayout, offset: Int)](), 0)
    let positions = Array(source.headers.indices)
    do {
      try source.forEachFrame(at: positions, photographs: .full, reporter: reporter) { _, frame in
        guard offset < Self.maxBytes else { throw Full() }
        let (layout, bytes) = ARKitLayout.encode(try Self.scaled(frame, to: photographWidth))
        try output.append(bytes)
        times.append(frame.timeSeconds)
        frames.append((layout, offset))
        offset += bytes.count
        try reporter.progress(.read, frames.count, of: positions.count)
      }
    } catch is Full {
      reporter.warn(
        .memoryLimit, "only the first \(frames.count.counting("frame")) fit in the replay's 4 GB")
    }
    guard let first = times.first else {
      throw ScanloomError(.emptyResult, "none of the frames can be read")
    }
    try output.commit()
    defer { unlink(url.path) }
    file = try InputFile(path: url.path)
    (seconds, self.frames) = (times.map { $0 - first }, frames)
  }

  /// Lends a frame's buffers. `makeFrame` does the work that an app's callback would.
  func withBuffers<Value>(
    at index: Int, _ body: (_ makeFrame: (_ timeSeconds: Double) throws -> RawFrame) throws -> Value
  ) throws -> Value {
    let (layout, offset) = frames[index]
    return try file.read(offset: offset, count: layout.byteCount).withUnsafeBytes { bytes in
      try body { try layout.frame(in: bytes, timeSeconds: $0) }
    }
  }

  private static func scaled(_ frame: Frame, to width: Int?) throws -> Frame {
    guard let width, let color = frame.color else { return frame }
    var result = frame
    result.color = try color.scaled(
      width: width, height: max(1, color.height * width / color.width))
    return result
  }
}
