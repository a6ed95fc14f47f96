import ScanloomCore

extension TSDFVolume {
  /// The same surface in voxels of twice the size, which take about a quarter of the memory.
  package func coarsened() throws -> TSDFVolume {
    let coarseModel = try FusionModel(voxelMeters: 2 * model.voxelMeters, limits: model.limits)
    let fine = try field()
    var parents = KeyIndex()
    for key in fine.blocks.keys { parents.insert((GridCell(gridKey: key) &>> 1).gridKey) }
    let backend = try backend.twin(blockCount: parents.count)
    let store = try backend.voxels()
    let scale = model.truncationMeters / coarseModel.truncationMeters
    Parallel.forEach(parents.count) { slot in
      store[slot].clear()
      for octant in 0..<8 {
        let corner = GridCell(cubeCorner: octant)
        let child = GridCell(gridKey: parents.keys[slot]) &* 2 &+ corner
        guard let childSlot = fine.blocks[child.gridKey] else { continue }
        store[slot].fill(octantAt: corner &* 4, from: fine.voxels[childSlot], distanceScale: scale)
      }
    }
    return TSDFVolume(
      model: coarseModel, backend: backend, maxMemoryBytes: maxMemoryBytes, blocks: parents)
  }

  /// The voxels as they stand, to be fused on the CPU from now on. Frames that wait are left behind.
  package func movedToCPU() throws -> TSDFVolume {
    // A back end that has failed reports that once, and then still lends its voxels.
    try? backend.finishUpdates()
    let cpu = CPUBackend().twin(blockCount: blocks.count)
    let (old, new) = (try backend.voxels(), try cpu.voxels())
    Parallel.forEach(blocks.count) { slot in
      if slot < old.blockCount {
        new[slot].copy(from: old[slot])
      } else {
        new[slot].clear()
      }
    }
    return TSDFVolume(model: model, backend: cpu, maxMemoryBytes: maxMemoryBytes, blocks: blocks)
  }
}

extension VoxelBlock {
  fileprivate func fill(octantAt start: GridCell, from fine: VoxelBlock, distanceScale: Float) {
    for cell in Int32(0)..<64 {
      let voxel = GridCell(cell & 3, cell >> 2 & 3, cell >> 4)
      var (distance, observed, weight): (Float, Float, Float) = (0, 0, 0)
      var (levels, colorWeight) = (Vector3.zero, Float(0))
      for corner in 0..<8 {
        let index = (voxel &* 2 &+ GridCell(cubeCorner: corner)).neighborAndVoxelIndex.voxelIndex
        guard fine.weights[index] > 0 else { continue }
        // Unweighted, since weights fade behind a surface and would pull the mean forward.
        distance += fine.distances[index]
        observed += 1
        weight += fine.weights[index]
        levels += fine.colorLevels(at: index) * fine.colorWeight(at: index)
        colorWeight += fine.colorWeight(at: index)
      }
      // Empty space has no known distance to carry into a wider band.
      guard distance < observed * DistanceField.emptySpaceDistance else { continue }
      let index = (start &+ voxel).neighborAndVoxelIndex.voxelIndex
      distances[index] = distance / observed * distanceScale
      weights[index] = weight / 8
      guard colorWeight > 0 else { continue }
      let mean: Vector3 = levels / colorWeight * Self.colorScale + 0.5
      let (red, green, blue) = (Self.channel(mean.x), Self.channel(mean.y), Self.channel(mean.z))
      colorPlanes?.means[index] = red | green << 10 | blue << 20
      colorPlanes?.weights[index] = colorWeight / 8
    }
  }

  private static func channel(_ value: Float) -> UInt32 { UInt32(value.clamped(to: 0...1023)) }
}
