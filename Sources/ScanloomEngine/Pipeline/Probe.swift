/// One read of a few dozen depth images, which serves the memory, fault and drift checks.
struct Probe {
  /// Nil until there are poses to place the frames with.
  private(set) var sceneSize: SceneSize?
  private(set) var findings: [Finding] = []
  private var drift: DriftCheck?
  private var mustRefine = false
  /// The most by which the numbers of two frames in a row differ.
  private var step = 1

  init(_ source: any FrameSource, plan: FramePlan?, _ options: ReconstructionOptions) throws {
    guard let plan else { return }
    let (usable, limits) = (source.withUsablePoses, options.fusion.limits)
    let size = SceneSize(
      of: usable, keyframes: plan.carried(to: usable).keyframes, limits: limits,
      budget: options.budget)
    sceneSize = size
    step = zip(usable.headers, usable.headers.dropFirst()).reduce(1) {
      max($0, $1.1.number - $1.0.number)
    }
    guard !source.metadata.arePosesFinal else {
      try usable.run([size])
      return
    }
    let isAutomatic = options.refinement == .automatic
    let faults = FaultCheck(usable)
    let drift = DriftCheck(usable.headers, limits: limits, seeksDrift: isAutomatic)
    try usable.run([size, faults, drift])
    findings = faults.diagnosis(with: drift).findings
    self.drift = isAutomatic ? drift : nil
    mustRefine = options.refinement == .always
  }

  func needsRefining(reporter: Reporter) -> Bool {
    drift.map { drift in reporter.timing(.drift) { drift.showsDrift } } ?? mustRefine
  }

  func warnOfFaults(to reporter: Reporter) {
    for finding in findings where finding.cause != .poseJump { reporter.warn(finding.warning) }
  }

  /// Refinement itself tells of the jumps that it repairs, and of the frames that it leaves out.
  func warnOfJumps(unrepairedIn report: PoseReport, to reporter: Reporter) {
    for jump in findings where jump.cause == .poseJump {
      guard let number = jump.frameNumber,
        !report.jumps.contains(where: { $0.frameNumber == number }),
        !(report.stalls + report.lostFrames).contains(where: { $0.overlaps(number - step...number) }
        )
      else { continue }
      reporter.warn(jump.warning)
    }
  }
}

extension FrameSource {
  /// The frames as they were measured, and the way to put this source's filters back on others.
  var beneathDepthFilters: (any FrameSource, (any FrameSource) -> any FrameSource) {
    guard let filter = self as? any DepthFilter else { return (self, { $0 }) }
    let (measured, inner) = filter.source.beneathDepthFilters
    func filtered(_ frames: any FrameSource) -> any FrameSource {
      var filter = filter
      filter.source = inner(frames)
      return filter
    }
    return (measured, filtered)
  }

  /// The frames with the best poses to be had.
  func posed(_ options: PoseOptions, refines: Bool, reporter: Reporter) throws -> PosedFrames {
    if metadata.arePosesFinal {
      let report = (self as? PosedFrames)?.report
      return PosedFrames(self, poses: headers.map(\.worldFromCamera), report: report)
    }
    return metadata.hasPoses || headers.count < 2
      ? try refiningPoses(options, showsDrift: refines, reporter: reporter)
      : try trackingPoses(options, reporter: reporter)
  }
}
