import ScanloomCore

extension FrameSource {
  /// The same frames with drift and jumps taken out of their poses.
  ///
  /// The scene as a whole stays where it was. The recorded poses are kept unless the refined
  /// ones agree better. If the frames still disagree, each one's depth is scaled smoothly towards
  /// the others', again only where that helps. The result's `report` says what happened.
  public func refiningPoses(_ options: PoseOptions = PoseOptions(), reporter: Reporter = Reporter())
    throws -> PosedFrames
  {
    let usable = withUsablePoses
    let check = DriftCheck(usable.headers, limits: options.limits, seeksDrift: true)
    guard options.refinement == .automatic else {
      return try refiningPoses(options, showsDrift: true, reporter: reporter)
    }
    try reporter.timing(.drift) { try usable.run([check]) }
    return try refiningPoses(options, showsDrift: check.showsDrift, reporter: reporter)
  }

  /// For a caller that has made the drift check.
  package func refiningPoses(_ options: PoseOptions, showsDrift: Bool, reporter: Reporter) throws
    -> PosedFrames
  {
    guard options.refinement != .never else { return PosedFrames(self, outcome: .unchecked) }
    guard showsDrift else { return PosedFrames(self, outcome: .consistent) }
    let usable = withUsablePoses
    let (poses, depthCorrection, report) = try reporter.timing(.refine) {
      try Refinement(of: usable, options: options, reporter: reporter).result(reporter: reporter)
    }
    guard let poses else {
      return PosedFrames(self, poses: headers.map(\.worldFromCamera), report: report)
    }
    for jump in report.jumps { reporter.warn(.repairedJump, jump.description) }
    var refined = poses.makeIterator()
    return PosedFrames(
      self, poses: headers.map { $0.worldFromCamera.isUsable ? refined.next() : nil },
      report: report, depthCorrection: depthCorrection)
  }

  /// Without the frames whose poses are not rigid motions.
  package var withUsablePoses: PosedFrames {
    PosedFrames(
      self, poses: headers.map { $0.worldFromCamera.isUsable ? $0.worldFromCamera : nil },
      report: PoseReport(outcome: .unchecked))
  }

  /// The frames whose photographs refinement reads, and at what size.
  package func photographsForRefining(_ options: PoseOptions) -> (
    numbers: [Int], size: PhotographSize
  ) {
    let headers = withUsablePoses.headers
    let keyframes = RecordedPath(headers).keyframes(maxCount: CoarseFrame.maxHeld)
    return (keyframes.map { headers[$0].number }, options.photographs)
  }
}

/// A recording's keyframes, and the work on them.
private struct Refinement {
  private let headers: [FrameHeader]
  private let path: RecordedPath
  private let up: Vector3?
  private let limits: DepthLimits
  /// Frames that agree this well double no surface, so they are changed only when that is asked
  /// for. A model on the recorded poses still lines up with the recorder's own meshes and cameras.
  private let toleratedMeters: Float
  private var frames: [CoarseFrame] = []

  init(of source: some FrameSource, options: PoseOptions, reporter: Reporter) throws {
    headers = source.headers
    path = RecordedPath(headers)
    limits = options.limits
    toleratedMeters = options.refinement == .automatic ? 0.01 : 0
    up = options.up.flatMap { $0.normalized == .zero ? nil : $0.normalized }
    try source.forEachCoarseFrame(
      at: path.keyframes(maxCount: CoarseFrame.maxHeld), photographs: options.photographs,
      limits: options.limits, stage: .sample, reporter: reporter
    ) { frames.append($0) }
  }

  /// A pose for each header, or none if the frames should stay as they were recorded.
  func result(reporter: Reporter) throws -> (
    poses: [Pose]?, depthCorrection: DepthCorrection?, report: PoseReport
  ) {
    var report = PoseReport(outcome: .keptRecorded)
    guard frames.count > 1 else { return (nil, nil, report) }
    // Around the first camera, single precision lasts for any walk.
    let worldFromLocal = Pose(translation: path.pose(at: frames[0].position).translation)
    let recorded = frames.map { worldFromLocal.inverse * path.pose(at: $0.position) }
    var refined = try refinedPoses(
      from: recorded, worldFromLocal: worldFromLocal, report: &report, reporter: reporter)
    func correcting(at poses: [Pose]) throws -> DepthCorrection? {
      try DepthCorrection(frames, poses: poses, worldFromLocal: worldFromLocal, limits: limits)
    }
    let left = refined == nil ? report.disagreementBeforeMeters : report.disagreementAfterMeters
    var correction = left ?? -1 >= toleratedMeters ? try correcting(at: refined ?? recorded) : nil
    // True poses give way to faulty depth, so the depth alone may be the right cure.
    if let both = correction, refined != nil, report.jumps.isEmpty,
      let alone = try correcting(at: recorded), !both.isClearlyBetter(than: alone)
    {
      (correction, refined, report.outcome) = (alone, nil, .keptRecorded)
    }
    report.disagreementWithDepthCorrectedMeters = correction?.disagreementMeters
    guard let refined else {
      return (correction == nil ? nil : headers.map(\.worldFromCamera), correction, report)
    }
    let poses = spread(refined.map { worldFromLocal * $0 })
    report.largestCorrectionMeters =
      zip(poses, headers).map { ($0.translation - $1.worldFromCamera.translation).length }.max()
      ?? 0
    return (poses, correction, report)
  }

  /// A pose for each keyframe, or none if the recorded ones should stay.
  private func refinedPoses(
    from recorded: [Pose], worldFromLocal: Pose, report: inout PoseReport, reporter: Reporter
  ) throws -> [Pose]? {
    let pairs = frames.indices.dropFirst().map { FramePair(earlier: $0 - 1, later: $0) }
    let noiseFactor =
      Parallel.map(pairs.count, size: 8) {
        frames[$0 + 1].noiseFactor(
          against: frames[$0], by: pairs[$0].earlierFromLater(in: recorded))
      }.compactMap { $0 }.median ?? 1
    let steps = Parallel.map(pairs.count, size: 2) {
      Step(from: frames[$0], to: frames[$0 + 1], along: path, noiseFactor: noiseFactor)
    }
    let priors = zip(steps, pairs).map { $0.prior(for: $1) }
    var adjustment = Adjustment(
      frames, poses: recorded, priors: priors, up: up, noiseFactor: noiseFactor)
    report.loopClosures = try adjustment.run(stage: .refine, reporter: reporter)
    let refined = adjustment.refinedPoses
    guard refined.allSatisfy({ (worldFromLocal * $0).isUsable }),
      let agreement = Agreement(frames, before: recorded, after: refined)
    else { return nil }
    report.note(agreement)
    let jumps = pairs.compactMap { jump(across: $0, recorded: recorded, refined: refined) }
    for (step, frame) in zip(steps, frames.dropFirst()) where step.isDoubtful {
      let number = headers[frame.position].number
      if jumps.contains(where: { $0.frameNumber == number }) { continue }
      reporter.warn(
        .poseJump,
        "the camera leaps at frame \(number), and the images do not show whether frames are "
          + "missing or its pose jumped")
    }
    let isWorthMoving = report.disagreementBeforeMeters ?? 0 >= toleratedMeters
    guard jumps.isEmpty ? agreement.improves && isWorthMoving : agreement.holds
    else { return nil }
    (report.outcome, report.jumps) = (.refined, jumps)
    return refined
  }

  private func jump(across pair: FramePair, recorded: [Pose], refined: [Pose]) -> PoseReport.Jump? {
    let (before, after) = (pair.earlierFromLater(in: recorded), pair.earlierFromLater(in: refined))
    guard Step.isJump(from: before, to: after) else { return nil }
    return PoseReport.Jump(
      frameNumber: headers[frames[pair.later].position].number,
      meters: (before.translation - after.translation).length,
      radians: before.angleRadians(to: after))
  }

  /// A pose for every header: its recorded one, corrected as the keyframes on either side were.
  private func spread(_ keyframePoses: [Pose]) -> [Pose] {
    var next = 0
    return headers.indices.map { position in
      while next < frames.count - 1, frames[next].position < position { next += 1 }
      func carried(by keyframe: Int) -> Pose {
        let keyframeFromWorld = path.pose(at: frames[keyframe].position).inverse
        return keyframePoses[keyframe] * (keyframeFromWorld * path.pose(at: position))
      }
      guard next > 0, position < frames[next].position else { return carried(by: next) }
      let (start, end) = (frames[next - 1].position, frames[next].position)
      return carried(by: next - 1).interpolated(
        to: carried(by: next), fraction: Float(position - start) / Float(end - start))
    }
  }
}
