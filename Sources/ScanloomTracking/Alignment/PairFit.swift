import ScanloomCore

/// How well two frames agree under one relative pose, and how that pose could improve.
struct PairFit: Sendable {
  let targetFromSource: Pose
  /// The cost of moving the source, in the target's axes.
  let cost: Quadratic
  /// The share of both frames' patches that found a match.
  let overlap: Float
  /// Of the patches that fell on the other frame's surface, the share that matched it.
  let matchShare: Float
  /// Of the patches that the other frame should have seen, the share where it saw empty space.
  let conflictShare: Float
  /// How well the photographs' edges coincide, up to 1; nil where they cannot tell.
  let likeness: Float?

  /// Below this likeness, the photographs are not showing the same edges.
  static let leastLikeness: Float = 0.45

  /// Compares each frame with the other. Photographs count from `leastLikeness` up.
  init(
    _ source: CoarseFrame, onto target: CoarseFrame, by pose: Pose, _ tolerance: MatchTolerance,
    leastLikeness: Float = leastLikeness
  ) {
    let back = pose.inverse
    let shape = ShapeTerm(source, onto: target, by: pose, tolerance)
    let shapeBack = ShapeTerm(target, onto: source, by: back, tolerance)
    let photo = PhotoTerm(source, onto: target, by: pose, tolerance)
    let photoBack = PhotoTerm(target, onto: source, by: back, tolerance)
    let matched = Float(shape.matched + shapeBack.matched)
    let conflicting = Float(shape.conflicting + shapeBack.conflicting)
    targetFromSource = pose
    overlap = matched / Float(max(shape.tried + shapeBack.tried, 1))
    matchShare = matched / Float(max(shape.landed + shapeBack.landed, 1))
    conflictShare = conflicting / max(matched + conflicting, 1)
    likeness = photo.likeness(with: photoBack)
    var cost = shape.cost(with: shapeBack, sourceFromTarget: back, around: target)
    if let likeness, likeness > leastLikeness {
      cost = cost.adding(photo.cost(with: photoBack, sourceFromTarget: back, around: target))
    }
    if tolerance.photoLevel != nil, likeness == nil {
      cost = cost.adding(source.outlineCost(against: target, by: pose))
    }
    self.cost = cost
  }

  /// Whether the frames share enough, and contradict each other little enough, to be believed.
  var isSound: Bool {
    overlap > 0.12 && matchShare > 0.5 && conflictShare < (photographsMatch ? 0.2 : 0.1)
  }

  /// Whether all six directions of motion are measured, which they are not along a blank wall.
  var isPinned: Bool {
    let covariance = cost.covariance
    return covariance.turnTrace + covariance.shiftTrace < 0.01
  }

  /// Whether the photographs could be compared, and show different things.
  var photographsDiffer: Bool { (likeness ?? 1) < Self.leastLikeness }

  /// Whether the photographs match so well that noisy depth need not.
  var photographsMatch: Bool { (likeness ?? 0) > 0.8 }

  /// Ranks fits of the same two frames.
  var merit: Float {
    overlap > 0.05 ? matchShare - 2 * conflictShare + (likeness ?? 0) + 0.2 * overlap : -3
  }

  /// The pose after one Gauss-Newton step.
  var improvedPose: Pose { targetFromSource.moved(by: cost.minimizer) }
}

extension CoarseFrame {
  /// Aligns this frame to `target` from a `guess` that is good to about `reachMeters`.
  ///
  /// Directions that the frames do not measure stay as guessed.
  func aligned(
    to target: CoarseFrame, guess: Pose, reachMeters: Float, usesPhotographs: Bool,
    noiseFactor: Float = 1
  ) -> PairFit {
    var pose = guess
    var tolerance = MatchTolerance(reachMeters: reachMeters, noiseFactor: noiseFactor)
    let pixelMeters = target.center.z / target.surface.camera.fx
    for stage in 0... {
      let isLast = stage >= 2 && tolerance.reachMeters < pixelMeters / 2
      if isLast { tolerance.reachMeters = 0 }
      let level = isLast ? 0 : stage == 0 || tolerance.reachMeters > 3 * pixelMeters ? 2 : 1
      tolerance.photoLevel = usesPhotographs ? level : nil
      for _ in 0..<5 {
        let fit = PairFit(self, onto: target, by: pose, tolerance, leastLikeness: 0.1)
        pose = fit.improvedPose
        let travel = (pose * center - fit.targetFromSource * center).length
        let sweep = pose.angleRadians(to: fit.targetFromSource) * radiusMeters
        if travel + sweep < (tolerance.reachMeters + pixelMeters) * 0.02 { break }
      }
      if isLast { break }
      tolerance.reachMeters *= 0.4
    }
    let fit = PairFit(self, onto: target, by: pose, tolerance)
    guard fit.photographsDiffer else { return fit }
    // Unrelated edges may have dragged the frame along a wall.
    let byShape = aligned(
      to: target, guess: guess, reachMeters: reachMeters, usesPhotographs: false,
      noiseFactor: noiseFactor)
    return PairFit(self, onto: target, by: byShape.targetFromSource, tolerance)
  }

  /// The median distance between the two frames' surfaces, or nil if they share too little.
  ///
  /// A patch behind the other frame's surface may just be hidden, so only those in front count. A
  /// true gap is in front from one side or the other.
  func distanceMeters(to target: CoarseFrame, by pose: Pose) -> Float? {
    let heights =
      heights(over: target, by: pose, patchCount: 320)
      + target.heights(over: self, by: pose.inverse, patchCount: 320)
    let gaps = heights.filter { $0 >= 0 && $0 < 0.5 }
    return gaps.count >= 30 ? gaps.median : nil
  }

  /// How far the first patches lie in front of the surfaces of `target` that face the same way.
  func heights(over target: CoarseFrame, by pose: Pose, patchCount: Int) -> [Float] {
    var heights: [Float] = []
    heights.reserveCapacity(patchCount)
    for patch in patches.prefix(patchCount) {
      let point = pose * patch.point
      guard let seen = target.surface.patch(toward: point),
        seen.normal.dot(pose.rotation * patch.normal) > 0.7
      else { continue }
      heights.append(seen.normal.dot(point - seen.point))
    }
    return heights
  }

  /// `MatchTolerance.noiseFactor` as two aligned frames show it.
  func noiseFactor(against target: CoarseFrame, by pose: Pose) -> Float? {
    // A normal distribution's deviation is 1.5 times its median size.
    distanceMeters(to: target, by: pose).map {
      (1.5 * $0 / MatchTolerance().noiseMeters(atDepth: target.center.z)).clamped(to: 1...3)
    }
  }
}
