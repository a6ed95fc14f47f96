import ScanloomCore

/// How well a source's neighbouring frames agree, and the likely cause where they do not.
public struct Diagnosis: Sendable {
  /// The median, over pairs of frames, of their median difference in depth; nil if none overlap.
  public let agreementMeters: Float?
  /// What looks wrong. It is empty for a sound recording.
  public let findings: [Finding]
}

/// A fault in a recording's units, poses or camera.
public struct Finding: Sendable, Equatable {
  /// The sort of fault. Later releases may add causes, so a `switch` needs a `default`.
  public struct Cause: Sendable, Hashable {
    /// As in the `faults` of `scanloom info --json`.
    public let rawValue: String

    /// Depth and poses are not both in metres.
    public static let units = Cause(rawValue: "units")
    /// The poses are world-to-camera.
    public static let invertedPoses = Cause(rawValue: "inverted_poses")
    /// OpenGL's and OpenCV's camera axes are mixed up.
    public static let cameraAxes = Cause(rawValue: "camera_axes")
    /// Rotations are transposed, or quaternions are in the wrong order.
    public static let rotationOrder = Cause(rawValue: "rotation_order")
    /// The focal length is wrong.
    public static let intrinsics = Cause(rawValue: "intrinsics")
    /// Each image fits another frame's pose.
    public static let timing = Cause(rawValue: "timing")
    /// The poses leap, and the depth does not follow.
    public static let poseJump = Cause(rawValue: "pose_jump")
    /// The frames disagree for no single reason.
    public static let unknown = Cause(rawValue: "unknown")
  }

  /// The sort of fault.
  public let cause: Cause
  /// The fault in words, with the options that may mend it.
  public let warning: ScanWarning
  /// For a jump, the first frame after it.
  public internal(set) var frameNumber: Int?
}

extension FrameSource {
  /// Compares the depth of about `pairCount` pairs of neighbouring frames.
  public func diagnose(pairCount: Int = 40) throws -> Diagnosis {
    guard metadata.hasPoses else { return Diagnosis(agreementMeters: nil, findings: []) }
    let source = withUsablePoses
    let faults = FaultCheck(source, pairCount: max(1, pairCount))
    let steps = DriftCheck(
      source.headers, limits: DepthLimits(), stepCount: max(1, pairCount / 2), seeksDrift: false)
    try source.run([faults, steps])
    return faults.diagnosis(with: steps)
  }
}

/// Gathers the pairs of frames that a diagnosis is made from.
package final class FaultCheck: FrameProbe {
  private static let maxReportedJumps = 4

  package let positions: Set<Int>
  private let source: any FrameSource
  private let neighbours: [FramePair]
  private var views: [Int: DepthView] = [:]

  package init(_ source: some FrameSource, pairCount: Int = 8) {
    let headers = source.headers
    self.source = source
    neighbours = Array(headers.indices.dropLast()).spread(pairCount).map {
      FramePair(earlier: $0, later: Self.partner(of: $0, among: headers))
    }
    positions = Set(neighbours.flatMap { [$0.earlier, $0.later] })
  }

  package func include(_ batch: Batch) {
    for (position, frame) in batch { views[position] = DepthView(frame, position: position) }
  }

  package func diagnosis(with steps: DriftCheck) -> Diagnosis {
    func depths(_ pairs: [FramePair]) -> [DepthPair] {
      pairs.compactMap { DepthPair(views[$0.earlier], views[$0.later]) }
    }
    let jumps = steps.jumps.prefix(Self.maxReportedJumps)
    // A pair that spans a jump would be blamed on something else.
    let smooth = neighbours.filter { pair in
      !jumps.contains { pair.earlier < $0 && $0 <= pair.later }
    }
    let fault = FaultSearch(source, pairs: depths(smooth.isEmpty ? neighbours : smooth)).finding()
    return Diagnosis(
      agreementMeters: depths(neighbours).compactMap { $0.mismatch(source.asRead)?.meters }.median,
      findings: fault.map { [$0] } ?? jumps.map(jump))
  }

  private func jump(at position: Int) -> Finding {
    let (before, after) = (source.headers[position - 1], source.headers[position])
    let size = before.worldFromCamera.describingStep(to: after.worldFromCamera)
    let range = Setting(.frameRange)
    let message =
      "there is a pose jump at frame \(after.number) (\(size) in one step), and the depth does "
      + "not follow it; refining the poses may repair it, or \(range) keeps one side"
    return Finding(
      cause: .poseJump, warning: ScanWarning(.poseJump, message, settings: [range]),
      frameNumber: after.number)
  }

  /// The first later frame with enough motion to show a fault, and still much overlap.
  private static func partner(of position: Int, among headers: [FrameHeader]) -> Int {
    let pose = headers[position].worldFromCamera
    let later = headers.indices[(position + 1)...].prefix(120)
    return later.first {
      let other = headers[$0].worldFromCamera
      return (other.translation - pose.translation).length > 0.12
        || pose.angleRadians(to: other) > 0.15
    } ?? later.upperBound - 1
  }
}
