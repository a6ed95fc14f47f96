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

  /// Throws unless the cloud's finite points spread in at least two directions.
  init(_ cloud: PointCloud) throws {
    try cloud.validate()
    let subset = cloud.positions.thinned(to: 250_000).filter(\.isFinite)
    guard subset.count >= 3 else {
      throw ScanloomError(
        "the cloud has \(subset.count.counting("usable point")), too few to form a surface")
    }
    let axes = [subset.map(\.x), subset.map(\.y), subset.map(\.z)]
    func corner(_ share: Float) -> SIMD3<Double> {
      SIMD3(axes.map { Double($0.roughQuantile(share)) })
    }
    let (low, center, high) = (corner(0.01), corner(0.5), corner(0.99))
    let reach = (high - low).max() > 0 ? 2 * (high - low).max() : .infinity
    let inliers = Bounds(min: (low - reach).narrowed, max: (high + reach).narrowed)
    var bounds = Bounds.empty
    for point in cloud.positions where inliers.contains(point) && point.isFinite {
      bounds.include(point)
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
    (self.center, self.bounds) = (center, bounds)
    (spacing, area) = (max(scale.spacing, 1e-6) * extent, scale.area * extent * extent)
  }

  private static func noSurface(_ cause: String) -> ScanloomError {
    ScanloomError("the cloud's points \(cause), so they form no surface")
  }
}

extension PointCloud {
  /// The typical distance between points that say something new about the surface, in metres.
  ///
  /// Clumps and duplicates count once, and it is never less than the noise allows. Throws if the
  /// points do not spread in two directions.
  public func spacingMeters() throws -> Float { Float(try CloudOutline(self).spacing) }
}
