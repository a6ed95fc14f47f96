import ScanloomCore

/// The finest scale at which a cloud looks like a surface.
///
/// The distance to the nearest point misleads wherever points come in clumps, in scan lines or in
/// a slab of noise. So neighbourhoods are grown around a few hundred probes until they are thin,
/// round discs whose radius goes on growing as a surface's does.
struct SurfaceScale {
  /// The distance between points that say something new about the surface.
  let spacing: Double
  /// The area of the surface, were all of it as dense as its typical part.
  let area: Double

  private static let counts = [16, 24, 32, 48, 64, 96, 128, 192, 256]
  /// A disc of 16 evenly spread points has a radius of about this many spacings.
  private static let spacingsPerRadius: Float = 2.5
  private static let maxThickness: Float = 0.28
  /// Points closer than this many standard deviations of the noise only repeat each other.
  private static let spacingInDeviations: Float = 3.5

  /// What the probes show for one size of neighbourhood: medians, but the thickness of the thinnest
  /// tenth, since clutter is thick at every scale.
  private struct Rung {
    var count: Int
    var radius, noise, thickness, roundness: Float
  }

  /// `points` must be finite, and about one unit in extent.
  init(thinnedPoints points: [Vector3], totalCount: Int) {
    var subset = points
    var fallback: SurfaceScale?
    repeat {
      let ladder = Self.ladder(of: subset)
      let keptShare = Float(subset.count) / Float(totalCount)
      if let rung = ladder.first(where: { Self.isDisc($0, in: ladder) }) {
        self.init(rung, subsetCount: subset.count, keptShare: rung.count > 16 ? 1 : keptShare)
        return
      }
      if fallback == nil, let rung = ladder.first(where: { $0.radius > 0 }) {
        fallback = SurfaceScale(rung, subsetCount: subset.count, keptShare: 1, isDisc: false)
      }
      // Thinning reaches larger neighbourhoods at the same cost.
      subset = subset.thinned(to: subset.count / 12)
    } while subset.count >= 2000
    self = fallback ?? SurfaceScale(spacing: 1 / 64, area: 1)
  }

  private init(spacing: Double, area: Double) { (self.spacing, self.area) = (spacing, area) }

  /// Where the smallest neighbourhood passes, it is thinning that has set its size.
  private init(_ rung: Rung, subsetCount: Int, keptShare: Float, isDisc: Bool = true) {
    let byDensity = rung.radius * keptShare.squareRoot() / Self.spacingsPerRadius
    let byNoise = min(Self.spacingInDeviations * rung.noise, 0.7 * rung.radius)
    let spacing = isDisc ? max(byDensity, byNoise) : byDensity / 2
    let disc = Double.pi * Double(rung.radius) * Double(rung.radius)
    self.init(spacing: Double(spacing), area: disc * Double(subsetCount) / Double(rung.count))
  }

  private static func isDisc(_ rung: Rung, in ladder: [Rung]) -> Bool {
    // Within a flat clump all looks well, until the radius leaps to the next clump.
    let growsEvenly = ladder.allSatisfy {
      $0.count <= rung.count
        || $0.radius < 1.7 * rung.radius * (Float($0.count) / Float(rung.count)).squareRoot()
    }
    return rung.thickness < maxThickness && rung.roundness > 0.5 && growsEvenly
  }

  private static func ladder(of points: [Vector3]) -> [Rung] {
    let tree = KDTree(points)
    let counts = counts.filter { $0 == 16 || $0 <= points.count / 8 }
    let probes = points.thinned(to: 400)
    let shapes: [[SIMD4<Float>]] = Parallel.map(probes.count, size: 16) { probe in
      var found: [Neighbor] = []
      tree.nearest(counts[counts.count - 1], to: probes[probe], into: &found)
      return counts.map { count in
        let nearest = found.prefix(count)
        let plane = LocalPlane(nearest, in: points) { _ in 1 }
        let radius = nearest[nearest.count - 1].distanceSquared.squareRoot()
        return SIMD4(radius, plane.spread.x, plane.thickness, plane.roundness)
      }
    }
    // Scanners heap their failed readings on one spot, which tells nothing about the rest.
    let spread = shapes.filter { $0[counts.count - 1].x > 0 }
    // Probes crowd where the points do, so those in sparse parts count several times.
    let usualRadius = spread.map { $0[counts.count - 1].x }.roughQuantile(0.5)
    let telling = spread.flatMap { shape in
      repeatElement(
        shape, count: Int((2.5 * shape[counts.count - 1].x / usualRadius).clamped(to: 1...10)))
    }
    return counts.enumerated().map { step, count in
      func median(_ lane: Int) -> Float { telling.map { $0[step][lane] }.roughQuantile(0.5) }
      return Rung(
        count: count, radius: median(0), noise: median(1),
        thickness: telling.map { $0[step].z }.roughQuantile(0.1),
        roundness: median(3))
    }
  }
}
