import ScanloomCore

extension Refinement {
  /// Fewer keyframes than this cannot have drifted much.
  private static let leastAdjustedKeyframes = 16

  /// Moves every stretch into the world of the first that is kept, and drops those that fit nowhere.
  /// Returns whether anything changed, and throws if a whole recording fits nowhere.
  mutating func assemble() throws -> Bool {
    try requireKeyframesInEachRecording()
    guard frames.count > 1 else { return false }
    var chained = [recorded[0]]
    for (index, step) in steps.enumerated() {
      let next = (chained[index] * step.earlierFromLater).orthonormalized
      chained.append(step.isSeam ? recorded[index + 1] : next)
    }
    let stretches = Stretch.all(of: frames, poses: chained, steps: steps, along: path)
    guard stretches.count > 1 else { return false }
    let assembly = try Assembly(
      of: stretches, frames: frames, poses: straightened(chained, in: stretches), along: path,
      up: up, reporter: reporter)
    let kept = stretches.indices.compactMap { index in
      assembly[index].map { (index: index, fit: $0) }
    }
    let isUnbroken =
      kept.count == stretches.count && kept.allSatisfy { $0.fit.worldFromStretch == .identity }
    if isUnbroken, names.names.isEmpty { return false }
    let localFromWhole = kept[0].fit.worldFromStretch.inverse
    let moves = stretches.indices.map { assembly[$0].map { localFromWhole * $0.worldFromStretch } }
    try noteJoins(of: stretches, in: assembly, moves: moves, chained: chained)
    noteLosses(of: stretches, in: assembly)
    rebuild(from: stretches, moves: moves, chained: chained)
    return true
  }

  private func requireKeyframesInEachRecording() throws {
    let present = Set(frames.map { path.recording(at: $0.position) })
    guard let bare = names.names.indices.first(where: { !present.contains($0) }) else { return }
    throw ScanloomError(
      .emptyResult, "no frame has enough depth to join it to the other recordings",
      file: names.names[bare],
      remedy: "check the depth's scale and the limits on depth and confidence")
  }

  /// A stretch that is bent by drift would fit another in one place and contradict it elsewhere.
  private func straightened(_ poses: [Pose], in stretches: [Stretch]) throws -> [Pose] {
    try stretches.flatMap { stretch -> [Pose] in
      let own = Array(poses[stretch.keyframes])
      guard options.refinement != .never, own.count >= Self.leastAdjustedKeyframes else {
        return own
      }
      var adjustment = adjustment(of: stretch.keyframes, from: poses)
      _ = try adjustment.run(stage: .refine, reporter: reporter)
      let refined = adjustment.refinedPoses
      return refined.allSatisfy(\.isUsable) ? refined : own
    }
  }

  /// Keeps the keyframes of the stretches that have a move, with a seam wherever two now meet anew.
  private mutating func rebuild(from stretches: [Stretch], moves: [Pose?], chained: [Pose]) {
    let (oldFrames, oldRecorded, oldSteps) = (frames, recorded, steps)
    (frames, recorded, steps, keptRanges) = ([], [], [], [])
    var last: (stretch: Int, pose: Pose)?
    for (index, stretch) in stretches.enumerated() {
      guard let move = moves[index] else { continue }
      let first = stretch.keyframes.lowerBound
      if let last, last.stretch == index - 1, moves[index - 1] == move, !oldSteps[first - 1].isSeam
      {
        steps.append(oldSteps[first - 1])
      } else if let last {
        let step = Step(seam: last.pose.inverse * move * chained[first])
        steps.append(step)
        if stretches[last.stretch].recording == stretch.recording {
          let before = oldRecorded[stretches[last.stretch].keyframes.upperBound - 1]
          noteReset(
            at: stretch, from: before.inverse * oldRecorded[first], to: step.earlierFromLater)
        }
      }
      let start = move * chained[first] * oldRecorded[first].inverse
      frames += oldFrames[stretch.keyframes]
      recorded += oldRecorded[stretch.keyframes].map { start * $0 }
      steps += oldSteps[stretch.keyframes.dropLast()]
      keptRanges.append(stretch.positions)
      last = (index, move * chained[stretch.keyframes.upperBound - 1])
    }
  }

  private mutating func noteReset(at stretch: Stretch, from recorded: Pose, to actual: Pose) {
    let number = headers[stretch.positions.lowerBound].number
    guard let jump = PoseReport.Jump(from: recorded, to: actual, frameNumber: number) else {
      return
    }
    report.jumps.append(jump)
    report.outcome = .refined
    reporter.warn(
      .repairedJump, jump.words(names) + ", by joining the frames after it to the rest")
  }

  private mutating func noteLosses(of stretches: [Stretch], in assembly: Assembly) {
    for (index, stretch) in stretches.enumerated() {
      guard case .failure(let refusal) = assembly.fits[index] else { continue }
      let numbers = headers.numbers(at: stretch.positions)
      report.lostFrames = (report.lostFrames + [numbers]).sorted { $0.lowerBound < $1.lowerBound }
      report.outcome = .refined
      let range = Setting(.frameRange)
      let fit = refusal.kind == .ambiguousOverlap ? "in several ways" : "nowhere"
      reporter.warn(
        ScanWarning(
          .poorTracking,
          "tracking was lost or reset, so \(names.frames(numbers)) had to be left out: that part "
            + "fits the rest \(fit); \(range) makes a model of it alone", settings: [range]))
    }
  }

  /// Each recording is represented by its largest stretch that was placed.
  private mutating func noteJoins(
    of stretches: [Stretch], in assembly: Assembly, moves: [Pose?], chained: [Pose]
  ) throws {
    for (recording, name) in names.names.enumerated() {
      let own = stretches.indices.filter { stretches[$0].recording == recording }
        .sorted { stretches[$0].keyframes.count > stretches[$1].keyframes.count }
      let index = own.first { moves[$0] != nil } ?? own[0]
      guard let fit = try ScanloomError.naming(name, { try assembly.fits[index]?.get() }),
        let move = moves[index]
      else { continue }
      let first = stretches[index].keyframes.lowerBound
      report.joins.append(
        PoseReport.Join(
          worldFromRecording: worldFromLocal * move * chained[first]
            * path.pose(at: frames[first].position).inverse,
          overlap: fit.overlap, residualMeters: fit.residualMeters,
          frameOffset: names.frameOffsets[recording]))
    }
  }
}
