import ScanloomCore

/// How a source's frames become a point cloud.
public struct CloudOptions: Sendable, Equatable, Codable {
  /// Points in the same voxel of this size are averaged into one. Zero keeps every point.
  public var voxelMeters: Float
  /// Which depth readings to use.
  public var limits: DepthLimits
  /// Which frames to use.
  public var keyframes: KeyframeSpacing
  /// The call throws rather than grow beyond this. By default, most of the machine's memory.
  public var maxMemoryBytes: Int?

  /// Makes options; the defaults suit a room.
  public init(
    voxelMeters: Float = 0.01, limits: DepthLimits = DepthLimits(),
    keyframes: KeyframeSpacing = KeyframeSpacing(), maxMemoryBytes: Int? = nil
  ) {
    (self.voxelMeters, self.limits, self.keyframes) = (voxelMeters, limits, keyframes)
    self.maxMemoryBytes = maxMemoryBytes
  }

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&voxelMeters, .voxelMeters)
    try saved.update(&limits, .limits)
    try saved.update(&keyframes, .keyframes)
    try saved.update(&maxMemoryBytes, .maxMemoryBytes)
  }
}

/// How a source's frames become a mesh.
public struct FusionOptions: Sendable, Equatable, Codable {
  /// The size of the volume's voxels, and so of the finest detail.
  public var voxelMeters: Float
  /// Which depth readings to use.
  public var limits: DepthLimits
  /// Which frames to use.
  public var keyframes: KeyframeSpacing
  /// Whether to read the photographs and colour the vertices.
  public var usesColor: Bool
  /// The call throws rather than grow beyond this. By default, most of the machine's memory.
  public var maxMemoryBytes: Int?

  /// Makes options; the defaults suit a room.
  public init(
    voxelMeters: Float = 0.02, limits: DepthLimits = DepthLimits(),
    keyframes: KeyframeSpacing = KeyframeSpacing(), usesColor: Bool = true,
    maxMemoryBytes: Int? = nil
  ) {
    (self.voxelMeters, self.limits, self.keyframes) = (voxelMeters, limits, keyframes)
    (self.usesColor, self.maxMemoryBytes) = (usesColor, maxMemoryBytes)
  }

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&voxelMeters, .voxelMeters)
    try saved.update(&limits, .limits)
    try saved.update(&keyframes, .keyframes)
    try saved.update(&usesColor, .usesColor)
    try saved.update(&maxMemoryBytes, .maxMemoryBytes)
  }
}
