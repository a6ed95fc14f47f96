import ScanloomCore

extension FrameSource {
  /// The same frames with drift, jumps, stalls and resets taken out of their poses.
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
    let (usable, names) = (withUsablePoses, RecordingNames())
    return try reporter.timing(.refine) {
      let unstalled = try usable.mendingStalls(options, names: names, reporter: reporter)
      guard showsDrift || unstalled != nil else { return PosedFrames(self, outcome: .consistent) }
      var refinement = try Refinement(
        of: unstalled ?? usable, options: options, names: names, reporter: reporter)
      return try refinement.result()
        ?? PosedFrames(self, poses: headers.map(\.worldFromCamera), report: refinement.report)
    }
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

extension JoinedFrames {
  /// The frames in the first recording's world, with loops closed across them all. Throws if a
  /// recording does not fit the others in exactly one way.
  package func placed(_ options: PoseOptions, reporter: Reporter) throws -> PosedFrames {
    try reporter.timing(.refine) {
      let usable = withUsablePoses
      let unstalled =
        options.refinement == .never
        ? nil : try usable.mendingStalls(options, names: names, reporter: reporter)
      var refinement = try Refinement(
        of: unstalled ?? usable, options: options, names: names, reporter: reporter)
      let placed = try refinement.result() ?? usable
      var report = placed.report
      for (index, turn) in zip(report.joins.indices, turns) {
        report.joins[index].worldFromRecording.rotation =
          report.joins[index].worldFromRecording.rotation * turn
      }
      return PosedFrames(placed, poses: placed.headers.map(\.worldFromCamera), report: report)
    }
  }
}
