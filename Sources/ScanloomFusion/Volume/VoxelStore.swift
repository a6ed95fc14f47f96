import ScanloomCore

/// One block of 8×8×8 voxels, as four planes of 32-bit words in which x runs fastest.
package struct VoxelBlock {
  package static let byteCount = 16 * FusionModel.voxelsPerBlock
  /// Colours keep two bits below the 8-bit level, so that small changes still move the mean.
  static let colorScale: Float = 4

  package let bytes: UnsafeMutableRawPointer

  /// The mean distance to the surface as a share of the truncation; negative behind it.
  package var distances: UnsafeMutablePointer<Float> { plane(0) }
  /// The sum of the weights behind each distance; zero where nothing was observed.
  package var weights: UnsafeMutablePointer<Float> { plane(1) }
  /// The mean red, green and blue in ten bits each, from the low end.
  package var colors: UnsafeMutablePointer<UInt32> { plane(2) }
  package var colorWeights: UnsafeMutablePointer<Float> { plane(3) }

  /// A voxel's colour on the 0 to 255 scale.
  package func colorLevels(at index: Int) -> SIMD3<Float> {
    let packed = Int32(truncatingIfNeeded: colors[index])
    return GridCell(packed & 1023, packed >> 10 & 1023, packed >> 20).asVector / Self.colorScale
  }

  @inline(__always) func plane<Word>(_ index: Int) -> UnsafeMutablePointer<Word> {
    (bytes + index * Self.byteCount / 4).assumingMemoryBound(to: Word.self)
  }
}

/// Numbered blocks in slabs that never move, so that growing copies nothing.
package final class VoxelStore {
  private static let blocksPerSlab = HugePages.pageBytes / VoxelBlock.byteCount

  private var slabs: [UnsafeMutableRawPointer] = []
  /// They keep the slabs alive.
  private var owners: [AnyObject] = []
  package private(set) var blockCount = 0

  package init() {}

  /// Adds blocks, whose contents are undefined until they are written.
  package func grow(toBlockCount count: Int) {
    while slabs.count * Self.blocksPerSlab < count {
      let pages = HugePages(byteCount: HugePages.pageBytes)
      addRoom(
        UnsafeMutableRawBufferPointer(start: pages.bytes, count: HugePages.pageBytes), of: pages)
    }
    blockCount = max(blockCount, count)
  }

  /// Puts later blocks in someone else's memory, such as a GPU's. It is a multiple of 2 MiB.
  package func addRoom(_ bytes: UnsafeMutableRawBufferPointer, of owner: AnyObject) {
    guard let start = bytes.baseAddress, bytes.count % HugePages.pageBytes == 0 else {
      preconditionFailure("the room is not a whole number of slabs")
    }
    slabs += stride(from: 0, to: bytes.count, by: HugePages.pageBytes).map { start + $0 }
    owners.append(owner)
  }

  package subscript(slot: Int) -> VoxelBlock {
    let (slab, index) = slot.quotientAndRemainder(dividingBy: Self.blocksPerSlab)
    return VoxelBlock(bytes: slabs[slab] + index * VoxelBlock.byteCount)
  }
}
