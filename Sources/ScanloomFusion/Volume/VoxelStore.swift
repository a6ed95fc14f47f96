import ScanloomCore

/// One block of 8×8×8 voxels, as planes of 32-bit words in which x runs fastest: two for the
/// geometry, and two for the colour.
package struct VoxelBlock {
  package static let byteCount = 16 * FusionModel.voxelsPerBlock
  /// Colours keep two bits below the 8-bit level, so that small changes still move the mean.
  static let colorScale: Float = 4
  fileprivate static let halfBytes = byteCount / 2

  fileprivate let geometry: UnsafeMutableRawPointer
  /// Nil until its store has colour.
  fileprivate let color: UnsafeMutableRawPointer?

  /// The mean distance to the surface as a share of the truncation; negative behind it.
  package var distances: UnsafeMutablePointer<Float> {
    geometry.assumingMemoryBound(to: Float.self)
  }
  /// The sum of the weights behind each distance; zero where nothing was observed.
  package var weights: UnsafeMutablePointer<Float> { distances + FusionModel.voxelsPerBlock }
  /// The mean red, green and blue in ten bits each, from the low end, and the sums of their weights.
  var colorPlanes: (means: UnsafeMutablePointer<UInt32>, weights: UnsafeMutablePointer<Float>)? {
    color.map {
      (
        $0.assumingMemoryBound(to: UInt32.self),
        ($0 + Self.halfBytes / 2).assumingMemoryBound(to: Float.self)
      )
    }
  }

  package func colorWeight(at index: Int) -> Float { colorPlanes?.weights[index] ?? 0 }

  /// A voxel's colour on the 0 to 255 scale.
  package func colorLevels(at index: Int) -> SIMD3<Float> {
    let packed = Int32(truncatingIfNeeded: colorPlanes?.means[index] ?? 0)
    return GridCell(packed & 1023, packed >> 10 & 1023, packed >> 20).asVector / Self.colorScale
  }

  func clear() {
    memset(geometry, 0, Self.halfBytes)
    if let color { memset(color, 0, Self.halfBytes) }
  }

  /// Takes all four planes, one after another.
  package func copy(from planes: UnsafeRawBufferPointer) {
    guard let start = planes.baseAddress, planes.count == Self.byteCount else {
      preconditionFailure("the bytes are not those of a block")
    }
    geometry.copyMemory(from: start, byteCount: Self.halfBytes)
    color?.copyMemory(from: start + Self.halfBytes, byteCount: Self.halfBytes)
  }

  func copy(from other: VoxelBlock) {
    clear()
    geometry.copyMemory(from: other.geometry, byteCount: Self.halfBytes)
    if let source = other.color { color?.copyMemory(from: source, byteCount: Self.halfBytes) }
  }
}

/// Numbered blocks in slabs that never move, so that growing copies nothing.
package final class VoxelStore {
  private static let blocksPerSlab = HugePages.pageBytes / VoxelBlock.halfBytes

  /// In a store's own memory, geometry and colour have slabs of their own. In someone else's, each
  /// block has its four planes together.
  private var geometrySlabs: [UnsafeMutableRawPointer] = []
  private var colorSlabs: [UnsafeMutableRawPointer] = []
  private var sharedSlabs: [UnsafeMutableRawPointer] = []
  /// They keep the slabs alive.
  private var owners: [AnyObject] = []
  package private(set) var blockCount = 0
  private var hasColor: Bool

  package init(hasColor: Bool = true) { self.hasColor = hasColor }

  /// Adds blocks, whose contents are undefined until they are written.
  package func grow(toBlockCount count: Int) {
    blockCount = max(blockCount, count)
    guard sharedSlabs.isEmpty else { return }
    while geometrySlabs.count * Self.blocksPerSlab < count { geometrySlabs.append(makeSlab()) }
    while hasColor, colorSlabs.count < geometrySlabs.count { colorSlabs.append(makeSlab()) }
  }

  /// Gives every block its colour planes, which are empty.
  func startColoring() {
    guard !hasColor else { return }
    hasColor = true
    grow(toBlockCount: blockCount)
    for slab in colorSlabs { memset(slab, 0, HugePages.pageBytes) }
  }

  /// Puts all blocks in someone else's memory, such as a GPU's, before the store grows into it. It
  /// is a multiple of 2 MiB.
  package func addRoom(_ bytes: UnsafeMutableRawBufferPointer, of owner: AnyObject) {
    guard let start = bytes.baseAddress, bytes.count % HugePages.pageBytes == 0,
      geometrySlabs.isEmpty
    else {
      preconditionFailure("the room is not a whole number of slabs")
    }
    sharedSlabs += stride(from: 0, to: bytes.count, by: HugePages.pageBytes).map { start + $0 }
    owners.append(owner)
  }

  package subscript(slot: Int) -> VoxelBlock {
    guard sharedSlabs.isEmpty else {
      let (slab, offset) = (slot * VoxelBlock.byteCount).quotientAndRemainder(
        dividingBy: HugePages.pageBytes)
      let start = sharedSlabs[slab] + offset
      return VoxelBlock(geometry: start, color: start + VoxelBlock.halfBytes)
    }
    let (slab, offset) = (slot * VoxelBlock.halfBytes).quotientAndRemainder(
      dividingBy: HugePages.pageBytes)
    return VoxelBlock(
      geometry: geometrySlabs[slab] + offset, color: hasColor ? colorSlabs[slab] + offset : nil)
  }

  private func makeSlab() -> UnsafeMutableRawPointer {
    let pages = HugePages(byteCount: HugePages.pageBytes)
    owners.append(pages)
    return pages.bytes
  }
}
