import ScanloomCore

/// Brings frames into agreement: neighbours first, then ever longer loops, then all at once.
struct Adjustment {
  private let frames: [CoarseFrame]
  private let noiseFactor: Float
  private let seams: [Int]
  private var graph: PoseGraph
  /// A second guess for loops. A phone jumps in order to close one, and may have been right.
  private let recordedPoses: [Pose]
  /// How far each frame may have drifted from the first: twice what a phone does, plus whatever
  /// doubtful steps add.
  private var driftMeters: [Float] = [0]

  /// The recorded poses without their jumps.
  private let startPoses: [Pose]

  private var poses: [Pose] { graph.poses }

  /// The poses so far, placed so that the scene as a whole stays where it was recorded.
  var refinedPoses: [Pose] { graph.poses(restingOn: startPoses, centers: frames.map(\.center)) }

  /// Frames fewer places apart than this are trusted to lie close without a search.
  private static let neighborGap = 4

  /// `seams` are the frames that start a recording, or a stretch that was placed on its own.
  init(
    _ frames: [CoarseFrame], poses: [Pose], priors: [Link], up: Vector3?, noiseFactor: Float,
    seams: [Int] = []
  ) {
    self.seams = seams
    (self.frames, self.noiseFactor, recordedPoses) = (frames, noiseFactor, poses)
    graph = PoseGraph(poses: poses, priors: priors, up: up)
    startPoses = graph.poses
    for prior in priors {
      let doubt = max(Float((3 / prior.information.shiftTrace).squareRoot()) - 0.01, 0)
      let walked = prior.earlierFromLater.translation.length
      driftMeters.append(driftMeters[prior.pair.earlier] + 0.02 * walked + 2 * doubt)
    }
  }

  /// Runs every pass, and returns how many links the result holds between separate visits.
  mutating func run(stage: Stage, reporter: Reporter) throws -> Int {
    let loopGaps = sequence(first: Self.neighborGap) { $0 * 8 }.prefix { $0 < self.frames.count }
      .map { $0..<$0 * 8 }
    let passCount = loopGaps.count + 2
    try reporter.progress(stage, 0, of: passCount)
    var links = settle(gaps: 1..<Self.neighborGap, reaches: [0.05, 0])
    for (pass, gaps) in loopGaps.enumerated() {
      try reporter.progress(stage, pass + 1, of: passCount)
      links += loopLinks(gaps: gaps)
      graph.relax(with: links, toleranceMeters: toleranceMeters)
    }
    try reporter.progress(stage, passCount - 1, of: passCount)
    links = settle(gaps: 1..<frames.count, reaches: [0.05, 0.02, 0, 0])
    try reporter.progress(stage, passCount, of: passCount)
    return links.count { $0.pair.later - $0.pair.earlier >= 4 * Self.neighborGap }
  }

  private var toleranceMeters: Float { 0.02 * noiseFactor }

  /// Measures all pairs where they now lie and moves all poses together, once for each reach.
  private mutating func settle(gaps: Range<Int>, reaches: [Float]) -> [Link] {
    let pairs = PairSearch(frames, poses: poses).pairs(gaps: gaps, seams: seams) { _ in 0.1 }
    var links: [Link] = []
    for reach in reaches {
      let tolerance = MatchTolerance(
        reachMeters: reach, noiseFactor: noiseFactor, photoLevel: reach > 0.03 ? 1 : 0)
      links = Parallel.map(pairs.count, size: 8) { [frames, poses] index -> Link? in
        let pair = pairs[index]
        let fit = PairFit(
          frames[pair.later], onto: frames[pair.earlier], by: pair.earlierFromLater(in: poses),
          tolerance)
        return fit.isSound ? Link(pair, fit: fit) : nil
      }.compactMap { $0 }
      graph.relax(with: links, toleranceMeters: toleranceMeters)
    }
    return links
  }

  private func reachMeters(_ pair: FramePair) -> Float {
    min(0.15 + driftMeters[pair.later] - driftMeters[pair.earlier], 1)
  }

  /// Aligns each pair alone. Photographs are left out, since from afar tiles match the wrong tile.
  private func loopLinks(gaps: Range<Int>) -> [Link] {
    let pairs = PairSearch(frames, poses: poses).pairs(
      gaps: gaps, seams: seams, reachMeters: reachMeters)
    return Parallel.map(pairs.count, size: 2) { index -> Link? in
      let pair = pairs[index]
      let (current, recorded) = (
        pair.earlierFromLater(in: poses), pair.earlierFromLater(in: recordedPoses)
      )
      if let link = link(pair, guess: current) { return link }
      let differs = (current.translation - recorded.translation).length > reachMeters(pair) / 2
      return differs ? link(pair, guess: recorded) : nil
    }.compactMap { $0 }
  }

  private func link(_ pair: FramePair, guess: Pose) -> Link? {
    let (source, reach) = (frames[pair.later], reachMeters(pair))
    let fit = source.aligned(
      to: frames[pair.earlier], guess: guess, reachMeters: reach, usesPhotographs: false,
      noiseFactor: noiseFactor)
    let travel = (fit.targetFromSource * source.center - guess * source.center).length
    let isNear = travel < 1.5 * reach && guess.angleRadians(to: fit.targetFromSource) < 0.3
    return fit.isSound && isNear ? Link(pair, fit: fit) : nil
  }
}
