import ScanloomCore

/// Places where tracking leapt: the path gives the suspects, and their depth confirms them.
struct PoseJumps {
  private static let maxSuspects = 4
  /// A turn counts as the distance that it moves a surface this far away.
  private static let leverMeters: Float = 1.5
  private static let minJumpMeters: Float = 0.05

  private let headers: [FrameHeader]
  /// For each frame after the first, how far its step differs from the steps around it.
  private let surprises: [Float]
  private let usualStep: Float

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
  }

  private static func distance(_ first: Pose, _ second: Pose) -> Float {
    (first.translation - second.translation).length + leverMeters * first.angleRadians(to: second)
  }

  /// Positions of the frames just after each suspected jump.
  var suspects: [Int] {
    let least = max(Self.minJumpMeters, 3 * (surprises.median ?? 0))
    let intervals = zip(headers, headers.dropFirst()).map { $1.timeSeconds - $0.timeSeconds }
    let longest = 2.5 * (intervals.median ?? 0)
    // While a recording is paused, or its frames are missing, the camera may go anywhere.
    let odd = surprises.indices.filter { surprises[$0] > least && intervals[$0] <= longest }
    return odd.sorted { surprises[$0] > surprises[$1] }.prefix(Self.maxSuspects).map { $0 + 1 }
      .sorted()
  }

  /// Those of `pairs` whose depth fits far worse than that of the `usual` pairs.
  func confirmed(_ pairs: [FramePair], usual: [FramePair], _ reading: Reinterpretation) -> [Int] {
    func wrongShare(_ pair: FramePair) -> Float? {
      let differences = pair.differences(reading)
      guard !differences.isEmpty else { return nil }
      return Float(differences.count { $0.x > 0.025 * $0.y }) / Float(differences.count)
    }
    let limit = 0.2 + 1.5 * (usual.compactMap(wrongShare).median ?? 1)
    return pairs.filter { pair in
      wrongShare(pair).map { $0 > limit } ?? (surprises[pair.first.position] > 4 * usualStep)
    }.map(\.second.position)
  }

  func finding(at position: Int) -> Diagnosis.Finding {
    let (before, after) = (headers[position - 1].worldFromCamera, headers[position].worldFromCamera)
    let meters = (after.translation - before.translation).length.fixed(2)
    let degrees = (before.angleRadians(to: after) * 180 / .pi).fixed(0)
    return Diagnosis.Finding(
      cause: .poseJump,
      message:
        "there is a pose jump at frame \(headers[position].number) (\(meters) m and \(degrees)° in one step), "
        + "and the depth does not follow it; refining the poses may repair it, or --frames keeps one side"
    )
  }
}
