import ScanloomCore

/// The frames that the options ask for, parted into those that can be used and those that cannot.
struct Selection {
  private static let assumedFramesPerSecond = 30.0

  private(set) var frames: [StoredFrame] = []
  private(set) var failures: [ScanloomError] = []

  init(_ contents: Contents, options: Recording.Options) throws {
    let count = contents.frames.count
    guard count > 0 else { throw ScanloomError("the recording has no frames") }
    let end = min(options.endFrame ?? count, count)
    guard options.firstFrame >= 0, options.firstFrame < end, options.frameStep > 0 else {
      throw ScanloomError(
        .invalidOption, "no frame is selected", remedy: "choose among frames 0 to \(count - 1)")
    }
    for position in stride(from: options.firstFrame, to: end, by: min(options.frameStep, count)) {
      switch contents.frames[position] {
      case .success(let frame): frames.append(frame)
      case .failure(let error): failures.append(error)
      }
    }
    if frames.isEmpty { throw failures[0].affectingEveryFrame }
    // A video is decoded in one pass, so rows that were sorted some other way are put back.
    if contents.video != nil { frames.sort { $0.number < $1.number } }
  }

  var hasPoses: Bool { frames.allSatisfy { $0.worldFromCamera != nil } }

  /// Frames whose time is stored, but is not a number.
  var timelessFrames: [Int] { frames.filter { $0.timeSeconds?.isFinite == false }.map(\.number) }

  var hasTimes: Bool { frames.contains { $0.timeSeconds?.isFinite == true } }

  /// A frame that has lost its time gets that of the one before. Without a pose, the camera
  /// stands upright at the origin and looks along −Z.
  var headers: [FrameHeader] {
    let hasTimes = hasTimes
    var time = frames.lazy.compactMap(\.timeSeconds).first(where: \.isFinite) ?? 0
    return frames.map { frame in
      if let stored = frame.timeSeconds, stored.isFinite { time = stored }
      return FrameHeader(
        number: frame.number,
        timeSeconds: hasTimes ? time : Double(frame.number) / Self.assumedFramesPerSecond,
        worldFromCamera: frame.worldFromCamera ?? Pose.identity.flippingCameraAxes,
        hasPhotograph: frame.photograph != nil)
    }
  }
}

extension ScanloomError {
  /// The first frame's error, when all the others failed too.
  var affectingEveryFrame: ScanloomError {
    ScanloomError(
      "no frame can be read, starting with this one: \(cause)", file: file, remedy: remedy)
  }
}
