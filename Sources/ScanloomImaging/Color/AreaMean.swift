import ScanloomCore

/// Rescales 1, 2 or 4 interleaved 8-bit channels a row at a time, giving each new pixel the mean
/// of the area that it covers.
///
/// Rows are summed first, as that vectorises and leaves little. Each new pixel is then the product
/// of a few vectors of those sums with its own weights.
struct AreaMean {
  /// One thread's working memory.
  struct RowBuffer {
    fileprivate let sums: UnsafeMutablePointer<UInt16>
    fileprivate let columns, means: UnsafeMutablePointer<Float>
  }

  private let firstRow: UnsafeRawPointer
  private let bytesPerRow, sourceValues, sourceHeight, channels, vectorsPerPixel: Int
  private let rowsPerTargetRow: Double
  /// For each new pixel, the first source value under it.
  private let starts: [Int]
  private let weights: [SIMD8<Float>]

  /// `extent` is how many source pixels the view spans, where the last ones overhang it.
  init<Pixel>(_ source: PixelRows<Pixel>, extent: SIMD2<Double>? = nil, width: Int, height: Int) {
    let extent = extent ?? SIMD2(Double(source.width), Double(source.height))
    channels = MemoryLayout<Pixel>.stride
    (firstRow, bytesPerRow) = (source.row(0), source.bytesPerRow)
    (sourceValues, sourceHeight) = (source.width * channels, source.height)
    rowsPerTargetRow = extent.y / Double(height)
    (starts, weights) = Self.columnWeights(extent: extent.x, width: width, channels: channels)
    vectorsPerPixel = weights.count / width
  }

  private static func columnWeights(
    extent: Double, width: Int, channels: Int
  ) -> (starts: [Int], weights: [SIMD8<Float>]) {
    let edges = (0...width).map { Double($0) * extent / Double(width) }
    let spans = (0..<width).map { Int(edges[$0])..<Int(edges[$0 + 1].rounded(.up)) }
    let vectors = (spans.reduce(1) { max($0, $1.count) } * channels + 7) / 8
    var weights = [SIMD8<Float>](repeating: .zero, count: width * vectors)
    for (x, span) in spans.enumerated() {
      for (step, column) in span.enumerated() {
        let overlap = min(edges[x + 1], Double(column + 1)) - max(edges[x], Double(column))
        let weight = Float(overlap * Double(width) / (extent * 256))
        for lane in step * channels..<(step + 1) * channels {
          weights[x * vectors + lane / 8][lane % 8] = weight
        }
      }
    }
    return (spans.map { $0.lowerBound * channels }, weights)
  }

  func withRowBuffer(_ body: (RowBuffer) -> Void) {
    // The last pixel's vectors overhang the row.
    let padded = sourceValues + 8 * vectorsPerPixel
    withScratch(sourceValues, of: UInt16.self) { sums in
      withScratch(padded + starts.count * channels, of: Float.self) { columns in
        columns.initialize(repeating: 0, count: padded)
        body(RowBuffer(sums: sums, columns: columns, means: columns + padded))
      }
    }
  }

  /// The channels of new row `y`, valid until `buffer` is used again.
  func row(_ y: Int, in buffer: RowBuffer) -> UnsafePointer<Float> {
    let (sums, columns, means) = (buffer.sums, buffer.columns, buffer.means)
    sumRows(under: y, into: sums)
    for index in 0..<sourceValues { columns[index] = Float(sums[index]) }
    let target = UnsafeMutableRawPointer(means)
    switch channels {
    case 1:
      sumColumns(columns) { means[$0] = ($1.lowHalf + $1.highHalf).sum() }
    case 2:
      sumColumns(columns) {
        target.storeBytes(of: $1.lowHalf + $1.highHalf, toByteOffset: 8 &* $0, as: SIMD2.self)
      }
    default:
      sumColumns(columns) { target.storeBytes(of: $1, toByteOffset: 16 &* $0, as: SIMD4.self) }
    }
    return UnsafePointer(means)
  }

  /// Hands `store` each new pixel as four values, in which fewer channels repeat.
  @inline(__always)
  private func sumColumns(
    _ columns: UnsafeMutablePointer<Float>, store: (_ x: Int, SIMD4<Float>) -> Void
  ) {
    let (starts, weights, vectors) = (starts, weights, vectorsPerPixel)
    for x in starts.indices {
      let (start, first) = (starts[x], x &* vectors)
      var sum = columns[eight: start] * weights[first]
      var vector = 1
      while vector < vectors {
        sum += columns[eight: start &+ 8 &* vector] * weights[first &+ vector]
        vector &+= 1
      }
      store(x, sum.lowHalf + sum.highHalf)
    }
  }

  /// The mean of the source rows under new row `y`, in 256ths of a level.
  private func sumRows(under y: Int, into sums: UnsafeMutablePointer<UInt16>) {
    let top = Double(y) * rowsPerTargetRow
    sums.update(repeating: 0, count: sourceValues)
    var (sourceY, weightSoFar) = (Int(top), 0)
    while weightSoFar < 256 {
      // Rounding the running weight, not each weight, makes them add up to exactly 256.
      let weightToHere = Int(min(256, (Double(sourceY + 1) - top) / rowsPerTargetRow * 256 + 0.5))
      let weight = UInt16(weightToHere - weightSoFar)
      let source = firstRow + min(sourceY, sourceHeight - 1) * bytesPerRow
      for index in 0..<sourceValues {
        sums[index] &+= weight &* UInt16(source.element(index, as: UInt8.self))
      }
      (sourceY, weightSoFar) = (sourceY + 1, weightToHere)
    }
  }

  /// A whole image of four channels, which keep their order.
  static func fourChannels<Pixel>(
    _ source: PixelRows<Pixel>, width: Int, height: Int, pool: RasterPool?
  ) throws -> Raster<RGBA> {
    try ImageSize.check(width: width, height: height)
    let mean = AreaMean(source, width: width, height: height)
    return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
      mean.withRowBuffer { buffer in
        for y in rows {
          writeLevels(mean.row(y, in: buffer), to: pixels + y * width, count: 4 * width)
        }
      }
    }
  }
}

/// Rounds values on the 0 to 255 scale to bytes.
@inline(never)
func writeLevels(_ values: UnsafePointer<Float>, to target: UnsafeMutableRawPointer, count: Int) {
  for index in 0..<count {
    let level = UInt8(truncatingIfNeeded: ColorWord.level(values[index]))
    target.storeBytes(of: level, toByteOffset: index, as: UInt8.self)
  }
}
