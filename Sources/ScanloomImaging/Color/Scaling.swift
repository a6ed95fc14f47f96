import ScanloomCore

/// Scales a picture by bilinear interpolation, keeping the view edge to edge.
///
/// Below half size it skips pixels and so shimmers; use `AreaScaling` there.
public struct BilinearScaling: ImageFilter {
  /// The size of the result.
  public var width, height: Int

  /// Scales to `width` × `height` pixels.
  public init(width: Int, height: Int) { (self.width, self.height) = (width, height) }

  /// Scales the picture.
  public func apply(to input: PixelRows<RGBA>, pool: RasterPool?) throws -> Raster<RGBA> {
    try ImageSize.check(width: width, height: height)
    let scaler = BilinearRows(input, width: width, height: height)
    return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
      scaler.write(rows, to: { pixels + $0 * width })
    }
  }
}

/// Shrinks a picture, giving each new pixel the mean of the area that it covers.
public struct AreaScaling: ImageFilter {
  /// The size of the result.
  public var width, height: Int

  /// Scales to `width` × `height` pixels.
  public init(width: Int, height: Int) { (self.width, self.height) = (width, height) }

  /// Scales the picture.
  public func apply(to input: PixelRows<RGBA>, pool: RasterPool?) throws -> Raster<RGBA> {
    try AreaMean.fourChannels(input, width: width, height: height, pool: pool)
  }
}

/// Bilinear scaling, a band of rows at a time.
struct BilinearRows {
  private let source: PixelRows<RGBA>
  private let columnTaps, rowTaps: [LinearTap]
  /// For each byte of a new row, the weight of its column's second pixel.
  private let byteWeights: [UInt16]

  init(_ source: PixelRows<RGBA>, width: Int, height: Int) {
    let columnTaps = LinearTap.taps(from: source.width, to: width)
    (self.source, self.columnTaps) = (source, columnTaps)
    rowTaps = LinearTap.taps(from: source.height, to: height)
    byteWeights = (0..<4 * width).map { columnTaps[$0 / 4].weight }
  }

  /// Writes each of `rows` where `target` says, and then calls `finish` for it.
  func write(
    _ rows: Range<Int>, to target: (_ y: Int) -> UnsafeMutablePointer<RGBA>,
    finish: (_ y: Int) -> Void = { _ in }
  ) {
    let width = columnTaps.count
    withScratch(4 * width, of: UInt32.self) { scratch in
      var stretched = StretchedRows(scratch: scratch, rowLength: width)
      for y in rows {
        let (upper, lower) = stretched.rows(for: rowTaps[y]) {
          stretch(source.row($0), into: $1, scratch: scratch + 2 * width)
        }
        let weight = rowTaps[y].weight
        blendBytes(upper, lower, to: target(y), count: 4 * width) { _ in weight }
        finish(y)
      }
    }
  }

  /// Gathers each column's two pixels first, so that the arithmetic runs on whole vectors.
  @inline(never)
  private func stretch(
    _ row: UnsafeRawPointer, into target: UnsafeMutablePointer<UInt32>,
    scratch: UnsafeMutablePointer<UInt32>
  ) {
    let (firsts, seconds) = (scratch, scratch + columnTaps.count)
    columnTaps.withUnsafeBufferPointer { taps in
      for x in 0..<taps.count {
        let tap = taps[x]
        firsts[x] = row.element(Int(tap.first))
        seconds[x] = row.element(Int(tap.second))
      }
    }
    byteWeights.withUnsafeBufferPointer { weights in
      blendBytes(firsts, seconds, to: target, count: weights.count) { weights[$0] }
    }
  }
}

/// Writes the bytes that lie `weight` 256ths of the way from `first` to `second`.
@inline(__always)
func blendBytes(
  _ first: UnsafeRawPointer, _ second: UnsafeRawPointer, to target: UnsafeMutableRawPointer,
  count: Int, weight: (_ index: Int) -> UInt16
) {
  for index in 0..<count {
    let from = UInt16(first.element(index, as: UInt8.self))
    let change = (UInt16(second.element(index, as: UInt8.self)) &- from) &* weight(index)
    let level = UInt8(truncatingIfNeeded: (from << 8 &+ change &+ 128) >> 8)
    target.storeBytes(of: level, toByteOffset: index, as: UInt8.self)
  }
}
