import ScanloomCore

/// Puts stretches into one world: the largest of the first recording, and then each that fits what
/// has been placed.
struct Assembly {
  /// Where a stretch went.
  struct Fit {
    var worldFromStretch = Pose.identity
    /// The share of its surface that lies on what was placed before it, and how closely.
    var overlap: Float = 1
    var residualMeters: Float = 0
  }

  /// For each stretch, its fit or the reason why it has none.
  private(set) var fits: [Result<Fit, ScanloomError>?]
  private let stretches: [Stretch]
  private let frames: [CoarseFrame]
  private let poses: [Pose]
  private let path: RecordedPath
  private let up: Vector3?

  /// A short stretch must not make the whole be merged finely, which is slow.
  private static let maxSurfelCount = 40_000
  /// Between two frames a camera may have gone this far, and this much more for each second.
  private static let (leapMeters, metersPerSecond): (Float, Float) = (1.5, 2)

  /// `poses` are the keyframes', each in its stretch's world.
  init(
    of stretches: [Stretch], frames: [CoarseFrame], poses: [Pose], along path: RecordedPath,
    up: Vector3?, reporter: Reporter
  ) throws {
    (self.stretches, self.frames, self.poses) = (stretches, frames, poses)
    (self.path, self.up, fits) = (path, up, stretches.map { _ in nil })
    var waiting = stretches.indices.sorted {
      (stretches[$0].recording, stretches[$1].keyframes.count)
        < (stretches[$1].recording, stretches[$0].keyframes.count)
    }
    fits[waiting.removeFirst()] = .success(Fit())
    // One that does not fit is tried again once more has been placed.
    var refusedInARow = 0
    while refusedInARow < waiting.count {
      let next = waiting.removeFirst()
      do {
        fits[next] = .success(try fit(next, reporter: reporter))
        refusedInARow = 0
      } catch let refusal as ScanloomError {
        fits[next] = .failure(refusal)
        waiting.append(next)
        refusedInARow += 1
      }
    }
  }

  subscript(stretch: Int) -> Fit? { try? fits[stretch]?.get() }

  private func fit(_ stretch: Int, reporter: Reporter) throws -> Fit {
    func keyframes(of stretch: Int, movedBy motion: Pose) -> [(frame: CoarseFrame, pose: Pose)] {
      stretches[stretch].keyframes.map { (frames[$0], motion * poses[$0]) }
    }
    let placed = stretches.indices.flatMap { other in
      self[other].map { keyframes(of: other, movedBy: $0.worldFromStretch) } ?? []
    }
    let registration = try Registration(
      Registration.Side(keyframes(of: stretch, movedBy: .identity), up: up),
      onto: Registration.Side(placed, up: up), maxSurfelCount: Self.maxSurfelCount)
    let trials = hints(for: stretch).map { ($0, registration.trial(of: $0.pose)) }
    let believed =
      trials.first { $1 == .borneOut } ?? trials.first { $0.isPlausible && $1 == .unproven }
    if let (hint, _) = believed { return Fit(worldFromStretch: hint.pose) }
    let pose = try registration.fixedFromMoving(reporter: reporter)
    let worldFromStretch = Pose(
      rotation: pose.rotation, translation: registration.translation(of: pose).narrowed)
    guard isWithinWalk(stretch, at: worldFromStretch) else {
      throw ScanloomError(.noOverlap, "the frames fit only where the camera cannot have gone")
    }
    let pair = registration.pair
    let overlap = pair.overlap(of: pair.moving, on: pair.fixed, by: pose)
    return Fit(
      worldFromStretch: worldFromStretch, overlap: overlap.share,
      residualMeters: overlap.residualVoxels * Float(registration.voxel))
  }

  /// Whether the camera had time to go between a stretch and those of its recording that are placed.
  private func isWithinWalk(_ stretch: Int, at worldFromStretch: Pose) -> Bool {
    stretches.indices.allSatisfy { other in
      guard stretches[other].recording == stretches[stretch].recording,
        let placed = self[other]?.worldFromStretch
      else { return true }
      return other < stretch
        ? couldWalk(from: other, to: stretch, earlierFromLater: placed.inverse * worldFromStretch)
        : couldWalk(from: stretch, to: other, earlierFromLater: worldFromStretch.inverse * placed)
    }
  }

  /// Where a stretch lies if the frames at a break were matched rightly, or if there was no break
  /// between it and another of its recording. A plausible hint holds unless it is contradicted.
  private func hints(for stretch: Int) -> [(pose: Pose, isPlausible: Bool)] {
    var hints: [(pose: Pose, isPlausible: Bool)] = []
    if let bridge = stretches[stretch].bridge, let before = self[stretch - 1] {
      hints.append((before.worldFromStretch * bridge, true))
    }
    if stretch + 1 < stretches.count, let bridge = stretches[stretch + 1].bridge,
      let after = self[stretch + 1]
    {
      hints.append((after.worldFromStretch * bridge.inverse, true))
    }
    let nearestFirst = stretches.indices.sorted { abs($0 - stretch) < abs($1 - stretch) }
    for other in nearestFirst where stretches[other].recording == stretches[stretch].recording {
      guard let pose = self[other]?.worldFromStretch, !hints.contains(where: { $0.pose == pose })
      else { continue }
      let (earlier, later) = (min(stretch, other), max(stretch, other))
      let isReset = stretches[earlier + 1...later].contains(where: \.startsAfresh)
      hints.append(
        (pose, !isReset && couldWalk(from: earlier, to: later, earlierFromLater: .identity)))
    }
    return hints
  }

  private func couldWalk(from earlier: Int, to later: Int, earlierFromLater: Pose) -> Bool {
    let (start, end) = (
      stretches[earlier].keyframes.upperBound - 1, stretches[later].keyframes.lowerBound
    )
    let seconds = path.seconds(from: frames[start].position, to: frames[end].position)
    return (earlierFromLater * poses[end].translation - poses[start].translation).length
      < Self.leapMeters + Self.metersPerSecond * seconds
  }
}

extension Registration {
  /// What the surfaces say of a pose that is known from elsewhere.
  fileprivate enum Trial { case borneOut, unproven, contradicted }

  /// Drift may have moved the surfaces this far, in voxels.
  private static let driftVoxels: Float = 10
  /// A contradiction is this share of all the evidence, and that share of the smaller scan.
  private static let (contradictingShare, leastConflict): (Float, Float) = (0.3, 0.03)

  fileprivate func trial(of hint: Pose) -> Trial {
    let guess = pose(rotation: hint.rotation, translation: hint.translation.widened)
    let fitted = pair.settled(pair.roughlyFitted(guess))
    let tried =
      [pair.judged(guess, probeCount: .max)]
      + (fitted.distance(to: guess) < Self.driftVoxels ? [fitted] : [])
    if tried.contains(where: \.isConsistent) { return .borneOut }
    let isContradicted = tried.allSatisfy {
      $0.conflictShare > Self.contradictingShare
        && $0.conflict > Self.leastConflict
    }
    return isContradicted ? .contradicted : .unproven
  }
}
