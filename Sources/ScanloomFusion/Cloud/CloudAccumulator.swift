import ScanloomCore

/// Merges frames into one point for each voxel, averaging position, colour and normal.
///
/// Its memory follows the scene's area, not the number of frames. Use it from one thread at a time.
public final class CloudAccumulator {
  /// How far a cloud had grown; a new mark stands before its first point.
  package struct Mark {
    fileprivate var counts = [Int](repeating: 0, count: shardCount)

    package init() {}
  }

  /// Fixed, so that the points and their order do not depend on the number of threads.
  private static let shardCount = 64
  private static let maxPendingPixels = 16 * 256 * 192
  /// What a brick's key can hold.
  private static let reachVoxels: Float = 4_000_000

  package private(set) var voxelMeters: Float
  private let limits: DepthLimits
  private let maxMemoryBytes: Int
  private let surfaces = DepthSurfacePool()
  private var pending: [Frame] = []
  private var buffers: [FramePoints] = []
  private var shards = emptyShards()
  /// Holds the points instead of `shards` when the voxel size is zero.
  private var everyPoint = PointCloud()
  private var hasColor = false

  /// Makes an empty cloud. A voxel size of zero keeps every point.
  public convenience init(voxelMeters: Float = 0.01, limits: DepthLimits = DepthLimits()) throws {
    try self.init(voxelMeters: voxelMeters, limits: limits, maxMemoryBytes: nil)
  }

  package init(voxelMeters: Float, limits: DepthLimits, maxMemoryBytes: Int?) throws {
    guard Self.accepts(voxelMeters: voxelMeters) else {
      throw ScanloomError(
        .invalidOption, "a voxel size of \(voxelMeters) m cannot be used",
        remedy: "give it in metres, from 0.0001 to 10, or 0 to keep every point")
    }
    self.voxelMeters = voxelMeters
    self.limits = limits
    self.maxMemoryBytes = maxMemoryBytes ?? MemoryBudget(maxBytes: nil).limitBytes
  }

  /// Each with storage of its own, since different threads fill them.
  private static func emptyShards() -> [VoxelShard] { (0..<shardCount).map { _ in VoxelShard() } }

  package static func accepts(voxelMeters: Float) -> Bool {
    voxelMeters == 0 || (0.0001...10).contains(voxelMeters)
  }

  /// The number of points, not counting frames that wait for a full batch.
  package var count: Int { shards.reduce(everyPoint.count) { $0 + $1.count } }

  /// Adds a frame. The work is done a batch at a time, so most calls return at once.
  ///
  /// A frame whose parts do not fit together throws, and leaves the cloud as it was.
  public func add(_ frame: Frame) throws {
    guard !isFull else {
      throw ScanloomError(
        .outOfMemory,
        "the cloud does not fit in \(maxMemoryBytes >> 20) MB at a voxel size of \(voxelMeters) m",
        remedy: "choose a larger voxel size")
    }
    pending.append(try frame.readyForFusion())
    hasColor = hasColor || frame.color != nil
    if pending.count * frame.depthMeters.pixels.count >= Self.maxPendingPixels { mergePending() }
  }

  /// The points so far, with normals that face the cameras, and with colours if any frame had a
  /// photograph.
  public func cloud() -> PointCloud {
    mergePending()
    var cloud = voxelMeters == 0 ? everyPoint : means(since: Mark())
    if !hasColor { cloud.colors = [] }
    return cloud
  }

  /// `cloud`, after giving the system back what merging no longer needs.
  package func finishedCloud() -> PointCloud {
    mergePending()
    buffers = []
    SystemMemory.returnFreedPages()
    return cloud()
  }

  /// The points of the voxels first seen after `mark`, which moves to the present. They always
  /// have colours.
  package func points(since mark: inout Mark) -> PointCloud {
    mergePending()
    defer { mark.counts = shards.map(\.count) }
    return means(since: mark)
  }

  /// Doubles the voxel size, as if the frames so far had been added at that size. Earlier marks
  /// lose their meaning.
  package func coarsen() {
    mergePending()
    var coarse = Self.emptyShards()
    while let fine = shards.popLast() { fine.merge(intoCoarser: &coarse, shardOf: Self.shard) }
    shards = coarse
    voxelMeters *= 2
  }

  /// The memory that the voxels hold, and that the finished cloud will.
  package var byteCount: Int { count * VoxelShard.bytesPerVoxel }

  package var isFull: Bool { byteCount >= maxMemoryBytes }

  package func mergePending() {
    guard !pending.isEmpty else { return }
    let frames = pending
    pending = []
    let capacity = frames.map(FramePoints.capacity).max() ?? 0
    buffers.removeAll { $0.positions.count < capacity }
    while buffers.count < frames.count { buffers.append(FramePoints(capacity: capacity)) }
    let buffers = buffers.prefix(frames.count)
    let runs = Parallel.map(frames.count) { index in
      surfaces.withSurface(for: frames[index]) {
        buffers[index].load(frames[index], limits: limits, surface: $0)
      }
      return voxelMeters == 0 ? [] : runsByShard(buffers[index])
    }
    guard voxelMeters > 0 else { return buffers.forEach(keepEveryPoint) }
    let perMeter = 1 / voxelMeters
    shards.withUnsafeMutableBufferPointer { buffer in
      let shards = buffer
      Parallel.forEach(Self.shardCount) { index in
        // Moved out, so that threads do not write to the same cache lines.
        var shard = shards.moveElement(from: index)
        for (points, runs) in zip(buffers, runs) {
          shard.add(points, runs: runs[index], voxelsPerMeter: perMeter)
        }
        shards.initializeElement(at: index, to: shard)
      }
    }
  }

  private func runsByShard(_ points: FramePoints) -> [[PointRun]] {
    var runs = [[PointRun]](repeating: [], count: Self.shardCount)
    var (current, start) = (-1, 0)
    let perMeter = 1 / voxelMeters
    func endRun(at end: Int) {
      if current >= 0 { runs[current].append(PointRun(start: Int32(start), end: Int32(end))) }
    }
    points.forEach(in: 0..<points.count) { index, point in
      let position = point.position * perMeter
      let isInReach = position.lengthSquared < Self.reachVoxels * Self.reachVoxels
      let shard = isInReach ? Self.shard(of: position.voxelAndOffset.voxel) : -1
      guard shard != current else { return }
      endRun(at: index)
      (current, start) = (shard, index)
    }
    endRun(at: points.count)
    return runs
  }

  /// Space is dealt to the shards in cubes of 32 voxels, which keeps the runs long.
  @inline(__always) private static func shard(of voxel: GridCell) -> Int {
    let cube = voxel &>> 5
    return Int(cube.x &+ 9 &* cube.y &+ 23 &* cube.z) & (shardCount - 1)
  }

  private func keepEveryPoint(of points: FramePoints) {
    points.forEach(in: 0..<points.count) { _, point in
      everyPoint.positions.append(point.position)
      everyPoint.normals.append(point.normal)
      everyPoint.colors.append(point.color.a == 0 ? .neutral : point.color)
    }
  }

  private func means(since mark: Mark) -> PointCloud {
    let (shards, voxelMeters) = (shards, voxelMeters)
    var starts = [0]
    for (index, shard) in shards.enumerated() {
      starts.append(starts[index] + shard.count - mark.counts[index])
    }
    let count = starts[shards.count]
    var cloud = PointCloud()
    cloud.positions = Array(count: count) { positions in
      cloud.normals = Array(count: count) { normals in
        cloud.colors = Array(count: count) { colors in
          Parallel.forEach(shards.count) { index in
            var next = starts[index]
            shards[index].forEachMean(skippingOldest: mark.counts[index]) { mean in
              positions[next] = mean.position * voxelMeters
              (normals[next], colors[next]) = (mean.normal, mean.color)
              next += 1
            }
          }
        }
      }
    }
    return cloud
  }
}
