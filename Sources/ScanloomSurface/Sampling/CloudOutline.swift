import ScanloomCore

/// Where the bulk of a cloud lies and at what scale it is a surface, judged from a subset.
struct CloudOutline {
  /// The median of each coordinate.
  let center: SIMD3<Double>
  /// The box around all but the far strays, which would otherwise use up a grid's resolution.
  let bounds: Bounds
  /// See `SurfaceScale`; in the cloud's units.
  let spacing, area: Double

  /// The longest side of `bounds`.
  var extent: Double { (bounds.max.widened - bounds.min.widened).max() }

  /// Objects far from the bulk are within `bounds` as long as it stays `maxSpacingsAcross` wide.
  /// Throws unless the cloud's finite points spread in at least two directions.
  init(_ cloud: PointCloud, maxSpacingsAcross: Double = 0) throws {
    try cloud.validate()
    let subset = cloud.positions.thinned(to: 250_000).filter { $0.isFinite }
    guard subset.count >= 3 else {
      throw ScanloomError(
        .emptyResult,
        "the cloud has \(subset.count.counting("usable point")), too few to form a surface")
    }
    let axes = (0..<3).map { axis in subset.map { $0[axis] } }
    func corner(_ share: Double) -> SIMD3<Double> {
      SIMD3(axes.map { Double($0.roughQuantile(share)) })
    }
    let (low, center, high) = (corner(0.01), corner(0.5), corner(0.99))
    let reach = (high - low).max() > 0 ? 2 * (high - low).max() : .infinity
    let inliers = Bounds(min: (low - reach).narrowed, max: (high + reach).narrowed)
    var bounds = Bounds.empty
    var far: [Vector3] = []
    for point in cloud.positions where point.isFinite {
      if inliers.contains(point) { bounds.include(point) } else { far.append(point) }
    }
    let extent = (bounds.max.widened - bounds.min.widened).max()
    guard extent > 0 else { throw Self.noSurface("all lie at one place") }
    let unitPoints = subset.filter(inliers.contains).map {
      (($0.widened - center) / extent).narrowed
    }
    let everyPoint = unitPoints.indices.map { Neighbor(index: $0, distanceSquared: 0) }
    guard LocalPlane(everyPoint[...], in: unitPoints, weight: { _ in 1 }).roundness > 1e-4 else {
      throw Self.noSurface("lie on one line")
    }
    let scale = SurfaceScale(thinnedPoints: unitPoints, totalCount: cloud.count)
    (spacing, area) = (max(scale.spacing, 1e-6) * extent, scale.area * extent * extent)
    let maxExtent = maxSpacingsAcross * spacing
    let reachable = far.filter {
      ($0.widened - center).greater(center - $0.widened).max() < maxExtent
    }
    for point in Self.surfaces(among: reachable, around: center, unit: extent) {
      let wider = Bounds(min: bounds.min.lesser(point), max: bounds.max.greater(point))
      if (wider.max.widened - wider.min.widened).max() <= maxExtent { bounds = wider }
    }
    (self.center, self.bounds) = (center, bounds)
  }

  /// The points in neighbourhoods that are flat, as are most of those around. Strays never are.
  private static func surfaces(among points: [Vector3], around center: SIMD3<Double>, unit: Double)
    -> [Vector3]
  {
    guard points.count >= 32 else { return [] }
    // Merging sees through noise, and makes one point of a heap of failed readings.
    let local = points.map { (($0.widened - center) / unit).narrowed }
    let clusters = VoxelClusters(
      PointCloud(positions: local), size: 1.0 / 256, corner: .zero, tracksPoints: true)
    let places = clusters.means.positions
    let tree = KDTree(places)
    func neighbors(of place: Int) -> [Neighbor] {
      var found: [Neighbor] = []
      tree.nearest(16, to: places[place], into: &found)
      return found
    }
    let isFlat = Parallel.map(places.count, size: 1024) { place in
      let found = neighbors(of: place)
      return found.count == 16 && LocalPlane(found[...], in: places) { _ in 1 }.thickness < 0.35
    }
    let isSurface = Parallel.map(places.count, size: 1024) { place in
      neighbors(of: place).count { isFlat[$0.index] } >= 8
    }
    return zip(points, clusters.voxelOfPoint).filter { $1 >= 0 && isSurface[Int($1)] }.map { $0.0 }
  }

  private static func noSurface(_ cause: String) -> ScanloomError {
    ScanloomError(.emptyResult, "the cloud's points \(cause), so they form no surface")
  }
}

extension Reporter {
  func warn(ofFarPoints count: Int) {
    if count > 0 { warn(.doubtfulModel, "ignored \(count.counting("point")) far from the rest") }
  }
}

extension PointCloud {
  /// The typical distance between points that say something new about the surface, in metres.
  ///
  /// Clumps and duplicates count once, and it is never less than the noise allows. Throws if the
  /// points do not spread in two directions.
  public func spacingMeters() throws -> Float { Float(try CloudOutline(self).spacing) }
}
