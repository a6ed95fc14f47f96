import ScanloomCore

/// How well frames from far apart in time agree before and after a change to their poses or depth.
///
/// Both are measured on the same pairs of frames, half chosen under each so that neither is
/// favoured.
struct Agreement {
  /// The median distance between a pair's surfaces.
  let meters: Change
  /// The likeness of a pair's photographs, if several pairs have any.
  private let likeness: Change?

  private static let resolutionMeters: Float = 0.0001
  /// Undoing a jump along a wall changes which readings are compared, and so their noise.
  private static let maxChanceMeters: Float = 0.001

  /// One measure's mean over the pairs.
  struct Change {
    let before, after: Float
    /// The standard error of `after - before`.
    fileprivate let chance: Float

    fileprivate init?(_ measures: [(before: Float, after: Float)]) {
      guard let before = measures.map(\.before).mean, let after = measures.map(\.after).mean
      else { return nil }
      let variance = measures.map { pow($0.after - $0.before - (after - before), 2) }.mean ?? 0
      (self.before, self.after) = (before, after)
      chance = (variance / Float(max(measures.count - 1, 1))).squareRoot()
    }
  }

  typealias State = (frames: [CoarseFrame], poses: [Pose])

  init?(_ frames: [CoarseFrame], before: [Pose], after: [Pose]) {
    self.init(before: (frames, before), after: (frames, after))
  }

  /// Nil if no two frames overlap.
  init?(before: State, after: State) {
    var seen: Set<FramePair> = []
    let pairs = [before, after]
      .flatMap { PairSearch($0.frames, poses: $0.poses).farthestPairs(reachMeters: 0.25) }
      .filter { seen.insert($0).inserted }
    func measured(_ measure: (CoarseFrame, CoarseFrame, Pose) -> Float?) -> [(Float, Float)] {
      Parallel.map(pairs.count, size: 8) { index -> (Float, Float)? in
        let pair = pairs[index]
        let values = [before, after].compactMap {
          measure(
            $0.frames[pair.later], $0.frames[pair.earlier], pair.earlierFromLater(in: $0.poses))
        }
        return values.count == 2 ? (values[0], values[1]) : nil
      }.compactMap { $0 }
    }
    guard let meters = Change(measured { $0.distanceMeters(to: $1, by: $2) }) else { return nil }
    let tolerance = MatchTolerance(reachMeters: 0.1, photoLevel: 0)
    let likenesses = measured {
      PhotoTerm($0, onto: $1, by: $2, tolerance)
        .likeness(with: PhotoTerm($1, onto: $0, by: $2.inverse, tolerance))
    }
    self.meters = meters
    likeness = likenesses.count >= 3 ? Change(likenesses) : nil
  }

  /// Whether surfaces or photographs agree better, and neither worse.
  var improves: Bool {
    holds && lossMeters <= Self.resolutionMeters && max(surfaceGain, photographGain) > 1
  }

  /// Whether neither agrees worse. Chance excuses little: it is largest just when some pairs have
  /// been torn apart.
  var holds: Bool { min(surfaceGain, photographGain) > -1 && lossMeters < Self.maxChanceMeters }

  private var lossMeters: Float { meters.after - meters.before }

  /// In units of what means nothing: fitting the noise gains a few percent even on exact poses.
  private var surfaceGain: Float {
    -lossMeters / (Self.resolutionMeters + 0.03 * meters.before + 1.5 * meters.chance)
  }

  private var photographGain: Float {
    likeness.map { ($0.after - $0.before) / (0.03 + 1.5 * $0.chance) } ?? 0
  }
}

extension PoseReport {
  mutating func note(_ agreement: Agreement) {
    disagreementBeforeMeters = agreement.meters.before
    disagreementAfterMeters = agreement.meters.after
  }
}
