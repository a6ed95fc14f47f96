import ScanloomCore

/// Looks in a few dozen depth images for jumps, and for drift that would blur or double a surface.
package final class DriftCheck: FrameProbe {
  private static let revisitCount = 16
  /// Aligning a pair of frames moves a surface this far before it looks blurred, or doubled.
  private static let (blurMeters, doublingMeters): (Float, Float) = (0.012, 0.03)
  private static let noiseFactor: Float = 1.5

  package let positions: Set<Int>
  private let path: RecordedPath
  private let rough: [FramePair]
  private let limits: DepthLimits
  private var frames: [CoarseFrame] = []

  /// The poses must be usable. Without `seeksDrift`, it reads only what finding jumps needs.
  package init(_ headers: [FrameHeader], limits: DepthLimits, stepCount: Int = 4, seeksDrift: Bool)
  {
    (path, self.limits) = (RecordedPath(headers), limits)
    rough = path.roughestSteps(maxCount: stepCount)
    let pairs = rough + (seeksDrift ? path.revisits(count: Self.revisitCount) : [])
    positions = Set(pairs.flatMap { [$0.earlier, $0.later] })
  }

  package func include(_ batch: Batch) {
    frames += CoarseFrame.usable(among: batch, limits: limits)
  }

  /// The steps that the images contradict or cannot bear out, by the position that each leads to.
  private lazy var badSteps: [(position: Int, step: Step)] = zip(frames, frames.dropFirst())
    .filter { rough.contains(FramePair(earlier: $0.position, later: $1.position)) }
    .map { ($1.position, Step(from: $0, to: $1, along: path, noiseFactor: Self.noiseFactor)) }
    .filter { $0.1.isJump || $0.1.isDoubtful || $0.1.suspectedBreak != nil }

  /// The positions just after jumps. While a recording is paused, the camera may go anywhere.
  var jumps: [Int] {
    badSteps.filter { $0.step.isJump || ($0.step.isDoubtful && !path.pauses(before: $0.position)) }
      .map(\.position)
  }

  /// Noise is not drift, so what counts is the distance that aligning a pair of frames takes away.
  package var showsDrift: Bool {
    guard badSteps.isEmpty else { return true }
    let poses = frames.map { path.pose(at: $0.position) }
    let pairs = PairSearch(frames, poses: poses).farthestPairs(reachMeters: 0.5)
    let drifts = Parallel.map(pairs.count) { [frames] index -> Float? in
      let pair = pairs[index]
      let fit = frames[pair.later].aligned(
        to: frames[pair.earlier], guess: pair.earlierFromLater(in: poses), reachMeters: 0.5,
        usesPhotographs: false, noiseFactor: Self.noiseFactor)
      return fit.isSound ? Link(pair, fit: fit).misfitMeters(in: poses) : nil
    }.compactMap { $0 }
    let blurring = drifts.count { $0 > Self.blurMeters }
    return drifts.count { $0 > Self.doublingMeters } >= 2
      || (blurring > 0 && blurring * 3 >= drifts.count)
  }
}
