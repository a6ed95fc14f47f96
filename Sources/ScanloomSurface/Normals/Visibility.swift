import ScanloomCore

/// What rays from both sides of some probes say about where the scanner could have been.
///
/// A room is seen from the side on which rays travel far and then meet something; behind a wall
/// they leave the scene, and inside furniture they stop short. An object is seen from the side on
/// which rays get away.
struct Visibility {
  /// What the rays from one side of a probe met.
  private struct View {
    /// The share that left the scene.
    var escapes: Float = 0
    /// The mean length of the rays, those that left being measured to the hull.
    var depth: Float = 0
  }

  /// The samples from which rays were cast.
  let probes: [Int]
  private let flatShare: Float
  private let patches: [Patch]
  /// `sight` is 1 or -1 where the front or the back is in plain view of the coordinates' zero.
  private let views: [(front: View, back: View, sight: Float)]

  private static let raysPerSide = 4
  /// Space in the hull that a ray leaves by may be a room without a ceiling, or a yard outside.
  private static let escapeWeight: Float = 0.3

  init(_ samples: SurfaceSamples) {
    let order = (0..<samples.count).map(samples.tree.index(atPlace:))
    let occluders = Occluders(samples, chosen: order.thinned(to: 24_000))
    let probes = order.thinned(to: 8000)
    self.probes = probes
    let few = probes.thinned(to: 2000)
    let hull = SceneHull(
      points: few.map { samples.positions[$0] }, normals: few.map { samples.patches[$0].normal })
    (flatShare, patches) = (hull.flatShare, probes.map { samples.patches[$0] })
    let zero = (-samples.center / samples.unit).narrowed
    views = Parallel.map(probes.count, size: 64) { number in
      let (point, patch) = (samples.positions[probes[number]], samples.patches[probes[number]])
      let lift = 3 * patch.roughness + 0.15 * patch.radius
      func view(along normal: Vector3) -> View {
        Self.view(
          from: point + normal * lift, along: normal, turn: Float(number), of: occluders, in: hull)
      }
      let side = (5 * patch.normal.dot((zero - point).normalized)).clamped(to: -1...1)
      let toward = side < 0 ? -patch.normal : patch.normal
      let start = point + toward * lift
      let isHidden = occluders.distance(from: start, along: zero - start, leaving: toward) ?? 1 < 1
      return (view(along: patch.normal), view(along: -patch.normal), isHidden ? 0 : side)
    }
  }

  /// Whether the cloud is a place seen from within, rather than a thing seen from without.
  ///
  /// A place either hides much of itself from outside, or is mostly flat along a few axes. So is a
  /// box, but a box is closed and can be seen all over.
  var isInterior: Bool {
    let total = Float(views.count)
    let hidden = Float(views.count { $0.front.escapes == 0 && $0.back.escapes == 0 }) / total
    let open = views.reduce(0) { $0 + min($1.front.escapes, $1.back.escapes) } / total
    return hidden > 0.15 || flatShare > 0.45 && (hidden > 0.03 || open > 0.03)
  }

  /// For each probe, from -1 to 1, the evidence that its patch's normal points the right way.
  func votes(isInterior: Bool) -> [Float] {
    guard isInterior else { return views.map { $0.front.escapes - $0.back.escapes } }
    let byDepth = views.map {
      ($0.front.depth - $0.back.depth) / max($0.front.depth + $0.back.depth, 1e-9)
    }
    // A scan that is open on one side was made from that side, so a seat faces as the floor does.
    var (opening, area) = (Vector3.zero, Float(0))
    var (agreement, sighted) = (Float(0), Float(0))
    let maxArea = patches.map(\.area).roughQuantile(0.99)
    for (probe, patch) in patches.enumerated() {
      let weight = min(patch.area, maxArea)
      opening += patch.normal * (byDepth[probe] * weight)
      area += weight
      agreement += byDepth[probe] * views[probe].sight * weight
      sighted += abs(byDepth[probe] * views[probe].sight) * weight
    }
    // Most scanners put zero where they stood. The view from there counts if it is borne out.
    let trust: Float = agreement > 0.1 * sighted ? 1.5 : 0
    return views.indices.map { probe in
      let prior = 2 * patches[probe].normal.dot(opening) / area + trust * views[probe].sight
      return (byDepth[probe] + prior).clamped(to: -1...1)
    }
  }

  /// Casts rays up to 55° from `normal`, on a spiral that starts at `turn` radians.
  private static func view(
    from start: Vector3, along normal: Vector3, turn: Float, of occluders: Occluders,
    in hull: SceneHull
  ) -> View {
    let (u, v) = normal.tangents
    let share = 1 / Float(raysPerSide)
    var view = View()
    for ray in 0..<raysPerSide {
      let (tilt, angle) = (0.2 + share * Float(ray), turn + 2.4 * Float(ray))
      let sideways: Vector3 = u * cos(angle) + v * sin(angle)
      let direction: Vector3 = normal * cos(tilt) + sideways * sin(tilt)
      if let distance = occluders.distance(from: start, along: direction, leaving: normal) {
        view.depth += share * distance
      } else {
        view.escapes += share
        view.depth += share * escapeWeight * hull.exitDistance(from: start, along: direction)
      }
    }
    return view
  }
}
