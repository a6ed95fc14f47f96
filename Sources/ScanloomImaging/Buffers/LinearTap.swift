import ScanloomCore

/// The two source pixels along one axis that a new pixel's centre lies between.
package struct LinearTap: BitwiseCopyable, Sendable {
  package let first, second: Int32
  /// The share of `second`, from 0 to 1.
  package let fraction: Float

  /// One tap for each of `targetCount` pixels. Beyond the outermost centres, the border repeats.
  package static func taps(from sourceCount: Int, to targetCount: Int) -> [LinearTap] {
    let (step, last) = (Double(sourceCount) / Double(targetCount), Int32(sourceCount - 1))
    return (0..<targetCount).map { index in
      let centre = ((Double(index) + 0.5) * step - 0.5).clamped(to: 0...Double(last))
      let first = Int32(centre)
      return LinearTap(
        first: first, second: min(first + 1, last), fraction: Float(centre - Double(first)))
    }
  }

  /// `fraction` in 256ths.
  var weight: UInt16 { UInt16(fraction * 256 + 0.5) }
}

/// Two source rows, each stretched once and kept for all the new rows that lie beside it.
struct StretchedRows<Value> {
  private let scratch: UnsafeMutablePointer<Value>
  private let rowLength: Int
  private var held = SIMD2<Int32>(-1, -1)

  /// `scratch` has room for two rows.
  init(scratch: UnsafeMutablePointer<Value>, rowLength: Int) {
    (self.scratch, self.rowLength) = (scratch, rowLength)
  }

  /// The rows of `tap`, calling `stretch` for those that are not held yet.
  mutating func rows(
    for tap: LinearTap, stretch: (_ y: Int, _ target: UnsafeMutablePointer<Value>) -> Void
  ) -> (UnsafeMutablePointer<Value>, UnsafeMutablePointer<Value>) {
    func row(_ y: Int32) -> UnsafeMutablePointer<Value> {
      let slot = Int(y & 1)
      if held[slot] != y { stretch(Int(y), scratch + slot * rowLength) }
      held[slot] = y
      return scratch + slot * rowLength
    }
    return (row(tap.first), row(tap.second))
  }
}
