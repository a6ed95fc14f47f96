import ScanloomCore

/// Where a volume's voxels live and are updated. The volume itself only numbers the blocks.
package protocol FusionBackend: AnyObject {
  /// "cpu" or "gpu".
  var name: String { get }
  /// The hardware, for people to read.
  var deviceName: String { get }

  /// Takes in a batch and finds the blocks that its frames touch, each once, in any order.
  func findBlocks(of batch: FrameBatch) throws -> [BlockVisit]

  /// Fuses the batch that `findBlocks` last took in. It may return before the work is done.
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
}
