import ScanloomCore

/// Values at the points of an unbounded lattice, stored in blocks of 8×8×8 where there are any.
struct SparseLattice<Value: Sendable & BitwiseCopyable>: Sendable {
  static var pointsPerBlock: Int { 512 }

  private(set) var blocks = KeyIndex()
  /// Block after block, with x running fastest.
  var values: [Value] = []
  /// What every point holds until it is written.
  let background: Value

  init(background: Value) { self.background = background }

  /// A lattice with the same blocks as `other`.
  init<Other>(like other: SparseLattice<Other>, background: Value, _ value: (Other) -> Value) {
    (blocks, self.background) = (other.blocks, background)
    values = Parallel.map(other.values.count, size: 1 << 14) { value(other.values[$0]) }
  }

  /// The block's slot, after making it if need be.
  @discardableResult mutating func addBlock(_ block: GridCell) -> Int {
    let slot = blocks.insert(block.gridKey)
    if slot * Self.pointsPerBlock == values.count { fillNewBlocks() }
    return slot
  }

  /// `addBlock` of each.
  mutating func addBlocks(_ lists: [[GridCell]]) -> [[Int]] {
    defer { fillNewBlocks() }
    return lists.map { $0.map { blocks.insert($0.gridKey) } }
  }

  /// A copy with `change` made at some points.
  func changing(_ points: [GridCell], _ change: (inout Value) -> Void) -> SparseLattice {
    var copy = self
    for point in points { copy.blocks.insert((point &>> 3).gridKey) }
    copy.moveValues(capacity: copy.blocks.count * Self.pointsPerBlock)
    for point in points { change(&copy[point]) }
    return copy
  }

  private mutating func fillNewBlocks() {
    let count = blocks.count * Self.pointsPerBlock
    if count > values.capacity { moveValues(capacity: 2 * count) }
    values += repeatElement(background, count: count - values.count)
  }

  /// Left to itself, the array would move on one thread, and into small pages.
  private mutating func moveValues(capacity: Int) {
    let count = blocks.count * Self.pointsPerBlock
    guard count > 0 else { return }
    values = Array(unsafeUninitializedCapacity: capacity) {
      [values, background] buffer, initialized in
      let larger = buffer
      UnsafeMutableRawBufferPointer(larger).askForHugePages()
      Parallel.forEachRange(count, size: 1 << 16) { range in
        let old = range.clamped(to: values.indices)
        _ = larger[old].initialize(fromContentsOf: values[old])
        larger[max(old.upperBound, range.lowerBound)..<range.upperBound].initialize(
          repeating: background)
      }
      initialized = count
    }
  }

  @inline(__always) func index(of point: GridCell) -> Int? {
    blocks[(point &>> 3).gridKey].map {
      $0 &* Self.pointsPerBlock &+ (point & 7).neighborAndVoxelIndex.voxelIndex
    }
  }

  @inline(__always) func point(at index: Int) -> GridCell {
    GridCell(gridKey: blocks.keys[index >> 9]) &* 8 &+ GridCell(voxelIndex: index & 511)
  }

  @inline(__always) subscript(point: GridCell) -> Value {
    get { index(of: point).map { values[$0] } ?? background }
    set {
      let slot = addBlock(point &>> 3)
      values[slot * Self.pointsPerBlock + (point & 7).neighborAndVoxelIndex.voxelIndex] = newValue
    }
  }
}

extension SIMD3 where Scalar == Int32 {
  /// The steps to the six neighbours that share a face.
  static let faceSteps: [GridCell] = [
    [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1],
  ]

  /// The steps to every point of the cube that reaches this far each way.
  package static func steps(within reach: Int32) -> [GridCell] {
    let range = -reach...reach
    return range.flatMap { z in range.flatMap { y in range.map { GridCell($0, y, z) } } }
  }

  /// The lattice point nearest to `place`.
  @inline(__always) init(nearest place: Vector3) { self = (place + 0.5).voxelAndOffset.voxel }
}
