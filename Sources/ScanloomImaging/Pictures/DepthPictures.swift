import ScanloomCore

/// Shows depth in the jet colours: dark blue at the camera, through cyan, green and yellow, to
/// dark red at `maxDepthMeters` and beyond. Pixels with no reading are black.
public struct JetDepth: ImageFilter, PixelMap {
  /// The depth at which the colours end.
  public var maxDepthMeters: Float

  /// Spreads the colours from zero to `maxDepthMeters`.
  public init(maxDepthMeters: Float = 2.5) { self.maxDepthMeters = maxDepthMeters }

  /// Colours depth in metres.
  public func apply(to input: PixelRows<Float>, pool: RasterPool?) throws -> Raster<RGBA> {
    try checkSpan(maxDepthMeters)
    return map(input, pool: pool)
  }

  @inline(__always) func colorWord(for depth: Float) -> UInt32 {
    let quarters = lesser(depth * (4 / maxDepthMeters), 4)
    let gain = choose(reading(depth) > 0, 255, else: 0)
    func ramp(peak: Float) -> Float { (1.5 - abs(quarters - peak)) * gain }
    return ColorWord.opaque(ramp(peak: 3), ramp(peak: 2), ramp(peak: 1))
  }
}

/// Shows depth in grey: black at `offsetMeters` and nearer, white from `rangeMeters` beyond that.
/// Pixels with no reading are black.
public struct GrayDepth: ImageFilter, PixelMap {
  /// The depth shown as black.
  public var offsetMeters: Float
  /// The span of depth from black to white.
  public var rangeMeters: Float

  /// Spreads the greys from `offsetMeters` over `rangeMeters`.
  public init(offsetMeters: Float = 0, rangeMeters: Float = 5) {
    (self.offsetMeters, self.rangeMeters) = (offsetMeters, rangeMeters)
  }

  /// Shades depth in metres.
  public func apply(to input: PixelRows<Float>, pool: RasterPool?) throws -> Raster<RGBA> {
    try checkSpan(rangeMeters)
    guard offsetMeters.isFinite else {
      throw ScanloomError(.invalidOption, "a depth picture cannot start at \(offsetMeters) m")
    }
    return map(input, pool: pool)
  }

  @inline(__always) func colorWord(for depth: Float) -> UInt32 {
    let gain = choose(reading(depth) > 0, 255 / rangeMeters, else: 0)
    return ColorWord.level((depth - offsetMeters) * gain) &* 0x01_0101 | ColorWord.opaqueBlack
  }
}

/// Shows low confidence as red, medium as green and high as blue.
public struct ConfidenceColors: ImageFilter, PixelMap {
  /// Makes the filter, which has no settings.
  public init() {}

  /// Colours a confidence map.
  public func apply(to input: PixelRows<Confidence>, pool: RasterPool?) -> Raster<RGBA> {
    map(input, pool: pool)
  }

  @inline(__always) func colorWord(for level: UInt8) -> UInt32 {
    // A borrowed buffer can hold any byte.
    0xFF &<< (8 &* UInt32(min(level, Confidence.high.rawValue))) | ColorWord.opaqueBlack
  }
}

private func checkSpan(_ meters: Float) throws {
  guard meters > 0, meters.isFinite else {
    throw ScanloomError(
      .invalidOption, "a depth picture cannot span \(meters) m", remedy: "give more than zero")
  }
}
