import ScanloomCore

/// One way to lay a scan on another, and the evidence for and against it.
struct Placement {
  let fixedFromMoving: Pose
  /// The surface that both scans show, and that which one shows where the other saw empty space,
  /// as shares of the smaller scan's weight.
  let support, conflict: Float
  /// The conflict as a share of all the evidence.
  let conflictShare: Float
  /// The correlation of the shared surface's relief, of its colour, and of both together.
  let reliefLikeness, colorLikeness, likeness: Float
  /// What chance alone adds to a likeness: a standard deviation, on this much shared surface.
  let chance: Float
  /// The middle of the shared surface in the moving scan, and how far it spreads.
  let center: Vector3
  let radius: Float

  /// Between two scans of one place, ghosts and things that moved make up to this much conflict.
  private static let maxConflictShare: Float = 0.15
  private static let leastSupport: Float = 0.08
  /// Chance lays much surface on other surface, but the true pose contradicts next to nothing.
  private static let conflictCost: Float = 7
  /// The best of many wrong poses has this much likeness, and this many times `chance` more.
  private static let (wrongLikeness, wrongChances): (Float, Float) = (0.09, 2.2)
  /// Filled holes and moved furniture add conflict, which clearer details must then outweigh.
  private static let (wrongMerit, wrongMeritInConflict): (Float, Float) = (0.02, 0.04)
  /// Keeps differences between small likenesses from deciding anything.
  private static let likenessFloor: Float = 0.1

  /// Whether the scans share enough, and contradict each other little enough, to be one place.
  var isConsistent: Bool { conflictShare < Self.maxConflictShare && support > Self.leastSupport }

  /// Whether the details agree better than those of different places would.
  var isRecognized: Bool {
    // The colours may have been changed, so relief alone is enough.
    max(likeness, reliefLikeness) > leastLikeness && support > Self.leastSupport
      && merit > (isConsistent ? Self.wrongMerit : Self.wrongMeritInConflict)
  }

  private var leastLikeness: Float { Self.wrongLikeness + Self.wrongChances * chance }

  var colorsAgree: Bool { colorLikeness > leastLikeness }

  /// How well the large shapes fit.
  var shapeMerit: Float { support * exp(-Self.conflictCost * conflictShare) }

  /// The same with the details. A larger overlap is only slightly better than a smaller, true one.
  var merit: Float {
    let detail = max(likeness - chance, 0) + Self.likenessFloor
    return support.squareRoot() * detail * detail * exp(-Self.conflictCost * conflictShare)
  }

  /// About how far `other` moves the shared surface, in voxels.
  func distance(to other: Pose) -> Float {
    (fixedFromMoving * center - other * center).length
      + fixedFromMoving.angleRadians(to: other) * radius
  }
}

extension ShapePair {
  /// Sums over the probes of both scans, each weighted as a share of the smaller scan.
  private struct Evidence {
    var matched: Float = 0, support: Float = 0, firmSupport: Float = 0, conflict: Float = 0
    var relief = Correlation(), contrast = Correlation()
    var matchCount: Float = 0
    /// Of the matched probes' places in the moving scan.
    var places = Vector3.zero
    var squares: Float = 0
  }

  /// A surfel this far off the other scan's surface gives no support.
  private static let heightVoxels: Float = 0.8

  /// Weighs a pose on `probeCount` surfels of each scan.
  func judged(_ pose: Pose, probeCount: Int) -> Placement {
    var sum = Evidence()
    gather(&sum, from: moving, in: fixed, by: pose, probeCount: probeCount)
    let center = sum.places / max(sum.matchCount, 1)
    let radius = max(sum.squares / max(sum.matchCount, 1) - center.lengthSquared, 1).squareRoot()
    gather(&sum, from: fixed, in: moving, by: pose.inverse, probeCount: probeCount)
    return Placement(
      fixedFromMoving: pose, support: sum.support, conflict: sum.conflict,
      conflictShare: sum.conflict / max(sum.firmSupport + sum.conflict, 1e-6),
      reliefLikeness: sum.relief.value, colorLikeness: sum.contrast.value,
      likeness: sum.relief.adding(sum.contrast).value,
      chance: 1 / max(min(sum.matched * lesserWeight, sum.matchCount), 1).squareRoot(),
      center: center, radius: radius)
  }

  private var lesserWeight: Float { min(moving.totalWeight, fixed.totalWeight) }

  private func gather(
    _ sum: inout Evidence, from source: ScanShape, in target: ScanShape, by pose: Pose,
    probeCount: Int
  ) {
    let probes = source.probes.prefix(probeCount)
    guard !probes.isEmpty, lesserWeight > 0 else { return }
    let weight = source.totalWeight / (2 * lesserWeight * Float(probes.count))
    for surfel in probes {
      let (point, normal) = (
        pose * source.positions[surfel], pose.rotation * source.normals[surfel]
      )
      guard let found = match(point, normal, in: target, reach: Self.matchVoxels) else {
        if target.sawThrough(point, normal: normal) {
          sum.conflict += weight * source.firmness[surfel]
        }
        continue
      }
      let off = found.height / Self.heightVoxels
      let support = weight * max(1 - off * off, 0)
      sum.matched += weight
      sum.support += support
      sum.firmSupport += support * source.firmness[surfel]
      sum.matchCount += 1
      sum.places += source.positions[surfel]
      sum.squares += source.positions[surfel].lengthSquared
      let (own, other) = (source.details[surfel], target.details[found.surfel])
      let isFlipped = normal.dot(target.normals[found.surfel]) < 0
      sum.relief.add(
        pose.rotation * own.relief, isFlipped ? -other.relief : other.relief, weight: weight)
      if own.contrast != .zero, other.contrast != .zero {
        sum.contrast.add(own.contrast, other.contrast, weight: weight)
      }
    }
  }
}
