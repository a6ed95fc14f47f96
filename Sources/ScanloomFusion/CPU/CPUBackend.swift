import ScanloomCore

/// Fuses with eight-lane vectors on every core. A block is updated by one thread, frame after
/// frame, so the result does not depend on the number of threads.
package final class CPUBackend: FusionBackend {
  private static let blocksPerTask = 32

  private let store = VoxelStore(hasColor: false)
  private let surfaces = DepthSurfacePool()
  private var images: [SurfelImage] = []
  private var views: [FrameView] = []
  private var model: FusionModel?
  private var found: [BlockVisit] = []

  package init() {}

  package var deviceName: String { Parallel.threadCount.counting("CPU thread") }
  package var maxStartedBatches: Int { 1 }

  package func startFindingBlocks(of batch: FrameBatch) {
    let frames = batch.frames
    let (width, height) = (frames[0].depthMeters.width, frames[0].depthMeters.height)
    if images.count < frames.count || images[0].width != width || images[0].height != height {
      // A block's pixels lie in many rows of many images, and so in many pages unless they are huge.
      let memory = HugePages(byteCount: frames.count * SurfelImage.byteCount(width, height))
      images = Parallel.map(frames.count, size: 4) {
        SurfelImage(width: width, height: height, in: memory, index: $0)
      }
    }
    if batch.hasColor { store.startColoring() }
    views = frames.map(batch.view)
    model = batch.model
    let placesByFrame = Parallel.map(frames.count) { index in
      surfaces.withSurface(for: frames[index]) {
        images[index].load(frames[index], view: views[index], model: batch.model, surface: $0)
      }
    }
    var numbering = KeyIndex(capacity: 2 * placesByFrame[0].count)
    var visits: [BlockVisit] = []
    for (index, places) in placesByFrame.enumerated() {
      for place in places {
        let visit = numbering.insert(UInt64(place))
        if visit == visits.count { visits.append(BlockVisit(place: place, frames: 0)) }
        visits[visit].frames |= 1 << index
      }
    }
    // Blocks that are near in space read the same pixels, which are then still in the cache.
    let order = visits.indices.map { UInt64(visits[$0].mortonCode) << 32 | UInt64($0) }.sorted()
    found = order.map { visits[Int($0 & 0xFFFF_FFFF)] }
  }

  package func foundBlocks() -> [BlockVisit] { found }

  package func update(_ visits: [BlockVisit], slots: [Int], blockCount: Int) {
    guard let model else { return }
    let firstNewSlot = store.blockCount
    store.grow(toBlockCount: blockCount)
    let (surfels, views) = (images.map(\.records), views)
    Parallel.forEachRange(visits.count, size: Self.blocksPerTask) { range in
      let accumulator = BlockAccumulator(model: model)
      for index in range {
        var frames = visits[index].frames
        while frames != 0 {
          let frame = frames.trailingZeroBitCount
          accumulator.add(surfels[frame], view: views[frame], place: visits[index].place)
          frames &= frames - 1
        }
        accumulator.merge(into: store[slots[index]], isNew: slots[index] >= firstNewSlot)
      }
    }
  }

  package func finishUpdates() {}

  package func mesh(of blocks: KeyIndex, voxelMeters: Float) -> Mesh? { nil }

  package func voxels() -> VoxelStore { store }

  package func twin(blockCount: Int) -> any FusionBackend {
    let twin = CPUBackend()
    twin.store.startColoring()
    twin.store.grow(toBlockCount: blockCount)
    return twin
  }
}

extension BlockVisit {
  fileprivate var mortonCode: UInt32 { SIMD3(place, place >> 10, place >> 20).mortonCode }
}
