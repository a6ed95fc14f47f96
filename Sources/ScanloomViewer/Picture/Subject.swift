import ScanloomCore

/// What a model looks like on the whole, from an even sample of its surface without strays.
///
/// Everything here is turned so that +y is up.
struct Subject {
  private static let maxSamples = 40_000

  private(set) var samples: [SurfaceSample]
  let bounds: Bounds
  let isRoom: Bool
  /// Whether the model's own normals or winding tell front from back.
  let isOriented: Bool
  /// The number of samples before strays were left out.
  private let drawnCount: Int

  init(points: PointCloud, mesh: Mesh?, options: PictureOptions) throws {
    var drawn = mesh?.samples(Self.maxSamples) ?? []
    if drawn.isEmpty { drawn = points.samples(Self.maxSamples) }
    guard !drawn.isEmpty else {
      throw ScanloomError(.emptyResult, "the model has no points to draw")
    }
    drawnCount = drawn.count
    let turn = options.uprightFromModel
    samples = Self.withoutStrays(
      drawn.map { $0.transformed(by: Pose(rotation: turn)) })
    bounds = Bounds(of: samples.map(\.position))
    let size = bounds.size
    let hasRoomSize = (1.2...12).contains(size.y) && min(size.x, size.z) > 1.2
    let inwardness = Self.inwardness(of: samples, center: bounds.center)
    isOriented = mesh != nil || abs(inwardness) > 0.12 || Self.meanNormal(samples).length > 0.1
    if isOriented {
      // A tall thing that was circled rises above what was seen of the walls around it.
      let top = samples.filter { [bounds] in $0.position.y > bounds.max.y - size.y / 4 }
      isRoom =
        hasRoomSize && inwardness > 0.12 && Self.inwardness(of: top, center: bounds.center) > -0.5
    } else if hasRoomSize || options.cutsAway == true {
      samples.estimateNormals(facing: bounds.center)
      isRoom = hasRoomSize && Self.isFloorAndWalls(samples)
    } else {
      isRoom = false
    }
  }

  /// Long for a scan made from one side, and zero for a closed surface.
  var meanNormal: Vector3 { Self.meanNormal(samples) }

  /// The azimuth of the side that was scanned: where the normals point or, without them, where a
  /// sensor at the origin stood. Zero if neither tells.
  var frontAzimuth: Float {
    let (mean, toOrigin) = (meanNormal, -bounds.center / bounds.size.length)
    if isOriented { return hypot(mean.x, mean.z) > 0.1 ? atan2(mean.x, mean.z) : 0 }
    return (0.2...2).contains(hypot(toOrigin.x, toOrigin.z)) ? atan2(toOrigin.x, toOrigin.z) : 0
  }

  /// The typical gap between a cloud's points, were they spread evenly over their surface.
  func pointSpacing(among count: Int) -> Float {
    let tree = KDTree(samples.map(\.position))
    var found: [Neighbor] = []
    let areas = stride(from: 0, to: samples.count, by: samples.count / 500 + 1).map { index in
      tree.nearest(13, to: samples[index].position, into: &found)
      return Float.pi * (found.last?.distanceSquared ?? 0) / Float(max(found.count - 1, 1))
    }
    return ((areas.quantile(0.6) ?? 0) * Float(drawnCount) / Float(count)).squareRoot()
  }

  /// Leaves out samples that are far from the rest, or in cells with far fewer than is usual.
  private static func withoutStrays(_ samples: [SurfaceSample]) -> [SurfaceSample] {
    let region = samples.surroundings(reach: 1)
    let near = samples.filter { region.contains($0.position) }
    let side = region.size.max() / 36
    guard near.count > 1000, side > 0 else { return near.isEmpty ? samples : near }
    var cells = KeyIndex()
    let cellOfSample = near.map { sample in
      let place = (sample.position - region.min) / side
      func whole(_ value: Float) -> Int32 { Int32(value.clamped(to: 0...36)) }
      return cells.insert(GridCell(whole(place.x), whole(place.y), whole(place.z)).gridKey)
    }
    var counts = [Int](repeating: 0, count: cells.count)
    for cell in cellOfSample { counts[cell] += 1 }
    let least = min((cellOfSample.map { counts[$0] }.quantile(0.25) ?? 0) / 4, 4)
    return zip(near, cellOfSample).filter { counts[$0.1] >= least }.map(\.0)
  }

  private static func meanNormal(_ samples: [SurfaceSample]) -> Vector3 {
    samples.reduce(Vector3.zero) { $0 + $1.normal } / Float(samples.count)
  }

  /// From −1 where the sides all face outwards, as an object's do, to 1 where they face inwards.
  private static func inwardness(of samples: [SurfaceSample], center: Vector3) -> Float {
    var (sum, total): (Float, Float) = (0, 0)
    for sample in samples where sample.isUpright {
      let facing = sample.normal.dot((center - sample.position) * Vector3(1, 0, 1))
      sum += facing
      total += abs(facing)
    }
    return total > 0 ? sum / total : 0
  }

  /// Whether most of the surface is level or upright, with a fair share of each.
  private static func isFloorAndWalls(_ samples: [SurfaceSample]) -> Bool {
    let level = Float(samples.filter { abs($0.normal.y) > 0.95 }.count) / Float(samples.count)
    let upright = Float(samples.filter(\.isUpright).count) / Float(samples.count)
    return level > 0.1 && upright > 0.15 && level + upright > 0.6
  }
}
