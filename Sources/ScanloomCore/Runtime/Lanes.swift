/// Eight floats: one row of a block, or eight pixels side by side.
@usableFromInline package typealias Lanes = SIMD8<Float>
/// Eight 32-bit patterns.
@usableFromInline package typealias LaneBits = SIMD8<UInt32>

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

  /// Comparing with a scalar compiles to a loop; comparing two vectors does not.
  @inlinable @inline(__always) package var isPositive: SIMDMask<SIMD8<Int32>> { self .> Lanes.zero }

  @inlinable @inline(__always) package func isBelow(_ bound: Float) -> SIMDMask<SIMD8<Int32>> {
    self .< Lanes(repeating: bound)
  }

  @inlinable @inline(__always) package func zeroed(unless mask: SIMDMask<SIMD8<Int32>>) -> Lanes {
    Lanes.zero.replacing(with: self, where: mask)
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
