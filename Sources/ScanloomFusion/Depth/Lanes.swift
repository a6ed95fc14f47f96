import ScanloomCore

/// Eight floats: one row of a block, or eight pixels side by side.
typealias Lanes = SIMD8<Float>
/// Eight 32-bit patterns.
typealias LaneBits = SIMD8<UInt32>

// The standard library's minimum, rounding and conversions check each lane in turn. These forms
// compile to one instruction each. None fuses a multiply with an add, so every processor gives the
// same bits.
extension SIMD8 where Scalar == Float {
  @inline(__always) static var ramp: Lanes { Lanes(0, 1, 2, 3, 4, 5, 6, 7) }

  /// Adding this leaves a float's nearest integer in its low bits.
  @inline(__always) private static var roundingBias: Float { 12_582_912 }

  @inline(__always) init(bits: LaneBits) { self = unsafeBitCast(bits, to: Lanes.self) }

  /// The value of unsigned integers below 2²³.
  @inline(__always) init(integers: LaneBits) {
    self = Lanes(bits: integers | 0x4B00_0000) - 8_388_608
  }

  @inline(__always) init(loading address: UnsafePointer<Float>) {
    self = UnsafeRawPointer(address).loadUnaligned(as: Lanes.self)
  }

  @inline(__always) var bits: LaneBits { unsafeBitCast(self, to: LaneBits.self) }

  @inline(__always) var magnitudes: Lanes { Lanes(bits: bits & 0x7FFF_FFFF) }

  /// The nearest whole numbers, for magnitudes below 2²².
  @inline(__always) var nearest: Lanes { (self + Self.roundingBias) - Self.roundingBias }

  /// The nearest integers in two's complement, for magnitudes below 2²².
  @inline(__always) var nearestIntegers: LaneBits { (self + Self.roundingBias).bits &- 0x4B40_0000 }

  /// NaN gives the bound.
  @inline(__always) func atLeast(_ bound: Float) -> Lanes {
    let bounds = Lanes(repeating: bound)
    return bounds.replacing(with: self, where: self .> bounds)
  }

  /// NaN gives the bound.
  @inline(__always) func atMost(_ bound: Float) -> Lanes {
    let bounds = Lanes(repeating: bound)
    return bounds.replacing(with: self, where: self .< bounds)
  }

  /// Comparing with a scalar compiles to a loop; comparing two vectors does not.
  @inline(__always) var isPositive: SIMDMask<SIMD8<Int32>> { self .> Lanes.zero }

  @inline(__always) func isBelow(_ bound: Float) -> SIMDMask<SIMD8<Int32>> {
    self .< Lanes(repeating: bound)
  }

  @inline(__always) func zeroed(unless mask: SIMDMask<SIMD8<Int32>>) -> Lanes {
    Lanes.zero.replacing(with: self, where: mask)
  }
}

/// Eight points or directions, an axis at a time.
struct LaneVector {
  var x, y, z: Lanes

  @inline(__always) var lengthSquared: Lanes {
    let planar: Lanes = x * x + y * y
    return planar + z * z
  }

  @inline(__always) func scaled(by factor: Lanes) -> LaneVector {
    LaneVector(x: x * factor, y: y * factor, z: z * factor)
  }

  @inline(__always) func shifted(by offset: Vector3) -> LaneVector {
    LaneVector(x: x + offset.x, y: y + offset.y, z: z + offset.z)
  }

  @inline(__always) func transformed(by matrix: Matrix3) -> LaneVector {
    @inline(__always) func row(_ first: Float, _ second: Float, _ third: Float) -> Lanes {
      let planar: Lanes = x * first + y * second
      return planar + z * third
    }
    return LaneVector(
      x: row(matrix.x.x, matrix.y.x, matrix.z.x), y: row(matrix.x.y, matrix.y.y, matrix.z.y),
      z: row(matrix.x.z, matrix.y.z, matrix.z.z))
  }
}

/// Eight records of four words, held a word at a time. Fetching a whole record costs one cache
/// miss, where four images would cost four.
struct LaneRecords {
  typealias Record = SIMD4<Float>

  var first, second, third, fourth: Lanes

  @inline(__always) init(_ first: Lanes, _ second: Lanes, _ third: Lanes, _ fourth: Lanes) {
    (self.first, self.second, self.third, self.fourth) = (first, second, third, fourth)
  }

  /// Where `init(staged:)` expects a lane's record among eight.
  @inline(__always) static func stagedPlace(ofLane lane: Int) -> Int { (lane & 3) << 1 | lane >> 2 }

  // Staged this way, the words part with shifted loads, blends and masks alone. Given shuffles, the
  // optimiser falls back to moving one word at a time.
  @inline(__always) init(staged records: UnsafePointer<Record>) {
    let words = UnsafeRawPointer(records).assumingMemoryBound(to: Float.self)
    let isSecond = Lanes(0, 0, 1, 1, 0, 0, 1, 1).isPositive
    /// Two words from `first` on, of every other lane's record.
    @inline(__always) func halves(_ first: Int) -> Pairs {
      let (own, next) = (Lanes(loading: words + first), Lanes(loading: words + first + 14))
      return unsafeBitCast(own.replacing(with: next, where: isSecond), to: Pairs.self)
    }
    let (low, high) = (Self.exchange(halves(0), halves(8)), Self.exchange(halves(2), halves(10)))
    self.init(
      unsafeBitCast(low.0, to: Lanes.self), unsafeBitCast(low.1, to: Lanes.self),
      unsafeBitCast(high.0, to: Lanes.self), unsafeBitCast(high.1, to: Lanes.self))
  }

  @inline(__always) func store(to records: UnsafeMutablePointer<Record>) {
    @inline(__always) func store(_ low: Pairs, _ high: Pairs, from lane: Int) {
      records[lane] = unsafeBitCast(SIMD2(low.x, high.x), to: Record.self)
      records[lane + 2] = unsafeBitCast(SIMD2(low.y, high.y), to: Record.self)
      records[lane + 4] = unsafeBitCast(SIMD2(low.z, high.z), to: Record.self)
      records[lane + 6] = unsafeBitCast(SIMD2(low.w, high.w), to: Record.self)
    }
    let low = Self.exchange(
      unsafeBitCast(first, to: Pairs.self), unsafeBitCast(second, to: Pairs.self))
    let high = Self.exchange(
      unsafeBitCast(third, to: Pairs.self), unsafeBitCast(fourth, to: Pairs.self))
    store(low.0, high.0, from: 0)
    store(low.1, high.1, from: 1)
  }

  private typealias Pairs = SIMD4<UInt64>

  /// Transposes each pair of words in `a` with the pair beside it in `b`.
  @inline(__always) private static func exchange(_ a: Pairs, _ b: Pairs) -> (Pairs, Pairs) {
    let lowWords = Pairs(repeating: 0xFFFF_FFFF)
    return ((a & lowWords) | (b &<< 32), (a &>> 32) | (b & ~lowWords))
  }
}
