import ScanloomCore
import ScanloomFusion

/// How the back end's memory starts and grows.
package struct GPUFusionSizes: Sendable {
  /// 128 MiB, the largest buffer that every device can bind. A power of two, from 256.
  package var blocksPerPage = 16384
  /// The first table of a batch's blocks has 2 to this power entries; it grows when it fills.
  package var tableBits: UInt32 = 17
  /// The pixels of a batch that there is room for at first.
  package var batchPixels = FrameBatch.maxPixels
  /// On the host, the CPU reads and writes the voxels where they are.
  package var pagePlace = BufferPlace.device

  /// Small steps and shared voxels, for a phone and for a scan that is meshed as it grows.
  package static var shared: GPUFusionSizes {
    var sizes = GPUFusionSizes()
    (sizes.blocksPerPage, sizes.tableBits) = (1024, 14)
    (sizes.batchPixels, sizes.pagePlace) = (FrameBatch.maxPixels / 4, .host)
    return sizes
  }

  package init() {}
}

/// Fuses on a GPU, in two submissions for each batch.
///
/// The first uploads the frames and finds their blocks. The host numbers those while the next
/// batch is searched, and adds pages as needed. The second updates the voxels.
package final class GPUBackend: FusionBackend {
  /// The update kernel's list of blocks.
  private struct WorkList {
    static let itemBytes = 16

    let onHost, onDevice: any GPUBuffer

    init(_ device: any GPUDevice, capacity: Int) throws {
      onHost = try device.makeBuffer(byteCount: Self.itemBytes * capacity, in: .host)
      onDevice = try device.makeBuffer(byteCount: Self.itemBytes * capacity, in: .device)
    }
  }

  private let device: any GPUDevice
  private let sizes: GPUFusionSizes
  private var blocksPerPage: Int { sizes.blocksPerPage }
  private let updateKernel: any GPUKernel
  private let extractor: SurfaceExtractor
  private let updating: any GPUCommands
  /// Taken in turn.
  private let searches: [BlockSearch]
  private var (startedCount, foundCount) = (0, 0)
  private var work: WorkList
  private let pageSupply: BufferSupply
  private var pages: [any GPUBuffer] = []
  /// The pages themselves, if they are on the host.
  private let sharedVoxels: VoxelStore?
  private var blockCount = 0
  private var hasColor = false

  package init(_ device: any GPUDevice, sizes: GPUFusionSizes) throws {
    self.device = device
    self.sizes = sizes
    sharedVoxels = sizes.pagePlace == .host ? VoxelStore() : nil
    pageSupply = BufferSupply(
      device, byteCount: sizes.blocksPerPage * VoxelBlock.byteCount, in: sizes.pagePlace)
    let find = try device.makeKernel(.findBlocks, bufferCount: 4)
    let list = try device.makeKernel(.listBlocks, bufferCount: 2)
    searches = try (0..<2).map { _ in
      try BlockSearch(device, find: find, list: list, sizes: sizes)
    }
    updateKernel = try device.makeKernel(.updateVoxels, bufferCount: 4)
    extractor = try SurfaceExtractor(device)
    updating = try device.makeCommands()
    work = try WorkList(device, capacity: 1 << sizes.tableBits / 2)
  }

  /// With the sizes that suit the device.
  package convenience init(_ device: any GPUDevice) throws {
    try self.init(device, sizes: device.sharesMemory ? .shared : GPUFusionSizes())
  }

  package var deviceName: String { device.name }
  package var maxStartedBatches: Int { searches.count }

  package func startFindingBlocks(of batch: FrameBatch) throws {
    try searches[startedCount % searches.count].start(batch)
    startedCount += 1
    hasColor = hasColor || batch.hasColor
  }

  package func foundBlocks() throws -> [BlockVisit] {
    defer { foundCount += 1 }
    return try searches[foundCount % searches.count].visits()
  }

  package func update(_ visits: [BlockVisit], slots: [Int], blockCount newCount: Int) throws {
    let search = searches[(foundCount - 1) % searches.count]
    guard var constants = search.constants, !visits.isEmpty else { return }
    let workBytes = WorkList.itemBytes * visits.count
    if workBytes > work.onHost.byteCount {
      work = try WorkList(device, capacity: 2 * visits.count)
    }
    try addPages(for: newCount)
    try updating.start { commands in
      let counts = stageWork(visits, slots: slots)
      commands.copy(work.onHost, byteCount: workBytes, to: work.onDevice)
      for (page, count) in zip(pages, counts) where count > 0 {
        try commands.dispatch(
          updateKernel,
          buffers: [search.upload.frames, search.upload.surfels, work.onDevice, page],
          constants: constants, groups: SIMD3(4, count, 1))
        constants.firstWorkItem += UInt32(count)
      }
    }
    blockCount = newCount
  }

  private func addPages(for count: Int) throws {
    while pages.count * blocksPerPage < count {
      let page = try pageSupply.take()
      // If an update fails, the CPU then takes over empty blocks rather than undefined ones.
      page.bytes.initializeMemory(as: UInt8.self, repeating: 0)
      sharedVoxels?.addRoom(page.bytes, of: page)
      pages.append(page)
    }
    sharedVoxels?.grow(toBlockCount: count)
  }

  package func twin(blockCount: Int) throws -> any FusionBackend {
    guard sharedVoxels != nil else { return CPUBackend().twin(blockCount: blockCount) }
    let twin = try GPUBackend(device, sizes: sizes)
    try twin.addPages(for: blockCount)
    twin.blockCount = blockCount
    return twin
  }

  /// Writes the kernel's work items sorted by page, and returns how many each page has.
  private func stageWork(_ visits: [BlockVisit], slots: [Int]) -> [Int] {
    let (pageShift, firstNewSlot) = (blocksPerPage.trailingZeroBitCount, blockCount)
    var counts = [Int](repeating: 0, count: pages.count)
    for slot in slots { counts[slot >> pageShift] += 1 }
    var next = counts.reduce(into: [0]) { $0.append($0[$0.count - 1] + $1) }
    let items = work.onHost.bytes.bindMemory(to: SIMD4<UInt32>.self)
    for (visit, slot) in zip(visits, slots) {
      let page = slot >> pageShift
      items[next[page]] = SIMD4(
        visit.place, visit.frames, UInt32(slot - page << pageShift), slot >= firstNewSlot ? 1 : 0)
      next[page] += 1
    }
    return counts
  }

  package func finishUpdates() throws { try updating.wait() }

  package func mesh(of blocks: KeyIndex, voxelMeters: Float) throws -> Mesh? {
    try extractor.mesh(of: blocks, in: pages, voxelMeters: voxelMeters, through: transfer)
  }

  package func voxels() throws -> VoxelStore {
    if let sharedVoxels {
      try updating.wait()
      return sharedVoxels
    }
    let (store, blockBytes) = (VoxelStore(hasColor: hasColor), VoxelBlock.byteCount)
    store.grow(toBlockCount: blockCount)
    for (page, first) in zip(pages, stride(from: 0, to: blockCount, by: blocksPerPage)) {
      let count = min(blocksPerPage, blockCount - first)
      try transfer.download(count, ofBytes: blockBytes, from: page) { range, bytes in
        for (offset, index) in range.enumerated() {
          store[first + index].copy(
            from: .init(rebasing: bytes[(offset * blockBytes)...].prefix(blockBytes)))
        }
      }
    }
    return store
  }

  private var transfer: Transfer { searches[0].transfer }
}
