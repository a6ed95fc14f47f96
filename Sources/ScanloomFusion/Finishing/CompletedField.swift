import ScanloomCore

/// Blocks in which every voxel has a distance, and knows where that came from.
struct CompletedField {
  struct Block {
    static let (guessed, planar, measured): (UInt8, UInt8, UInt8) = (0, 1, 2)

    var distances: [Float]
    var sources = [UInt8](repeating: guessed, count: FusionModel.voxelsPerBlock)
    var signs: VoxelSigns
    /// The fused voxels in the same place, which have the colours.
    var original: VoxelBlock?

    init(uniform distance: Float) {
      distances = Array(repeating: distance, count: FusionModel.voxelsPerBlock)
      signs = VoxelSigns(everywhere: distances)
    }
  }

  /// Halving leans this far towards solid, so that a table top thinner than a voxel remains.
  private static let solidBias: Float = 0.15

  let blocks: KeyIndex
  /// By slot.
  let contents: [Block]
  let voxelMeters: Float
  /// About how far halving has moved the surface into the free space.
  var swellingMeters: Float = 0

  /// A vertex's density is 1 where it was measured, 0.5 where it lies on a plane, and 0 where it is
  /// a guess. Its colour, from `fused`, is transparent where no photograph saw it.
  func mesh(coloredFrom fused: DistanceField) -> Mesh {
    SurfaceLattice(blocks: blocks, signs: contents.map(\.signs))
      .mesh(unseenColor: RGBA(0, 0, 0, 0)) { edge, cell, slots in
        let from = edge.start.neighborAndVoxelIndex
        let to = (edge.start &+ GridCell(cubeCorner: 1 << edge.axis)).neighborAndVoxelIndex
        let (first, second) = (Int(slots[from.neighbor]), Int(slots[to.neighbor]))
        let share = DistanceField.crossing(
          contents[first].distances[from.voxelIndex], contents[second].distances[to.voxelIndex])
        let position = edge.position(at: share, in: cell) * voxelMeters
        let source = min(
          contents[first].sources[from.voxelIndex], contents[second].sources[to.voxelIndex])
        guard source == Block.measured else { return (position, nil, Float(source) / 2) }
        if let start = contents[first].original, let end = contents[second].original {
          return (
            position, VoxelBlock.color(start, from.voxelIndex, end, to.voxelIndex, share: share), 1
          )
        }
        let voxel = (position / fused.model.voxelMeters).voxelAndOffset.voxel
        let index = (voxel & 7).neighborAndVoxelIndex.voxelIndex
        let block = fused.blocks[(voxel &>> 3).gridKey].map { fused.voxels[$0] }
        return (position, block.flatMap { VoxelBlock.color($0, index, $0, index, share: 0) }, 1)
      }
  }

  /// The field in voxels of twice the size, which closes narrow gaps and so removes handles.
  /// `background` gives the distance where there is no block.
  func halved(background: (Vector3) -> Float) -> CompletedField {
    var parents = KeyIndex()
    for key in blocks.keys { parents.insert((GridCell(gridKey: key) &>> 1).gridKey) }
    // The surface must not come near the last blocks, where it would end.
    let ring = GridCell.steps(within: 1)
    for key in parents.keys {
      for step in ring { parents.insert((GridCell(gridKey: key) &+ step).gridKey) }
    }
    let halves = Parallel.map(parents.count, size: 4) { slot in
      var parent = Block(uniform: -Self.solidBias)
      for octant in 0..<8 {
        let corner = GridCell(cubeCorner: octant)
        let cell = GridCell(gridKey: parents.keys[slot]) &* 2 &+ corner
        let child =
          blocks[cell.gridKey].map { contents[$0] }
          ?? Block(uniform: background((cell.asVector + 0.5) * 8 * voxelMeters))
        for index in 0..<FusionModel.voxelsPerBlock {
          let target = (corner &* 4 &+ (GridCell(voxelIndex: index) &>> 1)).neighborAndVoxelIndex
            .voxelIndex
          parent.distances[target] += child.distances[index] / 8
          parent.sources[target] = max(parent.sources[target], child.sources[index])
        }
      }
      parent.signs = VoxelSigns(everywhere: parent.distances)
      return parent
    }
    return CompletedField(
      blocks: parents, contents: halves, voxelMeters: 2 * voxelMeters,
      swellingMeters: swellingMeters + Self.solidBias * 2 * voxelMeters)
  }

  /// Makes the struts solid. `background` gives the distance where there is no block.
  func adding(_ struts: [Strut], background: (Vector3) -> Float) -> CompletedField {
    var (blocks, contents) = (blocks, contents)
    let blockMeters = 8 * voxelMeters
    for strut in struts {
      var cells = KeyIndex()
      for point in strut.points(spacedMeters: blockMeters / 2) {
        let cell = (point / blockMeters).voxelAndOffset.voxel
        for step in GridCell.steps(within: 1) { cells.insert((cell &+ step).gridKey) }
      }
      for key in cells.keys {
        let (slot, first) = (blocks.insert(key), GridCell(gridKey: key).asVector * 8)
        if slot == contents.count {
          contents.append(Block(uniform: background((first + 4) * voxelMeters)))
        }
        for index in 0..<FusionModel.voxelsPerBlock {
          let point = (first + GridCell(voxelIndex: index).asVector + 0.5) * voxelMeters
          let distance = strut.distanceMeters(to: point) / voxelMeters / 2
          contents[slot].distances[index] = min(contents[slot].distances[index], distance)
        }
        contents[slot].signs = VoxelSigns(everywhere: contents[slot].distances)
      }
    }
    return CompletedField(
      blocks: blocks, contents: contents, voxelMeters: voxelMeters, swellingMeters: swellingMeters)
  }
}
