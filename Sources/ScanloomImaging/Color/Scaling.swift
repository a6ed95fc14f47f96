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

/// Bilinear scaling, a band of rows at a time. Each source row is stretched once and kept for all
/// the new rows that use it.
struct BilinearRows {
  private struct Column {
    let first, second: Int32
    let firstWeight, secondWeight: UInt32
  }

  private let source: PixelRows<RGBA>
  private let columns: [Column]
  private let rowTaps: [LinearTap]

  init(_ source: PixelRows<RGBA>, width: Int, height: Int) {
    self.source = source
    rowTaps = LinearTap.taps(from: source.height, to: height)
    columns = LinearTap.taps(from: source.width, to: width).map {
      let weight = UInt32($0.weight)
      return Column(
        first: $0.first, second: $0.second, firstWeight: 256 - weight, secondWeight: weight)
    }
  }

  /// Writes each of `rows` where `target` says, and then calls `finish` for it.
  func write(
    _ rows: Range<Int>, to target: (_ y: Int) -> UnsafeMutablePointer<RGBA>,
    finish: (_ y: Int) -> Void = { _ in }
  ) {
    let width = columns.count
    withScratch(2 * width, of: UInt32.self) { scratch in
      // Even source rows use one half of the scratch, and odd rows the other.
      var held = SIMD2<Int32>(-1, -1)
      func stretched(_ y: Int32) -> UnsafeRawPointer {
        let slot = Int(y & 1)
        if held[slot] != y { stretch(source.row(Int(y)), into: scratch + slot * width) }
        held[slot] = y
        return UnsafeRawPointer(scratch + slot * width)
      }
      for y in rows {
        let tap = rowTaps[y]
        blendBytes(
          stretched(tap.first), stretched(tap.second), weight: tap.weight, to: target(y),
          count: 4 * width)
        finish(y)
      }
    }
  }

  @inline(never)
  private func stretch(_ row: UnsafeRawPointer, into target: UnsafeMutablePointer<UInt32>) {
    columns.withUnsafeBufferPointer { columns in
      for x in 0..<columns.count {
        let column = columns[x]
        let first = Self.spread(row.element(Int(column.first))) &* UInt64(column.firstWeight)
        let second = Self.spread(row.element(Int(column.second))) &* UInt64(column.secondWeight)
        let levels = (first &+ second &+ 0x0080_0080_0080_0080) >> 8 & 0x00FF_00FF_00FF_00FF
        target[x] = UInt32(truncatingIfNeeded: levels | levels >> 24)
      }
    }
  }

  /// Gives each channel 16 bits, so that one multiplication weights all four.
  @inline(__always) private static func spread(_ word: UInt32) -> UInt64 {
    (UInt64(word & 0x00FF_00FF) | UInt64(word & 0xFF00_FF00) << 24)
  }
}

/// Writes the bytes that lie `weight` 256ths of the way from `first` to `second`.
@inline(never)
func blendBytes(
  _ first: UnsafeRawPointer, _ second: UnsafeRawPointer, weight: UInt16,
  to target: UnsafeMutableRawPointer, count: Int
) {
  let rest = 256 &- weight
  for index in 0..<count {
    let from = UInt16(first.element(index, as: UInt8.self)) &* rest
    let to = UInt16(second.element(index, as: UInt8.self)) &* weight
    let level = UInt8(truncatingIfNeeded: (from &+ to &+ 128) >> 8)
    target.storeBytes(of: level, toByteOffset: index, as: UInt8.self)
  }
}
