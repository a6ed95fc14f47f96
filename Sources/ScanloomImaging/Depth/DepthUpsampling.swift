import ScanloomCore

/// How depth is enlarged. In every method, holes stay holes.
public enum UpsamplingMethod: Sendable, Equatable, Codable {
  /// Bilinear on smooth surfaces, with jumps in depth kept sharp and placed where the photograph
  /// has its edge. The most accurate.
  case edgeAware
  /// The classic guided filter, as in Apple's sample code. It turns patterns into relief.
  /// `diameter` is an odd number of depth pixels; `epsilon` is a variance of colours from 0 to 1.
  case guided(diameter: Int = 5, epsilon: Float = 0.004)
  /// Plain interpolation, which ignores the photograph and hangs points between surfaces.
  case bilinear
}

/// Enlarges depth in metres, guided by the photograph.
public struct DepthUpsampling: ImageFilter {
  /// The size of the result.
  public var width, height: Int
  /// The same view at any size. Without it, `.edgeAware` places edges by depth alone, and
  /// `.guided` falls back to `.bilinear`.
  public var photograph: Raster<RGBA>?
  /// How to enlarge.
  public var method: UpsamplingMethod

  /// Enlarges to `width` × `height` pixels.
  public init(
    width: Int, height: Int, photograph: Raster<RGBA>?, method: UpsamplingMethod = .edgeAware
  ) {
    (self.width, self.height, self.photograph, self.method) = (width, height, photograph, method)
  }

  /// Enlarges the depth. Pixels without a reading come out as zero.
  public func apply(to input: PixelRows<Float>, pool: RasterPool?) throws -> Raster<Float> {
    try withGuide(for: input, pool: pool) { guide in
      if case .guided(let diameter, let epsilon) = method, let guide {
        return GuidedFilter(radius: diameter / 2, epsilon: epsilon)
          .upsample(input, guide: guide, pool: pool)
      }
      var depth = bilinearDepth(input, width: width, height: height, pool: pool)
      if method == .edgeAware {
        EdgeSharpening.sharpen(&depth, from: input, guide: guide, pool: pool)
      }
      guard despeckles(input) else { return depth }
      defer { pool?.recycle(depth) }
      return try depth.withRows { despeckled($0, pool: pool) }
    }
  }

  /// Below twice the size, a median would also wipe out things one reading wide.
  package func despeckles(_ input: PixelRows<Float>) -> Bool {
    method == .edgeAware && photograph != nil && width >= 2 * input.width
      && height >= 2 * input.height
  }

  /// Checks the settings, and lends the photograph at both sizes if the method uses one.
  package func withGuide<Result>(
    for depth: PixelRows<Float>, pool: RasterPool?, _ body: (UpsamplingGuide?) throws -> Result
  ) throws -> Result {
    try ImageSize.check(width: width, height: height)
    if case .guided(let diameter, let epsilon) = method {
      guard diameter % 2 == 1, (3...63).contains(diameter), (1e-5...1e5).contains(epsilon) else {
        throw ScanloomError(
          .invalidOption,
          "the guided filter cannot have diameter \(diameter) and epsilon \(epsilon)",
          remedy: "give an odd diameter from 3 to 63, and an epsilon from 0.00001 to 100000")
      }
    }
    guard let photograph, method != .bilinear else { return try body(nil) }
    return try photograph.withRows(width: width, height: height, pool: pool) { large in
      try photograph.withRows(width: depth.width, height: depth.height, pool: pool) { small in
        try body(UpsamplingGuide(small: small, large: large))
      }
    }
  }
}

/// The photograph at the sizes of the depth before and after upsampling.
package struct UpsamplingGuide {
  package let small, large: PixelRows<RGBA>
}

extension Raster<RGBA> {
  /// The picture at another size, by whichever scaling suits the ratio.
  package func scaled(width: Int, height: Int, pool: RasterPool? = nil) throws -> Self {
    if (width, height) == (self.width, self.height) { return self }
    return width < self.width && height < self.height
      ? try AreaScaling(width: width, height: height).apply(to: self, pool: pool)
      : try BilinearScaling(width: width, height: height).apply(to: self, pool: pool)
  }

  fileprivate func withRows<Result>(
    width: Int, height: Int, pool: RasterPool?, _ body: (PixelRows<RGBA>) throws -> Result
  ) throws -> Result {
    if (width, height) == (self.width, self.height) { return try withRows(body) }
    let copy = try scaled(width: width, height: height, pool: pool)
    defer { pool?.recycle(copy) }
    return try copy.withRows(body)
  }
}
