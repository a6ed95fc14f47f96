// Small pieces for loops that must vectorise.

/// `condition ? yes : no` without a branch. Swift multiplies out the paths through several `?:`,
/// and what LLVM then makes of them is five times slower.
@inline(__always) func choose(_ condition: Bool, _ yes: Float, else no: Float) -> Float {
  let mask = 0 &- UInt32(unsafeBitCast(condition, to: UInt8.self))
  return Float(bitPattern: yes.bitPattern & mask | no.bitPattern & ~mask)
}

/// One instruction where `min` is several. Gives `bound` if `value` is NaN.
@inline(__always) func lesser(_ value: Float, _ bound: Float) -> Float {
  choose(value < bound, value, else: bound)
}

/// One instruction where `max` is several. Gives `bound` if `value` is NaN.
@inline(__always) func greater(_ value: Float, _ bound: Float) -> Float {
  choose(value > bound, value, else: bound)
}

/// The depth if it is a reading, and zero for every way of having none.
@inline(__always) func reading(_ depthMeters: Float) -> Float {
  let positive = greater(depthMeters, 0)
  return choose(positive < 1e9, positive, else: 0)
}

/// Lends `body` room for `count` values, which start undefined.
@inline(__always)
func withScratch<Value: BitwiseCopyable>(
  _ count: Int, of type: Value.Type, _ body: (UnsafeMutablePointer<Value>) -> Void
) {
  let values = UnsafeMutablePointer<Value>.allocate(capacity: count)
  defer { values.deallocate() }
  body(values)
}

extension UnsafeRawPointer {
  /// Element `index` of an array that starts here, at any alignment.
  @inline(__always)
  func element<Value: BitwiseCopyable>(_ index: Int, as type: Value.Type = Value.self) -> Value {
    loadUnaligned(fromByteOffset: index &* MemoryLayout<Value>.stride, as: type)
  }
}

extension UnsafeMutableRawPointer {
  @inline(__always)
  func setWord(_ index: Int, to word: UInt32) {
    storeBytes(of: word, toByteOffset: index &* 4, as: UInt32.self)
  }
}
