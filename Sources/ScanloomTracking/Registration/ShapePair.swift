import ScanloomCore
import ScanloomSurface

/// Two scans at one voxel size, and the way to improve a pose between them.
struct ShapePair {
  let moving, fixed: ScanShape
  let gravity: Gravity?

  /// Surfels match within this distance, if they face alike.
  static let matchVoxels: Float = 1.5
  private static let leastCosine: Float = 0.8
  /// What a difference in tone counts beside a height in voxels, and where it starts to count less.
  private static let (toneWeight, toneNoiseSquared): (Float, Float) = (2, 0.01)

  /// A side that was guessed may be wrong, so then either side matches.
  var isSided: Bool { moving.isSided && fixed.isSided }

  /// The nearest surfel of `target`, if it faces alike: how far `point` lies over it, along the mean
  /// of both normals. That is exact on a sphere, and not only on a plane.
  @inline(__always)
  func match(_ point: Vector3, _ normal: Vector3, in target: ScanShape, reach: Float) -> (
    surfel: Int, height: Float, normal: Vector3
  )? {
    guard let near = target.tree.nearest(to: point, within: reach) else { return nil }
    let seen = target.normals[near.index]
    let cosine = seen.dot(normal)
    guard (isSided ? cosine : abs(cosine)) > Self.leastCosine else { return nil }
    let mean = (normal + (cosine < 0 ? -seen : seen)).normalized
    return (near.index, mean.dot(point - target.positions[near.index]), mean)
  }

  /// The cost of moving the `surfels` of the moving scan, which match up to `gate` off the other's.
  func cost(at pose: Pose, of surfels: ArraySlice<Int>, gate: Float, usesColor: Bool = false)
    -> Quadratic
  {
    var sum = ResidualSum()
    for surfel in surfels {
      let point = pose * moving.positions[surfel]
      guard
        let (near, height, normal) = match(
          point, pose.rotation * moving.normals[surfel], in: fixed,
          reach: max(gate, Self.matchVoxels)), abs(height) < gate
      else { continue }
      let closeness = 1 - height * height / (gate * gate)
      sum.add(height, at: point, slope: normal, weight: closeness * closeness)
      guard usesColor, moving.details[surfel].contrast != .zero else { continue }
      // Colour holds the scans where their shape would let them slide (Park et al., 2017).
      let seen = fixed.details[near]
      let difference =
        seen.tone + seen.toneSlope.dot(point - fixed.positions[near]) - moving.details[surfel].tone
      let weight = Self.toneWeight / (1 + difference * difference / Self.toneNoiseSquared)
      sum.add(difference, at: point, slope: seen.toneSlope, weight: weight)
    }
    return sum.quadratic
  }

  /// Iterative closest points: one step for each of `gates`.
  func fitted(_ guess: Pose, on surfels: ArraySlice<Int>, gates: [Float]) -> Pose {
    gates.reduce(guess) { stepped($0, by: cost(at: $0, of: surfels, gate: $1)) }
  }

  /// Forbids the turns that would tilt the scan, where up is known.
  var levelling: Quadratic {
    Quadratic(information: gravity.map { Matrix6(tiltFrom: $0.fixed).scaled(by: 1e12) } ?? .zero)
  }

  func stepped(_ pose: Pose, by cost: Quadratic) -> Pose {
    pose.moved(by: cost.adding(levelling).minimizer)
  }

  /// The share of `source` that lies on `target`, and the median distance between them there.
  func overlap(of source: ScanShape, on target: ScanShape, by pose: Pose) -> (
    share: Float, residualVoxels: Float
  ) {
    let surfels = source.sheets.prefix(6000)
    let heights = surfels.compactMap { surfel -> Float? in
      let point = pose * source.positions[surfel]
      return target.tree.nearest(to: point, within: Self.matchVoxels).map {
        abs(target.normals[$0.index].dot(point - target.positions[$0.index]))
      }
    }
    return (Float(heights.count) / Float(max(surfels.count, 1)), heights.median ?? 0)
  }
}
