import ScanloomCore

/// The place that cameras went round and kept looking at.
struct Orbit {
  /// A camera has the focus in view within about 30° of its axis.
  private static let viewCosine: Float = 0.866
  private static let leastViewingShare = 0.6
  private static let leastArcRadians: Float = .pi / 3

  let focus: Vector3
  /// How far from the focus the cameras usually were.
  let rangeMeters: Float
  /// Where they were on the whole.
  let meanEye: Vector3
  /// Where, among the poses, those are that have the focus in view.
  let viewers: [Int]

  /// Nil if the cameras look at no one place, or went under a sixth of the way round it.
  init?(_ poses: [Pose], up: Vector3) {
    guard poses.count >= 3 else { return nil }
    var focus = Self.nearestPoint(toAxesOf: poses) { _ in 1 }
    func cosine(_ pose: Pose) -> Float {
      (focus - pose.translation).normalized.dot(pose.rotation.z)
    }
    for _ in 0..<6 {
      // Halves the weight of a camera that looks 15° away.
      focus = Self.nearestPoint(toAxesOf: poses) { 1 / (1 + 30 * (1 - cosine($0))) }
    }
    viewers = poses.indices.filter { cosine(poses[$0]) > Self.viewCosine }
    guard Double(viewers.count) >= Self.leastViewingShare * Double(poses.count) else { return nil }
    let offsets = viewers.map { [turn = Upright.turn(from: up)] in
      turn * (poses[$0].translation - focus)
    }
    let azimuths = offsets.map { atan2($0.x, $0.z) }.sorted()
    let widestGap = zip(azimuths, azimuths.dropFirst() + [azimuths[0] + 2 * .pi]).map { $1 - $0 }
      .max()
    rangeMeters = offsets.map(\.length).median ?? 0
    meanEye = viewers.reduce(.zero) { $0 + poses[$1].translation } / Float(viewers.count)
    self.focus = focus
    guard 2 * .pi - (widestGap ?? 0) >= Self.leastArcRadians,
      rangeMeters > 5 * DepthLimits.minDepthMeters
    else { return nil }
  }

  /// By least squares. Along parallel axes it stays by the cameras.
  private static func nearestPoint(toAxesOf poses: [Pose], weight: (Pose) -> Float) -> Vector3 {
    let start = poses[0].translation
    var (normalMatrix, pull) = (SymmetricMatrix3(), Vector3.zero)
    for pose in poses {
      for across in [pose.rotation.x, pose.rotation.y] {
        normalMatrix.add(outerProductOf: across.widened, weight: Double(weight(pose)))
        pull += across * (across.dot(pose.translation - start) * weight(pose))
      }
    }
    let (values, vectors) = normalMatrix.eigen
    return start + vectors * (vectors.transposed * pull / (values + 1e-6 * values.z).narrowed)
  }
}
