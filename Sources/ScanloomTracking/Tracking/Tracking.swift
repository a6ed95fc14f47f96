import ScanloomCore

extension FrameSource {
  /// The frames with poses worked out from depth and colour, for a recording that has none.
  ///
  /// Frames that cannot be placed are left out, with a warning. The first camera stays where its
  /// header puts it, and is tilted so that floors and table tops face `options.up`, if that is set.
  public func trackingPoses(_ options: PoseOptions = PoseOptions(), reporter: Reporter = Reporter())
    throws -> PosedFrames
  {
    try trackingPoses(options, maxKeyframes: CoarseFrame.maxHeld, reporter: reporter)
  }

  package func trackingPoses(_ options: PoseOptions, maxKeyframes: Int, reporter: Reporter) throws
    -> PosedFrames
  {
    var odometry = Odometry(maxKeyframes: maxKeyframes)
    try reporter.timing(.track) {
      try forEachCoarseFrame(
        at: Array(headers.indices), photographs: options.photographs, limits: options.limits,
        stage: .track, reporter: reporter
      ) { odometry.add($0) }
    }
    let (whole, report) = try reporter.timing(.refine) {
      try odometry.result(closesLoops: options.refinement != .never, reporter: reporter)
    }
    let start = headers[whole.keyframes[0].frame.position].worldFromCamera
    let worldFromWhole = whole.placement(from: start, up: options.up)
    var poses = [Pose?](repeating: nil, count: headers.count)
    for member in whole.members { poses[member.position] = worldFromWhole * whole.pose(of: member) }
    let guessed = whole.members.count(where: \.isGuessed)
    if guessed * 10 > whole.members.count {
      reporter.warn(
        .poorTracking,
        "\(guessed.counting("frame")) showed too little shape or texture to measure all of the "
          + "camera's motion, so lengths may be off")
    }
    return PosedFrames(self, poses: poses, report: noting(lostAmong: poses, in: report, reporter))
  }

  private func noting(lostAmong poses: [Pose?], in report: PoseReport, _ reporter: Reporter)
    -> PoseReport
  {
    var report = report
    report.lostFrames = poses.map { $0 == nil }.runs.map(headers.numbers)
    for numbers in report.lostFrames {
      let frames = RecordingNames().frames(numbers) + ", which \(numbers.count == 1 ? "is" : "are")"
      reporter.warn(.poorTracking, "tracking was lost in \(frames) left out")
    }
    return report
  }
}

extension Odometry {
  /// All that can be put together of what was tracked.
  fileprivate func result(closesLoops: Bool, reporter: Reporter) throws -> (Segment, PoseReport) {
    var pieces = segments
    if closesLoops && pieces.count > 1 {
      // A piece that is bent by drift would fit another in one place and contradict it elsewhere.
      for index in pieces.indices where pieces[index].keyframes.count > 16 {
        _ = try pieces[index].closeLoops(noiseFactor: noiseFactor, reporter: reporter)
      }
    }
    guard var whole = try Segment.joining(pieces, noiseFactor: noiseFactor, reporter: reporter)
    else {
      throw ScanloomError(
        .emptyResult, "there are no poses, and no frame has enough depth to track the camera",
        remedy: "check the depth's scale and the limits on depth and confidence")
    }
    guard closesLoops else { return (whole, PoseReport(outcome: .tracked)) }
    let report = try whole.closeLoops(noiseFactor: noiseFactor, reporter: reporter)
    return (whole, report)
  }
}

extension Segment {
  fileprivate mutating func closeLoops(noiseFactor: Float, reporter: Reporter) throws -> PoseReport
  {
    var report = PoseReport(outcome: .tracked)
    guard keyframes.count > 2 else { return report }
    let (frames, tracked) = (keyframes.map(\.frame), keyframes.map(\.pose))
    let priors = keyframes.indices.dropFirst().map { later -> Link in
      // The links will measure the same images again, so the tracked motion is only a loose tie.
      let pair = FramePair(earlier: later - 1, later: later)
      let guessed = keyframes[later].guessedMeters
      return Link(
        pair, earlierFromLater: pair.earlierFromLater(in: tracked), meters: 0.01 + guessed / 2,
        radians: 0.01 + guessed / 4)
    }
    var adjustment = Adjustment(
      frames, poses: tracked, priors: priors, up: nil, noiseFactor: noiseFactor)
    report.loopClosures = try adjustment.run(stage: .refine, reporter: reporter)
    let refined = adjustment.refinedPoses
    guard refined.allSatisfy(\.isUsable),
      let agreement = Agreement(frames, before: tracked, after: refined)
    else { return report }
    report.note(agreement)
    guard agreement.holds else { return report }
    for index in keyframes.indices { keyframes[index].pose = refined[index] }
    return report
  }

  /// The motion that puts the first camera at `start`, and then turns the scene upright about it.
  fileprivate func placement(from start: Pose, up wanted: Vector3?) -> Pose {
    let start = start.isUsable ? start.orthonormalized : .identity
    let firstFromWhole = keyframes[0].pose.inverse
    guard let wanted = wanted?.normalized, wanted != .zero else { return start * firstFromWhole }
    let found = (start * firstFromWhole).rotation * up
    let turn = Matrix3(turning: found, to: wanted)
    return Pose(rotation: turn * start.rotation, translation: start.translation) * firstFromWhole
  }

  private var up: Vector3 {
    let normals = keyframes.flatMap { keyframe in
      keyframe.frame.patches.prefix(200).map { keyframe.pose.rotation * $0.normal }
    }
    return Upright.up(of: normals, cameras: keyframes.map(\.pose.rotation))
  }
}
