import ScanloomCore

/// Decides when positions need an origin of their own to keep their millimetres.
enum GlobalShift {
  /// Beyond this, neighbouring 32-bit floats are a quarter of a millimetre apart.
  private static let farMeters: Float = 2048

  /// The whole metres to take from `positions`, or nil if they are better left alone.
  /// Quantiles decide, because scanners store missed returns as zero.
  static func shift(for positions: [Vector3]) -> SIMD3<Double>? {
    let step = max(1, positions.count / 500)
    let samples = stride(from: 0, to: positions.count, by: step).map { positions[$0] }
      .filter { $0.isFinite && $0 != .zero }
    guard !samples.isEmpty else { return nil }
    var median = Vector3.zero
    var spread: Float = 0
    for axis in 0..<3 {
      let values = samples.map { $0[axis] }
      median[axis] = (values.median ?? 0).rounded()
      spread = max(spread, (values.quantile(0.9) ?? 0) - (values.quantile(0.1) ?? 0))
    }
    let distance = max(abs(median.x), abs(median.y), abs(median.z))
    return distance > farMeters && distance > 2 * spread ? median.widened : nil
  }
}
