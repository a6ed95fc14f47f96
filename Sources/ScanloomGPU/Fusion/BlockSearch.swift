import ScanloomCore
import ScanloomFusion

/// One batch on its way through the device: its upload, and the search for its blocks.
final class BlockSearch {
  /// An open-addressed table on the device, and the list that its entries are gathered into.
  private struct Table {
    let bits: UInt32
    let entries, visits: any GPUBuffer

    init(_ device: any GPUDevice, bits: UInt32) throws {
      self.bits = bits
      entries = try device.makeBuffer(byteCount: 8 + 8 << bits, in: .device)
      visits = try device.makeBuffer(byteCount: 8 << bits, in: .host)
    }
  }

  private let device: any GPUDevice
  private let findKernel, listKernel: any GPUKernel
  private let commands: any GPUCommands
  /// The head of the table: the number of blocks found, and whether it overflowed.
  private let status: any GPUBuffer
  private var table: Table
  private var groups = SIMD3<Int>.zero
  private(set) var upload: BatchUpload
  private(set) var constants: BatchUpload.Constants?

  init(_ device: any GPUDevice, find: any GPUKernel, list: any GPUKernel, sizes: GPUFusionSizes)
    throws
  {
    (self.device, findKernel, listKernel) = (device, find, list)
    commands = try device.makeCommands()
    status = try device.makeBuffer(byteCount: 8, in: .host)
    table = try Table(device, bits: sizes.tableBits)
    upload = try BatchUpload(device, pixelCapacity: sizes.batchPixels)
  }

  /// Borrows what a search does not need between batches.
  var transfer: Transfer { Transfer(device: device, commands: commands, staging: upload.staging) }

  func start(_ batch: FrameBatch) throws {
    let size = batch.frames[0].intrinsics
    let pixelCount = batch.frames.count * size.width * size.height
    if pixelCount > upload.pixelCapacity {
      upload = try BatchUpload(device, pixelCapacity: pixelCount)
    }
    constants = upload.stage(batch)
    groups = SIMD3((size.width + 15) / 16, (size.height + 7) / 8, batch.frames.count)
    try submit()
  }

  /// Waits for the search, and repeats it with a larger table for as long as that overflows.
  func visits() throws -> [BlockVisit] {
    while true {
      try commands.wait()
      let outcome = status.read(UInt32.self, count: 2)
      guard Int(outcome[0]) <= 1 << Int(table.bits) else {
        throw ScanloomError.gpu("\(device.name) lists more blocks than its table holds")
      }
      if outcome[1] == 0 { return table.visits.read(BlockVisit.self, count: Int(outcome[0])) }
      table = try Table(device, bits: table.bits + 2)
      try submit()
    }
  }

  private func submit() throws {
    guard var constants else { return }
    constants.tableBits = table.bits
    try commands.start { commands in
      upload.send(with: commands)
      commands.zero(table.entries)
      try commands.dispatch(
        findKernel, buffers: [upload.frames, upload.frames, upload.surfels, table.entries],
        constants: constants, groups: groups)
      try commands.dispatch(
        listKernel, buffers: [table.entries, table.visits], constants: table.bits,
        groups: SIMD3(min(1024, (1 << table.bits + 127) / 128), 1, 1))
      commands.copy(table.entries, byteCount: status.byteCount, to: status)
    }
  }
}
