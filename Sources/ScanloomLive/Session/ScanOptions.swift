import ScanloomCore
import ScanloomFusion

/// How a live scan is made. The defaults suit a room.
public struct ScanOptions: Sendable, Equatable, Codable {
  /// The mesh's finest detail, from 0.002 to 1. The memory budget may double it.
  public var voxelMeters: Float = 0.02
  /// The distance between the cloud's points, from 0.001 to 1. The memory budget may double it.
  public var cloudVoxelMeters: Float = 0.02
  /// Which depth readings to use.
  public var limits = DepthLimits()
  /// Which frames to use.
  public var keyframes = KeyframeSpacing()
  /// Whether to smooth depth over time, for sensors that do not.
  public var smoothsDepth = false
  /// Keeps all that was measured: flying pixels, ghosts, glimpses and crumbs.
  public var keepsEverything = false
  /// How often the cloud and mesh are published, by the frames' clock; from 0.1 to 120.
  public var updatesPerSecond = 6.0
  /// The most photographs to keep for texturing.
  public var maxPhotographs = 250
  /// What the volume, the cloud and the photographs may hold together; at least 1 MB.
  public var memoryBudgetBytes = 320 << 20

  /// The defaults.
  public init() {}

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&voxelMeters, .voxelMeters)
    try saved.update(&cloudVoxelMeters, .cloudVoxelMeters)
    try saved.update(&limits, .limits)
    try saved.update(&keyframes, .keyframes)
    try saved.update(&smoothsDepth, .smoothsDepth)
    try saved.update(&keepsEverything, .keepsEverything)
    try saved.update(&updatesPerSecond, .updatesPerSecond)
    try saved.update(&maxPhotographs, .maxPhotographs)
    try saved.update(&memoryBudgetBytes, .memoryBudgetBytes)
  }

  func validate() throws {
    func require(_ holds: Bool, _ name: String, _ value: Any, _ allowed: String) throws {
      guard !holds else { return }
      throw ScanloomError(
        .invalidOption, "\(name) cannot be \(value)", remedy: "it must be \(allowed)")
    }
    try require((0.002...1).contains(voxelMeters), "the voxel size", voxelMeters, "0.002 to 1 m")
    try require(
      (0.001...1).contains(cloudVoxelMeters), "the cloud's voxel size", cloudVoxelMeters,
      "0.001 to 1 m")
    try require(limits.maxDepthMeters > 0, "the depth limit", limits.maxDepthMeters, "above 0 m")
    try require(
      (0.1...120).contains(updatesPerSecond), "the update rate", updatesPerSecond,
      "0.1 to 120 a second")
    try require(maxPhotographs >= 0, "the number of photographs", maxPhotographs, "0 or more")
    try require(
      memoryBudgetBytes >= 1 << 20, "the memory budget", "\(memoryBudgetBytes) bytes",
      "at least 1 MB")
  }
}

/// Where a session saves its keyframes as it scans.
public protocol FrameSink: Sendable {
  /// Called off the camera's thread, one frame at a time and in order. An error ends the recording,
  /// but not the scan.
  func append(_ frame: Frame) throws
}
