import ScanloomCore

/// Carries a material on across a gap, by covering the gap with overlapping patches that are copied
/// from where it was seen (after Efros and Freeman, "Image quilting", 2001). Each patch is the one
/// that best continues what already lies under it, so joints and edges run on in line.
struct Quilt {
  struct Patch {
    /// Its middle, in steps.
    let node: SIMD2<Int>
    let box: CellBox
    /// From its cells to those that it copies; nil for a patch of plain colour.
    var offset: SIMD2<Int>?
    /// Added to the looks that it copies, for the light where it lies.
    var gain = Look.zero
  }

  private struct Sample {
    let cell: Int
    let look: Look
    let weight: Float
  }

  /// Patches are two steps wide. A smaller step serves where the material shows only in strips.
  private static let steps = [14, 9, 5]
  private static let leastSources = 200
  private static let (mostSamples, randomTrials) = (160, 300)
  /// What has been filled in is trusted this much beside what was seen.
  private static let filledWeight: Float = 0.5
  /// A gain mends a difference in mean look, but a large one means another material or a shadow.
  private static let meanWeights = Look(0.08, 0.3, 0.3, 1)
  /// Paint that varies less than this is continued as plain colour.
  private static let plainVariance: Float = 0.001

  let looks: Raster<Look>
  let plain: Look
  /// The cells that patches must agree with.
  let anchors: Mask
  let step: Int
  private(set) var patches: [Patch] = []
  private let anywhere, alongRows, alongColumns: SummedMask
  /// The first cells of the whole patches that may be copied anywhere.
  private let sources: [SIMD2<Int>]
  private let allowsPlain: Bool
  private var canvas: Raster<Look>
  private var weights: Raster<Float>
  private var random = SeededRandom(seed: 1)

  /// - Parameter allowsPlain: Whether plain colour may be preferred to a copy, as on a painted wall.
  init(
    covering gap: Mask, in looks: Raster<Look>, of material: Material, plain: Look,
    allowsPlain: Bool
  ) {
    func clear(_ mask: Mask) -> Mask { mask.zipped(with: gap) { $0 && !$1 } }
    (self.looks, self.plain, self.allowsPlain, canvas) = (looks, plain, allowsPlain, looks)
    anchors = clear(material.whole)
    weights = anchors.map { $0 ? 1 : 0 }
    let anywhere = SummedMask(clear(material.common))
    (alongRows, alongColumns) = (
      SummedMask(clear(material.alongRows)), SummedMask(clear(material.alongColumns))
    )
    var (step, sources) = (0, [SIMD2<Int>]())
    for size in Self.steps where sources.count < Self.leastSources {
      (step, sources) = (size, [])
      looks.box.forEachCell {
        if anywhere.fills(CellBox(low: SIMD2($0, $1), high: SIMD2($0, $1) &+ 2 * size)) {
          sources.append(SIMD2($0, $1))
        }
      }
    }
    if sources.count < Self.leastSources { (step, sources) = (Self.steps[0], []) }
    (self.anywhere, self.step, self.sources) = (anywhere, step, sources)
    cover(gap)
  }

  private mutating func cover(_ gap: Mask) {
    let open = SummedMask(gap)
    var waiting: [Patch] = []
    CellBox(low: .zero, high: looks.box.high / step &+ 2).forEachCell {
      let node = SIMD2($0, $1)
      let box = CellBox(low: node &- 1, high: node &+ 1).scaled(by: step)
      guard open.count(in: box.widened(by: step / 2).clamped(to: looks.box)) > 0,
        box.clamped(to: looks.box).area > 0
      else { return }
      waiting.append(Patch(node: node, box: box.clamped(to: looks.box)))
    }
    var urgencies = waiting.map { urgency(of: $0.box) }
    while let next = urgencies.indices.max(by: { urgencies[$0] < urgencies[$1] }) {
      var patch = waiting.remove(at: next)
      urgencies.remove(at: next)
      choose(&patch)
      patches.append(patch)
      patch.box.forEachCell { x, y in
        guard weights[x, y] == 0, gap[x, y] else { return }
        (canvas[x, y], weights[x, y]) = (look(of: patch, x, y) + patch.gain, Self.filledWeight)
      }
      for other in waiting.indices where Self.overlap(waiting[other], patch) {
        urgencies[other] = urgency(of: waiting[other].box)
      }
    }
  }

  private static func overlap(_ first: Patch, _ second: Patch) -> Bool {
    let apart = first.node &- second.node
    return max(abs(apart.x), abs(apart.y)) <= 1
  }

  @inline(__always) func look(of patch: Patch, _ x: Int, _ y: Int) -> Look {
    patch.offset.map { looks[x + $0.x, y + $0.y] } ?? plain
  }

  /// Patches with much to go by come first, and among them those across an edge.
  private func urgency(of box: CellBox) -> Float {
    var (sum, squares, total) = (Look.zero, Look.zero, Float(0))
    for y in stride(from: box.low.y, to: box.high.y, by: 2) {
      for x in stride(from: box.low.x, to: box.high.x, by: 2) {
        let (look, weight) = (canvas[x, y], weights[x, y])
        (sum, squares, total) = (
          sum + look * weight, squares + look * look * weight, total + weight
        )
      }
    }
    guard total > 0 else { return 0 }
    let variance: Look = squares / total - sum * sum / (total * total)
    return total / Float(box.area) * (1 + 10 * max(variance.y + variance.z, 0).squareRoot())
  }

  private mutating func choose(_ patch: inout Patch) {
    var samples: [Sample] = []
    let box = patch.box
    box.forEachCell {
      if weights[$0, $1] > 0 {
        samples.append(
          Sample(cell: $1 * looks.width + $0, look: canvas[$0, $1], weight: weights[$0, $1]))
      }
    }
    samples.shuffle(using: &random)
    var few = Array(samples.prefix(Self.mostSamples))
    var best = (offset: SIMD2<Int>?.none, fit: fit(few, offset: nil))
    defer { (patch.offset, patch.gain) = (best.offset, best.fit.gain) }
    if allowsPlain, best.fit.variance < Self.plainVariance { return }
    if !allowsPlain { best.fit.cost = .infinity }
    func consider(_ offset: SIMD2<Int>) {
      let allowed = offset.y == 0 ? alongRows : offset.x == 0 ? alongColumns : anywhere
      guard allowed.fills(box.shifted(by: offset)) else { return }
      let fit = fit(few, offset: offset)
      if fit.cost < best.fit.cost { best = (offset, fit) }
    }
    // Whatever repeats in a room does so along its walls.
    func slide(from offset: SIMD2<Int>) {
      for x in 0..<looks.width { consider(SIMD2(x - box.low.x, offset.y)) }
      for y in 0..<looks.height { consider(SIMD2(offset.x, y - box.low.y)) }
    }
    let inherited = patches.filter { Self.overlap($0, patch) }.compactMap(\.offset)
    inherited.forEach(consider)
    slide(from: .zero)
    for _ in 0..<Self.randomTrials {
      if let source = sources.randomElement(using: &random) { consider(source &- box.low) }
    }
    guard let rough = best.offset else { return }
    slide(from: rough)
    few = samples
    let center = best.offset ?? rough
    best.fit.cost = .infinity
    CellBox(low: center, high: center &+ 1).widened(by: 1).forEachCell { consider(SIMD2($0, $1)) }
    inherited.forEach(consider)
  }

  @inline(__always) private func fit(_ samples: [Sample], offset: SIMD2<Int>?) -> (
    cost: Float, variance: Float, gain: Look
  ) {
    var (sum, squares, total) = (Look.zero, Look.zero, Float(1e-6))
    let shift = offset.map { $0.y * looks.width + $0.x }
    for sample in samples {
      let gap = sample.look - (shift.map { looks.pixels[sample.cell + $0] } ?? plain)
      let weighted = gap * sample.weight
      (sum, squares, total) = (sum + weighted, squares + weighted * gap, total + sample.weight)
    }
    var mean = sum / total
    let variance = (squares / total - mean * mean).sum()
    // Plain colour takes any tint.
    let cost = variance + (offset == nil ? mean.w * mean.w : (mean * mean * Self.meanWeights).sum())
    mean.w = 0
    return (cost, variance, mean)
  }
}
