/// What a sensor's depth values mean.
public enum DepthUnits: Sendable, Equatable {
  /// Distance, with this many units in a metre: 1000 for millimetres.
  case perMeter(Float)
  /// Inverse distance, with this value at one metre: 1 for Apple's disparity maps, and the focal
  /// length times the baseline for a stereo camera's pixels.
  case disparity(atOneMeter: Float)

  /// The values in metres. NaN, infinity and whatever is not positive become zero: no reading.
  public func meters(from values: Raster<Float>) -> Raster<Float> {
    @inline(__always) func reading(_ meters: Float) -> Float {
      meters > 0 && meters < .infinity ? meters : 0
    }
    switch self {
    case .perMeter(let units): return values.map { reading($0 / units) }
    case .disparity(let atOneMeter): return values.map { reading(atOneMeter / $0) }
    }
  }
}

extension Float {
  /// The value of an IEEE half float. `Float16` does not exist on Intel Macs.
  @inlinable @inline(__always)
  package init(halfBits bits: UInt16) {
    let shifted = UInt32(bits & 0x7FFF) << 13
    // Multiplying moves the exponent to its new bias, and is also right for subnormal halves.
    let finite = Float(bitPattern: shifted) * 0x1p112
    let magnitude = bits & 0x7C00 == 0x7C00 ? shifted | 0x7F80_0000 : finite.bitPattern
    self.init(bitPattern: magnitude | UInt32(bits & 0x8000) << 16)
  }
}
