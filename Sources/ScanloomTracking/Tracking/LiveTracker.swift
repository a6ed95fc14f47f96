import ScanloomCore

/// Follows a depth camera that gives no poses, one frame at a time, as a live scan needs.
///
/// The world starts at the first camera, with +Y up. No loop is closed, so the path drifts until the
/// scan's recording is refined.
public struct LiveTracker {
  private struct Landmark {
    let frame: CoarseFrame
    let worldFromCamera: Pose
  }

  /// About 30 MB of views by which a lost camera can be found again.
  private static let maxLandmarks = 200
  /// Odometry looks back only to its last keyframe.
  private static let maxKeyframes = 8
  /// After this long without a pose, as in an interruption, the camera may be anywhere.
  private static let maxUnseenSeconds = 1.0

  private let limits: DepthLimits
  private let upInCamera: Vector3
  /// Nil while the camera is lost.
  private var odometry: Odometry?
  private var last: (view: Landmark, timeSeconds: Double)?
  private var worldFromSegment = Pose.identity
  private var landmarks: [Landmark] = []
  private var triedLandmarks = 0

  /// - Parameters:
  ///   - limits: Which depth readings to believe.
  ///   - upInCamera: Roughly where up is in the first frame. Floors and walls refine it.
  public init(limits: DepthLimits = DepthLimits(), upInCamera: Vector3 = Vector3(0, -1, 0)) {
    (self.limits, self.upInCamera) = (limits, upInCamera)
  }

  /// Where the camera was, or nil while it is lost. The frame's own pose is ignored.
  ///
  /// A lost camera is found again when it returns to a view that it has had, and the photographs
  /// agree.
  public mutating func locate(_ frame: Frame) throws -> Pose? {
    var images = frame
    images.worldFromCamera = .identity
    try images.validate()
    let coarse = CoarseFrame(images, limits: limits)
    let unseenSeconds = frame.timeSeconds - (last?.timeSeconds ?? frame.timeSeconds)
    let isBrief = unseenSeconds < Self.maxUnseenSeconds
    guard coarse.isUsable else { return nil }
    odometry = isBrief ? odometry?.following(coarse) : nil
    if odometry == nil {
      guard let pose = last == nil ? upright(coarse) : recognize(coarse, isBrief: isBrief) else {
        return nil
      }
      (odometry, worldFromSegment) = (Odometry(maxKeyframes: Self.maxKeyframes), pose)
      odometry?.add(coarse)
    }
    guard let segment = odometry?.segments.last, let own = segment.members.last else { return nil }
    remember(segment.keyframes.last)
    let pose = (worldFromSegment * segment.pose(of: own)).orthonormalized
    last = (Landmark(frame: coarse, worldFromCamera: pose), frame.timeSeconds)
    return pose
  }

  private func upright(_ frame: CoarseFrame) -> Pose {
    let held = upInCamera.isFinite && upInCamera != .zero ? upInCamera.normalized : [0, -1, 0]
    let up = Upright.up(of: frame.patches.map(\.normal), held: held)
    return Pose(rotation: Matrix3(turning: up, to: Vector3(0, 1, 0)))
  }

  /// Tries the last frame that was tracked, and the next of the landmarks.
  private mutating func recognize(_ frame: CoarseFrame, isBrief: Bool) -> Pose? {
    guard let latest = last?.view else { return nil }
    triedLandmarks += 1
    for known in [latest, landmarks[triedLandmarks % landmarks.count]] {
      // One corner is much like another, so shape alone counts only if the camera cannot be far.
      guard let fit = frame.searched(for: known.frame, around: nil, noiseFactor: 1),
        fit.isRecognition, fit.photographsMatch || (isBrief && known.frame === latest.frame)
      else { continue }
      let pose = known.worldFromCamera * fit.targetFromSource
      if isBrief && known.frame === latest.frame || isBorneOut(frame, at: pose) { return pose }
    }
    return nil
  }

  /// Whether the landmarks that should see the same do, and none sees otherwise.
  private func isBorneOut(_ frame: CoarseFrame, at pose: Pose) -> Bool {
    let tolerance = MatchTolerance(reachMeters: 0.05 * frame.center.z, photoLevel: 1)
    let all: [PairFit] = landmarks.map {
      PairFit(frame, onto: $0.frame, by: $0.worldFromCamera.inverse * pose, tolerance)
    }
    let fits = all.filter { $0.overlap > 0.15 }
    return fits.count(where: \.photographsMatch) >= min(2, landmarks.count)
      && fits.allSatisfy { $0.conflictShare < 0.05 && !$0.photographsDiffer }
  }

  private mutating func remember(_ keyframe: Segment.Keyframe?) {
    guard let keyframe, !landmarks.contains(where: { $0.frame === keyframe.frame }) else { return }
    if landmarks.count == Self.maxLandmarks {
      landmarks = stride(from: 0, to: landmarks.count, by: 2).map { landmarks[$0] }
    }
    landmarks.append(
      Landmark(frame: keyframe.frame, worldFromCamera: worldFromSegment * keyframe.pose))
  }
}

extension Odometry {
  /// Nil if the frame would start a new segment, in axes of its own.
  fileprivate func following(_ frame: CoarseFrame) -> Odometry? {
    var next = self
    next.add(frame)
    return next.segments.count == 1 ? next : nil
  }
}
