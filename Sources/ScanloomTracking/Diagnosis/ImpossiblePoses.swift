import ScanloomCore

/// A few frames whose poses leap off the path and back, as when tracking fails for a moment.
package struct StrayPoses {
  fileprivate static let maxFrames = 3
  /// Any more are a fault of the whole recording, which the diagnosis explains.
  fileprivate static let maxRuns = 64
  fileprivate static let leastMeters: Float = 0.25
  /// Faster than anyone scans.
  fileprivate static let metersPerSecond: Float = 2.5

  package let positions: Range<Int>
  /// A sound frame beside them.
  fileprivate let neighbour: Int
  package let message: String
}

extension FrameSource {
  var asRead: Reinterpretation {
    let headers = headers
    return Reinterpretation { headers[$0].worldFromCamera }
  }

  /// Whether all poses are one placeholder, while the depth shows that the camera moved.
  package func hasFrozenPoses() throws -> Bool {
    guard metadata.hasPoses, headers.count > 1,
      headers.allSatisfy({ $0.worldFromCamera == headers[0].worldFromCamera })
    else { return false }
    let views = try depthViews(at: Array(headers.indices).spread(5)).sorted { $0.key < $1.key }
    return views.dropFirst().contains {
      DepthPair(views[0].value, $0.value)?.wrongShare(asRead, tolerance: 0.05) ?? 0 > 0.5
    }
  }

  /// In ascending order. The path gives the suspects, and depth that fits acquits them.
  package func strayPoses() throws -> [StrayPoses] {
    guard metadata.hasPoses, headers.count >= 5, case let suspects = suspectedStrays(),
      !suspects.isEmpty,
      suspects.count <= StrayPoses.maxRuns
    else { return [] }
    let views = try depthViews(at: suspects.flatMap { [$0.positions.lowerBound, $0.neighbour] })
    return suspects.filter {
      let pair = DepthPair(views[$0.positions.lowerBound], views[$0.neighbour])
      return pair?.wrongShare(asRead, tolerance: 0.03) ?? 1 > 0.15
    }
  }

  /// By position, for those of the frames that can be read.
  func depthViews(at positions: [Int]) throws -> [Int: DepthView] {
    var views: [Int: DepthView] = [:]
    try forEachFrame(at: Set(positions).sorted(), photographs: .omitted, reporter: Reporter()) {
      views[$0] = DepthView($1, position: $0)
    }
    return views
  }

  private func suspectedStrays() -> [StrayPoses] {
    let poses = headers.map(\.worldFromCamera)
    let steps = zip(poses, poses.dropFirst()).map { $0.separation(from: $1) }
    let intervals = zip(headers, headers.dropFirst()).map { Float($1.timeSeconds - $0.timeSeconds) }
    let least = max(StrayPoses.leastMeters, 4 * (steps.median ?? 0))
    /// The length of the step to a frame, if no hand could have made it.
    func leap(to position: Int) -> Float? {
      guard steps.indices.contains(position - 1), case let step = steps[position - 1],
        step > max(least, StrayPoses.metersPerSecond * intervals[position - 1])
      else { return nil }
      return step
    }
    var runs: [Range<Int>] = []
    for start in poses.indices where start >= runs.last.map({ $0.upperBound + 1 }) ?? 0 {
      guard let away = leap(to: start) else { continue }
      let end = (start + 1...start + StrayPoses.maxFrames).first { end in
        leap(to: end).map { 2 * poses[start - 1].separation(from: poses[end]) < min(away, $0) }
          ?? false
      }
      if let end { runs.append(start..<end) }
    }
    // The first and last frames have a path on one side only, so they must leap farther.
    let last = poses.count - 1
    if leap(to: 1) ?? 0 > 2 * least, runs.first?.lowerBound != 1 { runs.insert(0..<1, at: 0) }
    if leap(to: last) ?? 0 > 2 * least, runs.last?.upperBound != last {
      runs.append(last..<last + 1)
    }
    return runs.map { run in
      let neighbour = run.lowerBound > 0 ? run.lowerBound - 1 : 1
      let (first, final) = (headers[run.lowerBound].number, headers[run.upperBound - 1].number)
      let frames = run.count == 1 ? "frame \(first)" : "frames \(first) to \(final)"
      let size = poses[neighbour].describingStep(to: poses[run.lowerBound])
      return StrayPoses(
        positions: run, neighbour: neighbour,
        message:
          "skipped \(frames): the pose jumps \(size) off the path, and the depth does not follow")
    }
  }
}

extension Pose {
  /// In metres. A turn counts as the distance that it moves a surface 1.5 m away.
  func separation(from other: Pose) -> Float {
    (translation - other.translation).length + 1.5 * angleRadians(to: other)
  }

  func describingStep(to other: Pose) -> String {
    let degrees = angleRadians(to: other) * 180 / .pi
    return "\((other.translation - translation).length.fixed(2)) m and \(degrees.fixed(0))°"
  }
}
