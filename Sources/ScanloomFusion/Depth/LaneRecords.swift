import ScanloomCore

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
