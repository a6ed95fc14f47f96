import ScanloomCore

/// What rays from both sides of some probes say about where the scanner could have been.
///
/// A room is seen from the side on which rays travel far and then meet something; behind a wall
/// they leave the scene, and inside furniture they stop short. An object is seen from the side on
/// which rays get away.
struct Visibility {
  /// What the rays from one side of a probe met.
  private struct View {
    /// The directions of those that left the scene.
    var exits: [Vector3] = []
    /// The mean length of the rays, those that left being measured to the hull.
    var depth: Float = 0

    /// The share that left.
    var escapes: Float { Float(exits.count) / Float(raysPerSide) }
  }

  /// `sight` is 1 or -1 where the front or the back is in plain view of the coordinates' zero.
  private typealias Views = (front: View, back: View, sight: Float)

  /// The samples from which rays were cast.
  let probes: [Int]
  /// Whether the cloud is a place seen from within, rather than a thing seen from without.
  let isInterior: Bool
  private let patches: [Patch]
  private let views: [Views]

  private static let raysPerSide = 4
  /// Space in the hull that a ray leaves by may be a room without a ceiling, or a yard outside.
  private static let escapeWeight: Float = 0.3

  init(_ samples: SurfaceSamples) {
    let surface = (0..<samples.count).lazy.map(samples.tree.index(atPlace:)).reduce(into: [Int]()) {
      if !samples.isLitter($1) { $0.append($1) }
    }
    let occluders = Occluders(samples, surface: surface)
    let probes = surface.thinned(to: 8000)
    self.probes = probes
    let few = probes.thinned(to: 2000)
    let hull = SceneHull(
      points: few.map { samples.positions[$0] }, normals: few.map { samples.patches[$0].normal })
    patches = probes.map { samples.patches[$0] }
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
    isInterior = Self.isInterior(views, from: probes, of: samples, in: hull)
  }

  /// A place either hides much of itself from outside, or is mostly flat along a few axes. So is a
  /// box, but a box is closed and can be seen all over.
  private static func isInterior(
    _ views: [Views], from probes: [Int], of samples: SurfaceSamples, in hull: SceneHull
  ) -> Bool {
    let total = Float(views.count)
    let hidden = Float(views.count { $0.front.escapes == 0 && $0.back.escapes == 0 }) / total
    guard hidden <= 0.15, hull.flatShare > 0.45 else { return hidden > 0.15 }
    let inner = views.map { $0.front.escapes < $0.back.escapes ? $0.front : $0.back }
    if hidden > 0.03 || inner.reduce(0, { $0 + $1.escapes }) > 0.03 * total { return true }
    // A single door lets out no more rays than slip between the occluders, so each is followed.
    let throughOpenings = zip(probes, inner).reduce(0) { count, probe in
      count + probe.1.exits.count { samples.isClear(from: probe.0, along: $0, to: hull) }
    }
    return Float(throughOpenings) > 0.0015 * total * Float(raysPerSide)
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
        view.exits.append(direction)
        view.depth += share * escapeWeight * hull.exitDistance(from: start, along: direction)
      }
    }
    return view
  }
}

extension SurfaceSamples {
  /// Stricter than `isStray`: rays can do without a sparse corner, but a few outliers would stop them.
  fileprivate func isLitter(_ sample: Int) -> Bool {
    let patch = patches[sample]
    return patch.radius > 2 * typicalRadius && patch.doubt > 0.35 || isStray(sample)
  }

  /// Whether a ray from a sample crosses some room and leaves the hull well clear of any surface.
  fileprivate func isClear(from sample: Int, along direction: Vector3, to hull: SceneHull) -> Bool {
    let (start, radius) = (positions[sample], patches[sample].radius)
    let exit = hull.exitDistance(from: start, along: direction)
    guard exit > 4 * radius else { return false }
    var travelled = 2 * radius
    for _ in 0..<200 {
      guard travelled < exit + radius, let near = tree.nearest(to: start + direction * travelled)
      else { return true }
      let distance = near.distanceSquared.squareRoot()
      if distance < 0.8 * patches[near.index].discRadius && !isLitter(near.index) { return false }
      travelled += max(distance - 0.4 * radius, 0.4 * radius)
    }
    return false
  }
}
