import Scanloom

/// What a command says about the scan that it used.
enum ScanReport {
  /// Says what was done to the poses of `count` frames, and records `poses`.
  static func writePoses(of scan: PreparedScan, among count: Int, to console: Console) {
    if let summary = summary(of: scan, among: count) { console.say(summary) }
    console.record("poses", json(scan.poses))
  }

  /// Says where each of several recordings went, and records `recordings`.
  static func writeJoins(_ joins: [PoseReport.Join], of paths: [String], to console: Console) {
    guard !joins.isEmpty else { return }
    for (join, path) in zip(joins, paths).dropFirst() {
      console.say(
        "Joined \(path): \(join.overlap.asPercent) of it overlaps the rest, with a residual of "
          + join.residualMeters.asLength)
    }
    let entries = zip(joins, paths).map { join, path -> JSON in
      let pose = join.worldFromRecording
      let rows = pose.rotation.rowMajor(with: pose.translation.widened)
      return [
        "input": JSON(path), "transform": .array(rows.map { JSON($0) }),
        "overlap": JSON(join.overlap), "residual": JSON(join.residualMeters),
        "frame_offset": JSON(join.frameOffset),
      ]
    }
    console.record("recordings", .array(entries))
  }

  /// Says and records how many frames were read, used and skipped, and on which back end.
  static func writeCounts(
    _ counts: ScanCounts, of recordings: [Recording], verb: String, to console: Console
  ) {
    let frames = counts.frames
    let read = recordings.reduce(0) { $0 + $1.headers.count } - frames.skipped
    let skipped = recordings.reduce(frames.skipped) { $0 + $1.skippedFrameCount }
    let formats = Set(recordings.map(\.format.name)).sorted().joined(separator: ", ")
    console.record("backend", JSON("\(counts.backend)"))
    console.record(
      "frames", ["read": JSON(read), "used": JSON(frames.used), "skipped": JSON(skipped)])
    let unreadable = skipped > 0 ? "; skipped \(skipped.counting("bad frame"))" : ""
    console.say(
      "\(verb) \(frames.used.grouped) of \(read.counting("frame")) (\(formats)) in "
        + "\(console.elapsedSeconds.fixed(2)) s\(unreadable)")
    write(counts.cleanup, to: console)
  }

  /// Says and records what each step of cleaning removed.
  static func write(_ cleanup: Cleanup, to console: Console) {
    func count(_ value: Int, _ thing: String, _ rest: String = "") -> (JSON, String?) {
      (JSON(value), value > 0 ? value.counting(thing) + rest : nil)
    }
    func area(_ value: Double, _ rest: String) -> (JSON, String?) {
      (JSON(value, decimals: 4), value >= 0.005 ? "\(value.fixed(2)) m² \(rest)" : nil)
    }
    let steps: KeyValuePairs<String, (json: JSON, words: String?)> = [
      "flying_readings": count(cleanup.flyingReadings, "flying pixel"),
      "departed_readings": count(cleanup.departedReadings, "reading", " of things that left"),
      "ghost_points": count(cleanup.ghostPoints, "point", " seen through"),
      "glimpsed_points": count(cleanup.glimpsedPoints, "point", " only glimpsed"),
      "ghost_area": area(cleanup.ghostSquareMeters, "seen through"),
      "glimpsed_area": area(cleanup.glimpsedSquareMeters, "only glimpsed"),
      "doubtful_area": area(cleanup.doubtfulSquareMeters, "poorly seen"),
      "crumbs": count(cleanup.crumbs, "crumb"),
      "crumb_area": area(cleanup.crumbSquareMeters, "in crumbs"),
    ]
    console.record("removed", .object(steps.map { JSON.Member($0, $1.json) }))
    let (words, filled) = (
      steps.compactMap(\.value.words), area(cleanup.filledSquareMeters, "that was not seen")
    )
    console.record("filled_area", filled.0)
    if !words.isEmpty {
      console.say("Removed \(words.joined(separator: ", "))")
    }
    if let words = filled.1 { console.say("Filled \(words)") }
  }

  private static func summary(of scan: PreparedScan, among count: Int) -> String? {
    let (report, frames) = (scan.poses, scan.frames)
    let before = report.disagreementBeforeMeters.map { "\(($0 * 1000).fixed(1)) mm" }
    let after = report.disagreementAfterMeters.map { "\(($0 * 1000).fixed(1)) mm" }
    let depth = report.disagreementWithDepthCorrectedMeters.map {
      "; with their depth corrected, to \(($0 * 1000).fixed(1)) mm"
    }
    switch (report.outcome, before, after) {
    case (.tracked, _, _):
      return
        "Tracked the camera through \(frames.headers.count.grouped) of \(count.counting("frame"))"
    case (.refined, let before?, let after?) where before == after:
      return "Mended the poses: frames far apart in time agree to \(after)" + (depth ?? "")
    case (.refined, let before?, let after?):
      return "Refined the poses: frames far apart in time now agree to \(after), from \(before)"
        + (depth ?? "")
    case (.keptRecorded, let before?, let after?):
      return
        "Kept the recorded poses: frames far apart in time agree to \(before), and to \(after) when refined"
        + (depth ?? "")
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
      if let corrected = report.disagreementWithDepthCorrectedMeters {
        json["depth_correction"] = ["disagreement": rounded(corrected)]
      }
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
      json["stalls"] = .array(report.stalls.map { [JSON($0.lowerBound), JSON($0.upperBound)] })
    }
    if report.outcome == .tracked || report.outcome == .refined {
      json["lost_frames"] = .array(
        report.lostFrames.map { [JSON($0.lowerBound), JSON($0.upperBound)] })
    }
    return json
  }
}
