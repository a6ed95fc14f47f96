import ScanloomCore

/// How poses are refined or tracked.
public struct PoseOptions: Sendable, Equatable, Codable {
  /// When to look for loops and correct the poses.
  public enum Refinement: Sendable, Equatable, Codable {
    /// If the frames jump, or disagree by 1 cm or more. Tracked poses are always refined.
    case automatic
    /// Whenever that makes the frames agree better.
    case always
    /// Use the poses as recorded, or as tracked from frame to frame.
    case never
  }

  /// When to refine.
  public var refinement: Refinement
  /// Which depth readings to believe.
  public var limits: DepthLimits
  /// The world's up direction. Refinement keeps each camera's recorded tilt to it, so make it nil
  /// unless the poses know gravity, as ARKit's do. Tracking turns the scene upright to it.
  public var up: Vector3?
  /// Whether to compare photographs as well as depth. They fix the motion along flat surfaces.
  public var usesPhotographs = true

  var photographs: PhotographSize { usesPhotographs ? .longSideAtLeast(160) : .omitted }

  /// By default poses are refined when they need it, and +Y stays up.
  public init(
    refinement: Refinement = .automatic, limits: DepthLimits = DepthLimits(),
    up: Vector3? = Vector3(0, 1, 0)
  ) {
    (self.refinement, self.limits, self.up) = (refinement, limits, up)
  }

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&refinement, .refinement)
    try saved.update(&limits, .limits)
    // Nil is saved by leaving it out.
    up = try saved.decodeIfPresent(Vector3.self, forKey: .up)
    try saved.update(&usesPhotographs, .usesPhotographs)
  }
}

/// Another source's frames with refined or tracked poses. Frames without a pose are left out.
public struct PosedFrames: FrameSource {
  /// Enough frames to correct on every core.
  private static let batchPixels = 16 * 256 * 192

  /// One header for each frame that has a pose.
  public let headers: [FrameHeader]
  /// What was done to the poses.
  public let report: PoseReport

  private let base: any FrameSource
  private var depthCorrection: DepthCorrection?
  /// For each header, the position by which `depthCorrection` knows it.
  private var correctedPositions: [Int] = []
  /// For each header, its position in the other source.
  package let basePositions: [Int]

  /// The other source's, except that there are poses, and the pipeline leaves them as they are.
  public var metadata: SourceMetadata {
    var metadata = base.metadata
    (metadata.hasPoses, metadata.arePosesFinal) = (true, true)
    return metadata
  }

  init(_ base: some FrameSource, poses: [Pose?], report: PoseReport) {
    (self.base, self.report) = (base, report)
    basePositions = poses.indices.filter { poses[$0] != nil }
    headers = zip(base.headers, poses).compactMap { header, pose in
      var header = header
      guard let pose else { return nil }
      header.worldFromCamera = pose
      return header
    }
  }

  /// The same frames as seen by a tracker that reported `poses`, one for each header.
  package init(_ base: some FrameSource, poses: [Pose], report: PoseReport? = nil) {
    self.init(
      base, poses: poses.map { Optional($0) }, report: report ?? PoseReport(outcome: .unchecked))
  }

  init(_ base: some FrameSource, outcome: PoseReport.Outcome) {
    self.init(
      base, poses: base.headers.map(\.worldFromCamera), report: PoseReport(outcome: outcome))
  }

  /// The other source's frames with new poses, one for each of these headers.
  func replacing(_ poses: [Pose?], report: PoseReport, depthCorrection: DepthCorrection? = nil)
    -> PosedFrames
  {
    var all = [Pose?](repeating: nil, count: base.headers.count)
    for (position, pose) in zip(basePositions, poses) { all[position] = pose }
    var frames = PosedFrames(base, poses: all, report: report)
    frames.depthCorrection = depthCorrection
    frames.correctedPositions = poses.indices.filter { poses[$0] != nil }
    return frames
  }

  /// Reads the other source's frames and gives each its new pose, and its corrected depth if
  /// `report` has `disagreementWithDepthCorrectedMeters`.
  public func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    var (wanted, batch) = (positions[...], FrameProbe.Batch())
    func flush() throws {
      let frames = Parallel.map(batch.count) { [batch] index in
        var (position, frame) = batch[index]
        depthCorrection?.apply(to: &frame, at: correctedPositions[position])
        return frame
      }
      for ((position, _), frame) in zip(batch, frames) { try body(position, frame) }
      batch.removeAll()
    }
    try base.forEachFrame(
      at: positions.map { basePositions[$0] }, photographs: photographs, reporter: reporter
    ) { basePosition, frame in
      wanted = wanted.drop { basePositions[$0] < basePosition }
      guard let position = wanted.first else { return }
      var frame = frame
      frame.worldFromCamera = headers[position].worldFromCamera
      batch.append((position, frame))
      let pixels = max(frame.depthMeters.pixels.count, frame.color?.pixels.count ?? 0)
      if depthCorrection == nil || batch.count * pixels >= Self.batchPixels { try flush() }
    }
    try flush()
  }
}
