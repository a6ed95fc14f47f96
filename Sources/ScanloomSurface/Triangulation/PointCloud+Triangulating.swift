import ScanloomCore

/// A mesh through a cloud's own points, with the scales that were chosen for it.
public struct TriangulatedSurface: Sendable {
  /// The surface, with normals and any colours of the cloud. No edge has more than two faces, and
  /// neighbouring faces agree about their front.
  public var mesh: Mesh
  /// The typical distance between the points.
  public let spacingMeters: Float
  /// The radii of the balls, ascending; for an alpha shape, alpha alone. Separate objects that are
  /// much sparser than the rest get larger ones, unless radii were given.
  public let radiiMeters: [Float]
  /// How estimated normals were turned, or nil if the cloud's own were used.
  public let facing: Facing?
}

extension PointCloud {
  /// Joins the points by rolling balls over them, from the smallest to the largest.
  ///
  /// Points that are not finite are ignored, clumps are merged, and normals are estimated if the
  /// cloud has no sound ones. Throws if no triangle results.
  ///
  /// - Parameters:
  ///   - radiiMeters: A gap wider than the largest ball stays open. Nil chooses 1, 2 and 4 spacings,
  ///     and 8 too where parts of the cloud are sparser.
  ///   - facing: Which way the surface faces. With `.automatic`, sound normals decide.
  ///   - reporter: Receives progress, warnings and stage times.
  public func ballPivotingSurface(
    radiiMeters: [Float]? = nil, facing: Facing = .automatic, reporter: Reporter = Reporter()
  ) throws -> TriangulatedSurface {
    if let radiiMeters, radiiMeters.isEmpty || !radiiMeters.allSatisfy({ $0 > 0 && $0.isFinite }) {
      throw ScanloomError(.invalidOption, "ball pivoting needs radii above 0, not \(radiiMeters)")
    }
    // The work at each point grows with the number of others in the ball's reach.
    let merging = radiiMeters?.min().map { $0 / 8...$0 / 2 } ?? 0...Float.infinity
    return try triangulated(
      facing: facing, mergeMeters: merging, choosesScales: radiiMeters == nil, reporter: reporter
    ) { points in
      let radii =
        radiiMeters?.sorted()
        ?? [1, 2, 4, 8].map { $0 * points.spacingMeters }.filter {
          $0 <= 4 * max(points.spacingMeters, points.sparseSpacingMeters)
        }
      let triangles = try reporter.timing(.pivot) {
        try RollingBall.triangles(over: points, radii: radii.map(points.units), reporter: reporter)
      }
      return (triangles, radii, "try radii near \(points.spacingMeters)")
    }
  }

  /// The surface that is left when a ball of radius alpha carves away all the space it fits in.
  ///
  /// Points that fill a solid give its boundary, and a large alpha gives the convex hull. Points on
  /// a sheet give one layer, on the side of their normals. The cloud is prepared as for
  /// `ballPivotingSurface`. Throws if no triangle results.
  ///
  /// - Parameters:
  ///   - alphaMeters: The ball's radius. Nil chooses 3 spacings, and up to 5 where parts are sparser.
  ///   - facing: Which way sheets face. With `.automatic`, sound normals decide.
  ///   - reporter: Receives progress, warnings and stage times.
  public func alphaShape(
    alphaMeters: Float? = nil, facing: Facing = .automatic, reporter: Reporter = Reporter()
  ) throws -> TriangulatedSurface {
    if let alphaMeters, !(alphaMeters > 0) {
      throw ScanloomError(.invalidOption, "alpha must be above 0, not \(alphaMeters)")
    }
    let merging = 0...(alphaMeters ?? .infinity) / 2
    return try triangulated(
      facing: facing, mergeMeters: merging, choosesScales: alphaMeters == nil, reporter: reporter
    ) { points in
      let fitting = (2 * points.sparseSpacingMeters).clamped(
        to: 3 * points.spacingMeters...5 * points.spacingMeters)
      let alpha = alphaMeters ?? fitting
      let delaunay = try reporter.timing(.delaunay) {
        try Tetrahedralization(points.positions, reporter: reporter)
      }
      let triangles = reporter.timing(.carve) {
        AlphaBoundary(of: delaunay, alpha: points.units(fromMeters: alpha)).skin(over: points)
      }
      return (triangles, [alpha], "try an alpha near \(fitting)")
    }
  }

  /// Prepares the cloud and has `join` make its faces. Where `join` chooses the scales, it gets
  /// sparse objects apart from the rest, in which their larger balls would bridge openings.
  private func triangulated(
    facing: Facing, mergeMeters: ClosedRange<Float>, choosesScales: Bool, reporter: Reporter,
    join: (MeshingPoints) throws -> (faces: [Triangle], radiiMeters: [Float], remedy: String)
  ) throws -> TriangulatedSurface {
    let oriented = try OrientedCloud(self, facing: facing, reporter: reporter)
    func surface(of part: OrientedCloud) throws -> (TriangulatedSurface, remedy: String) {
      let points = MeshingPoints(part, mergeMeters: mergeMeters, reporter: reporter)
      let (faces, radii, remedy) = try join(points)
      let surface = TriangulatedSurface(
        mesh: points.mesh(of: faces), spacingMeters: points.spacingMeters, radiiMeters: radii,
        facing: part.facing)
      return (surface, remedy)
    }
    let parts = choosesScales ? oriented.partsByDensity : [oriented]
    var (whole, remedy) = try surface(of: parts[0])
    for part in parts.dropFirst() {
      let mesh = try surface(of: part).0.mesh
      let first = UInt32(whole.mesh.positions.count)
      whole.mesh.triangles += mesh.triangles.map { $0 &+ first }
      whole.mesh.positions += mesh.positions
      whole.mesh.colors += mesh.colors
    }
    guard !whole.mesh.triangles.isEmpty else {
      throw ScanloomError(
        .emptyResult, "no three points are near enough to form a triangle", remedy: remedy)
    }
    whole.mesh.computeNormals()
    return whole
  }
}
