import ScanloomCore

/// What became of a source's frames.
public struct FrameCounts: Sendable, Equatable {
  /// Frames that were merged or fused.
  public package(set) var used = 0
  /// Frames that were wanted but could not be read.
  public internal(set) var skipped = 0

  package init() {}
}

extension FrameSource {
  /// Hands the frames at `positions` to `consume`. Throws if none holds a reading within `limits`.
  package func feed(
    _ positions: [Int], photographs: PhotographSize, limits: DepthLimits, stage: Stage,
    reporter: Reporter, to consume: (_ position: Int, Frame) throws -> Void
  ) throws -> FrameCounts {
    var (counts, range) = (FrameCounts(), DepthRange(limits: limits))
    try reporter.progress(stage, 0, of: positions.count)
    // An unreadable keyframe's place goes to a frame before the next one, which shows the same.
    var gaps = zip(positions, positions.dropFirst() + [headers.count]).map { $0..<$1 }
    var leap = 1
    while !gaps.isEmpty {
      var read = Set<Int>()
      let tried = gaps.map(\.lowerBound)
      try forEachFrame(at: tried, photographs: photographs, reporter: reporter) { position, frame in
        read.insert(position)
        range.include(frame)
        try reporter.timing(stage) { try consume(position, frame) }
        counts.used += 1
        try reporter.progress(stage, counts.used, of: positions.count)
      }
      counts.skipped += tried.count - read.count
      gaps = gaps.filter { !read.contains($0.lowerBound) && $0.count > leap }
        .map { $0.dropFirst(leap) }
      leap *= 2
    }
    guard counts.used > 0 else {
      throw ScanloomError(
        .emptyResult, positions.isEmpty ? "there are no frames" : "none of the frames can be read",
        remedy: positions.isEmpty ? nil : "see the warnings, and export the recording again")
    }
    try range.requireTrustedReading()
    return counts
  }
}
