import ScanloomCore

/// How a source's frames become a point cloud.
public struct CloudOptions: Sendable, Equatable {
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
}

/// How a source's frames become a mesh.
public struct FusionOptions: Sendable, Equatable {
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
}

/// What became of a source's frames.
package struct FrameCounts: Sendable, Equatable {
  /// Frames that were merged or fused.
  package var used = 0
  /// Frames that were wanted but could not be read.
  package var skipped = 0

  package init() {}
}

extension FrameSource {
  /// The frames' points merged into one cloud, with normals, and colours where there are
  /// photographs. Throws if there is not a single point.
  public func pointCloud(
    _ options: CloudOptions = CloudOptions(), reporter: Reporter = Reporter()
  ) throws -> PointCloud {
    try MemoryBudget(options).check(self)
    return try countedPointCloud(options, reporter: reporter).cloud
  }

  /// The frames fused on the CPU into one mesh, with normals, and vertex colours where there are
  /// photographs. Throws if there is no surface.
  public func fusedMesh(
    _ options: FusionOptions = FusionOptions(), reporter: Reporter = Reporter()
  ) throws -> Mesh {
    try MemoryBudget(options).check(self)
    return try countedMesh(options, backend: CPUBackend(), reporter: reporter).mesh
  }

  package func countedPointCloud(
    _ options: CloudOptions, reporter: Reporter
  ) throws -> (cloud: PointCloud, frames: FrameCounts) {
    let budget = MemoryBudget(options)
    let accumulator = try CloudAccumulator(
      voxelMeters: options.voxelMeters, limits: options.limits, maxMemoryBytes: budget.storageBytes)
    let counts: FrameCounts
    do {
      counts = try feed(
        options.keyframes, photographs: .depth, limits: options.limits, stage: .accumulate,
        reporter: reporter, to: accumulator.add)
    } catch is ScanloomError where accumulator.isFull {
      throw try budget.refusal(for: self)
    }
    return (reporter.timing(.accumulate, accumulator.finishedCloud), counts)
  }

  package func countedMesh(
    _ options: FusionOptions, backend: any FusionBackend, reporter: Reporter
  ) throws -> (mesh: Mesh, frames: FrameCounts) {
    let budget = MemoryBudget(options)
    let volume = TSDFVolume(
      model: try FusionModel(voxelMeters: options.voxelMeters, limits: options.limits),
      backend: backend, maxMemoryBytes: budget.storageBytes)
    let counts: FrameCounts
    do {
      counts = try feed(
        options.keyframes, photographs: options.usesColor ? .depth : .omitted,
        limits: options.limits, stage: .integrate, reporter: reporter, to: volume.integrate)
      try reporter.timing(.integrate, volume.finishIntegrating)
    } catch is ScanloomError where volume.isFull {
      throw try budget.refusal(for: self)
    }
    try reporter.progress(.extract, 0, of: 1)
    let mesh = try reporter.timing(.extract, volume.mesh)
    guard !mesh.triangles.isEmpty else {
      throw ScanloomError(
        "the depth readings form no surface at a voxel size of \(options.voxelMeters) m",
        remedy: "try a smaller voxel size, or allow lower confidence or greater depth")
    }
    return (mesh, counts)
  }

  /// Hands the keyframes to `consume`.
  private func feed(
    _ keyframes: KeyframeSpacing, photographs: PhotographSize, limits: DepthLimits, stage: Stage,
    reporter: Reporter, to consume: (Frame) throws -> Void
  ) throws -> FrameCounts {
    let positions = keyframes.positions(in: headers)
    var (counts, range) = (FrameCounts(), DepthRange(limits: limits))
    try reporter.progress(stage, 0, of: positions.count)
    // An unreadable keyframe's place goes to a frame before the next one, which shows the same.
    var gaps = zip(positions, positions.dropFirst() + [headers.count]).map { $0..<$1 }
    var leap = 1
    while !gaps.isEmpty {
      var read = Set<Int>()
      let tried = gaps.map(\.lowerBound)
      try forEachFrame(at: tried, photographs: photographs, reporter: reporter) { position, frame in
        read.insert(position)
        range.include(frame)
        try reporter.timing(stage) { try consume(frame) }
        counts.used += 1
        try reporter.progress(stage, counts.used, of: positions.count)
      }
      counts.skipped += tried.count - read.count
      gaps = gaps.filter { !read.contains($0.lowerBound) && $0.count > leap }
        .map { $0.dropFirst(leap) }
      leap *= 2
    }
    guard counts.used > 0 else {
      throw ScanloomError(
        positions.isEmpty ? "there are no frames" : "none of the frames can be read",
        remedy: positions.isEmpty ? nil : "see the warnings, and export the recording again")
    }
    try range.requireTrustedReading()
    return counts
  }
}
