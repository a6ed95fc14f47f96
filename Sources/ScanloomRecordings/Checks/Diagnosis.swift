import ScanloomCore

/// How well a recording's neighbouring frames agree, and the likely cause where they do not.
package struct Diagnosis: Sendable {
  package struct Finding: Sendable {
    package enum Cause: String, Sendable {
      case units
      case invertedPoses = "inverted_poses"
      case cameraAxes = "camera_axes"
      case rotationOrder = "rotation_order"
      case intrinsics
      case timing
      case poseJump = "pose_jump"
      case unknown
    }

    package let cause: Cause
    package let message: String
    /// For a jump, the first frame after it.
    package var frameNumber: Int?
  }

  /// The median, over pairs of frames, of their median difference in depth; nil if none overlap.
  package let agreementMeters: Float?
  package let findings: [Finding]
}

extension Recording {
  /// Why neighbouring frames do not line up, if they do not. It reads the depth of about twenty
  /// frames, so it is cheap to call before long work.
  package func quickFindings() throws -> [Diagnosis.Finding] { try diagnose(pairCount: 8).findings }

  /// Frames that cannot be read are passed over in silence: whoever uses them will say so.
  package func diagnose(pairCount: Int) throws -> Diagnosis {
    guard hasPoses, headers.count > 1 else { return Diagnosis(agreementMeters: nil, findings: []) }
    let jumps = PoseJumps(headers)
    let neighbours = Array(headers.indices.dropLast()).spread(pairCount).map {
      ($0, partner(of: $0))
    }
    let suspects = jumps.suspects(limit: pairCount / 2).map { ($0 - 1, $0) }
    let views = try depthViews(at: (neighbours + suspects).flatMap { [$0, $1] })
    func pairs(_ positions: [(Int, Int)]) -> [FramePair] {
      positions.compactMap { FramePair(views[$0], views[$1]) }
    }
    let agreement = pairs(neighbours).compactMap { $0.mismatch(asRead)?.meters }.median
    // A pair that spans a jump would be blamed on something else.
    let jumped = jumps.confirmed(pairs(suspects), usual: pairs(neighbours), asRead)
    let smooth = neighbours.filter { first, second in
      !jumped.contains { first < $0 && $0 <= second }
    }
    let fault = FaultSearch(self, pairs: pairs(smooth.isEmpty ? neighbours : smooth)).finding()
    return Diagnosis(
      agreementMeters: agreement, findings: fault.map { [$0] } ?? jumped.map(jumps.finding))
  }

  var asRead: Reinterpretation { Reinterpretation { headers[$0].worldFromCamera } }

  /// By position, for those of the frames that can be read.
  func depthViews(at positions: [Int]) throws -> [Int: DepthView] {
    var views: [Int: DepthView] = [:]
    try forEachFrame(at: Set(positions).sorted(), photographs: .omitted, reporter: Reporter()) {
      views[$0] = DepthView($1, position: $0)
    }
    return views
  }

  /// The first later frame with enough motion to show a fault, and still much overlap.
  private func partner(of position: Int) -> Int {
    let (pose, later) = (
      headers[position].worldFromCamera, headers.indices[(position + 1)...].prefix(120)
    )
    return later.first {
      let other = headers[$0].worldFromCamera
      return (other.translation - pose.translation).length > 0.12
        || pose.angleRadians(to: other) > 0.15
    } ?? later.upperBound - 1
  }
}
