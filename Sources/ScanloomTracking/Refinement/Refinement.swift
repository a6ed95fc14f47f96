import ScanloomCore

/// The keyframes of one or more recordings, and the work on them.
struct Refinement {
  var report: PoseReport
  let source: PosedFrames
  let path: RecordedPath
  let names: RecordingNames
  let options: PoseOptions
  let reporter: Reporter
  private(set) var noiseFactor: Float = 1
  var frames: [CoarseFrame] = []
  /// For each keyframe its pose before refining, and from each to the next the motion to hold to.
  var recorded: [Pose] = []
  var steps: [Step] = []
  /// The stretches that are kept, by position in the headers.
  var keptRanges: [Range<Int>]
  /// Around the first camera, single precision lasts for any walk.
  private(set) var worldFromLocal = Pose.identity

  var headers: [FrameHeader] { source.headers }
  var up: Vector3? { options.up.flatMap { $0.normalized == .zero ? nil : $0.normalized } }

  /// Frames that agree this well double no surface, so they are changed only when that is asked
  /// for. A model on the recorded poses still lines up with the recorder's own meshes and cameras.
  private var toleratedMeters: Float { options.refinement == .automatic ? 0.01 : 0 }

  /// `source.report` tells what has been mended already.
  init(of source: PosedFrames, options: PoseOptions, names: RecordingNames, reporter: Reporter)
    throws
  {
    (self.source, self.options, self.names, self.reporter) = (source, options, names, reporter)
    path = RecordedPath(source.headers, names: names)
    (report, keptRanges) = (source.report, [source.headers.indices])
    if report.outcome == .unchecked, options.refinement != .never { report.outcome = .keptRecorded }
    try source.forEachCoarseFrame(
      at: path.keyframes(maxCount: CoarseFrame.maxHeld), photographs: options.photographs,
      limits: options.limits, stage: .sample, reporter: reporter
    ) { frames.append($0) }
    guard let first = frames.first else { return }
    worldFromLocal = Pose(translation: path.pose(at: first.position).translation)
    recorded = frames.map { worldFromLocal.inverse * path.pose(at: $0.position) }
    measureSteps()
  }

  private mutating func measureSteps() {
    let (frames, recorded, path, pairs) = (frames, recorded, path, neighbors)
    let noiseFactor =
      Parallel.map(pairs.count, size: 8) {
        frames[$0 + 1].noiseFactor(
          against: frames[$0], by: pairs[$0].earlierFromLater(in: recorded))
      }.compactMap { $0 }.median ?? 1
    self.noiseFactor = noiseFactor
    steps = Parallel.map(pairs.count, size: 2) { [options] index in
      let (earlier, later) = (frames[index], frames[index + 1])
      let isJudged =
        options.refinement != .never
        && path.recordingStart(after: earlier.position, to: later.position) == nil
      return isJudged
        ? Step(from: earlier, to: later, along: path, noiseFactor: noiseFactor)
        : Step(seam: pairs[index].earlierFromLater(in: recorded))
    }
  }

  private var neighbors: [FramePair] {
    frames.indices.dropFirst().map { FramePair(earlier: $0 - 1, later: $0) }
  }

  /// The frames with their new poses, or nil if they should stay as they were recorded.
  mutating func result() throws -> PosedFrames? {
    let isMended = try assemble() || !report.stalls.isEmpty
    let refines = frames.count > 1 && options.refinement != .never
    var refined = refines ? try refinedPoses() : nil
    let correction = try depthCorrection(instead: &refined)
    report.disagreementWithDepthCorrectedMeters = correction?.disagreementMeters
    if refined != nil { report.outcome = .refined }
    if refined == nil, report.outcome == .refined {
      report.disagreementAfterMeters = report.disagreementBeforeMeters
    }
    guard !frames.isEmpty, refined != nil || isMended else {
      return correction == nil && !isMended
        ? nil
        : source.replacing(
          headers.map(\.worldFromCamera), report: report, depthCorrection: correction)
    }
    let poses = spread(refined ?? recorded)
    // Of joined recordings, what counts is the change after they were placed.
    let before: [Pose?] = report.joins.isEmpty ? headers.map(\.worldFromCamera) : spread(recorded)
    for case (let new?, let old?) in zip(poses, before) {
      report.largestCorrectionMeters = max(
        report.largestCorrectionMeters, (new.translation - old.translation).length)
    }
    return source.replacing(poses, report: report, depthCorrection: correction)
  }

  /// True poses give way to faulty depth, so the depth alone may be the right cure. Then `refined`
  /// becomes nil.
  private func depthCorrection(instead refined: inout [Pose]?) throws -> DepthCorrection? {
    func correcting(at poses: [Pose]) throws -> DepthCorrection? {
      try DepthCorrection(
        frames, poses: poses, worldFromLocal: worldFromLocal, limits: options.limits)
    }
    let left = refined == nil ? report.disagreementBeforeMeters : report.disagreementAfterMeters
    guard left ?? -1 >= toleratedMeters, let both = try correcting(at: refined ?? recorded)
    else { return nil }
    guard refined != nil, report.jumps.isEmpty, let alone = try correcting(at: recorded),
      !both.isClearlyBetter(than: alone)
    else { return both }
    refined = nil
    return alone
  }

  /// The work that brings some of the keyframes into agreement.
  func adjustment(of keyframes: Range<Int>, from poses: [Pose]) -> Adjustment {
    let steps = steps[keyframes.dropLast()]
    return Adjustment(
      Array(frames[keyframes]), poses: Array(poses[keyframes]),
      priors: steps.enumerated().map { $1.prior(for: FramePair(earlier: $0, later: $0 + 1)) },
      up: up, noiseFactor: noiseFactor,
      seams: steps.enumerated().filter(\.element.isSeam).map { $0.offset + 1 })
  }

  /// A pose for each keyframe, or none if the recorded ones should stay.
  private mutating func refinedPoses() throws -> [Pose]? {
    var adjustment = adjustment(of: frames.indices, from: recorded)
    report.loopClosures = try adjustment.run(stage: .refine, reporter: reporter)
    let refined = adjustment.refinedPoses
    guard refined.allSatisfy({ (worldFromLocal * $0).isUsable }),
      let agreement = Agreement(frames, before: recorded, after: refined)
    else { return nil }
    report.note(agreement)
    let jumps = zip(neighbors, steps).filter { !$1.isSeam }.compactMap { pair, _ in
      PoseReport.Jump(
        from: pair.earlierFromLater(in: recorded), to: pair.earlierFromLater(in: refined),
        frameNumber: headers[frames[pair.later].position].number)
    }
    let isWorthMoving = agreement.meters.before >= toleratedMeters
    let isKept = jumps.isEmpty ? agreement.improves && isWorthMoving : agreement.holds
    for (step, frame) in zip(steps, frames.dropFirst()) where step.isDoubtful {
      let number = headers[frame.position].number
      if isKept, jumps.contains(where: { $0.frameNumber == number }) { continue }
      reporter.warn(
        .poseJump,
        "the camera leaps at \(names.frame(number)), and the images do not show whether frames "
          + "are missing or its pose jumped")
    }
    guard isKept else { return nil }
    for jump in jumps { reporter.warn(.repairedJump, jump.words(names)) }
    report.jumps = (report.jumps + jumps).sorted { $0.frameNumber < $1.frameNumber }
    return refined
  }

  /// A pose for every header that is kept: its recorded one, corrected as the keyframes of its
  /// stretch on either side were.
  private func spread(_ keyframePoses: [Pose]) -> [Pose?] {
    var poses = [Pose?](repeating: nil, count: headers.count)
    for range in keptRanges {
      let own = frames.indices.filter { range.contains(frames[$0].position) }
      guard let first = own.first, let last = own.last else { continue }
      var next = first
      for position in range {
        while next < last, frames[next].position < position { next += 1 }
        func carried(by keyframe: Int) -> Pose {
          let keyframeFromWorld = path.pose(at: frames[keyframe].position).inverse
          return worldFromLocal * keyframePoses[keyframe]
            * (keyframeFromWorld * path.pose(at: position))
        }
        poses[position] = carried(by: next)
        guard next > first, position < frames[next].position else { continue }
        let (start, end) = (frames[next - 1].position, frames[next].position)
        poses[position] = carried(by: next - 1).interpolated(
          to: carried(by: next), fraction: Float(position - start) / Float(end - start))
      }
    }
    return poses
  }
}
