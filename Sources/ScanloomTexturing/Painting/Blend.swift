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

  init(_ sightings: Sightings, views: [View]) {
    let crispness = Self.crispness(of: views)
    let broad = Parallel.map(sightings.nodeCount, size: 4096) {
      Self.merits(sightings.slots[sightings.range(of: $0)], views: views)
    }
    detail = Parallel.map(sightings.nodeCount, size: 4096) { node in
      var merits = broad[node]
      for (place, slot) in sightings.range(of: node).enumerated() {
        merits[place] *= crispness[Int(sightings.slots[slot].view)]
      }
      return Self.leading(merits)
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
  private static func merits(_ sightings: ArraySlice<Sighting>, views: [View]) -> Shares {
    var (qualities, red, green, blue) = (Shares.zero, Shares.zero, Shares.zero, Shares.zero)
    for (place, sighting) in sightings.enumerated() {
      let color = sighting.color.levels * views[Int(sighting.view)].gain / agreementLevels
      (red[place], green[place], blue[place]) = (color.x, color.y, color.z)
      qualities[place] = sighting.quality
    }
    // The last sighting is the next to be dropped, so it counts for almost nothing.
    let floor = 0.9 * qualities[Sightings.perNode - 1]
    var support = Shares.zero
    for place in 0..<sightings.count {
      qualities[place] -= floor
      let (r, g, b) = (red - red[place], green - green[place], blue - blue[place])
      let redGreen: Shares = r * r + g * g
      let distances: Shares = redGreen + b * b
      support += qualities[place] / (1 + distances)
    }
    let trust = (support / max(ampleSupport * qualities.sum(), .leastNormalMagnitude))
      .clamped(lowerBound: .zero, upperBound: .one)
    let squared: Shares = trust * trust
    return normalized(qualities * squared * squared)
  }

  /// What the best few have above the next best.
  private static func leading(_ merits: Shares) -> Shares {
    var shares = Shares.zero
    var runnerUp: Float = 0
    for place in 0..<Sightings.perNode {
      var rank = 0
      for other in 0..<Sightings.perNode {
        let isAhead = other < place ? merits[other] >= merits[place] : merits[other] > merits[place]
        rank += isAhead ? 1 : 0
      }
      if rank < detailViews { shares[place] = merits[place] }
      if rank == detailViews { runnerUp = merits[place] }
    }
    for place in 0..<Sightings.perNode {
      shares[place] = max(shares[place] - 0.98 * runnerUp, 0)
    }
    // A share too small to show is not worth painting.
    let least = 0.04 * shares.sum()
    for place in 0..<Sightings.perNode { shares[place] = max(shares[place] - least, 0) }
    return normalized(shares)
  }

  private static func normalized(_ shares: Shares) -> Shares {
    let sum = shares.sum()
    return sum > 0 ? shares / sum : .zero
  }
}
