import ScanloomCore

/// Several sources end to end, each still in its own world, but turned so that all have one up.
///
/// Frame numbers and times run on from one to the next, so later stages see one long recording.
package struct JoinedFrames: FrameSource {
  package private(set) var headers: [FrameHeader] = []
  package private(set) var metadata: SourceMetadata
  /// Nil unless the poses of all the sources know gravity.
  package let sharedUp: Vector3?
  let names: RecordingNames
  /// For each source, the turn that was given to its world.
  let turns: [Matrix3]
  private let sources: [any FrameSource]
  /// Where each source starts in `headers`, and then their count.
  private var starts = [0]

  /// Long enough that nothing takes the step from one source to the next for a motion.
  private static let pauseSeconds = 60.0

  /// `ups` has an entry for each source, which is nil unless its poses know gravity.
  package init(_ sources: [any FrameSource], ups: [Vector3?], names: [String]) {
    self.sources = sources
    sharedUp = ups.contains(nil) ? nil : ups[0]
    turns = ups.map { Gravity(moving: $0, fixed: ups[0])?.levelled(.identity) ?? .identity }
    var offsets: [Int] = []
    for (source, turn) in zip(sources, turns) {
      let own = source.headers
      let next = headers.map(\.number).max().map { $0 + 1 - min(own.map(\.number).min() ?? 0, 0) }
      let delay = headers.last.map {
        $0.timeSeconds + Self.pauseSeconds - (own.first?.timeSeconds ?? 0)
      }
      offsets.append(next ?? 0)
      headers += own.map {
        FrameHeader(
          number: $0.number + (next ?? 0), timeSeconds: $0.timeSeconds + (delay ?? 0),
          worldFromCamera: Pose(rotation: turn) * $0.worldFromCamera,
          hasPhotograph: $0.hasPhotograph)
      }
      starts.append(headers.count)
    }
    self.names = RecordingNames(names: names, frameOffsets: offsets)
    let all = sources.map(\.metadata)
    metadata = SourceMetadata(
      upDirection: all[0].upDirection,
      photographSize: all.compactMap(\.photographSize).max { $0.longSide < $1.longSide })
    metadata.worldFromStored = all[0].worldFromStored
    if all.contains(where: { $0.photographStore != nil }) {
      metadata.photographStore = Stores(stores: all.map(\.photographStore), names: self.names)
    }
  }

  package func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    for (source, (start, end)) in zip(sources, zip(starts, starts.dropFirst())) {
      let own = positions.filter((start..<end).contains).map { $0 - start }
      guard !own.isEmpty else { continue }
      try source.forEachFrame(at: own, photographs: photographs, reporter: reporter) {
        var (frame, header) = ($1, headers[start + $0])
        (frame.number, frame.timeSeconds) = (header.number, header.timeSeconds)
        frame.worldFromCamera = header.worldFromCamera
        try body(start + $0, frame)
      }
    }
  }

  private struct Stores: PhotographStore {
    private final class Leases: Sendable {
      let all: [any AnyObject & Sendable]

      init(_ all: [any AnyObject & Sendable]) { self.all = all }
    }

    let stores: [(any PhotographStore)?]
    let names: RecordingNames

    func checkDecoder() throws { for store in stores { try store?.checkDecoder() } }

    func prefetch(_ sizes: [Int: PhotographSize]) -> (any AnyObject & Sendable)? {
      var own = stores.map { _ in [Int: PhotographSize]() }
      for (number, size) in sizes {
        let recording = names.recording(ofFrame: number)
        own[recording][number - names.frameOffsets[recording]] = size
      }
      return Leases(zip(stores, own).compactMap { $0?.prefetch($1) })
    }
  }
}

/// Which recording each frame is from, and what to call it. By default there is one, with no name.
struct RecordingNames: Sendable {
  var names: [String] = []
  /// What was added to each recording's frame numbers.
  var frameOffsets = [0]

  func recording(ofFrame number: Int) -> Int { frameOffsets.lastIndex { $0 <= number } ?? 0 }

  /// "frame 7", or "frames 7 to 9 of kitchen" in that recording's own numbers.
  func frames(_ numbers: ClosedRange<Int>) -> String {
    let recording = recording(ofFrame: numbers.lowerBound)
    let (first, last) = (
      numbers.lowerBound - frameOffsets[recording], numbers.upperBound - frameOffsets[recording]
    )
    return (first == last ? "frame \(first)" : "frames \(first) to \(last)")
      + (names.isEmpty ? "" : " of \(names[recording])")
  }

  func frame(_ number: Int) -> String { frames(number...number) }
}
