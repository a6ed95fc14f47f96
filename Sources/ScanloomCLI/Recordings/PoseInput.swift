import Scanloom

/// `--refine`, and what a command says about the poses that it used.
struct PoseInput {
  static let option = Option(
    "refine", value: "WHEN", help: "Correct drift and jumps in the poses: auto (default), on or off"
  )

  private let refinement: PoseOptions.Refinement
  private let path: String

  init(_ arguments: Arguments, byDefault: PoseOptions.Refinement = .automatic) throws {
    refinement =
      try arguments.choice("refine", among: ["auto": .automatic, "on": .always, "off": .never])
      ?? byDefault
    path = arguments.input.path
  }

  /// The recording with its poses refined or tracked. Says what was done, and records `poses`.
  func frames(of input: RecordingInput, console: Console) throws -> PosedFrames {
    let findings = try console.reporter.timing(.check) { try input.recording.quickFindings() }
    for finding in findings where finding.cause != .poseJump { console.warn(finding.message) }
    let frames = try ScanloomError.naming(path) {
      try input.recording.correctingPoses(
        refinement, limits: input.limits, reporter: console.reporter)
    }
    // Refinement has already told of the jumps that it repaired.
    for jump in findings where jump.cause == .poseJump {
      let isRepaired = frames.report.jumps.contains { $0.frameNumber == jump.frameNumber }
      if !isRepaired { console.warn(jump.message) }
    }
    if let summary = Self.summary(of: frames, among: input.recording.headers.count) {
      console.say(summary)
    }
    console.record("poses", Self.json(frames.report))
    return frames
  }

  private static func summary(of frames: PosedFrames, among count: Int) -> String? {
    let report = frames.report
    let before = report.disagreementBeforeMeters.map { "\(($0 * 1000).fixed(1)) mm" }
    let after = report.disagreementAfterMeters.map { "\(($0 * 1000).fixed(1)) mm" }
    switch (report.outcome, before, after) {
    case (.tracked, _, _):
      return
        "Tracked the camera through \(frames.headers.count.grouped) of \(count.counting("frame"))"
    case (.refined, let before?, let after?):
      return "Refined the poses: frames far apart in time now agree to \(after), from \(before)"
    case (.keptRecorded, let before?, let after?):
      return
        "Kept the recorded poses: frames far apart in time agree to \(before), and to \(after) when refined"
    case (.keptRecorded, _, _):
      return "Kept the recorded poses: no two frames could be compared"
    default:
      return nil
    }
  }

  static func json(_ report: PoseReport) -> JSON {
    func rounded(_ value: Float) -> JSON { JSON(Double(value), decimals: 5) }
    var json: JSON = ["outcome": JSON(report.outcome.rawValue)]
    if let before = report.disagreementBeforeMeters, let after = report.disagreementAfterMeters {
      json["disagreement"] = ["before": rounded(before), "after": rounded(after)]
      json["loop_closures"] = JSON(report.loopClosures)
    }
    if report.outcome == .refined {
      json["largest_correction"] = rounded(report.largestCorrectionMeters)
      json["jumps"] = .array(
        report.jumps.map {
          [
            "frame": JSON($0.frameNumber), "meters": rounded($0.meters),
            "degrees": rounded($0.radians * 180 / .pi),
          ]
        })
    }
    if report.outcome == .tracked {
      json["lost_frames"] = .array(
        report.lostFrames.map { [JSON($0.lowerBound), JSON($0.upperBound)] })
    }
    return json
  }
}
