import ScanloomCore

extension ShapePair {
  /// What a search concludes.
  enum Verdict {
    case placed(fixedFromMoving: Pose)
    /// Nothing fits.
    case unrelated
    /// Another pose fits about as well as the best.
    case ambiguous(Placement, rival: Pose)
  }

  /// This many guesses are fitted roughly, and the best by each kind of merit closely.
  private static let (roughCount, closeCount) = (192, 7)
  private static let maxPushes = 3
  /// Poses that move the shared surface less than this, in voxels, are the same answer.
  private static let sameVoxels: Float = 4
  /// A rival with this share of the best merit cannot be ruled out.
  private static let rivalShare: Float = 0.6
  /// The best must lead by this much besides, which matters where all merits are small.
  private static let chanceMerit: Float = 0.01
  /// Without details that agree, this much support and no more than this conflict must stand in.
  private static let (plainSupport, plainConflictShare): (Float, Float) = (0.5, 0.03)

  /// Looks everywhere, with no first guess.
  func search(reporter: Reporter) throws -> Verdict {
    try reporter.progress(.register, 0, of: 3)
    let guesses = distinctGuesses()
    try reporter.progress(.register, 1, of: 3)
    let rough = Parallel.map(guesses.count, size: 4) {
      judged(roughlyFitted(guesses[$0]), probeCount: 400)
    }
    try reporter.progress(.register, 2, of: 3)
    let promising = Self.distinct(
      Array(Self.distinct(rough).prefix(Self.closeCount))
        + Self.distinct(rough, by: \.shapeMerit).prefix(Self.closeCount))
    var close = Parallel.map(promising.count) { settled(promising[$0].fixedFromMoving) }
    // A push also frees a guess that has stuck just short of the truth.
    for _ in 0..<Self.maxPushes {
      guard let best = close.max(by: { $0.merit < $1.merit }), best.support > 0 else { break }
      let pushed = slid(from: best)
      close += pushed
      let hasMovedOn = pushed.contains {
        $0.merit > best.merit && best.distance(to: $0.fixedFromMoving) > Self.sameVoxels / 4
      }
      if !hasMovedOn { break }
    }
    let verdict = verdict(among: close)
    try reporter.progress(.register, 3, of: 3)
    return verdict
  }

  private func verdict(among placements: [Placement]) -> Verdict {
    let byDetail = Self.distinct(placements)
    if let best = byDetail.first, best.isRecognized {
      let rival = byDetail.dropFirst().first {
        $0.merit > Self.rivalShare * (best.merit - Self.chanceMerit)
      }
      return verdict(on: best, rival: rival)
    }
    let byShape = Self.distinct(placements, by: \.shapeMerit)
    guard let best = byShape.first, best.support > Self.plainSupport,
      best.conflictShare < Self.plainConflictShare
    else { return .unrelated }
    let rival = byShape.dropFirst().first { $0.shapeMerit > Self.rivalShare * best.shapeMerit }
    return verdict(on: best, rival: rival)
  }

  private func verdict(on best: Placement, rival: Placement?) -> Verdict {
    if let rival { return .ambiguous(best, rival: rival.fixedFromMoving) }
    return .placed(fixedFromMoving: polished(best))
  }

  /// Draws in a guess that is several voxels and degrees out.
  func roughlyFitted(_ guess: Pose) -> Pose {
    fitted(guess, on: moving.probes.prefix(300), gates: [6, 5, 4, 3, 2, 1.5])
  }

  /// The best placement near a guess that is good to a few voxels.
  func settled(_ guess: Pose) -> Placement {
    judged(
      fitted(guess, on: moving.probes.prefix(1200), gates: [3, 2, 2, 1.5, 1.5, 1, 1]),
      probeCount: 3000)
  }

  /// The pose at which all of the shared surface fits best.
  private func polished(_ placement: Placement) -> Pose {
    let surfels = moving.sheets.prefix(16_000)
    let usesColor = placement.colorsAgree
    return [1, 1, 1, 1, 0.7, 0.7, 0.7, 0.5, 0.5, 0.5].reduce(placement.fixedFromMoving) {
      (pose, gate: Float) in
      let parts = Parallel.mapRanges(surfels.count, size: 1024) {
        cost(at: pose, of: surfels[$0], gate: gate, usesColor: usesColor)
      }
      return stepped(pose, by: parts.reduce(Quadratic()) { $0.adding($1) })
    }
  }

  /// The guesses with most votes, those that agree being counted together.
  private func distinctGuesses() -> [Pose] {
    let all = PairVoting(fixed: fixed, isSided: isSided).guesses(for: moving, gravity: gravity)
    var groups: [(pose: Pose, votes: Float)] = []
    for guess in all.sorted(by: { $0.votes > $1.votes }) {
      if let same = groups.firstIndex(where: { $0.pose.isSameGuess(as: guess.pose, at: guess.at) })
      {
        groups[same].votes += guess.votes
      } else {
        groups.append((guess.pose, guess.votes))
      }
    }
    let best = groups.sorted { $0.votes > $1.votes }.prefix(Self.roughCount).map(\.pose)
    // A plane casts no votes, so one guess lays the middles of both scans together.
    guard let own = moving.middle, let other = fixed.middle else { return best }
    let turn = Matrix3(turning: moving.normals[own], to: fixed.normals[other])
    let level = gravity?.levelled(turn) ?? turn
    return best
      + [Pose(rotation: level, translation: fixed.positions[other] - level * moving.positions[own])]
  }

  /// From best to worst, without those that repeat a better one.
  private static func distinct(_ placements: [Placement], by merit: (Placement) -> Float = \.merit)
    -> [Placement]
  {
    placements.filter { $0.support > 0 }.sorted { merit($0) > merit($1) }.reduce(into: []) {
      kept, next in
      if kept.allSatisfy({ $0.distance(to: next.fixedFromMoving) > sameVoxels }) {
        kept.append(next)
      }
    }
  }

  /// Pushes a placement both ways along the motion that its surfaces resist least, as along a
  /// corridor or about a pipe, and lets it settle again. One that is well held comes back.
  private func slid(from best: Placement) -> [Placement] {
    let pose = best.fixedFromMoving
    let balance = Pose(translation: pose * best.center).adjoint
      .times(Matrix6(turn: 1 / Double(best.radius), shift: 1))
    let held = cost(at: pose, of: moving.probes.prefix(2000), gate: 1).adding(levelling)
    let freedoms = held.substituting(balance).covariance.scaledEigenvectors
    guard let freest = freedoms.max(by: { $0.dot($0) < $1.dot($1) }) else { return [] }
    let length = 1.5 * Double(Self.sameVoxels) / freest.dot(freest).squareRoot()
    let push = balance.transposed.combiningRows(freest * length)
    return Parallel.map(2) { way in
      // In parts, so that a turn stays about its own axis.
      settled((0..<8).reduce(pose) { pose, _ in pose.moved(by: push / (way == 0 ? 8 : -8)) })
    }
  }
}

extension ScanShape {
  fileprivate var middle: Int? {
    sheets.min { positions[$0].lengthSquared < positions[$1].lengthSquared }
  }
}

extension Stage {
  /// Finding where one scan lies in another.
  public static let register = Stage(rawValue: "register")
}
