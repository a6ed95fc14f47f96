import ScanloomCore

/// What the recorded poses say by themselves, before any image is read.
package struct RecordedPath {
  private let headers: [FrameHeader]

  /// Where a camera indoors is probably looking.
  private static let gaze = Vector3(0, 0, 1.5)

  package init(_ headers: [FrameHeader]) { self.headers = headers }

  func pose(at position: Int) -> Pose { headers[position].worldFromCamera.orthonormalized }

  /// Whether the step to `position` is one that no hand could have made between its neighbours.
  func lurches(into position: Int) -> Bool { lurch(into: position).severity > 1 }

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
    seconds(into: position) > 2.5 * (headers.indices.dropFirst().map(seconds).median ?? 0)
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
      let leaps = (place(position) - place(position - 1)).length > 0.12 * spacing
      if (lurches || leaps) && last < position - 1 { positions.append(position - 1) }
      // Some recorders photograph only every few frames; those are worth taking a little early.
      let isRarePhotograph = headers[position].hasPhotograph && !headers[position - 1].hasPhotograph
      let needed = isRarePhotograph ? spacing / 2 : spacing
      if lurches || motion >= needed || position == headers.count - 1 { positions.append(position) }
    }
    return positions
  }

  /// The frames on both sides of the few steps that are most likely to be jumps.
  func roughestSteps(maxCount: Int) -> [FramePair] {
    headers.indices.map { (position: $0, lurch: lurch(into: $0)) }
      .filter { $0.lurch.offset.length > 0.04 }.sorted { $0.lurch.severity > $1.lurch.severity }
      .prefix(maxCount).map { FramePair(earlier: $0.position - 1, later: $0.position) }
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
