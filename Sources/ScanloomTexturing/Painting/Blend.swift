import ScanloomCore

/// Each photograph's share in a node's colour, in two bands. Broad colour comes from all its
/// sightings, which hides differences in exposure and gloss; detail from the best few, which keeps
/// it sharp.
///
/// In both, a photograph's share falls to nothing before another takes its place, so shares change
/// smoothly over the surface and leave no seams (Buehler and others, 2001).
struct Blend {
  typealias Shares = SIMD8<Float>

  private static let detailViews = 3
  /// Sightings whose colours differ by more than this probably show different things.
  private static let agreementLevels: Float = 25
  /// A sighting keeps its whole weight if this share of the quality agrees with it. At an edge the
  /// distant views agree in their blur, and must not outvote the near one.
  private static let ampleSupport: Float = 0.4

  /// For each node, by slot. They add up to one, or to zero where nothing saw the node.
  let broad, detail: [Shares]

  init(_ sightings: [Sightings], views: [View]) {
    let (crispness, gains) = (Self.crispness(of: views), views.map(\.gain))
    let broad = Parallel.map(sightings.count, size: 4096) {
      Self.merits(sightings[$0], gains: gains)
    }
    detail = Parallel.map(sightings.count, size: 4096) { node in
      var factors = Shares.zero
      for rank in 0..<Sightings.capacity {
        factors[rank] = crispness[sightings[node].view(at: rank)]
      }
      return Self.leading(broad[node] * factors)
    }
    self.broad = broad
  }

  /// Sharpness also depends on the subject, so each view is judged against those just before and
  /// after it.
  private static func crispness(of views: [View]) -> [Float] {
    views.indices.map { view in
      let nearby = views[max(view - 3, 0)..<min(view + 4, views.count)].map(\.sharpness).sorted()
      let share = views[view].sharpness / nearby[nearby.count * 2 / 3]
      return pow(share.clamped(to: 0.3...1), 2)
    }
  }

  /// Quality, cut for a sighting that most others contradict, such as of a passer-by.
  @inline(__always) private static func merits(_ sightings: Sightings, gains: [Vector3]) -> Shares {
    var gain = LaneVector.zero
    for rank in 0..<Sightings.capacity { gain[rank] = gains[sightings.view(at: rank)] }
    let colors = LaneVector(
      x: Lanes(byteOf: sightings.colors, at: 0) * gain.x,
      y: Lanes(byteOf: sightings.colors, at: 8) * gain.y,
      z: Lanes(byteOf: sightings.colors, at: 16) * gain.z
    ).scaled(by: Lanes(repeating: 1 / agreementLevels))
    // The last sighting is the next to be dropped, so it counts for almost nothing.
    let qualities = (sightings.qualities - 0.9 * sightings.qualities[Sightings.capacity - 1])
      .atLeast(0)
    var support = Shares.zero
    for rank in 0..<Sightings.capacity {
      support += qualities[rank] / (colors.seen(from: colors[rank]).lengthSquared + 1)
    }
    let trust = (support / max(ampleSupport * qualities.total, .leastNormalMagnitude)).atMost(1)
    let squared: Shares = trust * trust
    return normalized(qualities * squared * squared)
  }

  /// What the best few have above the next best.
  @inline(__always) private static func leading(_ merits: Shares) -> Shares {
    var places = Shares.zero
    for rank in 0..<Sightings.capacity {
      let other = Shares(repeating: merits[rank])
      let isAhead = (other .> merits) .| ((other .== merits) .& Shares.ramp.isAbove(Float(rank)))
      places += Shares.one.zeroed(unless: isAhead)
    }
    let runnerUp = merits.zeroed(unless: places .== Shares(repeating: Float(detailViews))).total
    let shares = (merits.zeroed(unless: places.isBelow(Float(detailViews))) - 0.98 * runnerUp)
      .atLeast(0)
    // A share too small to show is not worth painting.
    return normalized((shares - 0.04 * shares.total).atLeast(0))
  }

  @inline(__always) private static func normalized(_ shares: Shares) -> Shares {
    let sum = shares.total
    return sum > 0 ? shares / sum : .zero
  }
}
