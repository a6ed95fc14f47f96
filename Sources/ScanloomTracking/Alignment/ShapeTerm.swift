import ScanloomCore

/// How closely two frames are compared.
struct MatchTolerance: Sendable {
  static let gateDeviations: Float = 4.5

  /// How far apart matching surfaces may lie, besides the sensor's noise.
  var reachMeters: Float = 0
  /// How much noisier this sensor is than `noiseMeters(atDepth:)` would otherwise say.
  var noiseFactor: Float = 1
  /// The pyramid level at which photographs are compared, or nil to leave them out. Where
  /// there are none to compare, outlines stand in for them.
  var photoLevel: Int?

  /// A rough pass needs few points.
  var patchCount: Int { reachMeters > 0.04 ? 160 : .max }

  /// The standard deviation of the distance between two readings of one surface.
  @inline(__always)
  func noiseMeters(atDepth depth: Float) -> Float { (0.002 + 0.003 * depth) * noiseFactor }

  @inline(__always)
  func noiseMeters(atDepth depths: Lanes) -> Lanes { (depths * 0.003 + 0.002) * noiseFactor }

  @inline(__always)
  func gateMeters(atDepth depth: Float) -> Float {
    reachMeters + Self.gateDeviations * noiseMeters(atDepth: depth)
  }
}

/// The point-to-plane error of one frame's patches against another's surface.
struct ShapeTerm {
  /// Patches that were tried, that fell on a plane, that matched it, and that lay in front of it,
  /// where the other frame saw empty space. Those behind it may simply be hidden.
  private(set) var (tried, landed, matched, conflicting) = (0, 0, 0, 0)
  private var sum = ResidualSum()
  private var (trust, squaredErrors, squaredTilts): (Float, Float, Float) = (0, 0, 0)

  /// Depth errors are smooth, so this many neighbouring patches tell as much as one reading.
  private static let patchesPerReading = 60.0

  init(_ source: CoarseFrame, onto target: CoarseFrame, by pose: Pose, _ tolerance: MatchTolerance)
  {
    let surface = target.surface
    tried = min(tolerance.patchCount, source.patches.count)
    var (trusts, errors, tilts) = (Lanes.zero, Lanes.zero, Lanes.zero)
    for (group, patch) in source.patchLanes.prefix((tried + 7) / 8).enumerated() {
      let point = patch.point.moved(by: pose)
      let seen = surface.patches(toward: point)
      let hasLanded =
        (seen.normal.z .!= Lanes.zero) .& Lanes.ramp.isBelow(Float(tried &- 8 &* group))
      guard hasLanded.isAny else { continue }
      let (turned, gap) = (
        patch.normal.transformed(by: pose.rotation), point.seen(from: seen.point)
      )
      let noise = tolerance.noiseMeters(atDepth: point.z.greater(patch.point.z))
      let (gate, distance) = (
        noise * MatchTolerance.gateDeviations + tolerance.reachMeters, seen.normal.dot(gap)
      )
      let isMatched =
        hasLanded .& (distance.magnitudes .< gate) .& turned.dot(seen.normal).isAbove(0.8)
      landed &+= hasLanded.laneBits.nonzeroBitCount
      conflicting &+= (hasLanded .& (distance .> gate)).laneBits.nonzeroBitCount
      matched &+= isMatched.laneBits.nonzeroBitCount
      // The mean of both normals has half the noise of either.
      let tilt = turned.seen(from: seen.normal)
      let normal = turned.seen(from: tilt.scaled(by: Lanes(repeating: 0.5)))
      let (error, closeness): (Lanes, Lanes) = (
        normal.dot(gap), 1 - distance * distance / (gate * gate)
      )
      let trust = (closeness * closeness).zeroed(unless: isMatched)
      let weight: Lanes = trust / (noise * noise)
      trusts += trust
      errors += (weight * error * error).zeroed(unless: isMatched)
      tilts += trust * tilt.lengthSquared
      isMatched.forEachLane {
        sum.add(error[$0], at: point[$0], slope: normal[$0], weight: weight[$0])
      }
    }
    (trust, squaredErrors, squaredTilts) = (trusts.total, errors.total, tilts.total)
  }

  /// The cost of both directions together, weighted by the error that they show.
  func cost(with reverse: ShapeTerm, sourceFromTarget: Pose, around frame: CoarseFrame) -> Quadratic
  {
    let trust = trust + reverse.trust
    guard trust > 12 else { return Quadratic() }
    let variance = Double(max((squaredErrors + reverse.squaredErrors) / trust, 0.3))
    let normalVariance = Double((squaredTilts + reverse.squaredTilts) / trust) / 8
    return sum.quadratic.adding(reversed: reverse.sum.quadratic, sourceFromTarget: sourceFromTarget)
      .scaled(by: 1 / (variance * Self.patchesPerReading))
      .droppingWeakDirections(
        share: 0.002 + 2 * normalVariance, center: frame.center, radiusMeters: frame.radiusMeters)
  }
}
