import ScanloomCore

/// What the recorded poses say by themselves, before any image is read.
package struct RecordedPath {
  private let headers: [FrameHeader]
  /// The positions at which a recording follows another.
  private let recordingStarts: [Int]
  private let names: RecordingNames
  private var usualSeconds: Float = 0

  /// Where a camera indoors is probably looking.
  private static let gaze = Vector3(0, 0, 1.5)

  /// A phone that starts again is this near to the origin by the time it gives a pose.
  private static let originMeters: Float = 0.15
  /// A smaller turn between two frames, or a smaller motion over a pause, is no sign of a reset.
  private static let (swingRadians, breakMeters): (Float, Float) = (0.4, 0.5)

  package init(_ headers: [FrameHeader]) { self.init(headers, names: RecordingNames()) }

  init(_ headers: [FrameHeader], names: RecordingNames) {
    (self.headers, self.names) = (headers, names)
    let recordings = headers.map { names.recording(ofFrame: $0.number) }
    recordingStarts = headers.indices.dropFirst().filter { recordings[$0] != recordings[$0 - 1] }
    usualSeconds = headers.indices.dropFirst().map(seconds).median ?? 0
  }

  var count: Int { headers.count }

  func recording(at position: Int) -> Int { names.recording(ofFrame: headers[position].number) }

  func recordingStart(after earlier: Int, to later: Int) -> Int? {
    recordingStarts.first { earlier < $0 && $0 <= later }
  }

  /// The step between two frames at which tracking may have been reset, if there is one.
  func likeliestBreak(after earlier: Int, to later: Int) -> Int? {
    let between = earlier + 1...later
    return between.first(where: returnsToOrigin) ?? between.first(where: lurches)
      ?? between.first(where: pauses)
  }

  /// Whether the camera is suddenly back where a phone puts it when it starts.
  func returnsToOrigin(at position: Int) -> Bool {
    position > 0 && place(position).length < Self.originMeters
      && place(position - 1).length > 3 * Self.originMeters
      && (lurches(into: position) || pauses(before: position))
  }

  func pose(at position: Int) -> Pose { headers[position].worldFromCamera.orthonormalized }

  /// Whether the step to `position` is one that no hand could have made between its neighbours.
  func lurches(into position: Int) -> Bool {
    lurch(into: position).severity > 1 || swings(into: position)
  }

  /// Whether the camera turns far more in this step than in those on either side.
  private func swings(into position: Int) -> Bool {
    func turn(_ end: Int) -> Float {
      headers[end - 1].worldFromCamera.angleRadians(to: headers[end].worldFromCamera)
    }
    guard position > 0, headers.count > 4, turn(position) > Self.swingRadians,
      !pauses(before: position)
    else { return false }
    let (first, second) = neighbors(of: position)
    return turn(position) > Self.swingRadians + 3 * max(turn(first), turn(second))
  }

  /// How far, in the world, the frame lies from where the steps on either side would carry it, and
  /// that distance as a share of what is plausible.
  private func lurch(into position: Int) -> (offset: Vector3, severity: Float) {
    guard position > 0, headers.count > 4 else { return (.zero, 0) }
    let (first, second) = neighbors(of: position)
    let (before, after) = (velocity(into: first), velocity(into: second))
    let seconds = seconds(into: position)
    let expected: Vector3 = (before + after) / 2
    let offset: Vector3 = (velocity(into: position) - expected) * seconds
    let plausible: Float = 0.03 + 1.5 * seconds * seconds + (after - before).length * seconds
    return (offset, offset.length / plausible)
  }

  /// The steps before and after, or the two nearest at an end.
  private func neighbors(of position: Int) -> (Int, Int) {
    (position > 1 ? position - 1 : 3, position + 1 < headers.count ? position + 1 : position - 2)
  }

  /// Guesses at the true step to `position`: with its recorded turn, and with its neighbours' turn.
  func smoothSteps(into position: Int) -> [Pose] {
    func step(into end: Int) -> Pose { pose(at: end - 1).inverse * pose(at: end) }
    func paced(_ end: Int) -> Pose {
      let fraction = min(seconds(into: position) / seconds(into: end), 3)
      return Pose.identity.interpolated(to: step(into: end), fraction: fraction)
    }
    let offset = pose(at: position - 1).rotation.transposed * lurch(into: position).offset
    let (first, second) = neighbors(of: position)
    return [
      Pose(translation: -offset) * step(into: position),
      paced(first).interpolated(to: paced(second), fraction: 0.5),
    ]
  }

  /// Whether frames are missing before `position`.
  func pauses(before position: Int) -> Bool {
    seconds(into: position) > 2.5 * usualSeconds
  }

  func seconds(from earlier: Int, to later: Int) -> Float {
    (earlier + 1...later).reduce(0) { $0 + seconds(into: $1) }
  }

  private func seconds(into position: Int) -> Float {
    let seconds = Float(headers[position].timeSeconds - headers[position - 1].timeSeconds)
    return seconds > 1e-4 ? seconds : 0.1
  }

  private func velocity(into position: Int) -> Vector3 {
    (place(position) - place(position - 1)) / seconds(into: position)
  }

  private func place(_ position: Int) -> Vector3 { headers[position].worldFromCamera.translation }

  /// Positions of frames about 15 cm or 14° apart, and on both sides of every lurch. They are
  /// spread farther where there would be more than `maxCount`.
  package func keyframes(maxCount: Int) -> [Int] {
    var spacing: Float = 1
    while true {
      let positions = keyframes(spacing: spacing)
      if positions.count <= max(maxCount, 2) { return positions }
      spacing *= 1.3
    }
  }

  private func keyframes(spacing: Float) -> [Int] {
    var positions: [Int] = []
    for position in headers.indices {
      guard let last = positions.last else {
        positions.append(position)
        continue
      }
      let turn = headers[last].worldFromCamera.angleRadians(to: headers[position].worldFromCamera)
      let motion: Float = (place(position) - place(last)).length / 0.15 + turn / 0.25
      let lurch = lurch(into: position)
      let lurches = lurch.severity > 1 && lurch.offset.length > 0.03 * spacing
      let leaps =
        (place(position) - place(position - 1)).length > 0.12 * spacing
        || (spacing < 8 && swings(into: position))
      if (lurches || leaps) && last < position - 1 { positions.append(position - 1) }
      // Some recorders photograph only every few frames; those are worth taking a little early.
      let isRarePhotograph = headers[position].hasPhotograph && !headers[position - 1].hasPhotograph
      let needed = isRarePhotograph ? spacing / 2 : spacing
      if lurches || motion >= needed || position == headers.count - 1 { positions.append(position) }
    }
    return positions
  }

  /// The frames on both sides of the few steps that are most likely to be jumps or resets.
  func roughestSteps(maxCount: Int) -> [FramePair] {
    let lurches = headers.indices.map { (position: $0, lurch: lurch(into: $0)) }
      .filter { $0.lurch.offset.length > 0.04 }.sorted { $0.lurch.severity > $1.lurch.severity }
    let breaks = headers.indices.dropFirst().filter { pauses(before: $0) || swings(into: $0) }
      .map { (position: $0, meters: pose(at: $0 - 1).separation(from: pose(at: $0))) }
      .filter { $0.meters > Self.breakMeters }.sorted { $0.meters > $1.meters }
    return (lurches.prefix(maxCount).map(\.position) + breaks.prefix(maxCount).map(\.position))
      .map { FramePair(earlier: $0 - 1, later: $0) }
  }

  /// For `count` frames spread over the recording, a frame from long before or after that probably
  /// looks at the same things.
  func revisits(count: Int) -> [FramePair] {
    guard headers.count > 1 else { return [] }
    let anchors = Set((0..<count).map { (2 * $0 + 1) * headers.count / (2 * count) }).sorted()
    return anchors.compactMap { anchor in
      let own = headers[anchor].worldFromCamera
      var best: (position: Int, worth: Float) = (anchor, 0)
      for other in headers.indices where other != anchor {
        let pose = headers[other].worldFromCamera
        let turn = (pose.rotation.z - own.rotation.z).length
        let apart = (pose * Self.gaze - own * Self.gaze).length
        let shared: Float = 1 - apart / 1.8 - turn / 4
        let worth = shared * Float(abs(other - anchor))
        if worth > best.worth { best = (other, worth) }
      }
      guard best.position != anchor else { return nil }
      return FramePair(earlier: min(anchor, best.position), later: max(anchor, best.position))
    }
  }
}
