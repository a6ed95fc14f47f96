import ScanloomCore

/// What already lies under a patch of a `Quilt`, and how well a source would continue it.
struct Underlay {
  struct Sample {
    let look: Look
    let cell: Int
    let weight: Float
  }

  struct Fit {
    var cost: Float
    let variance: Float
    /// To be added to the source's looks.
    let gain: Look
  }

  /// A gain mends a difference in mean look, but a large one means another material or a shadow.
  private static let meanWeights = Look(0.08, 0.3, 0.3, 1)
  /// A source is given up once its first samples scatter this many times too much.
  private static let hopelessRatio: Float = 2
  private static let samplesPerCheck = 16

  private let samples: [Sample]
  private let totalWeight: Float

  init(_ samples: [Sample]) {
    (self.samples, totalWeight) = (samples, samples.reduce(1e-6) { $0 + $1.weight })
  }

  /// Plain colour takes any tint.
  func fit(ofPlain look: Look) -> Fit {
    var sums = Sums()
    for sample in samples { sums.add(sample.look - look, weight: sample.weight) }
    return sums.fit(meanWeights: Look(0, 0, 0, 1))
  }

  /// Nil as soon as the cost looks set to reach `limit`. The samples must be in a random order.
  func fit(of looks: Raster<Look>, at offset: SIMD2<Int>, costBelow limit: Float) -> Fit? {
    let shift = offset.y * looks.width + offset.x
    var sums = Sums()
    for index in samples.indices {
      let sample = samples[index]
      sums.add(sample.look - looks.pixels[sample.cell &+ shift], weight: sample.weight)
      guard (index &+ 1) % Self.samplesPerCheck == 0 else { continue }
      if sums.scatter > limit * min(totalWeight, Self.hopelessRatio * sums.weight) { return nil }
    }
    return sums.fit(meanWeights: Self.meanWeights)
  }

  private struct Sums {
    private var (gaps, squares) = (Look.zero, Look.zero)
    private(set) var weight: Float = 1e-6

    /// The weighted sum of squares about the mean.
    var scatter: Float { (squares - gaps * gaps / weight).sum() }

    @inline(__always) mutating func add(_ gap: Look, weight share: Float) {
      let weighted = gap * share
      (gaps, squares, weight) = (gaps + weighted, squares + weighted * gap, weight + share)
    }

    func fit(meanWeights: Look) -> Fit {
      let mean = gaps / weight
      let variance = (squares / weight - mean * mean).sum()
      return Fit(
        cost: variance + (mean * mean * meanWeights).sum(), variance: variance,
        gain: Look(mean.x, mean.y, mean.z, 0))
    }
  }
}
