import ScanloomCore

/// Running sums for a share of a cloud's voxels, which one thread updates at a time.
///
/// Voxels are found through bricks of 4×4×4, since neighbouring pixels mostly fall in the same one.
struct VoxelShard {
  private struct Sums {
    /// From the voxel's least corner, in voxels; then the number of points.
    var offset = SIMD4<Float>.zero
    /// Red, green and blue; then 255 for each photographed point.
    var color = SIMD4<Float>.zero
    var normal = Vector3.zero

    @inline(__always) mutating func add(_ point: SeenPoint, offset pointOffset: Vector3) {
      // Further points would be lost in a 32-bit sum's rounding.
      guard offset.w < 65536 else { return }
      offset += SIMD4(pointOffset, 1)
      color += SIMD4(point.color.levels, Float(point.color.a))
      // The two sides of a sheet thinner than a voxel would cancel, so the first one seen wins.
      let agreement = normal.dot(point.normal)
      if agreement >= 0 || 4 * agreement * agreement < normal.lengthSquared {
        normal += point.normal
      }
    }
  }

  private static let voxelsPerBrick = 64

  private var bricks = KeyIndex()
  /// For each voxel of each brick, its place in `sums`, or -1.
  private var places: [Int32] = []
  private var sums: [Sums] = []

  var count: Int { sums.count }

  /// A voxel's sums, its share of the index, and its point in the finished cloud.
  static let bytesPerVoxel = MemoryLayout<Sums>.stride + 16 + 36

  /// Adds the points of one frame's `runs`.
  mutating func add(_ points: FramePoints, runs: [PointRun], voxelsPerMeter: Float) {
    // Looking every voxel up first lets the second pass wait for many cache misses at once.
    let found = points.places.base
    for run in runs {
      points.forEach(in: run.records) { index, point in
        found[index] = place(of: (point.position * voxelsPerMeter).voxelAndOffset.voxel)
      }
    }
    sums.withUnsafeMutableBufferPointer { sums in
      for run in runs {
        points.forEach(in: run.records) { index, point in
          let offset = (point.position * voxelsPerMeter).voxelAndOffset.offset
          sums[Int(found[index])].add(point, offset: offset)
        }
      }
    }
  }

  @inline(__always) private mutating func place(of voxel: GridCell) -> Int32 {
    let brick = bricks.insert((voxel &>> 2).gridKey)
    if places.count == brick &* Self.voxelsPerBrick {
      places.append(contentsOf: repeatElement(-1, count: Self.voxelsPerBrick))
    }
    let within = voxel & 3
    let entry = brick &* Self.voxelsPerBrick &+ Int(within.x | within.y << 2 | within.z << 4)
    if places[entry] < 0 {
      places[entry] = Int32(sums.count)
      sums.append(Sums())
    }
    return places[entry]
  }

  /// Adds every voxel's sums to the voxel of twice the size that holds it.
  func merge(intoCoarser shards: inout [VoxelShard], shardOf: (GridCell) -> Int) {
    forEachVoxel(skippingOldest: 0) { voxel, sum in
      var halved = sum
      let corner: Vector3 = (voxel & 1).asVector * sum.offset.w
      halved.offset = (sum.offset + SIMD4(corner, sum.offset.w)) / 2
      shards[shardOf(voxel &>> 1)].add(halved, voxel: voxel &>> 1)
    }
  }

  private mutating func add(_ other: Sums, voxel: GridCell) {
    let place = Int(place(of: voxel))
    sums[place].offset += other.offset
    sums[place].color += other.color
    if sums[place].normal.dot(other.normal) >= 0 { sums[place].normal += other.normal }
  }

  @inline(__always)
  private func forEachVoxel(skippingOldest skipped: Int, _ body: (GridCell, Sums) -> Void) {
    guard skipped < count else { return }
    for (entry, place) in places.enumerated() where place >= skipped {
      let within = Int32(entry % Self.voxelsPerBrick)
      let brick = GridCell(gridKey: bricks.keys[entry / Self.voxelsPerBrick])
      body(brick &* 4 &+ GridCell(within & 3, within >> 2 & 3, within >> 4), sums[Int(place)])
    }
  }

  /// Calls `body` with each voxel's mean point, whose position is counted in voxels.
  @inline(__always) func forEachMean(skippingOldest skipped: Int, _ body: (SeenPoint) -> Void) {
    forEachVoxel(skippingOldest: skipped) { voxel, sum in
      let offset = Vector3(sum.offset.x, sum.offset.y, sum.offset.z) / sum.offset.w
      let levels = Vector3(sum.color.x, sum.color.y, sum.color.z) * (255 / sum.color.w)
      body(
        SeenPoint(
          position: voxel.asVector + offset, normal: sum.normal.normalized,
          color: sum.color.w > 0 ? RGBA(levels: levels) : .neutral))
    }
  }
}

/// Consecutive records of a frame whose points all belong to one shard.
struct PointRun {
  var start, end: Int32

  var records: Range<Int> { Int(start)..<Int(end) }
}
