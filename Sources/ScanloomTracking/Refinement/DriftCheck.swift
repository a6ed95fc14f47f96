import ScanloomCore

extension FrameSource {
  /// Whether a few dozen depth images show a jump, or drift that would blur or double a surface.
  ///
  /// Noise is not drift, so what counts is the distance that aligning a pair of frames takes away.
  func showsDrift(limits: DepthLimits, reporter: Reporter) throws -> Bool {
    let path = RecordedPath(headers)
    let rough = path.roughestSteps(maxCount: 3)
    let positions = Set((path.revisits(count: 16) + rough).flatMap { [$0.earlier, $0.later] })
    var frames: [CoarseFrame] = []
    try forEachCoarseFrame(
      at: positions.sorted(), photographs: .omitted, limits: limits, stage: .drift,
      reporter: reporter
    ) { frames.append($0) }
    let jumps = zip(frames, frames.dropFirst()).contains { earlier, later in
      guard rough.contains(FramePair(earlier: earlier.position, later: later.position)) else {
        return false
      }
      let step = Step(from: earlier, to: later, along: path, noiseFactor: 1.5)
      return step.isJump || step.isDoubtful
    }
    let poses = frames.map { path.pose(at: $0.position) }
    let pairs = PairSearch(frames, poses: poses).farthestPairs(reachMeters: 0.5)
    let drifts = Parallel.map(pairs.count) { index -> Float? in
      let pair = pairs[index]
      let fit = frames[pair.later].aligned(
        to: frames[pair.earlier], guess: pair.earlierFromLater(in: poses), reachMeters: 0.5,
        usesPhotographs: false, noiseFactor: 1.5)
      return fit.isSound ? Link(pair, fit: fit).misfitMeters(in: poses) : nil
    }.compactMap { $0 }
    let (blurring, doubling) = (drifts.count { $0 > 0.012 }, drifts.count { $0 > 0.03 })
    return jumps || doubling >= 2 || (blurring > 0 && blurring * 3 >= drifts.count)
  }
}
