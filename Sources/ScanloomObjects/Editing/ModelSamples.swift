import ScanloomCore

/// An even sample of a model's surface, with normals, from which its ground is found.
struct ModelSamples {
  private static let count = 100_000
  /// A plane's samples lie within this share of the model's size of it.
  private static let toleranceShare: Float = 0.003
  /// The ground is the lowest level plane with this share of the largest one's samples.
  private static let groundShare: Float = 0.25
  /// The ground has this share of all samples, and no more than this share lie under it.
  private static let (leastGroundShare, mostBuriedShare): (Float, Float) = (0.02, 0.15)
  /// A plane with this share of all samples serves whatever lies under it, as a table does.
  private static let tableShare: Float = 0.15
  /// The heights of rooms, which tell up from across where the walls are square to the axes.
  private static let roomHeightsMeters: ClosedRange<Float> = 2...3.3

  let samples: [SurfaceSample]
  private let bounds: Bounds

  init(of model: Model) {
    var drawn = model.mesh?.samples(Self.count) ?? []
    if drawn.isEmpty {
      drawn = model.points.samples(Self.count)
      // A cloud's own normals are often missing or noisy, and their side is not needed.
      drawn.estimateNormals(facing: .zero, neighbors: 20)
    }
    let usual = drawn.surroundings(reach: 1)
    samples = drawn.filter { usual.contains($0.position) }
    bounds = samples.surroundings(reach: 0)
  }

  /// +Y or +Z, if the model's shape leaves no doubt.
  var evidentUp: Vector3? {
    let shares = [1, 2].map { axis in
      Float(samples.count { abs($0.normal[axis]) > 0.985 }) / Float(max(samples.count, 1))
    }
    let axes = [Vector3(0, 1, 0), Vector3(0, 0, 1)]
    if let level = (0..<2).first(where: { shares[$0] > max(0.1, 3 * shares[1 - $0]) }) {
      return axes[level]
    }
    let fitting = (0..<2).filter {
      shares[$0] > 0.1 && Self.roomHeightsMeters.contains(bounds.size[$0 + 1])
    }
    return fitting.count == 1 ? axes[fitting[0]] : nil
  }

  /// The ground, in the frame that it gives: y = 0 under the middle of its samples.
  func ground(up guess: Vector3) throws -> (groundFromModel: Pose, plane: SupportPlane) {
    let up = Upright.up(of: samples.thinned(to: 8000).map(\.normal), held: guess)
    let levelFromModel = Pose(rotation: Upright.turn(from: up))
    let level = samples.map { sample in
      var turned = sample.transformed(by: levelFromModel)
      if turned.normal.y < 0 { turned.normal = -turned.normal }
      return turned
    }
    let tolerance = Self.toleranceShare * bounds.size.length
    let planes = SupportPlane.all(facing: Vector3(0, 1, 0), in: level, toleranceMeters: tolerance)
    let (most, all) = (Float(planes.map(\.members.count).max() ?? 0), Float(level.count))
    let large = planes.filter {
      Float($0.members.count) >= max(Self.groundShare * most, Self.leastGroundShare * all)
    }
    guard let plane = large.min(by: { $0.point.y < $1.point.y }),
      Float(plane.members.count) >= Self.tableShare * all
        || Float(level.count { plane.height(of: $0.position) < -4 * tolerance })
          < Self.mostBuriedShare * all
    else {
      let setting = Setting(.inputUp)
      throw ScanloomError(
        .noGround, "the model has no floor or other level surface at its bottom",
        remedy: "if another axis is up in it, give that with \(setting)", settings: [setting])
    }
    return (plane.frame(under: plane.point) * levelFromModel, plane)
  }

  /// The usual distance from a sample to its eighth neighbour, across which a surface holds together.
  var linkMeters: Float {
    let tree = KDTree(samples.map(\.position))
    var found: [Neighbor] = []
    return samples.spread(500).map { sample in
      tree.nearest(9, to: sample.position, into: &found)
      return found.last?.distanceSquared.squareRoot() ?? 0
    }.roughQuantile(0.75)
  }
}
