import ScanloomCore

/// Brings the depth of any frame of a recording to the surface that its keyframes agree on.
///
/// That surface is kept and the keyframes are not, so memory follows the scene, and a frame that
/// was no keyframe is corrected as well as one that was.
final class DepthCorrection: Sendable {
  /// How often the keyframes are scaled towards their average before it is final.
  private static let rounds = 2
  private static let maxJudged = 400
  /// A fit to their own average always brings frames a little closer, so it must do more than that.
  private static let leastGainShare: Float = 0.1
  private static let leastGainMeters: Float = 0.001
  /// Moving the poses as well gains a few percent even where they were exact.
  private static let chanceShare: Float = 0.05

  /// The distance between surfaces seen far apart in time, once they are corrected.
  let disagreementMeters: Float
  private let consensus: Consensus
  private let localFromWorld: Pose
  private let limits: DepthLimits
  /// By position. Several stages read a frame, and fitting costs ten times as much as scaling.
  private let fitted: Locked<[Int: DepthScale]>

  /// Nil unless the keyframes then agree better. `poses` are `localFromCamera`.
  init?(_ frames: [CoarseFrame], poses: [Pose], worldFromLocal: Pose, limits: DepthLimits) throws {
    let consensus = try Self.consensus(of: frames, poses: poses)
    let (judged, places) = (frames.spread(Self.maxJudged), poses.spread(Self.maxJudged))
    let scales = Parallel.map(judged.count, size: 2) {
      DepthScale(fitting: judged[$0].surface, at: places[$0], to: consensus)
    }
    let scaled = Parallel.map(judged.count, size: 8) { judged[$0].scaled(by: scales[$0]) }
    guard let agreement = Agreement(before: (judged, places), after: (scaled, places)),
      agreement.holds
    else { return nil }
    let (before, after) = (agreement.meters.before, agreement.meters.after)
    guard before - after > max(Self.leastGainShare * before, Self.leastGainMeters) else {
      return nil
    }
    (self.consensus, self.limits, disagreementMeters) = (consensus, limits, after)
    localFromWorld = worldFromLocal.inverse
    fitted = Locked(Dictionary(zip(judged.map(\.position), scales)) { first, _ in first })
  }

  private static func consensus(of frames: [CoarseFrame], poses: [Pose]) throws -> Consensus {
    var scales = frames.map { _ in DepthScale() }
    for _ in 0..<rounds {
      try Task.checkCancellation()
      let consensus = Consensus(frames, poses: poses, scales: scales)
      scales = Parallel.map(frames.count, size: 4) { [scales] in
        scales[$0].improved(fitting: frames[$0].surface, at: poses[$0], to: consensus)
      }
    }
    return Consensus(frames, poses: poses, scales: scales)
  }

  func isClearlyBetter(than other: DepthCorrection) -> Bool {
    disagreementMeters < (1 - Self.chanceShare) * other.disagreementMeters
  }

  /// Scales the depth of a frame that has its final pose.
  func apply(to frame: inout Frame, at position: Int) {
    let scale =
      fitted.withLock { $0[position] }
      ?? DepthScale(
        fitting: NormalMap(frame, limits: limits), at: localFromWorld * frame.worldFromCamera,
        to: consensus)
    fitted.withLock { $0[position] = scale }
    scale.apply(to: &frame.depthMeters)
  }
}
