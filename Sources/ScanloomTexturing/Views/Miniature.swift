import ScanloomCore

/// The small levels of a photograph, which give the broad colour around a node.
///
/// A node is read in several photographs at once, so this owns its memory and lends plain samplers,
/// which threads can share without counting references.
final class Miniature: @unchecked Sendable {
  /// What all miniatures together may take.
  private static let budgetBytes = 64 << 20
  private static let maxSide = 512

  /// It is valid for as long as its miniature lives.
  struct Reader {
    fileprivate let levels: UnsafeBufferPointer<Sampler>
    fileprivate let pixelsPerSquareSpot: Float
  }

  let reader: Reader
  private let pixels: UnsafeMutableBufferPointer<RGBA>

  init(_ pyramid: Pyramid, photographCount: Int) {
    // All coarser levels add a third.
    let maxPixels = Self.budgetBytes / 4 / max(photographCount, 1) * 3 / 4
    let first =
      pyramid.levels.firstIndex { $0.size.longSide <= Self.maxSide && $0.pixels.count <= maxPixels }
      ?? pyramid.levels.count - 1
    let kept = pyramid.levels[first...]
    pixels = .allocate(capacity: kept.reduce(0) { $0 + $1.pixels.count })
    let samplers = UnsafeMutableBufferPointer<Sampler>.allocate(capacity: kept.count)
    var start = 0
    for (level, image) in zip(kept.indices, kept) {
      let room = UnsafeMutableBufferPointer(rebasing: pixels[start...])
      guard let base = room.baseAddress else { preconditionFailure("a level is never empty") }
      start += room.initialize(fromContentsOf: image.pixels)
      let sampler = Sampler(
        pixels: base, width: image.width, height: image.height, scale: pyramid.scale(ofLevel: level)
      )
      samplers.initializeElement(at: level - first, to: sampler)
    }
    let scale = pyramid.scale(ofLevel: first)
    reader = Reader(levels: UnsafeBufferPointer(samplers), pixelsPerSquareSpot: scale.x * scale.y)
  }

  deinit {
    pixels.deallocate()
    reader.levels.deallocate()
  }
}

/// The surface around a node. It is the same in every photograph, so that the differences between
/// their colours of it hold no detail.
struct BroadPatch {
  private let center, right, down: Vector3

  @inline(__always) init(around node: Node, slide: Vector3 = .zero) {
    let plane = ChartPlane(origin: node.position, normal: node.normal)
    let stepMeters = node.spacingMeters * 0.7
    (center, right, down) = (
      node.position + slide, plane.right * stepMeters, plane.down * stepMeters
    )
  }

  /// Its mean colour, with 1 in the last lane. `shift` gives the warp at a spot.
  @inline(__always)
  func color(
    in photograph: Miniature.Reader, by projection: Projection, shift: (Vector2) -> Vector2
  )
    -> SIMD4<Float>
  {
    let (spot, right, down) = projection.spot(of: center, steps: right, down)
    let area = abs(right.x * down.y - right.y * down.x) * photograph.pixelsPerSquareSpot
    let level = min(Pyramid.level(forPixels: area), photograph.levels.count &- 1)
    // Eight taps about a step apart, no two in one row or column.
    let across = Lanes(0.18, -0.18, 0.88, -0.53, -0.88, -1.24, 0.53, 1.24)
    let along = Lanes(-0.53, 0.53, 0.18, -0.88, 0.88, -0.18, 1.24, -1.24)
    let x: Lanes = across * right.x + along * down.x
    let y: Lanes = across * right.y + along * down.y
    let middle = spot + shift(spot)
    return photograph.levels[level].meanColor(x: x + middle.x, y: y + middle.y)
  }
}
