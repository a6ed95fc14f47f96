import ScanloomCore

/// Where a scan stands.
public struct ScanStatus: Sendable, Equatable {
  /// The stages of a session.
  @frozen public enum State: Sendable, CaseIterable {
    case idle, running, paused, finished
  }

  /// What became of the frames that were submitted while running.
  public struct Frames: Sendable, Equatable {
    /// All of them.
    public var submitted = 0
    /// Those that were accepted for fusing.
    public var keyframes = 0
    /// The keyframes that are in the model by now.
    public var fused = 0
    /// Those that would have been keyframes, had the session not been behind.
    public var dropped = 0
    /// Those that came while tracking was lost.
    public var untracked = 0
    /// Those that gave an error.
    public var rejected = 0
  }

  /// The session's stage.
  public var state = State.idle
  /// What the person scanning should change now, if anything.
  public var advice: ScanAdvice?
  /// What became of the frames.
  public var frames = Frames()
  /// The points in the cloud.
  public var pointCount = 0
  /// The photographs kept for texturing.
  public var photographCount = 0
  /// The voxel sizes in use, which the memory budget may have raised.
  public var voxelMeters, cloudVoxelMeters: Float
  /// What counts against the memory budget.
  public var memoryBytes = 0
  /// Everything that the session has had to do or give up in this scan, oldest first.
  public var notices: [ScanNotice] = []
  /// What slows the session down: an unoptimised build, or a GPU that it had to give up.
  public var warnings: [ScanWarning] = []
  /// The GPU that fuses the frames, or nil for the CPU.
  public var gpuName: String?

  /// The status of a scan that has not started.
  public init(options: ScanOptions = ScanOptions()) {
    (voxelMeters, cloudVoxelMeters) = (options.voxelMeters, options.cloudVoxelMeters)
  }

  mutating func note(_ notice: ScanNotice) {
    if notices.count < 100, !notices.contains(notice) { notices.append(notice) }
  }
}

/// What the person scanning should change, most urgent first.
public enum ScanAdvice: Sendable, CaseIterable, CustomStringConvertible {
  /// The device does not know where it is, so nothing is being added.
  case trackingLost
  /// Photographs blur at this speed.
  case movingTooFast
  /// Most of the view is beyond the depth limit.
  case tooFar
  /// Most of the view is nearer than LiDAR measures well.
  case tooClose

  /// A sentence to show.
  public var description: String {
    switch self {
    case .trackingLost: "Tracking is lost. Point at something you have already scanned."
    case .movingTooFast: "Move more slowly."
    case .tooFar: "Move closer."
    case .tooClose: "Move further away."
    }
  }
}

/// Something that a session did, or gave up, in order to carry on.
public enum ScanNotice: Sendable, Equatable, CustomStringConvertible {
  /// To save memory, the mesh now has voxels of this size.
  case coarsenedMesh(voxelMeters: Float)
  /// To save memory, the cloud now has voxels of this size.
  case thinnedCloud(voxelMeters: Float)
  /// To save memory, no more than this many photographs are kept.
  case thinnedPhotographs(count: Int)
  /// The recording ends here, as when the disk is full. The scan goes on.
  case recordingStopped(ScanloomError)
  /// A frame or photograph was lost after it had been accepted.
  case failed(ScanloomError)

  /// A lower-case phrase to show.
  public var description: String {
    switch self {
    case .coarsenedMesh(let meters):
      "to save memory, the mesh now has \((meters * 1000).fixed(0)) mm voxels"
    case .thinnedCloud(let meters):
      "to save memory, the cloud now has a point every \((meters * 1000).fixed(0)) mm"
    case .thinnedPhotographs(let count):
      "to save memory, the scan now keeps at most \(count.counting("photograph"))"
    case .recordingStopped(let error): "the recording has stopped: \(error)"
    case .failed(let error): "a frame was lost: \(error)"
    }
  }
}

extension ScanWarning.Kind {
  /// The engine was built without optimisation, and cannot keep up with a camera.
  public static let unoptimized = Self(rawValue: "unoptimized")
  /// The GPU is missing, wrong or has failed, so the CPU does its work.
  public static let gpuUnused = Self(rawValue: "gpuUnused")
}

extension ScanWarning {
  static let unoptimizedEngine = ScanWarning(
    .unoptimized,
    "the engine is not optimised, so most frames will be dropped; build for release, or with "
      + "SCANLOOM_OPTIMIZE=1")

  package init(gpuFault error: any Error) {
    self.init(.gpuUnused, "\(ScanloomError(error).cause), so the CPU is used")
  }
}

extension ScanloomError {
  package init(_ error: any Error) { self = error as? ScanloomError ?? ScanloomError("\(error)") }
}
