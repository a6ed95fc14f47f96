import Scanloom

/// A recording's frames with the poses that another tracker reported for them.
struct DriftingFrames: FrameSource {
  private let frames: PosedFrames
  let metadata: SourceMetadata

  var headers: [FrameHeader] { frames.headers }

  init(_ recording: Recording, poses: [Pose]) {
    (frames, metadata) = (PosedFrames(recording, poses: poses), recording.metadata)
  }

  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    try frames.forEachFrame(at: positions, photographs: photographs, reporter: reporter, body)
  }
}
