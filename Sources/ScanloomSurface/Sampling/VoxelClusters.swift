import ScanloomCore
import ScanloomMeshEditing

/// The finite points of a cloud, merged voxel by voxel.
struct VoxelClusters {
  /// Means for each voxel. A mean normal is shorter than one where its points disagree.
  private(set) var means = PointCloud()
  /// How many points each voxel holds.
  private(set) var counts: [Float] = []
  /// If asked for: each point's voxel, or -1 for a point that is not finite.
  private(set) var voxelOfPoint: [Int32] = []

  private struct Sum {
    var position = SIMD3<Double>.zero
    var normal = Vector3.zero
    /// Red, green, blue and the count.
    var color = SIMD4<Int>.zero
  }

  /// Voxels have sides of `size`, and one has its least corner at `corner`.
  init(_ cloud: PointCloud, size: Double, corner: SIMD3<Double>, tracksPoints: Bool = false) {
    let grid = Grid(corner: corner, inverseSize: 1 / size)
    // Sharing bricks of voxels among buckets keeps each bucket's table small enough for the cache.
    let bucketCount = 1 << (Int.bitWidth - (cloud.count >> 13).leadingZeroBitCount)
    let keys: [UInt32] = Parallel.map(cloud.count, size: 1 << 14) { index in
      let point = cloud.positions[index]
      return point.isFinite ? UInt32(Int(grid.brickKey(point) >> 40) & (bucketCount - 1)) : .max
    }
    let buckets = Buckets(keys: keys, keyCount: bucketCount)
    let parts = Parallel.map(bucketCount) {
      VoxelClusters(cloud, members: buckets[$0], grid: grid, tracksPoints: tracksPoints)
    }
    means = PointCloud(
      positions: Array(joining: parts.map(\.means.positions)),
      normals: Array(joining: parts.map(\.means.normals)),
      colors: Array(joining: parts.map(\.means.colors)), origin: cloud.origin)
    counts = Array(joining: parts.map(\.counts))
    guard tracksPoints else { return }
    voxelOfPoint = Array(repeating: -1, count: cloud.count)
    var first: Int32 = 0
    for (bucket, part) in parts.enumerated() {
      for (point, voxel) in zip(buckets[bucket], part.voxelOfPoint) {
        voxelOfPoint[Int(point)] = first + voxel
      }
      first += Int32(part.counts.count)
    }
  }

  /// About how many voxels of this size hold a point, in one pass and little memory: only the voxels
  /// with certain keys are counted.
  static func roughCount(of points: [Vector3], size: Double) -> Int {
    let grid = Grid(corner: SurfaceSamples.gridPhase * size, inverseSize: 1 / size)
    let share = UInt64(points.count >> 18 + 1)
    let lastKey = UInt64.max / share
    let parts: [[UInt64]] = Parallel.mapRanges(points.count, size: 1 << 18) { range in
      var keys: [UInt64] = []
      for point in points[range] where point.isFinite {
        let key = grid.voxelKey(point)
        if key <= lastKey { keys.append(key) }
      }
      return keys
    }
    var voxels = KeyIndex()
    for key in parts.joined() { voxels.insert(key) }
    return min(voxels.count * Int(share), points.count)
  }

  private init(_ cloud: PointCloud, members: ArraySlice<UInt32>, grid: Grid, tracksPoints: Bool) {
    // Gathering first lets the cache misses overlap.
    let points = cloud.selecting(members.map { Int($0) })
    var voxels = KeyIndex(capacity: points.count)
    let numbers = points.positions.map { Int32(voxels.insert(grid.voxelKey($0))) }
    var sums = [Sum](repeating: Sum(), count: voxels.count)
    for (index, number) in numbers.enumerated() {
      let voxel = Int(number)
      let color = points.colors.isEmpty ? RGBA.neutral : points.colors[index]
      sums[voxel].position += points.positions[index].widened
      sums[voxel].color &+= SIMD4(Int(color.r), Int(color.g), Int(color.b), 1)
      if !points.normals.isEmpty { sums[voxel].normal += points.normals[index].normalized }
    }
    counts = sums.map { Float($0.color.w) }
    means.positions = sums.map { ($0.position / Double($0.color.w)).narrowed }
    if !points.normals.isEmpty { means.normals = sums.map { $0.normal / Float($0.color.w) } }
    if !points.colors.isEmpty {
      means.colors = sums.map { sum in
        let total = Vector3(Float(sum.color.x), Float(sum.color.y), Float(sum.color.z))
        return RGBA(levels: total / Float(sum.color.w))
      }
    }
    if tracksPoints { voxelOfPoint = numbers }
  }

  /// Names voxels by a 64-bit hash of their coordinates, so the grid has no bounds to outgrow.
  private struct Grid {
    let corner: SIMD3<Double>
    let inverseSize: Double

    @inline(__always) func voxelKey(_ point: Vector3) -> UInt64 { key(point, scale: inverseSize) }
    @inline(__always) func brickKey(_ point: Vector3) -> UInt64 {
      key(point, scale: inverseSize / 16)
    }

    @inline(__always) private func key(_ point: Vector3, scale: Double) -> UInt64 {
      @inline(__always) func mix(_ state: UInt64, _ coordinate: Double) -> UInt64 {
        // Adding zero turns -0 into 0.
        let bits = state ^ (coordinate.rounded(.down) + 0).bitPattern
        let first = (bits ^ (bits >> 32)) &* 0x9E37_79B9_7F4A_7C15
        return (first ^ (first >> 29)) &* 0xBF58_476D_1CE4_E5B9
      }
      let scaled = (point.widened - corner) * scale
      return mix(mix(mix(1, scaled.x), scaled.y), scaled.z)
    }
  }
}
