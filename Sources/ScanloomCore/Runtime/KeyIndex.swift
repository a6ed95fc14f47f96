/// Numbers 64-bit keys 0, 1, 2… in the order in which they are first seen.
///
/// `Dictionary` is several times slower for such keys, and its order changes from run to run.
@usableFromInline package struct KeyIndex: Sendable {
  @usableFromInline struct Slot: Sendable {
    @usableFromInline var key: UInt64
    /// Negative while the slot is free.
    @usableFromInline var index: Int
  }

  @usableFromInline var slots: [Slot]
  @usableFromInline var hashShift: UInt64
  /// The keys, by their number.
  @usableFromInline package private(set) var keys: [UInt64] = []

  package init(capacity: Int = 0) {
    let bits = max(4, Int.bitWidth - (2 * capacity).leadingZeroBitCount)
    slots = Array(repeating: Slot(key: 0, index: -1), count: 1 << bits)
    hashShift = UInt64(64 - bits)
  }

  @inlinable package var count: Int { keys.count }

  /// The key's number, if it has been inserted.
  @inlinable @inline(__always)
  package subscript(key: UInt64) -> Int? {
    let index = slots[place(of: key)].index
    return index < 0 ? nil : index
  }

  /// The key's number. A new key gets the count from before the call.
  @inlinable @inline(__always) @discardableResult
  package mutating func insert(_ key: UInt64) -> Int {
    let place = place(of: key)
    let index = slots[place].index
    return index >= 0 ? index : append(key, at: place)
  }

  @inlinable @inline(__always)
  func place(of key: UInt64) -> Int {
    let mixed = (key ^ (key >> 29)) &* 0x9E37_79B9_7F4A_7C15
    var place = Int(truncatingIfNeeded: mixed &>> hashShift)
    while slots[place].index >= 0 && slots[place].key != key {
      place = (place &+ 1) & (slots.count &- 1)
    }
    return place
  }

  @usableFromInline mutating func append(_ key: UInt64, at freePlace: Int) -> Int {
    slots[freePlace] = Slot(key: key, index: keys.count)
    keys.append(key)
    if 2 * keys.count > slots.count {
      slots = Array(repeating: Slot(key: 0, index: -1), count: 2 * slots.count)
      hashShift -= 1
      for (index, key) in keys.enumerated() { slots[place(of: key)] = Slot(key: key, index: index) }
    }
    return keys.count - 1
  }
}

/// A cell of an integer grid.
@usableFromInline package typealias GridCell = SIMD3<Int32>

extension SIMD3 where Scalar == Int32 {
  /// The cell in 63 bits, which sort by z, then y, then x. Each axis must lie within ±2²⁰.
  @inlinable @inline(__always)
  package var gridKey: UInt64 {
    let biased = (self &+ (1 << 20)) & 0x1F_FFFF
    return UInt64(truncatingIfNeeded: biased.x) | UInt64(truncatingIfNeeded: biased.y) << 21
      | UInt64(truncatingIfNeeded: biased.z) << 42
  }

  @inlinable @inline(__always)
  package init(gridKey key: UInt64) {
    let biased = Self(
      Int32(truncatingIfNeeded: key), Int32(truncatingIfNeeded: key >> 21),
      Int32(truncatingIfNeeded: key >> 42))
    self = (biased & 0x1F_FFFF) &- (1 << 20)
  }

  /// The cell as a position, converted lane by lane for speed.
  @inlinable @inline(__always)
  package var asVector: Vector3 { Vector3(Float(x), Float(y), Float(z)) }
}

extension SIMD3 where Scalar == Float {
  /// The whole and the fractional part of a position that is counted in voxels.
  @inlinable @inline(__always) package var voxelAndOffset: (voxel: GridCell, offset: Vector3) {
    // The bias leaves the nearest integer in the low bits, and four lanes keep it in one register.
    let wide = SIMD4(self, 0)
    let biased: SIMD4<Float> = (wide - 0.5) + Float.roundingBias
    let voxel = unsafeBitCast(biased, to: SIMD4<Int32>.self) &- 0x4B40_0000
    let offset: SIMD4<Float> = wide - (biased - Float.roundingBias)
    return (GridCell(voxel.x, voxel.y, voxel.z), Vector3(offset.x, offset.y, offset.z))
  }
}
