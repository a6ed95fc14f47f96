import Scanloom

/// What `info` says about a recording.
struct RecordingInfo {
  let recording: Recording
  let console: Console

  func describe(limits: DepthLimits) throws {
    row("Recorder", recording.format.name)
    describeFrames()
    try describeImages(limits: limits)
    guard recording.hasPoses else {
      console.record("has_poses", false)
      return row("Poses", "none stored")
    }
    console.record("has_poses", true)
    if let set = recording.poseSet {
      console.record("pose_set", JSON(set))
      row("Poses", set)
    }
    describePath()
    try describeAgreement()
  }

  private func row(_ label: String, _ value: String) {
    console.answer(label + String(repeating: " ", count: 11 - label.count) + value)
  }

  private func describeFrames() {
    let (headers, skipped) = (recording.headers, recording.skippedFrameCount)
    let photographed = headers.count(where: \.hasPhotograph)
    console.record(
      "frames",
      ["read": JSON(headers.count), "skipped": JSON(skipped), "photographed": JSON(photographed)])
    let colour =
      photographed == 0 ? "none" : photographed == headers.count ? "all" : photographed.grouped
    row(
      "Frames",
      "\(headers.count.grouped), \(colour) with a photograph"
        + (skipped > 0 ? "; \(skipped.grouped) skipped" : ""))
    let times = headers.map(\.timeSeconds)
    guard recording.hasTimes, let first = times.min(), let last = times.max(), last > first else {
      return
    }
    console.record("duration_seconds", JSON(last - first, decimals: 3))
    let rate = Double(headers.count - 1) / (last - first)
    row("Duration", "\((last - first).fixed(1)) s, at \(rate.fixed(1)) frames a second")
  }

  /// From the first frame that can be read.
  private func describeImages(limits: DepthLimits) throws {
    var sample: Frame?
    for position in recording.headers.indices where sample == nil {
      try recording.forEachFrame(at: [position], photographs: .omitted, reporter: console.reporter)
      {
        sample = $1
      }
    }
    guard let sample else { return }
    let depth = sample.depthMeters
    console.record("depth_size", [JSON(depth.width), JSON(depth.height)])
    console.record("has_confidence", .bool(sample.confidence != nil))
    row(
      "Depth",
      "\(depth.width) × \(depth.height), \(sample.confidence == nil ? "without" : "with") confidence"
    )
    let readings = sample.trustedDepth(limits).pixels.filter { $0 > 0 }
    if let nearest = readings.min(), let farthest = readings.max() {
      let share = (100 * Double(readings.count) / Double(depth.pixels.count)).fixed(0)
      row(
        "Range",
        "\(nearest.fixed(2)) to \(farthest.fixed(2)) m in the \(share)% of frame \(sample.number) that is used"
      )
    } else {
      row("Range", "no reading of frame \(sample.number) is within the limits")
    }
    if let size = recording.metadata.photographSize {
      console.record("color_size", [JSON(size.width), JSON(size.height)])
      row("Colour", "\(size.width) × \(size.height)")
    }
    let camera = sample.intrinsics
    let terms = [("fx", camera.fx), ("fy", camera.fy), ("cx", camera.cx), ("cy", camera.cy)]
    console.record("intrinsics", .object(terms.map { JSON.Member($0, JSON($1)) }))
    row("Camera", terms.map { "\($0) \($1.fixed(2))" }.joined(separator: ", ") + " in depth pixels")
  }

  private func describePath() {
    let places = recording.headers.map(\.worldFromCamera.translation)
    let meters = zip(places, places.dropFirst()).reduce(0.0) { $0 + Double(($1.1 - $1.0).length) }
    console.record("distance_meters", JSON(meters, decimals: 3))
    row("Walked", "\(meters.fixed(2)) m")
  }

  private func describeAgreement() throws {
    let diagnosis = try console.reporter.timing(.check) { try recording.diagnose() }
    let millimeters = diagnosis.agreementMeters.map { Double($0) * 1000 }
    console.record("agreement_mm", millimeters.map { JSON($0, decimals: 2) } ?? .null)
    console.record("faults", .array(diagnosis.findings.map { JSON($0.cause.rawValue) }))
    let verdict = diagnosis.findings.isEmpty ? "" : ", but see the warning"
    row(
      "Agreement",
      millimeters.map { "\($0.fixed(1)) mm between neighbouring frames" + verdict }
        ?? "unknown: no two frames overlap")
    for finding in diagnosis.findings { console.reporter.warn(finding.warning) }
  }
}
