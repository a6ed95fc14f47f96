import ScanloomCore
import ScanloomFusion

/// Starts the GPU back end for fusion. A device that runs on the CPU counts only if allowed.
package func startGPUFusion(
  allowsSoftware: Bool, sizes: GPUFusionSizes = GPUFusionSizes()
) throws -> any FusionBackend {
  #if canImport(CVulkan)
    return try VulkanBackend(VulkanDevice(allowsSoftware: allowsSoftware), sizes: sizes)
  #else
    throw ScanloomError.gpu("no GPU can be used: this system has no Vulkan")
  #endif
}

/// How the back end's memory starts and grows.
package struct GPUFusionSizes {
  /// 128 MiB, the largest buffer that every device can bind. A power of two.
  package var blocksPerPage = 16384
  /// The first table of a batch's blocks has 2 to this power entries; it grows when it fills.
  package var tableBits: UInt32 = 17

  package init() {}
}

#if canImport(CVulkan)
  /// Fuses with Vulkan compute, in two submissions for each batch.
  ///
  /// The first uploads the frames and finds their blocks. The host numbers those while the next
  /// batch is searched, and adds pages as needed. The second updates the voxels.
  final class VulkanBackend: FusionBackend {
    /// The update kernel's list of blocks.
    private struct WorkList {
      static let itemBytes = 16

      let onHost, onDevice: DeviceBuffer

      init(_ device: VulkanDevice, capacity: Int) throws {
        onHost = try DeviceBuffer(device, byteCount: Self.itemBytes * capacity, in: .host)
        onDevice = try DeviceBuffer(device, byteCount: Self.itemBytes * capacity, in: .device)
      }
    }

    private let device: VulkanDevice
    private let blocksPerPage: Int
    private let updateKernel: Kernel
    private let extractor: SurfaceExtractor
    private let updating: CommandList
    /// Taken in turn.
    private let searches: [BlockSearch]
    private var (startedCount, foundCount) = (0, 0)
    private var work: WorkList
    private let pageSupply: BufferSupply
    private var pages: [DeviceBuffer] = []
    private var blockCount = 0

    init(_ device: VulkanDevice, sizes: GPUFusionSizes) throws {
      self.device = device
      blocksPerPage = sizes.blocksPerPage
      pageSupply = BufferSupply(device, byteCount: blocksPerPage * VoxelBlock.byteCount)
      let find = try Kernel(device, shader: .findBlocks, bufferCount: 4)
      let list = try Kernel(device, shader: .listBlocks, bufferCount: 2)
      searches = try (0..<2).map { _ in
        try BlockSearch(device, find: find, list: list, tableBits: sizes.tableBits)
      }
      updateKernel = try Kernel(device, shader: .updateVoxels, bufferCount: 4)
      extractor = try SurfaceExtractor(device)
      updating = try CommandList(device)
      work = try WorkList(device, capacity: 1 << sizes.tableBits / 2)
    }

    var deviceName: String { device.name }
    var maxStartedBatches: Int { searches.count }

    func startFindingBlocks(of batch: FrameBatch) throws {
      try searches[startedCount % searches.count].start(batch)
      startedCount += 1
    }

    func foundBlocks() throws -> [BlockVisit] {
      defer { foundCount += 1 }
      return try searches[foundCount % searches.count].visits()
    }

    func update(_ visits: [BlockVisit], slots: [Int], blockCount newCount: Int) throws {
      let search = searches[(foundCount - 1) % searches.count]
      guard var constants = search.constants, !visits.isEmpty else { return }
      let workBytes = WorkList.itemBytes * visits.count
      if workBytes > work.onHost.byteCount {
        work = try WorkList(device, capacity: 2 * visits.count)
      }
      while pages.count * blocksPerPage < newCount { pages.append(try pageSupply.take()) }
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

    func finishUpdates() throws { try updating.wait() }

    func mesh(of blocks: KeyIndex, voxelMeters: Float) throws -> Mesh? {
      try extractor.mesh(of: blocks, in: pages, voxelMeters: voxelMeters, through: transfer)
    }

    func voxels() throws -> VoxelStore {
      let (store, blockBytes) = (VoxelStore(), VoxelBlock.byteCount)
      store.grow(toBlockCount: blockCount)
      for (page, first) in zip(pages, stride(from: 0, to: blockCount, by: blocksPerPage)) {
        let count = min(blocksPerPage, blockCount - first)
        try transfer.download(count, ofBytes: blockBytes, from: page) { range, bytes in
          for (offset, index) in range.enumerated() {
            UnsafeMutableRawBufferPointer(start: store[first + index].bytes, count: blockBytes)
              .copyBytes(from: bytes[(offset * blockBytes)...].prefix(blockBytes))
          }
        }
      }
      return store
    }

    private var transfer: Transfer { searches[0].transfer }
  }
#endif
