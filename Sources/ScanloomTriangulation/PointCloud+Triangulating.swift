import ScanloomCore
import ScanloomSurface

/// A mesh through a cloud's own points, with the scales that were chosen for it.
public struct TriangulatedSurface: Sendable {
  /// The surface, with normals and any colours of the cloud. No edge has more than two faces, and
  /// neighbouring faces agree about their front.
  public var mesh: Mesh
  /// The typical distance between the points.
  public let spacingMeters: Float
  /// The radii of the balls, ascending; for an alpha shape, alpha alone.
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
      throw ScanloomError("ball pivoting needs radii above 0, not \(radiiMeters)")
    }
    // The work at each point grows with the number of others in the ball's reach.
    let merging = radiiMeters?.min().map { $0 / 8...$0 / 2 } ?? 0...Float.infinity
    let points = try MeshingPoints(self, facing: facing, mergeMeters: merging, reporter: reporter)
    let radii =
      radiiMeters?.sorted()
      ?? [1, 2, 4, 8].map { $0 * points.spacingMeters }.filter {
        $0 <= 4 * max(points.spacingMeters, points.sparseSpacingMeters)
      }
    let mesh = try reporter.timing("pivot") {
      let triangles = try RollingBall.triangles(
        over: points, radii: radii.map(points.units), reporter: reporter)
      return try points.mesh(of: triangles, remedy: "try radii near \(points.spacingMeters)")
    }
    return TriangulatedSurface(
      mesh: mesh, spacingMeters: points.spacingMeters, radiiMeters: radii, facing: points.facing)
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
      throw ScanloomError("alpha must be above 0, not \(alphaMeters)")
    }
    let merging = 0...(alphaMeters ?? .infinity) / 2
    let points = try MeshingPoints(self, facing: facing, mergeMeters: merging, reporter: reporter)
    let fitting = (2 * points.sparseSpacingMeters).clamped(
      to: 3 * points.spacingMeters...5 * points.spacingMeters)
    let alpha = alphaMeters ?? fitting
    let delaunay = try reporter.timing("delaunay") {
      try Tetrahedralization(points.positions, reporter: reporter)
    }
    let mesh = try reporter.timing("carve") {
      let boundary = AlphaBoundary(of: delaunay, alpha: points.units(fromMeters: alpha))
      return try points.mesh(
        of: boundary.skin(over: points), remedy: "try an alpha near \(fitting)")
    }
    return TriangulatedSurface(
      mesh: mesh, spacingMeters: points.spacingMeters, radiiMeters: [alpha], facing: points.facing)
  }
}
