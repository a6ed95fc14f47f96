import ScanloomCore

extension Segment {
  /// The largest segment, together with every other that can be recognised in it.
  static func joining(_ segments: [Segment], noiseFactor: Float, reporter: Reporter) throws
    -> Segment?
  {
    var waiting = segments.sorted {
      ($0.keyframes.count, $0.members.count) > ($1.keyframes.count, $1.members.count)
    }
    guard !waiting.isEmpty else { return nil }
    var whole = waiting.removeFirst()
    // Each round looks only at what the round before added, nearest in time first.
    var fresh = whole.keyframes
    for _ in 0..<8 where !fresh.isEmpty && !waiting.isEmpty {
      let start = fresh[0].frame.position
      waiting.sort { abs($0.members[0].position - start) < abs($1.members[0].position - start) }
      let known = whole.keyframes.count
      var landmarks = fresh.map(Landmark.init)
      var unplaced: [Segment] = []
      for (index, segment) in waiting.enumerated() {
        try reporter.progress(.rejoin, index, of: waiting.count)
        guard let pose = segment.placement(among: landmarks, in: whole, noiseFactor: noiseFactor)
        else {
          unplaced.append(segment)
          continue
        }
        whole.append(segment, wholeFromSegment: pose)
        landmarks += whole.keyframes.suffix(segment.keyframes.count).map(Landmark.init)
      }
      (waiting, fresh) = (unplaced, Array(whole.keyframes[known...]))
    }
    return whole.inTimeOrder
  }

  private mutating func append(_ other: Segment, wholeFromSegment: Pose) {
    let offset = keyframes.count
    for var keyframe in other.keyframes {
      keyframe.pose = wholeFromSegment * keyframe.pose
      keyframes.append(keyframe)
    }
    // Nothing is known of the motion into either segment's start.
    for start in [0, offset] { keyframes[start].guessedMeters = 1 }
    for var member in other.members {
      member.keyframe += offset
      members.append(member)
    }
  }

  private var inTimeOrder: Segment {
    let order = keyframes.indices.sorted {
      keyframes[$0].frame.position < keyframes[$1].frame.position
    }
    let places = order.indices.sorted { order[$0] < order[$1] }
    var sorted = self
    sorted.keyframes = order.map { keyframes[$0] }
    for index in members.indices {
      sorted.members[index].keyframe = places[members[index].keyframe]
    }
    return sorted
  }

  /// Where this segment lies in `whole`, if one of its keyframes is recognised beyond doubt.
  private func placement(among landmarks: [Landmark], in whole: Segment, noiseFactor: Float)
    -> Pose?
  {
    for (own, known) in candidates(among: landmarks) {
      guard let fit = own.frame.searched(for: known.frame, around: nil, noiseFactor: noiseFactor),
        fit.isRecognition
      else { continue }
      let pose = known.pose * fit.targetFromSource * own.pose.inverse
      guard couldFollow(whole, by: pose) else { continue }
      // Without photographs, one corner or one stretch of corridor is much like another.
      let isBrief = abs(own.frame.position - known.frame.position) <= 10
      let needed = fit.photographsMatch || isBrief ? 1 : max(8, spreadKeyframes.count / 3)
      if support(for: pose, in: whole, noiseFactor: noiseFactor) >= needed { return pose }
    }
    return nil
  }

  /// Whether the camera could have crossed the breaks at both ends in the frames that they span.
  private func couldFollow(_ whole: Segment, by wholeFromSegment: Pose) -> Bool {
    [members[0], members[members.count - 1]].allSatisfy { end in
      func gap(_ other: Member) -> Int { abs(other.position - end.position) }
      guard let nearest = whole.members.min(by: { gap($0) < gap($1) }) else { return true }
      let distance =
        (wholeFromSegment * pose(of: end).translation - whole.pose(of: nearest).translation).length
      return distance < 1.5 + 0.2 * Float(gap(nearest))
    }
  }

  /// The pairs nearest in time at both ends, then the few that look most alike.
  private func candidates(among landmarks: [Landmark]) -> [(own: Keyframe, known: Keyframe)] {
    let ends = keyframes.count > 1 ? [keyframes[0], keyframes[keyframes.count - 1]] : keyframes
    let adjacent = ends.compactMap { own -> (own: Keyframe, known: Keyframe)? in
      func gap(_ other: Landmark) -> Int { abs(other.keyframe.frame.position - own.frame.position) }
      return landmarks.min { gap($0) < gap($1) }.map { (own, $0.keyframe) }
    }
    let alike = spreadKeyframes.compactMap { keyframe -> (Keyframe, Keyframe, Float)? in
      let own = Landmark(keyframe)
      return landmarks.map { (keyframe, $0.keyframe, own.difference(from: $0)) }.min { $0.2 < $1.2 }
    }
    return adjacent + alike.sorted { $0.2 < $1.2 }.prefix(8).map { ($0.0, $0.1) }
  }

  /// At most 64 keyframes, so that a long segment costs no more than a short one.
  private var spreadKeyframes: [Keyframe] {
    stride(from: 0, to: keyframes.count, by: keyframes.count / 64 + 1).map { keyframes[$0] }
  }

  /// How many keyframes fit `whole` under `pose`, less three for each that contradicts it.
  private func support(for pose: Pose, in whole: Segment, noiseFactor: Float) -> Int {
    let own = spreadKeyframes
    let frames = (whole.keyframes + own).map(\.frame)
    let poses = whole.keyframes.map(\.pose) + own.map { pose * $0.pose }
    let search = PairSearch(frames, poses: poses)
    return frames.indices.suffix(own.count).reduce(0) { support, later in
      guard
        let pair = search.bestPair(
          of: later, among: whole.keyframes.indices, reachMeters: { _ in 1 })
      else { return support }
      let fit = PairFit(
        frames[later], onto: frames[pair.earlier], by: pair.earlierFromLater(in: poses),
        MatchTolerance(reachMeters: 0.05 * frames[later].center.z, noiseFactor: noiseFactor))
      return support + (fit.isSound ? 1 : fit.conflictShare > 0.2 ? -3 : 0)
    }
  }
}

extension PairFit {
  /// Good enough for two frames with nothing known of the motion between them.
  var isRecognition: Bool {
    isPinned && overlap > 0.3 && matchShare > 0.8 && conflictShare < 0.05
      && (likeness == nil || photographsMatch)
  }
}

/// A keyframe with a tiny picture of its depth and brightness, to find others like it.
private struct Landmark {
  let keyframe: Segment.Keyframe
  /// Logarithms of depth and of relative brightness; NaN where there is none.
  private var samples: [SIMD2<Float>] = []

  init(_ keyframe: Segment.Keyframe) {
    self.keyframe = keyframe
    let (surface, image) = (keyframe.frame.surface, keyframe.frame.pyramid.last)
    for index in 0..<48 {
      let x = (2 * (index % 8) + 1) * surface.camera.width / 16
      let y = (2 * (index / 8) + 1) * surface.camera.height / 12
      let ray = surface.camera.unproject(x: Float(x), y: Float(y), depthMeters: 1)
      let depth = surface.patch(x: x, y: y)?.point.z ?? .nan
      samples.append(SIMD2(log(depth), log(16 + (image?.reading(of: ray)?.level ?? .nan))))
    }
    let exposure = samples.map(\.y).filter(\.isFinite).mean ?? 0
    for index in samples.indices { samples[index].y -= exposure }
  }

  func difference(from other: Landmark) -> Float {
    func capped(_ gap: Float) -> Float { abs(gap) < 0.4 ? abs(gap) : 0.4 }
    return zip(samples, other.samples).reduce(0) { sum, pair in
      sum + capped(pair.0.x - pair.1.x) + capped(pair.0.y - pair.1.y)
    }
  }
}
