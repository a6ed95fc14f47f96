import ScanloomCore

/// A number of 8-bit channels, as a type, so that each count gets loops of its own.
protocol Lanes { static var count: Int { get } }
enum OneLane: Lanes { static var count: Int { 1 } }
enum TwoLanes: Lanes { static var count: Int { 2 } }
enum FourLanes: Lanes { static var count: Int { 4 } }

/// Rescales 8-bit channels a row at a time, giving each new pixel the mean of the area it covers.
///
/// Rows are summed first, as that vectorises and leaves little. Running totals along the summed
/// row then make the cost of a new pixel independent of its width.
struct AreaMean {
  /// One thread's working memory, and the row that it last computed.
  final class Row {
    let means: UnsafeMutablePointer<Float>
    fileprivate let sums: UnsafeMutablePointer<UInt16>
    fileprivate let totals, edgeTotals: UnsafeMutablePointer<Int32>

    fileprivate init(sourceValues: Int, targetValues: Int) {
      means = .allocate(capacity: targetValues)
      // The last edge lies one pixel past the end.
      sums = .allocate(capacity: sourceValues + 4)
      sums.initialize(repeating: 0, count: sourceValues + 4)
      totals = .allocate(capacity: sourceValues + 4)
      edgeTotals = .allocate(capacity: targetValues + 4)
    }

    deinit {
      means.deallocate()
      sums.deallocate()
      totals.deallocate()
      edgeTotals.deallocate()
    }
  }

  /// Where a new pixel starts: a source pixel, and 256ths into it.
  private struct Edge {
    let pixel, fraction: Int32
  }

  private let firstRow: UnsafeRawPointer
  private let bytesPerRow, sourceWidth, sourceHeight, channels: Int
  private let rowsPerTargetRow: Double
  private let edges: [Edge]
  /// For each new value, one over the total weight behind it.
  private let scales: [Float]

  /// `extent` is how many source pixels the view spans, where the last ones overhang it.
  init<Pixel>(_ source: PixelRows<Pixel>, extent: SIMD2<Double>? = nil, width: Int, height: Int) {
    let extent = extent ?? SIMD2(Double(source.width), Double(source.height))
    let channels = MemoryLayout<Pixel>.stride
    (firstRow, bytesPerRow, self.channels) = (source.row(0), source.bytesPerRow, channels)
    (sourceWidth, sourceHeight) = (source.width, source.height)
    rowsPerTargetRow = extent.y / Double(height)
    let starts = (0...width).map { Int32((Double($0) * extent.x * 256 / Double(width)).rounded()) }
    edges = starts.map { Edge(pixel: $0 >> 8, fraction: $0 & 255) }
    scales = (0..<width * channels).map {
      1 / Float(starts[$0 / channels + 1] - starts[$0 / channels])
    }
  }

  func makeRow() -> Row { Row(sourceValues: sourceWidth * channels, targetValues: scales.count) }

  /// Puts new row `y` into `row.means`.
  func fill<Count: Lanes>(_ row: Row, y: Int, lanes: Count.Type) {
    sumRows(under: y, into: row.sums)
    let (sums, totals, edgeTotals, means) = (row.sums, row.totals, row.edgeTotals, row.means)
    var running = SIMD4<Int32>.zero
    for x in 0...sourceWidth {
      for lane in 0..<Count.count {
        totals[x &* Count.count &+ lane] = running[lane]
        running[lane] &+= Int32(sums[x &* Count.count &+ lane])
      }
    }
    edges.withUnsafeBufferPointer { edges in
      for x in 0..<edges.count {
        let (start, fraction) = (Int(edges[x].pixel) &* Count.count, edges[x].fraction)
        for lane in 0..<Count.count {
          let part = (Int32(sums[start &+ lane]) &* fraction) >> 8
          edgeTotals[x &* Count.count &+ lane] = totals[start &+ lane] &+ part
        }
      }
    }
    scales.withUnsafeBufferPointer { scales in
      for index in 0..<scales.count {
        means[index] = Float(edgeTotals[index &+ Count.count] &- edgeTotals[index]) * scales[index]
      }
    }
  }

  /// The mean of the source rows under new row `y`, in 256ths of a level.
  private func sumRows(under y: Int, into sums: UnsafeMutablePointer<UInt16>) {
    let count = sourceWidth * channels
    let top = Double(y) * rowsPerTargetRow
    sums.update(repeating: 0, count: count)
    var (sourceY, weightSoFar) = (Int(top), 0)
    while weightSoFar < 256 {
      // Rounding the running weight, not each weight, makes them add up to exactly 256.
      let weightToHere = Int(min(256, (Double(sourceY + 1) - top) / rowsPerTargetRow * 256 + 0.5))
      let weight = UInt16(weightToHere - weightSoFar)
      let source = firstRow + min(sourceY, sourceHeight - 1) * bytesPerRow
      for index in 0..<count {
        sums[index] &+= weight &* UInt16(source.element(index, as: UInt8.self))
      }
      (sourceY, weightSoFar) = (sourceY + 1, weightToHere)
    }
  }

  /// Throws unless the size is possible, and no more than the area sums can enlarge to.
  static func check<Pixel>(_ source: PixelRows<Pixel>, width: Int, height: Int) throws {
    try ImageSize.check(width: width, height: height)
    guard width <= 8 * source.width, height <= 8 * source.height else {
      throw ScanloomError(
        "area scaling cannot enlarge \(source.width)x\(source.height) to \(width)x\(height)",
        remedy: "use bilinear scaling")
    }
  }

  /// A whole image of four channels, which keep their order.
  static func fourChannels<Pixel>(
    _ source: PixelRows<Pixel>, width: Int, height: Int, pool: RasterPool?
  ) throws -> Raster<RGBA> {
    try check(source, width: width, height: height)
    let mean = AreaMean(source, width: width, height: height)
    return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
      let row = mean.makeRow()
      for y in rows {
        mean.fill(row, y: y, lanes: FourLanes.self)
        let (means, target) = (row.means, UnsafeMutableRawPointer(pixels + y * width))
        for index in 0..<width &* 4 {
          let level = UInt8(truncatingIfNeeded: ColorWord.level(means[index]))
          target.storeBytes(of: level, toByteOffset: index, as: UInt8.self)
        }
      }
      withExtendedLifetime(row) {}
    }
  }
}
