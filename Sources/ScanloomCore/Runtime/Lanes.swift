/// Eight floats: one row of a block, or eight pixels side by side.
@usableFromInline package typealias Lanes = SIMD8<Float>
/// Eight 32-bit patterns.
@usableFromInline package typealias LaneBits = SIMD8<UInt32>
/// A yes or a no for each lane.
@usableFromInline package typealias LaneMask = SIMDMask<SIMD8<Int32>>

extension Float {
  /// 1.5 × 2²³. Adding it leaves the nearest integer in the low bits, with no trapping conversion.
  @inlinable @inline(__always) package static var roundingBias: Float { 0x1.8p23 }

  /// The nearest integer in two's complement, for magnitudes below 2²².
  @inlinable @inline(__always) package var nearestInteger: UInt32 {
    (self + .roundingBias).bitPattern &- Float.roundingBias.bitPattern
  }
}

// The standard library's minimum, rounding and conversions check each lane in turn. These forms
// compile to one instruction each. None fuses a multiply with an add, so every processor gives the
// same bits.
extension SIMD8 where Scalar == Float {
  @inlinable @inline(__always) package static var ramp: Lanes { Lanes(0, 1, 2, 3, 4, 5, 6, 7) }

  /// `ramp`, hidden from the optimiser, which would drop the products with 0 and 1 and then work on
  /// the other lanes one at a time. Fetch it outside the loop.
  @inline(never) package static func opaqueRamp() -> Lanes { ramp }

  @inlinable @inline(__always) package init(bits: LaneBits) {
    self = unsafeBitCast(bits, to: Lanes.self)
  }

  /// The value of unsigned integers below 2²³.
  @inlinable @inline(__always) package init(integers: LaneBits) {
    self = Lanes(bits: integers | Float(0x1p23).bitPattern) - 0x1p23
  }

  /// The value of the byte that starts at bit `shift` of each word.
  @inlinable @inline(__always) package init(byteOf words: LaneBits, at shift: UInt32) {
    self.init(integers: (words &>> shift) & 0xFF)
  }

  @inlinable @inline(__always) package init(loading address: UnsafePointer<Float>) {
    self = UnsafeRawPointer(address).loadUnaligned(as: Lanes.self)
  }

  @inlinable @inline(__always) package var bits: LaneBits { unsafeBitCast(self, to: LaneBits.self) }

  @inlinable @inline(__always) package var magnitudes: Lanes { Lanes(bits: bits & 0x7FFF_FFFF) }

  /// The nearest whole numbers, for magnitudes below 2²².
  @inlinable @inline(__always) package var nearest: Lanes {
    (self + Float.roundingBias) - Float.roundingBias
  }

  /// The nearest integers in two's complement, for magnitudes below 2²².
  @inlinable @inline(__always) package var nearestIntegers: LaneBits {
    (self + Float.roundingBias).bits &- Float.roundingBias.bitPattern
  }

  /// The nearest integers from zero to `limit`, which must be below 2²³. NaN gives zero.
  @inlinable @inline(__always) package func roundedWords(atMost limit: Float) -> LaneBits {
    (atLeast(0).atMost(limit) + 0x1p23).bits & 0x7F_FFFF
  }

  /// NaN gives the bound.
  @inlinable @inline(__always) package func atLeast(_ bound: Float) -> Lanes {
    let bounds = Lanes(repeating: bound)
    return bounds.replacing(with: self, where: self .> bounds)
  }

  /// NaN gives the bound.
  @inlinable @inline(__always) package func atMost(_ bound: Float) -> Lanes {
    let bounds = Lanes(repeating: bound)
    return bounds.replacing(with: self, where: self .< bounds)
  }

  @inlinable @inline(__always) package func lesser(_ other: Lanes) -> Lanes {
    replacing(with: other, where: other .< self)
  }

  @inlinable @inline(__always) package func greater(_ other: Lanes) -> Lanes {
    replacing(with: other, where: other .> self)
  }

  /// The sum of the lanes, added in pairs.
  @inlinable @inline(__always) package var total: Float {
    let four: SIMD4<Float> = lowHalf + highHalf
    return (four.x + four.z) + (four.y + four.w)
  }

  /// Comparing with a scalar compiles to a loop; comparing two vectors does not.
  @inlinable @inline(__always) package var isPositive: LaneMask { self .> Lanes.zero }

  @inlinable @inline(__always) package func isBelow(_ bound: Float) -> LaneMask {
    self .< Lanes(repeating: bound)
  }

  @inlinable @inline(__always) package func isAbove(_ bound: Float) -> LaneMask {
    self .> Lanes(repeating: bound)
  }

  @inlinable @inline(__always) package func zeroed(unless mask: LaneMask) -> Lanes {
    Lanes.zero.replacing(with: self, where: mask)
  }
}

extension SIMD8 where Scalar == UInt32 {
  /// The words at these indices, which must all lie in the memory at `words`.
  @inlinable @inline(__always) package init(gathering words: UnsafeRawPointer, at indices: LaneBits)
  {
    self.init()
    for lane in 0..<8 {
      self[lane] = words.load(fromByteOffset: 4 &* Int(indices[lane]), as: UInt32.self)
    }
  }

  @inlinable @inline(__always) package func greater(_ other: LaneBits) -> LaneBits {
    replacing(with: other, where: other .> self)
  }
}

extension SIMDMask where Storage == SIMD8<Int32> {
  /// Bit n stands for lane n.
  @inlinable @inline(__always) package var laneBits: UInt32 {
    (unsafeBitCast(self, to: LaneBits.self) & LaneBits(1, 2, 4, 8, 16, 32, 64, 128)).wrappedSum()
  }

  @inlinable @inline(__always) package var isAny: Bool {
    let words = unsafeBitCast(self, to: SIMD4<UInt64>.self)
    return (words.x | words.z) | (words.y | words.w) != 0
  }

  /// Calls `body` with each lane that is set.
  @inlinable @inline(__always) package func forEachLane(_ body: (Int) -> Void) {
    var pending = laneBits
    while pending != 0 {
      body(pending.trailingZeroBitCount & 7)
      pending &= pending &- 1
    }
  }
}

extension UnsafeMutablePointer where Pointee == Float {
  /// The eight values from `index` on.
  @inlinable @inline(__always) package subscript(eight index: Int) -> Lanes {
    get { Lanes(loading: self + index) }
    nonmutating set {
      UnsafeMutableRawPointer(self + index).storeBytes(of: newValue, as: Lanes.self)
    }
  }
}
