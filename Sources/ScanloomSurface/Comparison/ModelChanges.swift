import ScanloomCore

/// What differs between two scans of one place that lie in the same frame.
///
/// A surface that only one scan has is a change if the other saw what it would have hidden.
/// Otherwise the other did not look there, and nothing is known.
public struct ModelChanges: Sendable {
  /// One connected change.
  public struct Piece: Sendable, Equatable {
    /// The area of its surface.
    public let squareMeters: Float
    /// The box around it, relative to the `origin` of `cloud`.
    public let bounds: Bounds
  }

  /// The colours of `cloud`.
  public static let (unchangedColor, addedColor, removedColor, unseenColor) = (
    RGBA(200, 200, 200), RGBA(40, 180, 70), RGBA(220, 40, 40), RGBA(70, 120, 230)
  )

  /// What only the model has, and what only the reference has. The largest come first.
  public let added, removed: [Piece]
  /// The model's area that the reference has too.
  public let unchangedSquareMeters: Float
  /// The model's area where the reference did not look, and the reverse.
  public let unseenByReferenceSquareMeters, unseenByModelSquareMeters: Float
  /// Surfaces this near to each other count as the same.
  public let toleranceMeters: Float
  /// The model's points, and those of the reference that the model lacks, coloured by what they are.
  public let cloud: PointCloud

  /// The area of all that was added.
  public var addedSquareMeters: Float { added.reduce(0) { $0 + $1.squareMeters } }
  /// The area of all that was removed.
  public var removedSquareMeters: Float { removed.reduce(0) { $0 + $1.squareMeters } }

  private static let (meshSamples, surfelCount) = (600_000, 80_000)

  /// Compares a later `model` with an earlier `reference`. Differences under `thresholdMeters`, or
  /// within the scans' own noise, are no change.
  public init(
    _ model: Model, reference: Model, thresholdMeters: Float = 0.01, reporter: Reporter = .init()
  ) throws {
    guard thresholdMeters > 0 else {
      throw ScanloomError(.invalidOption, "comparing needs a positive threshold")
    }
    let origin = model.points.origin
    let clouds = try [model, reference].map { model in
      try model.requireSomethingToCompare()
      var cloud = model.evenPoints(Self.meshSamples)
      let shift = cloud.origin - origin
      (cloud.positions, cloud.origin) = (
        cloud.positions.map { ($0.widened + shift).narrowed }, origin
      )
      return try OutlinedCloud(cloud)
    }
    let voxel = clouds.map { $0.voxel(leaving: Self.surfelCount) }.reduce(0, max)
    let surfels = try clouds.enumerated().map {
      try reporter.progress(.compare, $0, of: 3)
      return try Surfels($1, voxel: voxel, tracksPoints: true)
    }
    try reporter.progress(.compare, 2, of: 3)
    let gaps = [
      SurfaceGaps(from: surfels[0], to: surfels[1]), SurfaceGaps(from: surfels[1], to: surfels[0]),
    ]
    let tolerance = max(thresholdMeters / Float(voxel), gaps[0].noiseVoxels, gaps[1].noiseVoxels)
    let (own, other) = (gaps[0].sorted(tolerance: tolerance), gaps[1].sorted(tolerance: tolerance))
    (added, removed, toleranceMeters) = (own.pieces, other.pieces, tolerance * Float(voxel))
    unchangedSquareMeters = own.squareMeters(.shared)
    unseenByReferenceSquareMeters = own.squareMeters(.unseen)
    unseenByModelSquareMeters = other.squareMeters(.unseen)

    var cloud = PointCloud(origin: origin)
    for (side, (sorting, changed)) in [(own, Self.addedColor), (other, Self.removedColor)]
      .enumerated()
    {
      for (point, surfel) in zip(clouds[side].cloud.positions, surfels[side].samples.sampleOfPoint)
      {
        let kind = sorting.kinds[Int(surfel)]
        guard side == 0 || kind != .shared else { continue }
        cloud.positions.append(point)
        cloud.normals.append(surfels[side].normals[Int(surfel)])
        cloud.colors.append(
          kind == .changed ? changed : kind == .unseen ? Self.unseenColor : Self.unchangedColor)
      }
    }
    self.cloud = cloud
    try reporter.progress(.compare, 3, of: 3)
  }
}
