import ScanloomCore

/// Places where tracking leapt: the path gives the suspects, and their depth confirms them.
struct PoseJumps {
  private static let maxFindings = 4
  /// A turn counts as the distance that it moves a surface this far away.
  private static let leverMeters: Float = 1.5
  private static let minJumpMeters: Float = 0.05
  private static let wildMeters: Float = 0.25

  private let headers: [FrameHeader]
  /// For each frame after the first, how far its step differs from the steps around it.
  private let surprises: [Float]
  private let usualStep, usualSurprise: Float

  init(_ headers: [FrameHeader]) {
    let steps = zip(headers, headers.dropFirst()).map {
      $0.worldFromCamera.inverse * $1.worldFromCamera
    }
    self.headers = headers
    usualStep = steps.map { Self.distance($0, .identity) }.median ?? 0
    surprises = steps.indices.map { index in
      let around = [index - 1, index + 1].filter(steps.indices.contains)
      return around.map { Self.distance(steps[index], steps[$0]) }.min() ?? 0
    }
    usualSurprise = surprises.median ?? 0
  }

  private static func distance(_ first: Pose, _ second: Pose) -> Float {
    (first.translation - second.translation).length + leverMeters * first.angleRadians(to: second)
  }

  /// Positions of the frames just after each suspected jump, the likeliest first.
  func suspects(limit: Int) -> [Int] {
    let least = max(Self.minJumpMeters, 1.5 * usualSurprise)
    let intervals = zip(headers, headers.dropFirst()).map { $1.timeSeconds - $0.timeSeconds }
    let longest = 2.5 * (intervals.median ?? 0)
    // While a recording is paused, or its frames are missing, the camera may go anywhere.
    let odd = surprises.indices.filter { surprises[$0] > least && intervals[$0] <= longest }
    return odd.sorted { surprises[$0] > surprises[$1] }.prefix(limit).map { $0 + 1 }
  }

  /// Those of `pairs` whose depth fits far worse than that of the `usual` pairs.
  func confirmed(_ pairs: [FramePair], usual: [FramePair], _ reading: Reinterpretation) -> [Int] {
    let usualShare = usual.compactMap { $0.mismatch(reading)?.share }.median ?? 0
    let tolerance = max(0.01, 5 * usualShare)
    func wrongShare(_ pair: FramePair) -> Float? {
      let differences = pair.differences(reading)
      guard !differences.isEmpty else { return nil }
      return Float(differences.count { $0.x > tolerance * $0.y }) / Float(differences.count)
    }
    let usualWrongShare = usual.compactMap(wrongShare).median ?? 1
    let jumps = pairs.filter { pair in
      let surprise = surprises[pair.first.position]
      guard let share = wrongShare(pair) else { return surprise > 4 * usualStep }
      // A leap along a corridor moves few surfaces, but no hand could have made it.
      let isWild = surprise > max(Self.wildMeters, 8 * usualSurprise)
      return share > usualWrongShare + (isWild ? 0.1 : 0.35)
    }
    return jumps.prefix(Self.maxFindings).map(\.second.position).sorted()
  }

  func finding(at position: Int) -> Diagnosis.Finding {
    let (before, after) = (headers[position - 1].worldFromCamera, headers[position].worldFromCamera)
    let meters = (after.translation - before.translation).length.fixed(2)
    let degrees = (before.angleRadians(to: after) * 180 / .pi).fixed(0)
    return Diagnosis.Finding(
      cause: .poseJump,
      message:
        "there is a pose jump at frame \(headers[position].number) (\(meters) m and \(degrees)° in one step), "
        + "and the depth does not follow it; refining the poses may repair it, or --frames keeps one side",
      frameNumber: headers[position].number
    )
  }
}
