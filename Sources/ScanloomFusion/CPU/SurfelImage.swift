import ScanloomCore

/// A frame as one small weighted plane for each pixel, ready to be looked up by voxels.
///
/// A record's words are the depth; the two slopes; the weight and the factor from depth to distance
/// along the normal; and the colour. Paired values keep the upper 16 bits of their floats.
final class SurfelImage {
  let width, height: Int
  let records: UnsafeMutablePointer<LaneRecords.Record>
  private let memory: HugePages

  /// Takes the `index`th image's share of `memory`.
  init(width: Int, height: Int, in memory: HugePages, index: Int) {
    (self.width, self.height, self.memory) = (width, height, memory)
    let (rowStride, byteCount) = (Self.rowStride(width: width), Self.byteCount(width, height))
    records = (memory.bytes + index * byteCount)
      .bindMemory(to: LaneRecords.Record.self, capacity: rowStride * (height + 2))
    // `load` writes everything but the border.
    for row in [0, height + 1] {
      (records + row * rowStride).update(repeating: .zero, count: rowStride)
    }
    for row in 1..<height + 1 {
      (records[row * rowStride], records[(row + 1) * rowStride - 1]) = (.zero, .zero)
    }
  }

  static func byteCount(_ width: Int, _ height: Int) -> Int {
    rowStride(width: width) * (height + 2) * MemoryLayout<LaneRecords.Record>.stride
  }

  /// Records from one row to the next. A border of weightless records takes the voxels that fall
  /// outside the picture.
  static func rowStride(width: Int) -> Int { (width + 7) & ~7 + 2 }

  /// Fills the image from a frame, and returns the places of the blocks near its surfaces.
  func load(
    _ frame: Frame, view: FrameView, model: FusionModel, surface: DepthSurface
  ) -> [UInt32] {
    var finder = BlockFinder(view: view, model: model, paddedWidth: surface.paddedWidth)
    let edgeRatio = FusionModel.edgeRatio(for: view.intrinsics)
    let (rowStride, width) = (Self.rowStride(width: width), width)
    let rowStep = model.searchedRowStep(for: view.intrinsics)
    let firstPixel = records + rowStride + 1
    surface.forEachPatch(of: frame, limits: model.limits) { x, y, patch in
      let depth = patch.depthMeters
      let isKept = patch.gapMeters .< depth * edgeRatio
      let facing = (depth / patch.normal.lengthSquared.squareRoot()).atLeast(0)
      let cosine = facing / patch.ray.lengthSquared.squareRoot()
      let trust: Lanes = (patch.confidence * patch.confidence + 1) * 0.2
      let range = depth.atLeast(FusionModel.fullWeightDepthMeters)
      let weight = (trust * cosine / (range * range)).zeroed(unless: isKept)
      let nearness = (FusionModel.narrowBandDepthMeters / depth).atMost(1)
      let scale = facing.atLeast(FusionModel.minDistanceScale) * nearness
      LaneRecords(
        depth, Self.pair(patch.slopeX, patch.slopeY), Self.pair(weight, scale),
        Lanes(bits: patch.color)
      ).store(to: firstPixel + (y &* rowStride &+ x))
      guard y & (rowStep &- 1) == 0 else { return }
      finder.stage(x: x, depthMeters: depth.zeroed(unless: isKept), scale: scale)
      if x &+ 8 >= width { finder.searchRow(y) }
    }
    return finder.places
  }

  @inline(__always) private static func pair(_ high: Lanes, _ low: Lanes) -> Lanes {
    Lanes(bits: (high.bits & 0xFFFF_0000) | (low.bits &>> 16))
  }

  @inline(__always) static func unpair(_ word: Lanes) -> (high: Lanes, low: Lanes) {
    (Lanes(bits: word.bits & 0xFFFF_0000), Lanes(bits: word.bits &<< 16))
  }
}
