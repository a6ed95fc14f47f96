import ScanloomCore

/// The difference in grey level between one frame's marks and another's photograph.
struct PhotoTerm {
  private struct Match {
    var point: Vector3
    var expected: Float
    var seen: Brightness.Reading
  }

  private var matches: [Match] = []
  private var (riseProducts, expectedRises, seenRises): (Float, Float, Float) = (0, 0, 0)

  /// Errors of timing and calibration are shared, so this many marks tell as much as one.
  private static let marksPerReading = 12.0

  init(_ source: CoarseFrame, onto target: CoarseFrame, by pose: Pose, _ tolerance: MatchTolerance)
  {
    guard let level = tolerance.photoLevel, !target.pyramid.isEmpty else { return }
    let (image, surface) = (target.pyramid[level], target.surface)
    matches.reserveCapacity(source.marks.count)
    for mark in source.marks {
      let point = pose * mark.point
      guard let patch = surface.patch(toward: point), patch.normal.z != 0,
        abs(patch.normal.dot(point - patch.point)) < tolerance.gateMeters(atDepth: point.z),
        let seen = image.reading(of: point)
      else { continue }
      matches.append(Match(point: point, expected: mark.levels[level], seen: seen))
      let (expectedRise, seenRise) = (
        mark.rises[level], seen.slope.dot(pose.rotation * mark.across)
      )
      // Every mark gets about one vote, so that a single bright window does not decide.
      let vote = 1 / (expectedRise * expectedRise + seenRise * seenRise + 1)
      riseProducts += expectedRise * seenRise * vote
      expectedRises += expectedRise * expectedRise * vote
      seenRises += seenRise * seenRise * vote
    }
  }

  /// How well the edges of both photographs coincide, up to 1; nil if they share too few.
  func likeness(with reverse: PhotoTerm) -> Float? {
    guard matches.count + reverse.matches.count >= 30 else { return nil }
    let energy = (expectedRises + reverse.expectedRises) * (seenRises + reverse.seenRises)
    return (riseProducts + reverse.riseProducts) / (energy.squareRoot() + 1e-6)
  }

  func cost(with reverse: PhotoTerm, sourceFromTarget: Pose, around frame: CoarseFrame) -> Quadratic
  {
    cost.adding(reversed: reverse.cost, sourceFromTarget: sourceFromTarget)
      .scaled(by: 1 / Self.marksPerReading)
      .droppingWeakDirections(share: 0.005, center: frame.center, radiusMeters: frame.radiusMeters)
  }

  /// The robust cost after allowing for a change of exposure.
  private var cost: Quadratic {
    guard matches.count >= 8 else { return Quadratic() }
    let expected = matches.reduce(Float(1)) { $0 + $1.expected }
    let gain = expected / matches.reduce(Float(1)) { $0 + $1.seen.level }
    let spread = matches.reduce(Float(0)) { $0 + abs($1.seen.level * gain - $1.expected) }
    let deviation: Float = 1 + spread / Float(matches.count)
    var sum = ResidualSum()
    for match in matches {
      let error: Float = match.seen.level * gain - match.expected
      // However sharp an edge is, its place is not known to better than a fifth of a pixel.
      let variance: Float = deviation * deviation + 0.04 * match.seen.contrastSquared
      let weight: Float = 1 / (variance + 0.25 * error * error)
      sum.add(error, at: match.point, slope: match.seen.slope * gain, weight: weight)
    }
    return sum.quadratic
  }
}
