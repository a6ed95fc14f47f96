import ScanloomCodecs
import ScanloomCore

/// Pictures that a background thread decodes into a nameless temporary file.
/// What does not fit there, or fails, is left for its reader to decode again.
final class VideoSpool: Sendable {
  enum Entry: Sendable {
    /// Without its planes, which lie in the file.
    case planes(VideoPicture, Range<Int>)
    case thumbnail(PixelSize, Range<Int>)
    /// The decoder passed over it.
    case lost
  }

  private struct State {
    var entries: [Int: Entry] = [:]
    var complaint: String?
    var isHDR = false
    var isStopped = false
  }

  /// 600 of a phone's pictures, and thumbnails of ten thousand more.
  private static let maxBytes = 4608 << 20

  private let state = Locked(State())
  private let file: InputFile
  /// Half of the free space at most, since the job's outputs may need the same disk.
  private let limitBytes: Int
  /// By picture; each is left once the decoder has passed it.
  private let arrivals: [Int: DispatchGroup]
  private let running = DispatchGroup()

  /// A picture is kept whole, unless it is given a thumbnail's size.
  init(_ video: StoredVideo, keeping wanted: [Int: PixelSize?]) throws {
    let url = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
    // Never committed, and written by the one background thread alone.
    nonisolated(unsafe) let output = try OutputFile(url)
    file = InputFile(growing: output, maxBytes: Self.maxBytes)
    var disk = statvfs()
    fstatvfs(output.descriptor, &disk)
    limitBytes = min(Self.maxBytes, Int(clamping: disk.f_bavail) / 2 * Int(clamping: disk.f_frsize))
    arrivals = wanted.mapValues { _ in DispatchGroup() }
    for arrival in arrivals.values { arrival.enter() }
    DispatchQueue(label: "scanloom.video").async(group: running) { [self] in
      var pending = wanted.keys.sorted()[...]
      try? decode(video, &pending, sizes: wanted, to: output)
      for picture in pending { arrivals[picture]?.leave() }
    }
  }

  /// What the decoder has said of damage so far.
  var complaint: String? { state.withLock { $0.complaint } }

  var isHDR: Bool { state.withLock { $0.isHDR } }

  func stop() {
    state.withLock { $0.isStopped = true }
    running.wait()
  }

  /// Waits for the picture. Nil if it is not kept.
  func entry(for picture: Int, isCancelled: () -> Bool) throws -> Entry? {
    while arrivals[picture]?.wait(timeout: .now() + .milliseconds(100)) == .timedOut {
      if isCancelled() { throw CancellationError() }
    }
    return state.withLock { $0.entries[picture] }
  }

  func bytes(in range: Range<Int>) throws -> [UInt8] {
    try file.read(offset: range.lowerBound, count: range.count)
  }

  private func decode(
    _ video: StoredVideo, _ pending: inout ArraySlice<Int>, sizes: [Int: PixelSize?],
    to output: OutputFile
  ) throws {
    let reader = try video.reader(of: Array(pending)) { self.state.withLock { $0.isStopped } }
    state.withLock { $0.isHDR = reader.isHDR }
    var end = 0
    func append<Value: BitwiseCopyable>(_ values: [Value]) throws -> Range<Int> {
      let range = end..<end + values.count * MemoryLayout<Value>.stride
      guard range.upperBound <= limitBytes else { throw CancellationError() }
      try output.append(values)
      end = range.upperBound
      return range
    }
    while let number = pending.first, !state.withLock({ $0.isStopped }) {
      var entry = Entry.lost
      if var picture = try reader.picture(number) {
        if let size = sizes[number] ?? nil {
          entry = .thumbnail(size, try append(picture.photograph(size).pixels))
        } else {
          let range = try append(picture.planes)
          picture.planes = []
          entry = .planes(picture, range)
        }
      }
      state.withLock { ($0.entries[number], $0.complaint) = (entry, reader.complaint) }
      arrivals[pending.removeFirst()]?.leave()
    }
  }
}
