import ScanloomCore

/// What a model looks like on the whole, from an even sample of its surface without strays.
///
/// Everything here is turned so that +y is up.
struct Subject {
  struct Sample {
    var position: Vector3
    var normal: Vector3
  }

  private static let maxSamples = 40_000

  private(set) var samples: [Sample]
  let bounds: Bounds
  let isRoom: Bool
  /// Whether the model's own normals or winding tell front from back.
  let isOriented: Bool
  /// The number of samples before strays were left out.
  private let drawnCount: Int

  init(points: PointCloud, mesh: Mesh?, options: PictureOptions) throws {
    var drawn = mesh.map(Self.samples(on:)) ?? []
    if drawn.isEmpty { drawn = Self.samples(of: points) }
    guard !drawn.isEmpty else {
      throw ScanloomError(.emptyResult, "the model has no points to draw")
    }
    drawnCount = drawn.count
    let turn = options.uprightFromModel
    samples = Self.withoutStrays(
      drawn.map { Sample(position: turn * $0.position, normal: turn * $0.normal) })
    bounds = Bounds(of: samples.map(\.position))
    let size = bounds.size
    let hasRoomSize = (1.2...12).contains(size.y) && min(size.x, size.z) > 1.2
    let inwardness = Self.inwardness(of: samples, center: bounds.center)
    isOriented = mesh != nil || abs(inwardness) > 0.12 || Self.meanNormal(samples).length > 0.1
    if isOriented {
      isRoom = hasRoomSize && inwardness > 0.12
    } else if hasRoomSize || options.cutsAway == true {
      Self.estimateNormals(&samples, facing: bounds.center)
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

  /// An azimuth, within 45° of zero, along which or across which most walls face.
  var wallAzimuth: Float {
    var sum = SIMD2<Float>.zero
    for sample in samples where sample.isUpright {
      let angle = 4 * atan2(sample.normal.x, sample.normal.z)
      sum += SIMD2(sin(angle), cos(angle))
    }
    return atan2(sum.x, sum.y) / 4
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

  private static func samples(of cloud: PointCloud) -> [Sample] {
    var random = SeededRandom(seed: 0)
    let step = cloud.count / maxSamples + 1
    return stride(from: 0, to: cloud.count, by: step).compactMap { start in
      let index = min(start + Int(random.next() % UInt64(step)), cloud.count - 1)
      let normal = cloud.normals.isEmpty ? .zero : cloud.normals[index].normalized
      let position = cloud.positions[index]
      return position.isFinite ? Sample(position: position, normal: normal) : nil
    }
  }

  private static func samples(on mesh: Mesh) -> [Sample] {
    // One stray vertex makes triangles that would outweigh all the rest.
    let usual = surroundings(of: samples(of: mesh.vertices), reach: 4)
    let areas = Parallel.map(mesh.triangles.count, size: 16384) { index -> Float in
      let (a, b, c) = mesh.corners(of: mesh.triangles[index])
      guard usual.contains(a), usual.contains(b), usual.contains(c) else { return 0 }
      return Float((b - a).widened.cross((c - a).widened).length)
    }
    let share = areas.reduce(0.0) { $0 + Double($1) } / Double(maxSamples)
    guard share > 0, share.isFinite else { return [] }
    var (samples, owed, random) = ([Sample](), share / 2, SeededRandom(seed: 0))
    for (triangle, area) in zip(mesh.triangles, areas) {
      owed += Double(area)
      while owed >= share {
        owed -= share
        let (a, b, c) = mesh.corners(of: triangle)
        let edge: Vector3 = b + (c - b) * random.uniform()
        let position: Vector3 = a + (edge - a) * random.uniform().squareRoot()
        samples.append(Sample(position: position, normal: mesh.areaNormal(of: triangle).normalized))
      }
    }
    return samples
  }

  /// The box of the middle 90% along each axis, grown by `reach` times its longest side.
  private static func surroundings(of samples: [Sample], reach: Float) -> Bounds {
    guard samples.count >= 100 else { return Bounds(of: samples.map(\.position)) }
    var core = Bounds.empty
    for axis in 0..<3 {
      let values = stride(from: 0, to: samples.count, by: samples.count / 4000 + 1).map {
        samples[$0].position[axis]
      }
      (core.min[axis], core.max[axis]) = (values.quantile(0.05) ?? 0, values.quantile(0.95) ?? 0)
    }
    let margin = core.size.max() * reach
    return Bounds(min: core.min - margin, max: core.max + margin)
  }

  /// Leaves out samples that are far from the rest, or in cells with far fewer than is usual.
  private static func withoutStrays(_ samples: [Sample]) -> [Sample] {
    let region = surroundings(of: samples, reach: 1)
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

  private static func meanNormal(_ samples: [Sample]) -> Vector3 {
    samples.reduce(Vector3.zero) { $0 + $1.normal } / Float(samples.count)
  }

  /// From −1 where the sides all face outwards, as an object's do, to 1 where they face inwards.
  private static func inwardness(of samples: [Sample], center: Vector3) -> Float {
    var (sum, total): (Float, Float) = (0, 0)
    for sample in samples where sample.isUpright {
      let facing = sample.normal.dot((center - sample.position) * Vector3(1, 0, 1))
      sum += facing
      total += abs(facing)
    }
    return total > 0 ? sum / total : 0
  }

  static func estimateNormals(_ samples: inout [Sample], facing center: Vector3) {
    let positions = samples.map(\.position)
    let tree = KDTree(positions)
    let pieces = Parallel.mapRanges(positions.count, size: 1024) { range in
      var found: [Neighbor] = []
      return positions[range].map { position in
        tree.nearest(12, to: position, into: &found)
        let mean = found.reduce(Vector3.zero) { $0 + positions[$1.index] } / Float(found.count)
        var scatter = SymmetricMatrix3()
        for near in found { scatter.add(outerProductOf: (positions[near.index] - mean).widened) }
        let normal = scatter.eigen.vectors.x
        return Sample(
          position: position, normal: normal.dot(center - position) < 0 ? -normal : normal)
      }
    }
    samples = Array(pieces.joined())
  }

  /// Whether most of the surface is level or upright, with a fair share of each.
  private static func isFloorAndWalls(_ samples: [Sample]) -> Bool {
    let level = Float(samples.filter { abs($0.normal.y) > 0.95 }.count) / Float(samples.count)
    let upright = Float(samples.filter(\.isUpright).count) / Float(samples.count)
    return level > 0.1 && upright > 0.15 && level + upright > 0.6
  }
}

extension Subject.Sample {
  var isUpright: Bool { abs(normal.y) < 0.3 && normal != .zero }
}
