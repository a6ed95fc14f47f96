import ScanloomCore

/// A truncated signed distance field that frames are fused into, and that gives a mesh.
///
/// Only blocks of 8×8×8 voxels near a surface exist, 4 KB each or 8 KB with colour, so the volume has no bounds and
/// its memory follows the scene's area. Use it from one thread at a time.
public final class TSDFVolume {
  /// A block's voxels and its share of the mesh.
  package static let bytesPerBlock = VoxelBlock.byteCount + 4096

  package let model: FusionModel
  package let backend: any FusionBackend
  /// Numbers the blocks by their `gridKey`.
  package private(set) var blocks: KeyIndex
  /// Goes up with each batch that is fused.
  package private(set) var revision = 1
  /// By slot, the revision that last changed the block.
  private var blockRevisions: [Int]
  /// By slot, as they were at `signsRevision`.
  private var signs: [VoxelSigns] = []
  private var signsRevision = 0
  private var batch: FrameBatch
  /// The batches whose blocks the back end is finding, oldest first.
  private var started: [FrameBatch] = []
  let maxMemoryBytes: Int
  /// Whether a batch has been refused for want of memory.
  package private(set) var isFull = false

  /// Makes an empty volume that fuses on the CPU.
  public convenience init(voxelMeters: Float = 0.02, limits: DepthLimits = DepthLimits()) throws {
    self.init(model: try FusionModel(voxelMeters: voxelMeters, limits: limits))
  }

  /// `blocks` numbers those that `backend` already holds.
  package init(
    model: FusionModel, backend: any FusionBackend = CPUBackend(), maxMemoryBytes: Int? = nil,
    blocks: KeyIndex = KeyIndex()
  ) {
    self.blocks = blocks
    blockRevisions = Array(repeating: revision, count: blocks.count)
    self.model = model
    self.backend = backend
    self.maxMemoryBytes = maxMemoryBytes ?? MemoryBudget(maxBytes: nil).limitBytes
    batch = FrameBatch(model: model)
  }

  /// Fuses a frame. The work is done a batch at a time, so most calls return at once.
  ///
  /// A frame whose parts do not fit together throws, and leaves the volume as it was.
  public func integrate(_ frame: Frame) throws {
    let frame = try frame.readyForFusion()
    if !batch.hasRoom(for: frame) { try startBatch() }
    batch.append(frame)
  }

  /// The surface seen so far: welded, wound to face the cameras, with normals, and with colours
  /// if any frame had a photograph. It has no triangles if nothing was seen.
  public func mesh() throws -> Mesh {
    var mesh = try rawMesh()
    mesh.removeSpeckle(voxelMeters: model.voxelMeters)
    mesh.computeNormals()
    return mesh
  }

  /// `mesh()` with even its smallest pieces.
  package func wholeMesh() throws -> Mesh {
    var mesh = try rawMesh()
    mesh.remove(mesh.pieces()) { _ in false }
    mesh.computeNormals()
    return mesh
  }

  /// Every triangle, without normals.
  func rawMesh() throws -> Mesh {
    try fusePendingFrames()
    return try backend.mesh(of: blocks, voxelMeters: model.voxelMeters) ?? field().mesh()
  }

  /// A view of the voxels that is valid until the next frame is integrated.
  package func field() throws -> DistanceField {
    try fusePendingFrames()
    let store = try backend.voxels()
    let stale = slots(changedSince: signsRevision)
    if !stale.isEmpty {
      let fresh = Parallel.map(stale.count, size: 64) { VoxelSigns(of: store[stale[$0]]) }
      signs += repeatElement(VoxelSigns(), count: blocks.count - signs.count)
      for index in stale.indices { signs[stale[index]] = fresh[index] }
    }
    signsRevision = revision
    return DistanceField(blocks: blocks, voxels: store, signs: signs, model: model)
  }

  /// Empties the voxels in and beside things that left, for later frames to fill in again. It is
  /// for a scan whose frames cannot be fused twice, and so for the CPU.
  package func forget(_ departures: Departures) throws {
    let voxels = try field().voxels
    let changed = Parallel.map(voxels.count, size: 64) { slot -> Bool in
      let first = GridCell(gridKey: blocks.keys[slot]) &* 8
      func isCovered(_ voxel: GridCell) -> Bool {
        departures.covers(((first &+ voxel).asVector + 0.5) * model.voxelMeters)
      }
      guard (0..<8).contains(where: { isCovered(GridCell(cubeCorner: $0) &* 7) }) else {
        return false
      }
      for index in 0..<FusionModel.voxelsPerBlock where isCovered(GridCell(voxelIndex: index)) {
        voxels[slot].weights[index] = 0
        voxels[slot].colorPlanes?.weights[index] = 0
      }
      return true
    }
    revision += 1
    for slot in changed.indices where changed[slot] { blockRevisions[slot] = revision }
  }

  /// The blocks that were fused into after `revision`; every block, for zero.
  package func slots(changedSince revision: Int) -> [Int] {
    blockRevisions.indices.filter { blockRevisions[$0] > revision }
  }

  /// Returns once every frame so far is in the voxels.
  package func finishIntegrating() throws {
    try fusePendingFrames()
    try backend.finishUpdates()
  }

  /// Starts fusing the frames that wait for a full batch.
  package func fusePendingFrames() throws {
    if !batch.frames.isEmpty { try startBatch() }
    while !started.isEmpty { try fuseOldestBatch() }
  }

  private func startBatch() throws {
    defer { batch = FrameBatch(model: model) }
    try backend.startFindingBlocks(of: batch)
    started.append(batch)
    if started.count == backend.maxStartedBatches { try fuseOldestBatch() }
  }

  private func fuseOldestBatch() throws {
    let oldest = started.removeFirst()
    let visits = try backend.foundBlocks()
    let cells = oldest.blocks(of: visits)
    try checkMemory(adding: cells)
    let slots = blocks.insert(cells)
    try backend.update(visits, slots: slots, blockCount: blocks.count)
    revision += 1
    blockRevisions += repeatElement(0, count: blocks.count - blockRevisions.count)
    for slot in slots { blockRevisions[slot] = revision }
  }

  private func checkMemory(adding cells: [GridCell]) throws {
    let maxBlocks = maxMemoryBytes / Self.bytesPerBlock
    guard blocks.count + cells.count > maxBlocks,
      blocks.count + cells.count(where: { blocks[$0.gridKey] == nil }) > maxBlocks
    else { return }
    isFull = true
    throw ScanloomError(
      .outOfMemory,
      "the scene does not fit in \(maxMemoryBytes >> 20) MB at a voxel size of \(model.voxelMeters) m",
      remedy: "twice the voxel size needs a quarter of the memory")
  }
}

extension KeyIndex {
  fileprivate mutating func insert(_ cells: [GridCell]) -> [Int] {
    cells.map { insert($0.gridKey) }
  }
}
