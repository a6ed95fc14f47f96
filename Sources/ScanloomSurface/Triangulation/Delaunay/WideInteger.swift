/// A signed 256-bit integer whose arithmetic wraps: enough for exact determinants of lattice points.
///
/// The limbs are written out one by one, so that they stay in registers.
struct WideInteger {
  /// Least significant first, in two's complement.
  private let a, b, c, d: UInt64

  /// `value` must be a whole number below 2⁶³ in size.
  @inline(__always)
  init(_ value: Double) {
    let fill: UInt64 = value < 0 ? .max : 0
    self.init(UInt64(bitPattern: Int64(value)), fill, fill, fill)
  }

  @inline(__always)
  private init(_ a: UInt64, _ b: UInt64, _ c: UInt64, _ d: UInt64) {
    (self.a, self.b, self.c, self.d) = (a, b, c, d)
  }

  /// −1, 0 or 1.
  var sign: Int { d >> 63 == 1 ? -1 : a | b | c | d == 0 ? 0 : 1 }

  @inline(__always)
  static func + (left: Self, right: Self) -> Self { left.adding(right, carry: 0) }

  @inline(__always)
  static func - (left: Self, right: Self) -> Self {
    left.adding(Self(~right.a, ~right.b, ~right.c, ~right.d), carry: 1)
  }

  @inline(__always)
  static func * (left: Self, right: Self) -> Self {
    let (second, third) = (left.scaled(by: right.b), left.scaled(by: right.c))
    let low: Self = left.scaled(by: right.a) + Self(0, second.a, second.b, second.c)
    return low + Self(0, 0, third.a, third.b &+ left.a &* right.d)
  }

  @inline(__always)
  private func scaled(by limb: UInt64) -> Self {
    let (x, y) = (a.multipliedFullWidth(by: limb), b.multipliedFullWidth(by: limb))
    let z = c.multipliedFullWidth(by: limb)
    return Self(x.low, y.low, z.low, d &* limb) + Self(0, x.high, y.high, z.high)
  }

  @inline(__always)
  private func adding(_ other: Self, carry: UInt64) -> Self {
    let x = Self.add(a, other.a, carry)
    let y = Self.add(b, other.b, x.carry)
    let z = Self.add(c, other.c, y.carry)
    return Self(x.low, y.low, z.low, d &+ other.d &+ z.carry)
  }

  @inline(__always)
  private static func add(_ a: UInt64, _ b: UInt64, _ c: UInt64) -> (low: UInt64, carry: UInt64) {
    let first = a.addingReportingOverflow(b)
    let second = first.partialValue.addingReportingOverflow(c)
    return (second.partialValue, (first.overflow ? 1 : 0) &+ (second.overflow ? 1 : 0))
  }
}
