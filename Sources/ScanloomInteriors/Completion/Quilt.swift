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

  private struct Choice {
    var offset: SIMD2<Int>?
    var fit: Underlay.Fit
  }

  /// Patches are two steps wide. A smaller step serves where the material shows only in strips.
  private static let steps = [14, 9, 5]
  private static let leastSources = 1000
  /// A wall with less grain is painted. Only its foot is copied, in low patches.
  private static let (paintGrain, paintStep): (Float, Int) = (0.07, 9)
  /// Each earlier copy of a place adds this share to its cost, so that no knot is repeated.
  private static let reusePenalty: Float = 0.25
  /// A patch that simply goes on from its neighbour's source costs only this share.
  private static let continuingShare: Float = 0.8
  private static let (mostSamples, randomTrials) = (160, 300)
  /// What has been filled in is trusted this much beside what was seen.
  private static let filledWeight: Float = 0.5
  /// Paint that varies less than this is continued as plain colour.
  private static let plainVariance: Float = 0.001

  let looks: Raster<Look>
  let plain: Look
  /// The cells that patches must agree with.
  let anchors: Mask
  /// Those of them that tell how the light falls, which a dark skirting board does not.
  let lit: Mask
  let step: Int
  private(set) var patches: [Patch] = []
  private let anywhere, alongRows: SummedMask
  /// The first cells of the whole patches that may be copied anywhere.
  private let sources: [SIMD2<Int>]
  private let allowsPlain, isPaint: Bool
  /// How often each block of a step's side has been copied.
  private var uses: Raster<Float>
  private var canvas: Raster<Look>
  private var weights: Raster<Float>
  private var random = SeededRandom(seed: 1)

  /// - Parameter isFloor: On other faces, plain colour may be preferred to a copy.
  init(
    covering gap: Mask, in looks: Raster<Look>, of material: Material, plain: Look, isFloor: Bool
  ) {
    (self.looks, self.plain, allowsPlain, canvas) = (looks, plain, !isFloor, looks)
    anchors = material.whole.intersection(gap.inverted)
    weights = anchors.map { $0 ? 1 : 0 }
    lit = material.common.intersection(anchors)
    let anywhere = SummedMask(lit)
    alongRows = SummedMask(anchors)
    var (step, sources) = (0, [SIMD2<Int>]())
    let hasPattern = isFloor || plain.w > Self.paintGrain
    for size in Self.steps where hasPattern && sources.count < Self.leastSources {
      (step, sources) = (size, [])
      looks.box.forEachCell {
        if anywhere.fills(CellBox(low: SIMD2($0, $1), high: SIMD2($0, $1) &+ 2 * size)) {
          sources.append(SIMD2($0, $1))
        }
      }
    }
    if sources.count < Self.leastSources { (step, sources) = (Self.paintStep, []) }
    isPaint = !isFloor && sources.isEmpty
    uses = Raster(width: looks.width / step + 1, height: looks.height / step + 1, repeating: 0)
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
      if let block = patch.offset.map({ block(of: patch.box, copiedFrom: $0) }) {
        uses[block.x, block.y] += 1
      }
      patch.box.forEachCell { x, y in
        guard weights[x, y] == 0, gap[x, y] else { return }
        (canvas[x, y], weights[x, y]) = (look(of: patch, x, y) + patch.gain, Self.filledWeight)
      }
      for other in waiting.indices where Self.overlap(waiting[other], patch) {
        urgencies[other] = urgency(of: waiting[other].box)
      }
    }
  }

  private func block(of box: CellBox, copiedFrom offset: SIMD2<Int>) -> SIMD2<Int> {
    (box.low &+ offset) / step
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
    var samples: [Underlay.Sample] = []
    let box = patch.box
    box.forEachCell {
      if weights[$0, $1] > 0 {
        samples.append(
          Underlay.Sample(
            look: canvas[$0, $1], cell: $1 * looks.width + $0, weight: weights[$0, $1]))
      }
    }
    samples.shuffle(using: &random)
    let few = Underlay(Array(samples.prefix(Self.mostSamples)))
    var best = Choice(fit: few.fit(ofPlain: plain))
    defer { (patch.offset, patch.gain) = (best.offset, best.fit.gain) }
    if (allowsPlain && best.fit.variance < Self.plainVariance) || (isPaint && patch.node.y > 0) {
      return
    }
    if !allowsPlain { best.fit.cost = .infinity }
    let inherited = patches.filter { Self.overlap($0, patch) }.compactMap(\.offset)
    var trials: [SIMD2<Int>] = []
    for _ in 0..<Self.randomTrials {
      if let source = sources.randomElement(using: &random) { trials.append(source &- box.low) }
    }
    let first = inherited + slides(of: box, from: .zero) + trials
    improve(&best, for: box, over: few, trying: first, inherited: inherited)
    guard let rough = best.offset else { return }
    improve(&best, for: box, over: few, trying: slides(of: box, from: rough), inherited: inherited)
    let center = best.offset ?? rough
    best.fit.cost = .infinity
    let last = (0..<9).map { center &+ SIMD2($0 % 3 - 1, $0 / 3 - 1) } + inherited
    improve(&best, for: box, over: Underlay(samples), trying: last, inherited: inherited)
  }

  /// Whatever repeats in a room does so along its walls.
  private func slides(of box: CellBox, from offset: SIMD2<Int>) -> [SIMD2<Int>] {
    let along = (0..<looks.width).map { SIMD2($0 - box.low.x, offset.y) }
    return isPaint ? along : along + (0..<looks.height).map { SIMD2(offset.x, $0 - box.low.y) }
  }

  private func improve(
    _ best: inout Choice, for box: CellBox, over underlay: Underlay, trying offsets: [SIMD2<Int>],
    inherited: [SIMD2<Int>]
  ) {
    for offset in offsets where !isPaint || offset.y == 0 {
      let source = box.shifted(by: offset)
      guard offset.y == 0 ? alongRows.fills(source) : anywhere.fills(source) else { continue }
      let block = block(of: box, copiedFrom: offset)
      var factor = isPaint ? 1 : 1 + Self.reusePenalty * uses[block.x, block.y]
      if inherited.contains(offset) { factor *= Self.continuingShare }
      guard var fit = underlay.fit(of: looks, at: offset, costBelow: best.fit.cost / factor)
      else { continue }
      fit.cost *= factor
      if fit.cost < best.fit.cost { best = Choice(offset: offset, fit: fit) }
    }
  }
}
