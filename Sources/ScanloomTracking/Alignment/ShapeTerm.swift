import ScanloomCore

/// How closely two frames are compared.
struct MatchTolerance: Sendable {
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
  func gateMeters(atDepth depth: Float) -> Float { reachMeters + 4.5 * noiseMeters(atDepth: depth) }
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
    for patch in source.patches.prefix(tolerance.patchCount) {
      tried &+= 1
      let point = pose * patch.point
      guard let seen = surface.patch(toward: point), seen.normal.z != 0 else { continue }
      landed &+= 1
      let turned = pose.rotation * patch.normal
      let depth = max(point.z, patch.point.z)
      let gate = tolerance.gateMeters(atDepth: depth)
      let distance = seen.normal.dot(point - seen.point)
      if distance > gate { conflicting &+= 1 }
      guard abs(distance) < gate, turned.dot(seen.normal) > 0.8 else { continue }
      matched &+= 1
      // The mean of both normals has half the noise of either.
      let normal: Vector3 = (turned + seen.normal) * 0.5
      let error = normal.dot(point - seen.point)
      let closeness: Float = 1 - distance * distance / (gate * gate)
      let noise = tolerance.noiseMeters(atDepth: depth)
      let weight: Float = closeness * closeness / (noise * noise)
      sum.add(error, at: point, slope: normal, weight: weight)
      trust += closeness * closeness
      squaredErrors += weight * error * error
      squaredTilts += closeness * closeness * (turned - seen.normal).lengthSquared
    }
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
