import ScanloomCore

/// Bilinear scaling of several planes of numbers at once. In a row, the planes lie end to end.
struct PlanarScaling {
  private let planes, sourceWidth: Int
  private let columnTaps, rowTaps: [LinearTap]

  init<Pixel>(planes: Int, sizeOf source: PixelRows<Pixel>, width: Int, height: Int) {
    (self.planes, sourceWidth) = (planes, source.width)
    columnTaps = LinearTap.taps(from: source.width, to: width)
    rowTaps = LinearTap.taps(from: source.height, to: height)
  }

  /// `read` writes the planes of a source row, and `finish` makes pixels from those of a new row.
  func image<Pixel>(
    pool: RasterPool?, read: (_ y: Int, _ planes: UnsafeMutablePointer<Float>) -> Void,
    finish: (_ y: Int, _ planes: UnsafePointer<Float>, _ pixels: UnsafeMutablePointer<Pixel>) ->
      Void
  ) -> Raster<Pixel> {
    let (width, length) = (columnTaps.count, planes * columnTaps.count)
    return Raster.filledInBands(width: width, height: rowTaps.count, pool: pool) { rows, pixels in
      withScratch(3 * length + planes * sourceWidth, of: Float.self) { scratch in
        var stretched = StretchedRows(scratch: scratch, rowLength: length)
        let (blended, source) = (scratch + 2 * length, scratch + 3 * length)
        for y in rows {
          let (upper, lower) = stretched.rows(for: rowTaps[y]) { sourceY, target in
            read(sourceY, width == sourceWidth ? target : source)
            if width != sourceWidth { stretch(source, into: target) }
          }
          let fraction = rowTaps[y].fraction
          if fraction > 0 { Self.blend(upper, lower, fraction, into: blended, count: length) }
          finish(y, fraction > 0 ? blended : upper, pixels + y * width)
        }
      }
    }
  }

  @inline(never)
  private func stretch(_ source: UnsafePointer<Float>, into target: UnsafeMutablePointer<Float>) {
    columnTaps.withUnsafeBufferPointer { taps in
      for plane in 0..<planes {
        let (source, target) = (source + plane * sourceWidth, target + plane * taps.count)
        for x in 0..<taps.count {
          let first = source[Int(taps[x].first)]
          target[x] = first + (source[Int(taps[x].second)] - first) * taps[x].fraction
        }
      }
    }
  }

  @inline(never)
  private static func blend(
    _ upper: UnsafePointer<Float>, _ lower: UnsafePointer<Float>, _ fraction: Float,
    into target: UnsafeMutablePointer<Float>, count: Int
  ) {
    for index in 0..<count {
      target[index] = upper[index] + (lower[index] - upper[index]) * fraction
    }
  }
}

/// Depth from an interpolated sum of readings and the share of it that had a reading. A hole so
/// keeps its outline, and pulls no neighbour towards zero.
@inline(__always) func meanReading(sum: Float, coverage: Float) -> Float {
  // Just over a half, which some scale factors hit exactly and rounding would then decide.
  choose(coverage > 0.501, greater(sum / coverage, 0), else: 0)
}

/// Bilinear depth that leaves holes as holes.
func bilinearDepth(
  _ depth: PixelRows<Float>, width: Int, height: Int, pool: RasterPool?
) -> Raster<Float> {
  PlanarScaling(planes: 2, sizeOf: depth, width: width, height: height).image(pool: pool) {
    y, planes in
    let (row, count) = (depth.row(y), depth.width)
    for x in 0..<count {
      let meters = reading(row.element(x))
      planes[x] = meters
      planes[count &+ x] = choose(meters > 0, 1, else: 0)
    }
  } finish: { _, planes, pixels in
    for x in 0..<width { pixels[x] = meanReading(sum: planes[x], coverage: planes[width &+ x]) }
  }
}

/// Scales a confidence map: the levels are interpolated bilinearly and rounded.
public struct ConfidenceScaling: ImageFilter {
  /// The size of the result.
  public var width, height: Int

  /// Scales to `width` × `height` pixels.
  public init(width: Int, height: Int) { (self.width, self.height) = (width, height) }

  /// Scales the map.
  public func apply(to input: PixelRows<Confidence>, pool: RasterPool?) throws -> Raster<Confidence>
  {
    try ImageSize.check(width: width, height: height)
    return PlanarScaling(planes: 1, sizeOf: input, width: width, height: height).image(pool: pool) {
      y, levels in
      let row = input.row(y)
      for x in 0..<input.width { levels[x] = Float(min(row.element(x), Confidence.high.rawValue)) }
    } finish: { _, levels, pixels in
      writeLevels(levels, to: pixels, count: width)
    }
  }
}
