import ScanloomCore

/// One level of the hierarchy: an unbounded grid of cells, of which only some blocks of 8×8×8 exist.
///
/// Cell `c` has its centre at `c + 0.5`, and covers the cells `2c` and `2c + 1` of the next level.
struct BlockGrid {
  private let index: KeyIndex
  /// Each block's place, in blocks.
  let blocks: [GridCell]
  /// For each block, the numbers of the 27 around it, x fastest. A missing one has number `count`.
  let surroundings: [Int32]

  init(keys: [UInt64]) {
    var index = KeyIndex(capacity: keys.count)
    for key in keys.sorted() { index.insert(key) }
    let blocks = index.keys.map { GridCell(gridKey: $0) }
    (self.index, self.blocks) = (index, blocks)
    surroundings = Parallel.map(27 * blocks.count, size: 1 << 13) { [index] number in
      let slot = Int32(number % 27)
      let step = GridCell(slot % 3, slot / 3 % 3, slot / 9) &- 1
      return Int32(index[(blocks[number / 27] &+ step).gridKey] ?? blocks.count)
    }
  }

  var count: Int { blocks.count }

  func number(ofBlock block: GridCell) -> Int? { index[block.gridKey] }

  /// Where a field holds the cell at (x, y, z) from a block's corner; each is from -8 to 15.
  @inline(__always)
  func place(_ x: Int, _ y: Int, _ z: Int, from block: Int) -> Int {
    let slot: Int = (x >> 3) &+ 3 &* (y >> 3) &+ 9 &* (z >> 3)
    let local: Int = (x & 7) | (y & 7) << 3 | (z & 7) << 6
    return Int(surroundings[27 &* block &+ 13 &+ slot]) << 9 | local
  }

  /// Calls `body` with each block that holds a cell from `low` to `high`.
  @inline(__always)
  static func forEachBlock(from low: GridCell, through high: GridCell, _ body: (GridCell) -> Void) {
    for z in (low.z >> 3)...(high.z >> 3) {
      for y in (low.y >> 3)...(high.y >> 3) {
        for x in (low.x >> 3)...(high.x >> 3) { body(GridCell(x, y, z)) }
      }
    }
  }
}

/// A value for each cell of a `BlockGrid`, then one spare block that stands in for missing ones.
final class CellField {
  let values: UnsafeMutablePointer<Float>
  private let count: Int

  /// Every value starts at zero.
  init(on grid: BlockGrid) {
    count = (grid.count + 1) << 9
    let values = UnsafeMutableRawPointer.allocate(byteCount: 4 * count, alignment: 64)
    Parallel.forEachRange(count, size: 1 << 18) {
      (values + 4 * $0.lowerBound).initializeMemory(as: Float.self, repeating: 0, count: $0.count)
    }
    self.values = values.assumingMemoryBound(to: Float.self)
  }

  deinit { values.deallocate() }

  /// Sets what missing blocks appear to hold.
  func setSpareBlock(to value: Float) {
    (values + count - 512).update(repeating: value, count: 512)
  }
}

extension UnsafeMutablePointer where Pointee == Float {
  /// The eight values from `place` on, which need not be aligned.
  @inline(__always) subscript(row place: Int) -> SIMD8<Float> {
    get { UnsafeRawPointer(self + place).loadUnaligned(as: SIMD8<Float>.self) }
    nonmutating set {
      UnsafeMutableRawPointer(self + place).storeBytes(of: newValue, as: SIMD8<Float>.self)
    }
  }

  /// The four values from `place` on.
  @inline(__always) subscript(quad place: Int) -> SIMD4<Float> {
    get { UnsafeRawPointer(self + place).loadUnaligned(as: SIMD4<Float>.self) }
    nonmutating set {
      UnsafeMutableRawPointer(self + place).storeBytes(of: newValue, as: SIMD4<Float>.self)
    }
  }
}

/// Scratch space for a block's cells and one more on every side, 10×10×10 with x fastest.
struct PaddedBlock {
  let values: UnsafeMutablePointer<Float>

  @inline(__always) static func with<Result>(_ body: (PaddedBlock) -> Result) -> Result {
    let values = UnsafeMutablePointer<Float>.allocate(capacity: 1000 + 216)
    defer { values.deallocate() }
    return body(PaddedBlock(values: values))
  }

  /// Where the cell at (x, y, z) from the block's corner lies; each is from -1 to 8.
  @inline(__always) static func place(_ x: Int, _ y: Int, _ z: Int) -> Int {
    111 &+ x &+ 10 &* y &+ 100 &* z
  }

  /// Interpolates a field of the next coarser level, whose blocks must cover the padding too.
  func prolong(_ field: CellField, on coarse: BlockGrid, to block: GridCell) {
    guard let parent = coarse.number(ofBlock: block &>> 1) else { return }
    let (source, cube) = (field.values, values + 1000)
    let corner = (block & 1) &* 4 &- 1
    let (left, low, near) = (Int(corner.x), Int(corner.y), Int(corner.z))
    for row in 0..<36 {
      let (y, z) = (low + row % 6, near + row / 6)
      cube[6 * row] = source[coarse.place(left, y, z, from: parent)]
      cube[quad: 6 * row + 1] = source[quad: coarse.place(left + 1, y, z, from: parent)]
      cube[6 * row + 5] = source[coarse.place(left + 5, y, z, from: parent)]
    }
    // A fine cell takes three quarters of its parent and a quarter of the parent's neighbour.
    for z in 0..<10 {
      for y in 0..<10 {
        let (shareY, shareZ): (Float, Float) = (y & 1 == 0 ? 0.25 : 0.75, z & 1 == 0 ? 0.25 : 0.75)
        let (from, to) = (6 * (y >> 1) + 36 * (z >> 1), 10 * y + 100 * z)
        @inline(__always) func blend(_ x: Int) -> SIMD4<Float> {
          let (a, b) = (cube[quad: from + x], cube[quad: from + x + 6])
          let (c, d) = (cube[quad: from + x + 36], cube[quad: from + x + 42])
          let front: SIMD4<Float> = a + (b - a) * shareY
          let back: SIMD4<Float> = c + (d - c) * shareY
          return front + (back - front) * shareZ
        }
        let (first, second) = (blend(0), blend(2))
        @inline(__always) func split(_ pair: Int, _ a: Float, _ b: Float) {
          values[to + 2 * pair] = 0.75 * a + 0.25 * b
          values[to + 2 * pair + 1] = 0.25 * a + 0.75 * b
        }
        split(0, first.x, first.y)
        split(1, first.y, first.z)
        split(2, first.z, first.w)
        split(3, second.y, second.z)
        split(4, second.z, second.w)
      }
    }
  }

  /// Six times each cell of a row, less its six neighbours.
  @inline(__always) func laplacian(ofRowAt place: Int) -> SIMD8<Float> {
    let alongX: SIMD8<Float> = values[row: place - 1] + values[row: place + 1]
    let alongY: SIMD8<Float> = values[row: place - 10] + values[row: place + 10]
    let alongZ: SIMD8<Float> = values[row: place - 100] + values[row: place + 100]
    let around: SIMD8<Float> = alongX + alongY + alongZ
    return values[row: place] * 6 - around
  }
}
