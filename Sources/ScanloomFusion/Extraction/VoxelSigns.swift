import ScanloomCore

/// A block's voxels as two bits each, so that a whole block is searched for its surface in a few
/// dozen operations.
struct VoxelSigns {
  /// Bit `8 * y + x` of element `z` stands for a voxel.
  typealias Layers = SIMD8<UInt64>

  var observed = Layers.zero
  var inside = Layers.zero

  init() {}

  init(of block: VoxelBlock) {
    for row in 0..<64 {
      let (distances, weights) = (block.distances[eight: 8 &* row], block.weights[eight: 8 &* row])
      let isObserved = weights.isPositive .& distances.isBelow(DistanceField.emptySpaceDistance)
      let shift = UInt64(8 * (row & 7))
      observed[row >> 3] |= UInt64(isObserved.laneBits) &<< shift
      inside[row >> 3] |= UInt64(distances.isBelow(0).laneBits) &<< shift
    }
  }

  /// For a block in which every voxel has a distance.
  init(everywhere distances: [Float]) {
    observed = Layers(repeating: .max)
    precondition(distances.count == FusionModel.voxelsPerBlock)
    distances.withUnsafeBytes { rows in
      for row in 0..<64 {
        let behind = rows.loadUnaligned(fromByteOffset: 32 &* row, as: Lanes.self).isBelow(0)
          .laneBits
        inside[row >> 3] |= UInt64(behind) &<< UInt64(8 &* (row & 7))
      }
    }
  }

  /// For each corner of a cube, the bits that each voxel of a block has there. `blocks` are the
  /// block and those after it, numbered like the corners.
  static func atCubeCorners(of blocks: [VoxelSigns]) -> [VoxelSigns] {
    // An axis at a time, each block after the first becomes the first one stepped toward it.
    var signs = blocks
    for axis in 0..<3 {
      for corner in 0..<8 where corner & (1 << axis) != 0 {
        let (own, next) = (signs[corner ^ (1 << axis)], signs[corner])
        signs[corner].observed = stepped(own.observed, next.observed, along: axis)
        signs[corner].inside = stepped(own.inside, next.inside, along: axis)
      }
    }
    return signs
  }

  /// Moves every voxel one step back along an axis, filling the end from the next block.
  private static func stepped(_ own: Layers, _ next: Layers, along axis: Int) -> Layers {
    let firstColumn: UInt64 = 0x0101_0101_0101_0101
    switch axis {
    case 0: return ((own & ~firstColumn) &>> 1) | ((next & firstColumn) &<< 7)
    case 1: return (own &>> 8) | (next &<< 56)
    default: return Layers(own[1], own[2], own[3], own[4], own[5], own[6], own[7], next[0])
    }
  }
}
