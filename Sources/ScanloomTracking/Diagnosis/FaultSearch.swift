import ScanloomCore

/// Tries the usual mistakes in turn, to see whether undoing one makes frames agree.
struct FaultSearch {
  private struct Suspect {
    let cause: Finding.Cause
    let reading: Reinterpretation
    let explanation: String
    var settings: [Setting] = []
  }

  /// Mismatches, as shares of the depth. Under the first, nothing is worth looking for.
  private static let (soundShare, brokenShare, noOverlapShare): (Float, Float, Float) = (
    0.005, 0.04, 0.3
  )
  /// A real fault, once undone, leaves less than this part of the mismatch.
  private static let convincingRatio: Float = 0.5
  private static let roomDepthsMeters: ClosedRange<Float> = 0.15...10

  private let depthUnitsPerMeter: Float?
  private let pairs: [DepthPair]
  /// In the recorder's own world, where its mistakes were made.
  private let poses: [Pose]

  init(_ source: some FrameSource, pairs: [DepthPair]) {
    let metadata = source.metadata
    (depthUnitsPerMeter, self.pairs) = (metadata.depthUnitsPerMeter, pairs)
    poses = source.headers.map { metadata.worldFromStored.inverse * $0.worldFromCamera }
  }

  private var asRead: Reinterpretation { Reinterpretation { poses[$0] } }

  func finding() -> Finding? {
    guard !pairs.isEmpty, case let before = score(asRead), before > Self.soundShare else {
      return nil
    }
    let suspects =
      poseSuspects + [unitsSuspect, cameraSuspect(center: false), cameraSuspect(center: true)]
    let scores = suspects.map { score($0.reading) }
    let opening = millimeters(asRead).map { "neighbouring frames disagree by \($0) mm" }
    if let best = scores.indices.min(by: { scores[$0] < scores[$1] }),
      scores[best] < min(Self.convincingRatio * before, Self.brokenShare)
    {
      let message =
        "\(opening ?? "neighbouring frames do not overlap"): \(suspects[best].explanation)"
      return Finding(
        cause: suspects[best].cause,
        warning: ScanWarning(.miscalibrated, message, settings: suspects[best].settings))
    }
    // Frames that are far apart may rightly have nothing in common.
    guard let opening,
      pairs.compactMap({ $0.mismatch(asRead)?.share }).median ?? 0 > Self.brokenShare
    else { return nil }
    let causes = "the poses may drift or belong to other frames, or the scene moved"
    return Finding(
      cause: .unknown,
      warning: ScanWarning(.miscalibrated, "\(opening), for no single reason: \(causes)"))
  }

  /// The geometric mean of the pairs' mismatches, which a few bad pairs do not rule.
  private func score(_ reading: Reinterpretation) -> Float {
    let sum = pairs.reduce(Float(0)) { sum, pair in
      let share = pair.differences(reading).map { $0.x / $0.y }.median ?? Self.noOverlapShare
      return sum + log(share.clamped(to: 0.0005...Self.noOverlapShare))
    }
    return exp(sum / Float(pairs.count))
  }

  private func millimeters(_ reading: Reinterpretation) -> String? {
    pairs.compactMap { $0.mismatch(reading)?.meters }.median.map { ($0 * 1000).fixed(0) }
  }

  private var poseSuspects: [Suspect] {
    /// A mistake is made before or after the change of camera axes, by the format.
    func suspects(
      _ cause: Finding.Cause, _ explanation: String, undo: @escaping (Pose) -> Pose
    ) -> [Suspect] {
      [undo, { undo($0.flippingCameraAxes).flippingCameraAxes }].map { undo in
        Suspect(
          cause: cause, reading: Reinterpretation { undo(poses[$0]) }, explanation: explanation)
      }
    }
    let axes = Suspect(
      cause: .cameraAxes, reading: Reinterpretation { poses[$0].flippingCameraAxes },
      explanation:
        "the camera axes look swapped between OpenGL's and OpenCV's; negate the second and third columns of each pose"
    )
    let inverted = suspects(
      .invertedPoses,
      "the poses look inverted (camera-to-world and world-to-camera are mixed up); invert each one",
      undo: \.inverse)
    let transposed = suspects(
      .rotationOrder, "the rotations look transposed; write their rows as columns"
    ) {
      Pose(rotation: $0.rotation.transposed, translation: $0.translation)
    }
    let reordered = suspects(
      .rotationOrder, "the quaternions look like w, x, y, z; write them as x, y, z, w"
    ) {
      let read = $0.rotation.quaternion
      return Pose(
        rotation: Matrix3(quaternion: SIMD4(read.y, read.z, read.w, read.x)),
        translation: $0.translation)
    }
    let shifted = [-2, -1, 1, 2].filter { _ in poses.count > 8 }.map { (shift: Int) in
      Suspect(
        cause: .timing,
        reading: Reinterpretation { poses[($0 + shift).clamped(to: 0...poses.count - 1)] },
        explanation:
          "the poses look out of step: each image fits the pose \(abs(shift).counting("frame")) \(shift > 0 ? "later" : "earlier")"
      )
    }
    return [axes] + inverted + transposed + reordered + shifted
  }

  /// Only the ratio of the two units shows, so the depth's own size says which is at fault.
  private var unitsSuspect: Suspect {
    var reading = asRead
    let usual: [Float] = [1000, 100, 10, 5, 4, 2, 1 / 0.3048, 1 / 0.0254]
    let best = bestFactor(among: usual + usual.map { 1 / $0 }) { reading, factor in
      reading.depthFactor = factor
    }
    // No two units lie this close; between frames far apart, drift can look like such a factor.
    let factor = max(best, 1 / best) < 1.09 ? 1 : best
    reading.depthFactor = factor
    let depth = pairs.flatMap { $0.first.probes.map { $0.z } }.median ?? 1
    let size =
      factor > 1 ? "\(factor.brief) times too small" : "\((1 / factor).brief) times too large"
    let scale = depthUnitsPerMeter.map { Setting(.depthScale, ($0 / factor).brief) }
    let option = scale.map { "; try \($0)" } ?? ""
    let isDepthPlausible = Self.roomDepthsMeters.contains(depth)
    let division = isDepthPlausible ? ", or divide the poses' positions by \(factor.brief)" : ""
    let explanation =
      Self.roomDepthsMeters.contains(depth * factor)
      ? "the units look wrong: depth is \(size) for the poses\(option)\(division)"
      : "the units look wrong: the poses' positions are not in metres; divide them by \(factor.brief)"
    return Suspect(
      cause: .units, reading: reading, explanation: explanation, settings: scale.map { [$0] } ?? [])
  }

  /// With `center`, the intrinsics are for an image of another size.
  private func cameraSuspect(center: Bool) -> Suspect {
    func apply(_ reading: inout Reinterpretation, factor: Float) {
      (reading.focalFactor, reading.centerFactor) = (factor, center ? factor : 1)
    }
    var reading = asRead
    let usual: [Float] = [1.3, 2, 3.75, 7.5]
    apply(&reading, factor: bestFactor(among: usual + usual.map { 1 / $0 }, apply))
    let size =
      reading.focalFactor > 1
      ? "\(reading.focalFactor.brief) times too short"
      : "\((1 / reading.focalFactor).brief) times too long"
    return Suspect(
      cause: .intrinsics, reading: reading,
      explanation:
        "the intrinsics look wrong: the focal length is about \(size)\(center ? ", as for an image of another size" : ""); give the right ones with \(Setting(.intrinsics))",
      settings: [Setting(.intrinsics)])
  }

  /// The best of the usual factors, then improved in ever smaller steps. It stays a usual one
  /// unless another is clearly better.
  private func bestFactor(among usual: [Float], _ apply: (inout Reinterpretation, Float) -> Void)
    -> Float
  {
    func tried(_ factor: Float) -> (score: Float, factor: Float) {
      var reading = asRead
      apply(&reading, factor)
      return (score(reading), factor)
    }
    func best(of factors: [Float], or known: (score: Float, factor: Float)) -> (
      score: Float, factor: Float
    ) {
      factors.map(tried).reduce(known) { $1.score < $0.score ? $1 : $0 }
    }
    // A camera that slides along a wall fits many factors in most pixels. The other pixels decide.
    func meanShare(_ factor: Float) -> Float {
      var reading = asRead
      apply(&reading, factor)
      let shares = pairs.flatMap { $0.differences(reading) }.map {
        min($0.x / $0.y, Self.noOverlapShare)
      }
      return shares.reduce(0, +) / Float(max(shares.count, 1))
    }
    let trials = ([1] + usual).map(tried)
    let least = trials.map(\.score).min()
    let start =
      trials.filter { $0.score == least }.min { meanShare($0.factor) < meanShare($1.factor) }
      ?? trials[0]
    let steps: [Float] = [1.4, 1.2, 1.1, 1.05, 1.02]
    let refined = steps.reduce(start) { best(of: [$0.factor * $1, $0.factor / $1], or: $0) }
    return refined.score < 0.8 * start.score ? refined.factor : start.factor
  }
}

extension Float {
  /// To three figures, without trailing zeros.
  fileprivate var brief: String {
    let decimals = 2 - Int(log10(self).clamped(to: -9...9).rounded(.down))
    let scale = pow(10, Double(decimals))
    return JSON((Double(self) * scale).rounded() / scale, decimals: Swift.max(decimals, 0)).text
  }
}
