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
  /// Each costs a search, so a lost camera tries the landmarks over several frames.
  private static let landmarksPerFrame = 2

  private let limits: DepthLimits
  private let upInCamera: Vector3
  private var odometry: Odometry?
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
  /// A lost camera is found again when it returns to a view that it has had.
  public mutating func locate(_ frame: Frame) throws -> Pose? {
    var images = frame
    images.worldFromCamera = .identity
    try images.validate()
    let coarse = CoarseFrame(images, limits: limits)
    guard coarse.isUsable else { return nil }
    if odometry == nil {
      start(at: coarse)
    } else if let followed = odometry?.following(coarse) {
      odometry = followed
    } else if !relocalize(coarse) {
      return nil
    }
    guard let segment = odometry?.segments.last, let last = segment.members.last else { return nil }
    remember(segment.keyframes.last)
    return (worldFromSegment * segment.pose(of: last)).orthonormalized
  }

  private mutating func start(at frame: CoarseFrame) {
    let held = upInCamera.isFinite && upInCamera != .zero ? upInCamera.normalized : [0, -1, 0]
    let up = Upright.up(of: frame.patches.map(\.normal), held: held)
    worldFromSegment = Pose(rotation: Matrix3(turning: up, to: Vector3(0, 1, 0)))
    odometry = Self.odometry(from: frame)
  }

  private mutating func relocalize(_ frame: CoarseFrame) -> Bool {
    for _ in 0..<min(Self.landmarksPerFrame, landmarks.count) {
      triedLandmarks += 1
      let landmark = landmarks[triedLandmarks % landmarks.count]
      // A blank wall fits any other, so a fit that leaves part of the motion open proves nothing.
      guard let found = Self.odometry(from: landmark.frame).following(frame),
        found.segments[0].members.last?.isGuessed == false
      else { continue }
      (odometry, worldFromSegment) = (found, landmark.worldFromCamera)
      return true
    }
    return false
  }

  private mutating func remember(_ keyframe: Segment.Keyframe?) {
    guard let keyframe, !landmarks.contains(where: { $0.frame === keyframe.frame }) else { return }
    if landmarks.count == Self.maxLandmarks {
      landmarks = stride(from: 0, to: landmarks.count, by: 2).map { landmarks[$0] }
    }
    landmarks.append(
      Landmark(frame: keyframe.frame, worldFromCamera: worldFromSegment * keyframe.pose))
  }

  private static func odometry(from frame: CoarseFrame) -> Odometry {
    var odometry = Odometry(maxKeyframes: maxKeyframes)
    odometry.add(frame)
    return odometry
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
