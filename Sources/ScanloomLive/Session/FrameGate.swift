import ScanloomCore
import ScanloomFusion

/// Decides, on the camera's thread, what to do with each frame of one scan.
struct FrameGate {
  /// A recording has a photograph this often, as 3D Scanner App's do, besides those for texturing.
  private static let recordedPhotographSeconds = 0.2

  let work: ScanWork
  private var selector: KeyframeSelector
  private var advisor: Advisor
  private var lastSeconds = -Double.infinity
  private var lastPhotographSeconds = -Double.infinity
  private var nextUpdateSeconds = -Double.infinity

  init(_ work: ScanWork) {
    self.work = work
    selector = KeyframeSelector(spacing: work.options.keyframes)
    advisor = Advisor(limits: work.options.limits)
  }

  func require(_ states: [ScanStatus.State], to action: String) throws {
    let state = work.status.state
    guard !states.contains(state) else { return }
    switch state {
    case .idle:
      throw ScanloomError(
        .wrongState, "cannot \(action): the scan has not started", remedy: "call start first")
    case .finished:
      throw ScanloomError(
        .wrongState, "cannot \(action): the scan has finished", remedy: "call reset first")
    case .running, .paused:
      throw ScanloomError(.wrongState, "cannot \(action): the scan is already \(state)")
    }
  }

  mutating func admit(
    _ glance: () throws -> FrameGlance,
    copy: (_ number: Int, PhotographSize) throws -> CopiedFrame
  ) throws -> ScanSession.Receipt {
    try require([.running, .paused], to: "take a frame")
    guard work.status.state == .running else { return .skipped }
    work.changeStatus { $0.frames.submitted += 1 }
    do {
      let frame = try glance()
      try checkTime(frame.timeSeconds, follows: lastSeconds)
      guard frame.tracking == .lost || frame.worldFromCamera.isUsable else {
        throw ScanloomError.unusablePose
      }
      lastSeconds = frame.timeSeconds
      let advice = advisor.advice(after: frame)
      work.changeStatus { $0.advice = advice }
      defer { publishIfDue() }
      return try take(frame, copy: copy)
    } catch {
      work.changeStatus { $0.frames.rejected += 1 }
      throw error
    }
  }

  private mutating func take(
    _ frame: FrameGlance, copy: (_ number: Int, PhotographSize) throws -> CopiedFrame
  ) throws -> ScanSession.Receipt {
    guard frame.tracking == .normal else {
      work.changeStatus { $0.frames.untracked += 1 }
      return .skipped
    }
    // A dropped frame must leave the selector alone, so that the next frame stands in for it.
    var advanced = selector
    guard advanced.takes(frame.worldFromCamera, hasPhotograph: frame.hasPhotograph) else {
      return .skipped
    }
    guard work.hasRoomForFrame else {
      work.changeStatus { $0.frames.dropped += 1 }
      return .dropped
    }
    let number = work.status.frames.keyframes
    let use = photographUse(of: frame, number: number)
    work.add(try copy(number, use == .colorOnly ? .depth : .full), photograph: use)
    selector = advanced
    if use != .colorOnly { lastPhotographSeconds = frame.timeSeconds }
    return .accepted
  }

  private func photographUse(of frame: FrameGlance, number: Int) -> PhotographUse {
    guard frame.hasPhotograph, work.hasRoomForPhotograph else { return .colorOnly }
    if work.album.reserve(number, at: frame.worldFromCamera, relativeSpeed: advisor.relativeSpeed) {
      return .texture
    }
    let isDue = frame.timeSeconds - lastPhotographSeconds >= Self.recordedPhotographSeconds
    return isDue && work.isRecording ? .recording : .colorOnly
  }

  /// The frames' own clock paces the updates, so the result does not depend on the machine's.
  private mutating func publishIfDue() {
    guard lastSeconds >= nextUpdateSeconds, work.hasRoomForUpdate else { return }
    let interval = 1 / work.options.updatesPerSecond
    nextUpdateSeconds = max(nextUpdateSeconds + interval, lastSeconds + interval / 2)
    work.publish()
  }
}
