import ScanloomCore

/// Places where tracking leapt: the path gives the suspects, and their depth confirms them.
struct PoseJumps {
  private static let maxFindings = 4
  private static let minJumpMeters: Float = 0.05
  private static let wildMeters: Float = 0.25

  private let headers: [FrameHeader]
  /// From each frame to the next, in the first one's axes.
  private let steps: [Pose]
  private let intervals: [Double]
  /// How far each step differs from the steps around it.
  private let surprises: [Float]
  private let usualStep, usualSurprise: Float

  init(_ headers: [FrameHeader]) {
    let steps = zip(headers, headers.dropFirst()).map {
      $0.worldFromCamera.inverse * $1.worldFromCamera
    }
    (self.headers, self.steps) = (headers, steps)
    intervals = zip(headers, headers.dropFirst()).map { $1.timeSeconds - $0.timeSeconds }
    usualStep = steps.map { $0.separation(from: .identity) }.median ?? 0
    surprises = steps.indices.map { index in
      let around = [index - 1, index + 1].filter(steps.indices.contains)
      return around.map { steps[index].separation(from: steps[$0]) }.min() ?? 0
    }
    usualSurprise = surprises.median ?? 0
  }

  /// Positions of the frames just after each suspected jump, the likeliest first.
  func suspects(limit: Int) -> [Int] {
    let least = max(Self.minJumpMeters, 1.5 * usualSurprise)
    let longest = 2.5 * (intervals.median ?? 0)
    // While a recording is paused, or its frames are missing, the camera may go anywhere.
    let odd = surprises.indices.filter { surprises[$0] > least && intervals[$0] <= longest }
    return odd.sorted { surprises[$0] > surprises[$1] }.prefix(limit).map { $0 + 1 }
  }

  /// Those of `pairs` whose depth fits far worse than that of the `usual` pairs.
  func confirmed(_ pairs: [FramePair], usual: [FramePair], _ reading: Reinterpretation) -> [Int] {
    let usualShare = usual.compactMap { $0.mismatch(reading)?.share }.median ?? 0
    let tolerance = max(0.01, 5 * usualShare)
    let usualWrongShare =
      usual.compactMap { $0.wrongShare(reading, tolerance: tolerance) }.median ?? 1
    let jumps = pairs.filter { pair in
      let surprise = surprises[pair.first.position]
      guard let share = pair.wrongShare(reading, tolerance: tolerance) else {
        return surprise > 4 * usualStep
      }
      // A leap along a corridor moves few surfaces, but no hand could have made it.
      let isWild = surprise > max(Self.wildMeters, 8 * usualSurprise)
      return share > usualWrongShare + (isWild ? 0.1 : 0.35)
        || fitsBetterWithoutJump(pair, wrongShare: share, tolerance: tolerance)
    }
    return jumps.prefix(Self.maxFindings).map(\.second.position).sorted()
  }

  /// A level jump leaves the floor and the walls along it in place, so most readings still fit.
  /// It shows in that the rest fit too, once the camera moves as it did before and after.
  private func fitsBetterWithoutJump(_ pair: FramePair, wrongShare: Float, tolerance: Float) -> Bool
  {
    let index = pair.first.position
    let stored = steps[index]
    func misfit(_ shift: Vector3) -> (share: Float, shift: Vector3) {
      let step = Pose(rotation: stored.rotation, translation: shift)
      let reading = Reinterpretation { $0 == index ? .identity : step }
      return (pair.wrongShare(reading, tolerance: tolerance) ?? 1, shift)
    }
    let around = [index - 1, index + 1].filter(steps.indices.contains).map {
      // The same speed, where a frame was dropped.
      steps[$0].translation * (intervals[$0] > 0 ? Float(intervals[index] / intervals[$0]) : 1)
    }
    var best = misfit(around.reduce(.zero, +) / Float(max(around.count, 1)))
    let axes = [Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1)]
    for meters: Float in [0.02, 0.02, 0.01] {
      for axis in axes + axes.map(-) {
        let tried = misfit(best.shift + axis * meters)
        if tried.share < best.share { best = tried }
      }
    }
    let meters = (best.shift - stored.translation).length
    // Between two steps that are alike, so sudden a one needs little more evidence.
    let isSudden =
      around.count == 2 && meters > max(0.1, 5 * (around[0] - around[1]).length)
    return meters > Self.minJumpMeters
      && wrongShare > (isSudden ? best.share + 0.01 : max(best.share + 0.05, 2 * best.share))
  }

  func finding(at position: Int) -> Diagnosis.Finding {
    let (before, after) = (headers[position - 1], headers[position])
    let size = before.worldFromCamera.describingStep(to: after.worldFromCamera)
    return Diagnosis.Finding(
      cause: .poseJump,
      message: "there is a pose jump at frame \(after.number) (\(size) in one step), "
        + "and the depth does not follow it; refining the poses may repair it, or --frames keeps one side",
      frameNumber: after.number
    )
  }
}

extension Pose {
  /// In metres. A turn counts as the distance that it moves a surface 1.5 m away.
  func separation(from other: Pose) -> Float {
    (translation - other.translation).length + 1.5 * angleRadians(to: other)
  }

  func describingStep(to other: Pose) -> String {
    let (meters, degrees) = (
      (other.translation - translation).length, angleRadians(to: other) * 180 / .pi
    )
    return "\(meters.fixed(2)) m and \(degrees.fixed(0))°"
  }
}
