import ScanloomCore

/// The recorded motion from one keyframe to the next, checked against their images.
struct Step {
  /// The recorded motion or, across a jump, what replaces it.
  private(set) var earlierFromLater: Pose
  private(set) var isJump = false
  /// The camera cannot have moved as recorded, but the images do not show how it did.
  private(set) var isDoubtful = false
  /// It leads from one recording or stretch to another, and says only roughly how they lie.
  private(set) var isSeam = false
  /// The position from which the poses may be in another world, if nothing shows that they are not.
  private(set) var suspectedBreak: Int?
  /// Across a suspected break, a motion that fits the images but is too large to believe on that.
  private(set) var likely: Pose?

  var meters: Float { earlierFromLater.translation.length }

  init(seam earlierFromLater: Pose) { (self.earlierFromLater, isSeam) = (earlierFromLater, true) }

  init(
    from earlier: CoarseFrame, to later: CoarseFrame, along path: RecordedPath, noiseFactor: Float
  ) {
    let recorded = path.pose(at: earlier.position).inverse * path.pose(at: later.position)
    earlierFromLater = recorded
    func aligned(from guess: Pose, reachMeters: Float) -> PairFit {
      later.aligned(
        to: earlier, guess: guess, reachMeters: reachMeters, usesPhotographs: true,
        noiseFactor: noiseFactor)
    }
    let asRecorded = PairFit(
      later, onto: earlier, by: recorded, MatchTolerance(noiseFactor: noiseFactor, photoLevel: 0))
    let fitsWell =
      asRecorded.isSound && asRecorded.matchShare > 0.9 && !asRecorded.photographsDiffer
    var best = fitsWell ? asRecorded : aligned(from: recorded, reachMeters: 0.4)
    // The images alone must show clearly that the record is wrong. A lurch need only not be refuted.
    var margin: Float = 0.4
    let lurches = later.position == earlier.position + 1 && path.lurches(into: later.position)
    if lurches {
      for guess in path.smoothSteps(into: later.position) {
        let smooth = aligned(from: guess, reachMeters: 0.2)
        if smooth.merit > best.merit + (margin > 0 ? -0.1 : 0.1) { (best, margin) = (smooth, -0.1) }
      }
    }
    let found = best.targetFromSource
    // Across a gap in the frames, the opposite corner of a room fits just as well as a large jump.
    let isModest =
      (found.translation - recorded.translation).length < 0.6
      && found.angleRadians(to: recorded) < 0.25
    let isBelieved =
      best.isSound
      && (best.photographsMatch || (isModest && best.matchShare > 0.75 && !best.photographsDiffer))
    isJump =
      isBelieved && best.merit > asRecorded.merit + margin && Self.isJump(from: recorded, to: found)
    isDoubtful = lurches && !isBelieved && !asRecorded.isSound
    if isJump { earlierFromLater = found }
    guard !isJump, !fitsWell, !isBelieved else { return }
    suspectedBreak = path.likeliestBreak(after: earlier.position, to: later.position)
    let isBridge = margin < 0 && best.isSound && best.matchShare > 0.75 && !best.photographsDiffer
    if isBridge, !path.pauses(before: later.position) { likely = found }
  }

  /// Whether two motions differ by more than drift or noise would explain.
  static func isJump(from recorded: Pose, to actual: Pose) -> Bool {
    let walked = actual.translation.length
    return (recorded.translation - actual.translation).length > 0.05 + 0.1 * walked
      || recorded.angleRadians(to: actual) > 0.05 + 0.05 * walked
  }

  /// The motion with a phone's uncertainty, which grows as a random walk with travel and turning.
  func prior(for pair: FramePair) -> Link {
    let walked = earlierFromLater.translation.length
    if isSeam { return Link(pair, earlierFromLater: earlierFromLater, meters: 0.1, radians: 0.05) }
    if isJump || isDoubtful {
      let meters = isJump ? 0.03 : 0.03 + walked / 2
      return Link(pair, earlierFromLater: earlierFromLater, meters: meters, radians: meters / 2)
    }
    let turned = earlierFromLater.rotation.rotationVector.length
    let effort: Float = (0.01 + walked + 0.25 * turned).squareRoot()
    return Link(
      pair, earlierFromLater: earlierFromLater, meters: 0.005 * effort, radians: 0.0025 * effort)
  }
}
