import ScanloomCore

/// Finds frames that see the same surfaces under given poses.
struct PairSearch {
  private let frames: [CoarseFrame]
  private let poses: [Pose]
  private let centers: [Vector3]

  private static let probeCount = 48
  private static let shortlistLength = 6

  init(_ frames: [CoarseFrame], poses: [Pose]) {
    (self.frames, self.poses) = (frames, poses)
    centers = zip(frames, poses).map { $1 * $0.center }
  }

  /// For each frame, its best partner among the frames 1, 2-3, 4-7, 8-15… places before it, for
  /// those spans that start within `gaps`. So a frame has few partners, but one from most visits.
  /// A span that crosses one of `seams` gives a partner on each side.
  func pairs(gaps: Range<Int>, seams: [Int], reachMeters: (FramePair) -> Float) -> [FramePair] {
    Parallel.map(frames.count, size: 8) { later in
      Self.spans(before: later).filter { gaps.contains(later + 1 - $0.upperBound) }
        .flatMap { span in
          let cuts = seams.filter { span.lowerBound < $0 && $0 < span.upperBound }
          return zip([span.lowerBound] + cuts, cuts + [span.upperBound]).map { $0..<$1 }
        }
        .compactMap { bestPair(of: later, among: $0, reachMeters: reachMeters) }
    }.flatMap { $0 }
  }

  /// Each frame with its partner from longest ago, without the third that are nearest in time.
  func farthestPairs(reachMeters: Float) -> [FramePair] {
    let pairs = Parallel.map(frames.count, size: 8) { later -> FramePair? in
      for span in Self.spans(before: later).reversed() {
        if let pair = bestPair(of: later, among: span, reachMeters: { _ in reachMeters }) {
          return pair
        }
      }
      return nil
    }.compactMap { $0 }
    func gap(_ pair: FramePair) -> Int {
      frames[pair.later].position - frames[pair.earlier].position
    }
    return Array(pairs.sorted { gap($0) > gap($1) }.prefix((2 * pairs.count + 2) / 3))
  }

  private static func spans(before later: Int) -> [Range<Int>] {
    sequence(first: 1) { $0 * 2 }.prefix { $0 <= later }
      .map { max(later + 1 - 2 * $0, 0)..<later + 1 - $0 }
  }

  func bestPair(of later: Int, among span: Range<Int>, reachMeters: (FramePair) -> Float)
    -> FramePair?
  {
    var best: (pair: FramePair?, shared: Int) = (nil, Self.probeCount / 5)
    for earlier in shortlist(for: later, among: span) {
      let pair = FramePair(earlier: earlier, later: later)
      let reach = reachMeters(pair)
      let shared = frames[later].heights(
        over: frames[earlier], by: pair.earlierFromLater(in: poses), patchCount: Self.probeCount
      ).count { abs($0) < reach }
      if shared > best.shared { best = (pair, shared) }
    }
    return best.pair
  }

  /// The frames that look at most nearly the same place, from most nearly the same direction.
  private func shortlist(for later: Int, among span: Range<Int>) -> [Int] {
    let (center, forward) = (centers[later], poses[later].rotation.z)
    let depthSquared = frames[later].center.lengthSquared
    var nearest: [(index: Int, distance: Float)] = []
    var limit = Float.infinity
    for earlier in span {
      let turned = (poses[earlier].rotation.z - forward).lengthSquared
      let distance: Float = (centers[earlier] - center).lengthSquared + 0.3 * depthSquared * turned
      guard distance < limit else { continue }
      let place = nearest.firstIndex { $0.distance > distance } ?? nearest.count
      nearest.insert((earlier, distance), at: place)
      if nearest.count > Self.shortlistLength { limit = nearest.removeLast().distance }
    }
    return nearest.map(\.index)
  }
}
