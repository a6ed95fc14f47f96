import ScanloomCore

/// Where a volume's voxels live and are updated. The volume itself only numbers the blocks.
package protocol FusionBackend: AnyObject {
  /// The hardware, for people to read.
  var deviceName: String { get }
  /// How many batches may be started but not yet updated. A second one lets a device search while
  /// the host numbers the blocks of the first.
  var maxStartedBatches: Int { get }

  /// Takes in a batch. It may return before the work is done.
  func startFindingBlocks(of batch: FrameBatch) throws

  /// The blocks that the oldest batch not yet asked about touches, each once, in any order.
  func foundBlocks() throws -> [BlockVisit]

  /// Fuses the batch that `foundBlocks` last told of. It may return before the work is done.
  ///
  /// `slots` has each visit's block number. Numbers are dense, below `blockCount`, and a block is
  /// empty until its first update.
  func update(_ visits: [BlockVisit], slots: [Int], blockCount: Int) throws

  /// Returns once every update is done.
  func finishUpdates() throws

  /// What `DistanceField.mesh` would give, or nil to leave that to the CPU.
  func mesh(of blocks: KeyIndex, voxelMeters: Float) throws -> Mesh?

  /// The voxels after every update, where the CPU can read them.
  func voxels() throws -> VoxelStore

  /// Another back end on the same hardware, whose blocks the caller fills in through `voxels()`.
  func twin(blockCount: Int) throws -> any FusionBackend
}
