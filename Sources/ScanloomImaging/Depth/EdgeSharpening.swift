import ScanloomCore

/// The settings of edge-aware upsampling, which the GPU kernel is given too.
package struct EdgeCosts: Sendable, BitwiseCopyable {
  /// A reading is at an edge when the slopes to its two sides differ by this share of its depth.
  package let jump: Float = 0.04
  /// A choice within this share of the bilinear depth changes nothing, so no seam shows.
  package let agreement: Float = 0.01
  /// A reading is carried sideways along its surface, by at most this share of its depth a pixel.
  package let maxSlope: Float = 0.015

  // What it costs to give a pixel a reading. One is the cost of lying one reading away.

  /// For each level of difference in red, green or blue.
  package let color: Float = 0.04
  /// For differing from the bilinear depth by the whole depth range of the neighbourhood.
  package let disagreement: Float = 7
  /// For a reading that hangs between two surfaces.
  package let hanging: Float = 5
  /// A reading counts as hanging when its slope reaches this share of the depth range...
  package let hangingShareOfRange: Float = 0.15
  /// ...and this share of its own depth.
  package let hangingShareOfDepth: Float = 0.02

  package init() {}
}

/// Makes the edges of bilinearly enlarged depth sharp again, where the photograph has them.
///
/// Smooth surfaces are left alone, so a pattern on a wall cannot become relief. In a cell (the
/// square between four readings) at a jump in depth, each pixel takes the cheapest of the 16
/// readings round it. Choosing, where other filters average, leaves no points in mid-air.
struct EdgeSharpening {
  private struct Reading: BitwiseCopyable {
    let meters: Float
    /// Metres a pixel: the gentler of the slopes to either side, or zero at a ridge.
    let slopeX, slopeY: Float
    let isAtEdge: Bool
  }

  private struct Candidate: BitwiseCopyable {
    let x, y, meters, slopeX, slopeY, red, green, blue: Float
    var cost: Float
  }

  /// Up to eight of a cell's pixels, with positions in readings from the cell's corner.
  private struct Pixels {
    var x = Lanes.zero, y = Lanes.zero, meters = Lanes.zero
    var words = SIMD8<Int32>.zero
    var indices = SIMD8<Int>.zero
    var count = 0
  }

  private let readings: Raster<Reading>
  private let guide: UpsamplingGuide?
  private let columnTaps, rowTaps: [LinearTap]
  /// The first new column or row of each cell, and then their count.
  private let columnStarts, rowStarts: [Int]

  /// Without a guide, edges go where the depth alone suggests.
  static func sharpen(
    _ enlarged: inout Raster<Float>, from depth: PixelRows<Float>,
    guide: UpsamplingGuide?, pool: RasterPool?
  ) {
    let columnTaps = LinearTap.taps(from: depth.width, to: enlarged.width)
    let rowTaps = LinearTap.taps(from: depth.height, to: enlarged.height)
    let sharpening = EdgeSharpening(
      readings: readings(of: depth, pool: pool), guide: guide, columnTaps: columnTaps,
      rowTaps: rowTaps, columnStarts: starts(of: columnTaps, cells: depth.width),
      rowStarts: starts(of: rowTaps, cells: depth.height))
    enlarged.pixels.withUnsafeMutableBufferPointer { buffer in
      let result = buffer
      Parallel.forEachRange(depth.height, size: 8) { sharpening.sharpenCells(in: $0, of: result) }
    }
    pool?.recycle(sharpening.readings)
  }

  private static func starts(of taps: [LinearTap], cells: Int) -> [Int] {
    var start = 0
    return (0...cells).map { cell in
      while start < taps.count, taps[start].first < cell { start += 1 }
      return start
    }
  }

  private static func readings(of depth: PixelRows<Float>, pool: RasterPool?) -> Raster<Reading> {
    let (width, height, jump) = (depth.width, depth.height, EdgeCosts().jump)
    return Raster.filledInBands(width: width, height: height, pool: pool) { rows, readings in
      for y in rows {
        let (above, below) = (depth.row(max(y - 1, 0)), depth.row(min(y + 1, height - 1)))
        let row = depth.row(y)
        for x in 0..<width {
          let meters = reading(row.element(x))
          let across = profile(
            row.element(max(x &- 1, 0)), meters, row.element(min(x &+ 1, width &- 1)))
          let down = profile(above.element(x), meters, below.element(x))
          let bend = choose(meters > 0, greater(across.bend, down.bend), else: 0)
          readings[y &* width &+ x] = Reading(
            meters: meters, slopeX: across.slope, slopeY: down.slope, isAtEdge: bend > jump * meters
          )
        }
      }
    }
  }

  /// The shape of three depths in a line. A hole counts as level with the middle one.
  @inline(__always)
  private static func profile(
    _ before: Float, _ meters: Float, _ after: Float
  ) -> (slope: Float, bend: Float) {
    let first = choose(reading(before) > 0, meters - before, else: 0)
    let second = choose(reading(after) > 0, after - meters, else: 0)
    let slope = greater(lesser(first, second), 0) + lesser(greater(first, second), 0)
    return (slope, abs(first - second))
  }

  private func sharpenCells(in rows: Range<Int>, of result: UnsafeMutableBufferPointer<Float>) {
    let (width, height) = (readings.width, readings.height)
    withScratch(16, of: Candidate.self) { scratch in
      for y in rows {
        let below = min(y + 1, height - 1)
        func isAtEdge(_ x: Int) -> Bool { readings[x, y].isAtEdge || readings[x, below].isAtEdge }
        for x in 0..<width where isAtEdge(x) || isAtEdge(min(x + 1, width - 1)) {
          let (candidates, rangeMeters) = gatherCandidates(x: x, y: y, into: scratch)
          sharpenCell(x: x, y: y, candidates, rangeMeters: rangeMeters, of: result)
        }
      }
    }
  }

  /// The readings round a cell that has at least one.
  private func gatherCandidates(
    x cellX: Int, y cellY: Int, into scratch: UnsafeMutablePointer<Candidate>
  ) -> (UnsafeBufferPointer<Candidate>, rangeMeters: Float) {
    let costs = EdgeCosts()
    var (count, nearest, farthest): (Int, Float, Float) = (0, .infinity, 0)
    for y in max(cellY - 1, 0)..<min(cellY + 3, readings.height) {
      for x in max(cellX - 1, 0)..<min(cellX + 3, readings.width) {
        let reading = readings[x, y]
        guard reading.meters > 0 else { continue }
        (nearest, farthest) = (lesser(reading.meters, nearest), greater(reading.meters, farthest))
        let word = guide?.small.row(y).element(x, as: UInt32.self) ?? 0
        scratch[count] = Candidate(
          x: Float(x &- cellX), y: Float(y &- cellY), meters: reading.meters,
          slopeX: reading.slopeX, slopeY: reading.slopeY, red: ColorWord.channel(0, of: word),
          green: ColorWord.channel(1, of: word), blue: ColorWord.channel(2, of: word), cost: 0)
        count &+= 1
      }
    }
    let range = farthest - nearest
    for index in 0..<count {
      let one = scratch[index]
      let slope = (one.slopeX * one.slopeX + one.slopeY * one.slopeY).squareRoot()
      let limit = greater(costs.hangingShareOfRange * range, costs.hangingShareOfDepth * one.meters)
      scratch[index].cost = costs.hanging * lesser(slope / limit, 1)
    }
    return (UnsafeBufferPointer(start: scratch, count: count), range)
  }

  private func sharpenCell(
    x cellX: Int, y cellY: Int, _ candidates: UnsafeBufferPointer<Candidate>, rangeMeters: Float,
    of result: UnsafeMutableBufferPointer<Float>
  ) {
    var pixels = Pixels()
    for y in rowStarts[cellY]..<rowStarts[cellY + 1] {
      for x in columnStarts[cellX]..<columnStarts[cellX + 1] {
        let (index, lane) = (y &* columnTaps.count &+ x, pixels.count)
        guard result[index] > 0 else { continue }
        (pixels.x[lane], pixels.y[lane]) = (columnTaps[x].fraction, rowTaps[y].fraction)
        (pixels.meters[lane], pixels.indices[lane]) = (result[index], index)
        pixels.words[lane] = guide?.large.row(y).element(x, as: Int32.self) ?? 0
        pixels.count &+= 1
        guard pixels.count == 8 else { continue }
        Self.assign(pixels, candidates, rangeMeters: rangeMeters, in: result)
        pixels.count = 0
      }
    }
    if pixels.count > 0 { Self.assign(pixels, candidates, rangeMeters: rangeMeters, in: result) }
  }

  private static func assign(
    _ pixels: Pixels, _ candidates: UnsafeBufferPointer<Candidate>, rangeMeters: Float,
    in result: UnsafeMutableBufferPointer<Float>
  ) {
    let costs = EdgeCosts()
    let choices = cheapest(candidates, for: pixels, rangeMeters: rangeMeters)
    for lane in 0..<pixels.count {
      let (chosen, bilinear) = (candidates[Int(choices[lane])], pixels.meters[lane])
      let limit = costs.maxSlope * chosen.meters
      let across = greater(lesser(chosen.slopeX, limit), -limit) * (pixels.x[lane] - chosen.x)
      let down = greater(lesser(chosen.slopeY, limit), -limit) * (pixels.y[lane] - chosen.y)
      let meters = chosen.meters + across + down
      let agrees = abs(meters - bilinear) < costs.agreement * bilinear
      result[pixels.indices[lane]] = choose(agrees, bilinear, else: meters)
    }
  }

  @inline(never)
  private static func cheapest(
    _ candidates: UnsafeBufferPointer<Candidate>, for pixels: Pixels, rangeMeters: Float
  ) -> SIMD8<Int32> {
    let costs = EdgeCosts()
    let costPerMeter = costs.disagreement / rangeMeters
    let words = unsafeBitCast(pixels.words, to: LaneBits.self)
    let (red, green) = (Lanes(byteOf: words, at: 0), Lanes(byteOf: words, at: 8))
    let blue = Lanes(byteOf: words, at: 16)
    var best = SIMD8<Int32>(repeating: .max)
    for index in 0..<candidates.count {
      let candidate = candidates[index]
      let (dx, dy): (Lanes, Lanes) = (pixels.x - candidate.x, pixels.y - candidate.y)
      let squaredDistance: Lanes = dx * dx + dy * dy
      var levels: Lanes = (red - candidate.red).magnitudes
      levels += (green - candidate.green).magnitudes
      levels += (blue - candidate.blue).magnitudes
      var cost: Lanes = squaredDistance.squareRoot() + candidate.cost
      cost += levels * costs.color
      cost += (pixels.meters - candidate.meters).magnitudes * costPerMeter
      // Positive floats order as their bits do, so the index can ride in the lowest four.
      let bits: SIMD8<Int32> = unsafeBitCast(cost, to: SIMD8<Int32>.self) & 0x7FFF_FFF0
      let excess: SIMD8<Int32> = (bits | Int32(truncatingIfNeeded: index)) &- best
      best &+= excess & (excess &>> 31)
    }
    return best & 15
  }
}
