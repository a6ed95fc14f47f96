import ScanloomCore

/// A stretch of frames that was tracked without a break, in axes of its own.
struct Segment {
  struct Keyframe {
    let frame: CoarseFrame
    var pose: Pose
    /// How far the camera moved since the keyframe before while its motion could not be measured.
    var guessedMeters: Float = 0
  }

  /// A frame's pose hangs on a keyframe, so that it follows when that is moved.
  struct Member {
    let position: Int
    var keyframe: Int
    var keyframeFromCamera: Pose
    /// Part of the motion to this frame could not be measured.
    var isGuessed = false
  }

  var keyframes: [Keyframe]
  var members: [Member]

  init(startingWith frame: CoarseFrame) {
    keyframes = [Keyframe(frame: frame, pose: .identity)]
    members = [Member(position: frame.position, keyframe: 0, keyframeFromCamera: .identity)]
  }

  func pose(of member: Member) -> Pose {
    keyframes[member.keyframe].pose * member.keyframeFromCamera
  }

  /// Makes the last member, whose images are `frame`, a keyframe.
  mutating func promoteLast(_ frame: CoarseFrame, guessedMeters: Float) {
    let last = members.count - 1
    let pose = pose(of: members[last]).orthonormalized
    (members[last].keyframe, members[last].keyframeFromCamera) = (keyframes.count, .identity)
    keyframes.append(Keyframe(frame: frame, pose: pose, guessedMeters: guessedMeters))
  }

  /// Lets go of every other keyframe, but not the last.
  mutating func thin() {
    let kept = keyframes.indices.filter { $0 % 2 == 0 || $0 == keyframes.count - 1 }
    members = members.map { member in
      let keyframe = (member.keyframe + (member.keyframe == keyframes.count - 1 ? 1 : 0)) / 2
      return Member(
        position: member.position, keyframe: keyframe,
        keyframeFromCamera: keyframes[kept[keyframe]].pose.inverse * pose(of: member),
        isGuessed: member.isGuessed)
    }
    keyframes = kept.map { keyframes[$0] }
  }
}

/// Follows the camera from frame to frame. Where it cannot, it starts a new segment.
struct Odometry {
  private(set) var segments: [Segment] = []
  /// `MatchTolerance.noiseFactor` as recent frames have shown it.
  private(set) var noiseFactor: Float = 1
  private let maxKeyframes: Int
  private var keyframeCount = 0
  private var previous: CoarseFrame?
  /// The last motion from one frame to the next, if this segment has had one.
  private var stride: Pose?
  /// How far the camera has lately moved in a frame, when that could be measured.
  private var paceMeters: Float = 0.01
  /// Unmeasured travel since the last keyframe, and since the motion was last measured in full.
  private var (guessedMeters, coastedMeters): (Float, Float) = (0, 0)

  /// Beyond this much guessed travel along a blank wall, the camera's place is unknown.
  private static let maxCoastMeters: Float = 0.3

  init(maxKeyframes: Int) { self.maxKeyframes = maxKeyframes }

  mutating func add(_ frame: CoarseFrame) {
    if !follow(frame) {
      segments.append(Segment(startingWith: frame))
      keyframeCount += 1
      (stride, guessedMeters, coastedMeters) = (nil, 0, 0)
    }
    previous = frame
    if keyframeCount > maxKeyframes { makeRoom() }
  }

  private mutating func follow(_ frame: CoarseFrame) -> Bool {
    guard let (fit, step) = located(frame) else { return false }
    let guessed = fit.guessedMeters(in: step, depthMeters: frame.center.z, paceMeters: paceMeters)
    if guessed == 0 { paceMeters += (step.translation.length - paceMeters) / 8 }
    guessedMeters += guessed
    coastedMeters = guessed > 0 ? coastedMeters + guessed : 0
    guard coastedMeters < Self.maxCoastMeters else { return false }
    stride = step
    let (current, pose) = (segments.count - 1, fit.targetFromSource)
    segments[current].members.append(
      Segment.Member(
        position: frame.position, keyframe: segments[current].keyframes.count - 1,
        keyframeFromCamera: pose, isGuessed: guessed > 0))
    let motion = pose.translation.length / frame.center.z + pose.rotation.rotationVector.length
    if motion > 0.2 || fit.overlap < 0.5 { promote(frame) }
    return true
  }

  /// The fit of `frame` to the last keyframe, and its motion since the frame before.
  private mutating func located(_ frame: CoarseFrame) -> (fit: PairFit, step: Pose)? {
    guard let previous, let start = segments.last?.members.last?.keyframeFromCamera,
      let keyframe = segments.last?.keyframes.last?.frame
    else { return nil }
    if let stride {
      let fit = frame.aligned(
        to: keyframe, guess: start * stride, reachMeters: keyframe.center.z * 0.06,
        usesPhotographs: true, noiseFactor: noiseFactor)
      if fit.isConvincing {
        learnNoise(from: frame, against: keyframe, fit)
        return (fit, (start.inverse * fit.targetFromSource).orthonormalized)
      }
    }
    // The frame before is the most alike, so the search is made from there.
    let fit = frame.searched(for: previous, around: stride, noiseFactor: noiseFactor)
    guard let fit, fit.isTrackable else { return nil }
    learnNoise(from: frame, against: previous, fit)
    if previous !== keyframe { promote(previous) }
    return (fit, fit.targetFromSource)
  }

  private mutating func learnNoise(
    from frame: CoarseFrame, against other: CoarseFrame, _ fit: PairFit
  ) {
    guard let shown = frame.noiseFactor(against: other, by: fit.targetFromSource) else { return }
    noiseFactor += (shown - noiseFactor) / 8
  }

  private mutating func promote(_ frame: CoarseFrame) {
    segments[segments.count - 1].promoteLast(frame, guessedMeters: guessedMeters)
    keyframeCount += 1
    guessedMeters = 0
  }

  /// Halves the keyframes. If most segments are too short for that, the shorter half is given up.
  private mutating func makeRoom() {
    for index in segments.indices { segments[index].thin() }
    if segments.count > maxKeyframes / 4 {
      let finished = segments.indices.dropLast()
        .sorted { segments[$0].members.count > segments[$1].members.count }
      segments = (finished.prefix(finished.count / 2).sorted() + [segments.count - 1])
        .map { segments[$0] }
    }
    keyframeCount = segments.reduce(0) { $0 + $1.keyframes.count }
  }
}

extension PairFit {
  /// Good enough that no other pose need be tried.
  fileprivate var isConvincing: Bool {
    overlap > 0.3 && matchShare > 0.85 && conflictShare < 0.04 && (likeness ?? 1) > 0.7
  }

  /// Good enough for two frames in a row. Blur can spoil the photographs, but then the shapes must
  /// leave no doubt: any wall fits any other.
  fileprivate var isTrackable: Bool {
    isSound && overlap > 0.15 && (matchShare > 0.8 || photographsMatch)
      && (!photographsDiffer || (isPinned && matchShare > 0.85 && (likeness ?? 1) > 0.2))
  }

  /// How wrong `step` may be where this fit left it as guessed: by a share of the guess, and of
  /// how fast the camera tends to move.
  fileprivate func guessedMeters(in step: Pose, depthMeters: Float, paceMeters: Float) -> Float {
    guard !isPinned else { return 0 }
    let free = cost.covariance.combiningRows(Twist(step))
    let guess: Float = free.shift.length + free.turn.length * depthMeters
    return guess / 2 + max(step.translation.length, paceMeters) / 4 + 0.001
  }
}

extension CoarseFrame {
  /// The best sound fit to `target` from `guess`, from no motion, and from turns to every side.
  func searched(for target: CoarseFrame, around guess: Pose?, noiseFactor: Float) -> PairFit? {
    let turns: [Vector3] = [
      [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1],
    ]
    let likely = [guess, .identity].compactMap { $0 }
    let guesses = likely + turns.map { Pose(rotation: Matrix3(rotationVector: $0 * 0.17)) }
    let fits = Parallel.map(guesses.count) {
      aligned(
        to: target, guess: guesses[$0], reachMeters: target.center.z * 0.2, usesPhotographs: true,
        noiseFactor: noiseFactor)
    }
    // In a direction that is not measured, a turned guess would stay turned.
    let candidates = fits.prefix(likely.count) + fits.dropFirst(likely.count).filter(\.isPinned)
    return candidates.filter(\.isSound).reduce(nil) { best, fit in
      guard let best else { return fit }
      return fit.merit > best.merit + 0.05 ? fit : best
    }
  }
}
