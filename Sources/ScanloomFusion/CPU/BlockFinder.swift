import ScanloomCore

/// Collects the blocks that a frame's rays pass through near their surfaces, a row at a time.
///
/// Nearly every pixel finds the same blocks as the one above it or beside it, and those are dropped
/// eight at a time before any hashing.
struct BlockFinder {
  /// Eight pixels of the current row.
  private struct Rays: BitwiseCopyable {
    /// Zero for pixels that are not fused.
    var depthMeters: Lanes
    /// The change of depth from one point tried to the next.
    var stepMeters: Lanes
  }

  private static let nowhere = UInt32.max

  private let view: FrameView
  private let stepMeters: Float
  private let steps: Int
  /// Where the rays that are tried lie along each side of a pixel, from its centre.
  private let subpixels: [Float]
  private let row: Scratch<Rays>
  /// The places found in the row above, for each ray and step.
  private let above: Scratch<LaneBits>
  /// The places just found, after one unused vector.
  private let current: Scratch<LaneBits>
  /// Places already in `found`, by a hash of eight bits. Looking here is several times cheaper.
  private let recent = Scratch<LaneBits>(count: 32)
  private var found = KeyIndex(capacity: 2048)

  init(view: FrameView, model: FusionModel, paddedWidth: Int) {
    self.view = view
    (steps, stepMeters) = (model.searchSteps, model.searchStepMeters)
    let side = model.raysPerPixelSide(for: view.intrinsics)
    subpixels = (0..<side).map { (Float($0) + 0.5) / Float(side) - 0.5 }
    row = Scratch(count: paddedWidth / 8)
    above = Scratch(count: side * side * (2 * steps + 1) * row.count)
    current = Scratch(count: row.count + 1)
    for places in [above, current, recent] {
      places.base.update(repeating: LaneBits(repeating: Self.nowhere), count: places.count)
    }
  }

  var places: [UInt32] { found.keys.filter { $0 != Self.nowhere }.map { UInt32($0) } }

  /// Notes the pixels from column `x` on. `scale` takes depth to distance along the normal.
  @inline(__always) func stage(x: Int, depthMeters: Lanes, scale: Lanes) {
    row.base[x &>> 3] = Rays(depthMeters: depthMeters, stepMeters: stepMeters / scale)
  }

  /// Finds the blocks of the staged pixels, which make up row `y`.
  @inline(never) mutating func searchRow(_ y: Int) {
    let (camera, axes) = (view.intrinsics, view.placeFromCamera)
    var previous = above.base
    for down in subpixels {
      for across in subpixels {
        let firstRay = axes * camera.unproject(x: across, y: Float(y) + down, depthMeters: 1)
        for step in -steps...steps {
          findPlaces(firstRay: firstRay, rayPerColumn: axes.x / camera.fx, step: Float(step))
          insertPlaces(unlike: previous)
          previous += row.count
        }
      }
    }
  }

  @inline(__always) private func findPlaces(firstRay: Vector3, rayPerColumn: Vector3, step: Float) {
    // Rounding to the nearest, half a block lower, gives the whole part.
    let start = view.cameraPlace - 0.5
    let (rays, places) = (row.base, current.base + 1)
    var columns = Lanes.ramp
    for group in 0..<row.count {
      let depth: Lanes = rays[group].depthMeters + rays[group].stepMeters * step
      let point = LaneVector(
        x: columns * rayPerColumn.x, y: columns * rayPerColumn.y, z: columns * rayPerColumn.z
      ).shifted(by: firstRay).scaled(by: depth).shifted(by: start)
      let (x, y, z) = (point.x.nearestIntegers, point.y.nearestIntegers, point.z.nearestIntegers)
      let isInReach = ((x | y | z) &>> 10) .== LaneBits.zero
      let packed: LaneBits = x | (y &<< 10) | (z &<< 20)
      places[group] = LaneBits(repeating: Self.nowhere)
        .replacing(with: packed, where: isInReach .& rays[group].depthMeters.isPositive)
      columns += 8
    }
  }

  @inline(__always)
  private mutating func insertPlaces(unlike previous: UnsafeMutablePointer<LaneBits>) {
    let places = current.base + 1
    let recent = UnsafeMutableRawPointer(recent.base).assumingMemoryBound(to: UInt32.self)
    let laneBits = LaneBits(1, 2, 4, 8, 16, 32, 64, 128)
    for group in 0..<row.count {
      let address = UnsafeRawPointer(places + group)
      let beside = (address - 4).loadUnaligned(as: LaneBits.self)
      let isKnown = (places[group] .== previous[group]) .| (places[group] .== beside)
      previous[group] = places[group]
      guard !all(isKnown) else { continue }
      var pending = laneBits.replacing(with: LaneBits.zero, where: isKnown).wrappedSum()
      while pending != 0 {
        let place = address.load(fromByteOffset: 4 &* pending.trailingZeroBitCount, as: UInt32.self)
        let slot = recent + Int((place &* 0x9E37_79B1) &>> 24)
        if slot.pointee != place {
          slot.pointee = place
          found.insert(UInt64(place))
        }
        pending &= pending &- 1
      }
    }
  }
}
