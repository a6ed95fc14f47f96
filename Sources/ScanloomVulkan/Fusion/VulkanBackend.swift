import ScanloomCore
import ScanloomFusion

/// Starts the GPU back end for fusion. A device that runs on the CPU counts only if allowed.
package func startGPUFusion(
  allowsSoftware: Bool, sizes: GPUFusionSizes = GPUFusionSizes()
) throws -> any FusionBackend {
  #if canImport(CVulkan)
    return try VulkanBackend(VulkanDevice(allowsSoftware: allowsSoftware), sizes: sizes)
  #else
    throw ScanloomError("no GPU can be used: this system has no Vulkan", remedy: "use the CPU")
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
  /// The first uploads the frames and finds their blocks. The host numbers those and adds pages as
  /// needed. The second updates the voxels while the host goes on to the next batch.
  final class VulkanBackend: FusionBackend {
    /// An open-addressed table on the device, and the list that its entries are gathered into.
    private struct BlockTable {
      let bits: UInt32
      let entries, visits, hostWork, work: DeviceBuffer

      init(_ device: VulkanDevice, bits: UInt32) throws {
        self.bits = bits
        entries = try DeviceBuffer(device, byteCount: 8 + 8 << bits, in: .device)
        visits = try DeviceBuffer(device, byteCount: 8 << bits, in: .host)
        hostWork = try DeviceBuffer(device, byteCount: 16 << bits, in: .host)
        work = try DeviceBuffer(device, byteCount: 16 << bits, in: .device)
      }
    }

    private let device: VulkanDevice
    private let blocksPerPage: Int
    private let findKernel, listKernel, updateKernel: Kernel
    private let extractor: SurfaceExtractor
    private let finding, updating: CommandList
    /// The head of the table: the number of blocks found, and whether it overflowed.
    private let status: DeviceBuffer
    private var table: BlockTable
    private var upload: BatchUpload
    private var constants: BatchUpload.Constants?
    private let pageSupply: BufferSupply
    private var pages: [DeviceBuffer] = []
    private var blockCount = 0

    init(_ device: VulkanDevice, sizes: GPUFusionSizes) throws {
      self.device = device
      blocksPerPage = sizes.blocksPerPage
      pageSupply = BufferSupply(device, byteCount: blocksPerPage * VoxelBlock.byteCount)
      findKernel = try Kernel(device, shader: .findBlocks, bufferCount: 4)
      listKernel = try Kernel(device, shader: .listBlocks, bufferCount: 2)
      updateKernel = try Kernel(device, shader: .updateVoxels, bufferCount: 4)
      extractor = try SurfaceExtractor(device)
      (finding, updating) = (try CommandList(device), try CommandList(device))
      status = try DeviceBuffer(device, byteCount: 8, in: .host)
      table = try BlockTable(device, bits: sizes.tableBits)
      upload = try BatchUpload(device, pixelCapacity: FrameBatch.maxPixels)
    }

    var name: String { "gpu" }
    var deviceName: String { device.name }

    func findBlocks(of batch: FrameBatch) throws -> [BlockVisit] {
      let size = batch.frames[0].intrinsics
      let pixelCount = batch.frames.count * size.width * size.height
      if pixelCount > upload.pixelCapacity {
        upload = try BatchUpload(device, pixelCapacity: pixelCount)
      }
      var constants = upload.stage(batch)
      self.constants = constants
      while true {
        constants.tableBits = table.bits
        try finding.run { commands in
          upload.send(with: commands)
          commands.zero(table.entries)
          try commands.dispatch(
            findKernel, buffers: [upload.frames, upload.frames, upload.surfels, table.entries],
            constants: constants,
            groups: SIMD3((size.width + 15) / 16, (size.height + 7) / 8, batch.frames.count))
          try commands.dispatch(
            listKernel, buffers: [table.entries, table.visits], constants: table.bits,
            groups: SIMD3(min(1024, (1 << table.bits + 127) / 128), 1, 1))
          commands.copy(table.entries, byteCount: status.byteCount, to: status)
        }
        let outcome = status.read(UInt32.self, count: 2)
        if outcome[1] == 0 { return table.visits.read(BlockVisit.self, count: Int(outcome[0])) }
        table = try BlockTable(device, bits: table.bits + 2)
      }
    }

    func update(_ visits: [BlockVisit], slots: [Int], blockCount newCount: Int) throws {
      guard var constants, !visits.isEmpty else { return }
      while pages.count * blocksPerPage < newCount { pages.append(try pageSupply.take()) }
      try updating.start { commands in
        let counts = stageWork(visits, slots: slots)
        commands.copy(table.hostWork, byteCount: 16 * visits.count, to: table.work)
        for (page, count) in zip(pages, counts) where count > 0 {
          try commands.dispatch(
            updateKernel, buffers: [upload.frames, upload.surfels, table.work, page],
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
      let items = table.hostWork.bytes.bindMemory(to: SIMD4<UInt32>.self)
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

    private var transfer: Transfer {
      Transfer(device: device, commands: finding, staging: upload.staging)
    }
  }
#endif
