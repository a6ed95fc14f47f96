import ScanloomCore

/// How far two models lie from each other, measured both ways.
///
/// Distances run from a cloud's points, or from points spread evenly over a mesh's area, to the
/// other model's faces, or to its points if it has none. Both origins are taken into account.
public struct ModelComparison: Sendable, Equatable {
  /// The distances from one model to the other, in metres.
  public struct Distances: Sendable, Equatable {
    /// The mean, and the root of the mean square.
    public let mean, rootMeanSquare: Float
    /// The distances that half, 95% and all of the points lie within.
    public let median, percentile95, maximum: Float
    /// The share of the points that lie within the threshold.
    public let shareWithin: Float
    /// How many points were measured.
    public let count: Int
  }

  /// From the model to the reference: how accurate it is. Its `shareWithin` is the precision.
  public let toReference: Distances
  /// From the reference to the model: how complete it is. Its `shareWithin` is the recall.
  public let fromReference: Distances

  /// Whether the models lie so far apart, for their size, that they are probably in different frames.
  public let looksUnaligned: Bool

  /// As shares of the smaller model's diagonal, and of its points.
  private static let (unalignedMedian, unalignedMean, alignedShare): (Float, Float, Float) = (
    0.01, 0.02, 0.8
  )

  /// The harmonic mean of precision and recall.
  public var fScore: Float {
    let (precision, recall) = (toReference.shareWithin, fromReference.shareWithin)
    return precision + recall > 0 ? 2 * precision * recall / (precision + recall) : 0
  }

  /// Compares two models, taking `samples` points from each one that is a mesh.
  public init(
    _ model: Model, reference: Model, thresholdMeters: Float = 0.01, samples: Int = 200_000,
    reporter: Reporter = .init()
  ) throws {
    guard thresholdMeters > 0, (1...100_000_000).contains(samples) else {
      throw ScanloomError(
        .invalidOption, "comparing needs a positive threshold and 1 to 100 million samples")
    }
    try model.requireSomethingToCompare()
    try reference.requireSomethingToCompare()
    func measure(from source: Model, to target: Model) throws -> Distances {
      let distances = try target.distances(from: source.evenPoints(samples), reporter: reporter)
      return Distances(distances, threshold: thresholdMeters)
    }
    toReference = try measure(from: model, to: reference)
    fromReference = try measure(from: reference, to: model)
    let size = min(model.points.bounds.size.length, reference.points.bounds.size.length)
    // After a shift along a floor half of a room still fits, so the median alone would not tell.
    looksUnaligned = [toReference, fromReference].allSatisfy {
      $0.median > max(Self.unalignedMedian * size, thresholdMeters)
        || ($0.mean > Self.unalignedMean * size && $0.shareWithin < Self.alignedShare)
    }
  }
}

extension ModelComparison.Distances {
  fileprivate init(_ distances: [Float], threshold: Float) {
    var (sum, squares) = (0.0, 0.0)
    for distance in distances {
      sum += Double(distance)
      squares += Double(distance) * Double(distance)
    }
    let total = Double(distances.count)
    self.init(
      mean: Float(sum / total), rootMeanSquare: Float((squares / total).squareRoot()),
      median: distances.median ?? 0, percentile95: distances.quantile(0.95) ?? 0,
      maximum: distances.max() ?? 0,
      shareWithin: Float(Double(distances.count { $0 <= threshold }) / total),
      count: distances.count)
  }
}

extension Model {
  /// The model with each vertex coloured by its distance from `reference`: blue at none, green at
  /// half of `thresholdMeters`, yellow at the threshold and red from twice that.
  public func coloredByDistance(
    to reference: Model, thresholdMeters: Float = 0.01, reporter: Reporter = .init()
  ) throws -> Model {
    try validate()
    try reference.requireSomethingToCompare()
    var cloud = points
    let stops: [Vector3] = [
      [40, 70, 220], [40, 190, 110], [245, 225, 50], [245, 130, 35], [215, 30, 30],
    ]
    cloud.colors = try reference.distances(from: cloud, reporter: reporter).map { distance in
      let place = (2 * distance / thresholdMeters).clamped(to: 0...4)
      let stop = min(Int(place), 3)
      return RGBA(levels: stops[stop] + (stops[stop + 1] - stops[stop]) * (place - Float(stop)))
    }
    guard var mesh else { return .cloud(cloud) }
    (mesh.colors, mesh.texture) = (cloud.colors, nil)
    return .mesh(mesh)
  }

  package func requireSomethingToCompare() throws {
    try validate()
    guard points.positions.contains(where: \.isFinite) else {
      throw ScanloomError(.emptyResult, "the model has no points to compare")
    }
  }

  private func distances(
    from cloud: PointCloud, to nearest: (Vector3) -> Float?, _ reporter: Reporter
  )
    throws -> [Float]
  {
    let shift = cloud.origin - points.origin
    let parts: [[Float]] = try reporter.mapRanges(.compare, cloud.count) { range in
      range.map { nearest((cloud.positions[$0].widened + shift).narrowed) ?? .infinity }
    }
    return Array(joining: parts)
  }

  fileprivate func distances(from cloud: PointCloud, reporter: Reporter) throws -> [Float] {
    if let surface {
      let tree = TriangleTree(surface)
      return try distances(from: cloud, to: { tree.nearest(to: $0)?.distance }, reporter)
    }
    let tree = KDTree(points.positions)
    return try distances(
      from: cloud, to: { tree.nearest(to: $0)?.distanceSquared.squareRoot() }, reporter)
  }
}
