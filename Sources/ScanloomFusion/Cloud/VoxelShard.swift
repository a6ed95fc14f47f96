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
  }

  /// Further points would be lost in a 32-bit sum's rounding.
  private static let maxPointsPerVoxel: Float = 65536
  private static let voxelsPerBrick = 64

  private var bricks = KeyIndex()
  /// For each voxel of each brick, its place in `sums`, or -1.
  private var places: [Int32] = []
  private var sums: [Sums] = []
  private var lastBrickKey = UInt64.max
  private var lastBrick = 0

  var count: Int { sums.count }

  /// A voxel's sums, its share of the index, and its point in the finished cloud.
  static let bytesPerVoxel = MemoryLayout<Sums>.stride + 16 + 36

  /// Adds a point that lies at `offset`, from 0 to 1, within `voxel`.
  @inline(__always) mutating func add(_ point: SeenPoint, voxel: GridCell, offset: Vector3) {
    let place = place(of: voxel)
    var sum = sums[place]
    guard sum.offset.w < Self.maxPointsPerVoxel else { return }
    sum.offset += SIMD4(offset, 1)
    sum.color += SIMD4(point.color.levels, Float(point.color.a))
    // The two sides of a sheet thinner than a voxel would cancel, so the first one seen wins.
    let agreement = sum.normal.dot(point.normal)
    if agreement >= 0 || 4 * agreement * agreement < sum.normal.lengthSquared {
      sum.normal += point.normal
    }
    sums[place] = sum
  }

  @inline(__always) private mutating func place(of voxel: GridCell) -> Int {
    let key = (voxel &>> 2).gridKey
    if key != lastBrickKey {
      (lastBrickKey, lastBrick) = (key, bricks.insert(key))
      if places.count == lastBrick &* Self.voxelsPerBrick {
        places.append(contentsOf: repeatElement(-1, count: Self.voxelsPerBrick))
      }
    }
    let within = voxel & 3
    let entry = lastBrick &* Self.voxelsPerBrick &+ Int(within.x | within.y << 2 | within.z << 4)
    if places[entry] < 0 {
      places[entry] = Int32(sums.count)
      sums.append(Sums())
    }
    return Int(places[entry])
  }

  /// Calls `body` with each voxel's mean point, whose position is counted in voxels.
  @inline(__always) func forEachMean(_ body: (SeenPoint) -> Void) {
    for (entry, place) in places.enumerated() where place >= 0 {
      let within = Int32(entry % Self.voxelsPerBrick)
      let brick = GridCell(gridKey: bricks.keys[entry / Self.voxelsPerBrick])
      let voxel = brick &* 4 &+ GridCell(within & 3, within >> 2 & 3, within >> 4)
      let sum = sums[Int(place)]
      let offset = Vector3(sum.offset.x, sum.offset.y, sum.offset.z) / sum.offset.w
      let levels = Vector3(sum.color.x, sum.color.y, sum.color.z) * (255 / sum.color.w)
      body(
        SeenPoint(
          position: voxel.asVector + offset, normal: sum.normal.normalized,
          color: sum.color.w > 0 ? RGBA(levels: levels) : .neutral))
    }
  }
}
