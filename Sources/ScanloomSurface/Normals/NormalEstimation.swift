import ScanloomCore

/// How normals are estimated.
public struct NormalOptions: Sendable, Equatable, Codable {
  /// The most points that a plane is fitted to. With neither this nor a radius, neighbourhoods are
  /// chosen from the data, wide enough to see through its noise and clumps.
  public var neighbors: Int?
  /// How far from a point its neighbours may lie. Alone, it takes up to 30 of them.
  public var radiusMeters: Float?
  /// Which way the normals point.
  public var facing: Facing

  /// Makes options; what is nil is chosen from the data.
  public init(neighbors: Int? = nil, radiusMeters: Float? = nil, facing: Facing = .automatic) {
    (self.neighbors, self.radiusMeters, self.facing) = (neighbors, radiusMeters, facing)
  }

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&neighbors, .neighbors)
    try saved.update(&radiusMeters, .radiusMeters)
    try saved.update(&facing, .facing)
  }

  /// The most points in a neighbourhood, or nil where neighbourhoods are chosen from the data.
  package var neighborLimit: Int? { neighbors ?? radiusMeters.map { _ in 30 } }
}

/// Normals for a cloud, and the choices behind them.
package struct NormalEstimate {
  package let normals: [Vector3]
  /// Never `.automatic`.
  package let facing: Facing
  /// The typical radius of the neighbourhoods that are chosen from the data.
  package let radiusMeters: Float

  package init(of cloud: PointCloud, options: NormalOptions, reporter: Reporter) throws {
    guard options.neighbors ?? 3 >= 3, options.radiusMeters ?? 1 > 0 else {
      throw ScanloomError(
        .invalidOption, "a normal needs at least 3 neighbours and a positive radius")
    }
    var samples = try reporter.timing(.normals) {
      let outline = try CloudOutline(cloud)
      return try SurfaceSamples(
        PointCloud(positions: cloud.positions), around: outline.center, unit: outline.spacing,
        tracksPoints: true, reporter: reporter)
    }
    facing = try reporter.timing(.orient) {
      try samples.orient(options.facing, origin: cloud.origin)
    }
    radiusMeters = Float(Double(samples.typicalRadius) * samples.unit)
    var normals = samples.sampleOfPoint.map { $0 < 0 ? Vector3(0, 1, 0) : samples.normals[Int($0)] }
    if let count = options.neighborLimit {
      try reporter.timing(.normals) {
        try Self.refit(
          &normals, to: cloud.positions, count: count, radius: options.radiusMeters ?? .infinity,
          reporter: reporter)
      }
    }
    if case .toward(let viewpoint) = facing {
      let eye = viewpoint - cloud.origin
      for index in normals.indices
      where normals[index].widened.dot(eye - cloud.positions[index].widened) < 0 {
        normals[index] = -normals[index]
      }
    }
    self.normals = normals
  }

  /// Fits each point's own neighbourhood. The old normal lends its side, and stays where the
  /// neighbours span no plane.
  private static func refit(
    _ normals: inout [Vector3], to points: [Vector3], count: Int, radius: Float, reporter: Reporter
  ) throws {
    let tree = KDTree(points)
    try normals.withUnsafeMutableBufferPointer { buffer in
      let normals = buffer
      _ = try reporter.mapRanges(.normals, tree.count) { places in
        var found: [Neighbor] = []
        for index in places.lazy.map(tree.index(atPlace:)) {
          tree.nearest(count, to: points[index], within: radius, into: &found)
          let plane = LocalPlane(found[...], in: points) { _ in 1 }
          guard plane.roundness > 1e-3 else { continue }
          normals[index] = plane.normal.dot(normals[index]) < 0 ? -plane.normal : plane.normal
        }
      }
    }
  }
}

extension PointCloud {
  /// The same points with new unit normals. Throws if they do not spread in two directions.
  public func estimatingNormals(_ options: NormalOptions = .init(), reporter: Reporter = .init())
    throws -> PointCloud
  {
    try validate()
    var cloud = self
    cloud.normals = try NormalEstimate(of: self, options: options, reporter: reporter).normals
    return cloud
  }
}
