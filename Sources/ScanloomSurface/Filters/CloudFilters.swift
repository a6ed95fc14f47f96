import ScanloomCore

// Every filter drops the points that are not finite.
extension PointCloud {
  /// One point for each occupied voxel, with the mean position, normal and colour of its points.
  ///
  /// Voxels lie at multiples of their size, `origin` included, so the tiles of a survey agree.
  /// A size of 0 keeps every point.
  public func downsampled(voxelMeters: Float) throws -> PointCloud {
    try validate()
    guard voxelMeters >= 0, voxelMeters.isFinite else {
      throw ScanloomError(.invalidOption, "the voxel size must be 0 or more, not \(voxelMeters)")
    }
    guard voxelMeters > 0 else { return keeping { _ in true } }
    // By way of its text, so that 0.01 stays 0.01 and the grid holds far from zero.
    let size = Double(voxelMeters.description) ?? Double(voxelMeters)
    let corner = SIMD3((0..<3).map { -origin[$0].truncatingRemainder(dividingBy: size) })
    var cloud = VoxelClusters(self, size: size, corner: corner).means
    if cloud.normals.contains(where: { $0.length < Self.twoSidedLength }) {
      let clusters = VoxelClusters(self, size: size, corner: corner, tracksPoints: true)
      takeLargerSides(of: &cloud.normals, voxelOfPoint: clusters.voxelOfPoint)
    }
    for index in cloud.normals.indices { cloud.normals[index] = cloud.normals[index].normalized }
    return cloud
  }

  /// A mean normal is shorter than this where a voxel holds both sides of something thin.
  private static let twoSidedLength: Float = 0.5

  /// Gives each such voxel the normal of the side that has more points.
  private func takeLargerSides(of means: inout [Vector3], voxelOfPoint: [Int32]) {
    var sides = [(near: Vector3, far: Vector3)](repeating: (.zero, .zero), count: means.count)
    for (normal, voxel) in zip(normals, voxelOfPoint) where voxel >= 0 {
      if normal.dot(sides[Int(voxel)].near) >= 0 {
        sides[Int(voxel)].near += normal.normalized
      } else {
        sides[Int(voxel)].far += normal.normalized
      }
    }
    for (voxel, side) in sides.enumerated() where means[voxel].length < Self.twoSidedLength {
      means[voxel] = side.near.length >= side.far.length ? side.near : side.far
    }
  }

  /// The points inside a box or on its border. The corners include `origin`.
  public func cropped(from low: SIMD3<Double>, to high: SIMD3<Double>) throws -> PointCloud {
    try validate()
    let box = Bounds(
      min: (low.lesser(high) - origin).narrowed, max: (low.greater(high) - origin).narrowed)
    return keeping { box.contains(positions[$0]) }
  }

  /// Drops each point whose mean distance to its nearest `neighbors` exceeds the cloud's mean of
  /// that distance by more than `deviations` standard deviations.
  public func removingOutliers(
    neighbors: Int = 20, deviations: Float = 2, reporter: Reporter = .init()
  ) throws -> PointCloud {
    guard neighbors > 0, deviations >= 0 else {
      throw ScanloomError(
        .invalidOption, "outlier removal needs 1 neighbour or more, and 0 deviations or more")
    }
    let distances = try measureEachPoint(reporter: reporter) { tree, point, found in
      tree.nearest(min(neighbors, tree.count) + 1, to: point, into: &found)
      let sum: Float = found.reduce(0) { $0 + $1.distanceSquared.squareRoot() }
      return found.count > 1 || tree.count == 1 ? sum / Float(max(1, found.count - 1)) : .infinity
    }
    var (count, sum, squares) = (Double(0), Double(0), Double(0))
    for distance in distances where distance.isFinite {
      count += 1
      sum += Double(distance)
      squares += Double(distance) * Double(distance)
    }
    let mean = sum / count
    let deviation = max(0, squares / count - mean * mean).squareRoot()
    // The last term keeps rounding from making outliers in a perfectly even cloud.
    let limit = mean + Double(deviations) * deviation + 1e-4 * mean
    return keeping { Double(distances[$0]) <= limit }
  }

  /// Drops each point that has fewer than `neighbors` other points within `radiusMeters`.
  public func removingOutliers(
    withFewerThan neighbors: Int, within radiusMeters: Float, reporter: Reporter = .init()
  ) throws -> PointCloud {
    guard neighbors > 0, radiusMeters > 0 else {
      throw ScanloomError(
        .invalidOption, "outlier removal needs 1 neighbour or more, and a positive radius")
    }
    let needed = min(neighbors, count) + 1
    let shortfalls = try measureEachPoint(reporter: reporter) { tree, point, _ in
      Float(needed - tree.count(around: point, within: radiusMeters, upTo: needed))
    }
    return keeping { shortfalls[$0] == 0 }
  }

  private func keeping(_ isKept: (Int) -> Bool) -> PointCloud {
    selecting(positions.indices.filter { positions[$0].isFinite && isKept($0) })
  }

  /// `measure` of each point, or NaN for one that is not finite.
  private func measureEachPoint(
    reporter: Reporter, _ measure: (KDTree, Vector3, _ scratch: inout [Neighbor]) -> Float
  ) throws -> [Float] {
    try validate()
    let tree = KDTree(positions)
    let parts: [[Float]] = try reporter.mapRanges(.outliers, tree.count) { places in
      var scratch: [Neighbor] = []
      return places.map { measure(tree, positions[tree.index(atPlace: $0)], &scratch) }
    }
    var values = [Float](repeating: .nan, count: count)
    for (place, value) in parts.joined().enumerated() { values[tree.index(atPlace: place)] = value }
    return values
  }
}
