import ScanloomCore

/// Compares the photographs at eight probes at a time. Shaders/readProbes.comp and fitViews.comp
/// are its twin.
final class CPUMatcher: ProbeMatcher {
  /// A difference in detail above this is more likely a reflection or a wrong surface than a shift.
  private static let outlierLevel: Float = 12

  /// The change of detail for each pixel of the stage's band.
  private struct Slopes: BitwiseCopyable { var x, y: Lanes }

  /// How far a reading is below the average, and a robust weight.
  private typealias Errors = (error: Lanes, weight: Lanes, isRead: LaneMask)

  private let probes: Probes
  /// For each probe, its weight in the upper half of a word, and its biased detail in 256ths.
  private var readings: [LaneBits]
  private var slopes: [Slopes]

  init(_ probes: Probes) {
    self.probes = probes
    readings = Array(inParallel: .zero, count: probes.groups.count)
    slopes = Array(inParallel: Slopes(x: .zero, y: .zero), count: probes.groups.count)
  }

  func sums(stage: Int, corrections: [Pose], warps: Warps?) -> [Float] {
    read(stage: stage, corrections: corrections, warps: warps)
    let count = warps.map { $0.side * $0.side * WarpFit.sumsPerPoint } ?? PoseFit.sumCount
    var sums = [Float](repeating: 0, count: count * corrections.count)
    sums.withUnsafeMutableBufferPointer { buffer in
      guard let sums = buffer.baseAddress else { return }
      let side = warps?.side
      Parallel.forEach(corrections.count) { view in
        if let side {
          sumWarp(of: probes.views[view], corrections[view], side: side, into: sums + count * view)
        } else {
          sumPose(
            of: probes.views[view], corrections[view], stage: stage, into: sums + count * view)
        }
      }
    }
    return sums
  }

  private func read(stage: Int, corrections: [Pose], warps: Warps?) {
    let (probes, side) = (probes, warps?.side ?? 0)
    readings.withUnsafeMutableBufferPointer { readingBuffer in
      slopes.withUnsafeMutableBufferPointer { slopeBuffer in
        (warps?.shifts ?? []).withUnsafeBufferPointer { shifts in
          let (readings, slopes) = (readingBuffer, slopeBuffer)
          Parallel.forEach(corrections.count) { number in
            let (view, correction) = (probes.views[number], corrections[number])
            probes.details[number].withUnsafeBytes { details in
              guard let details = details.baseAddress else { return }
              for group in Int(view.firstGroup)..<Int(view.endGroup) {
                var (x, y) = Self.spots(
                  of: probes.groups[group].point.moved(by: correction), in: view)
                if side > 0, let shifts = shifts.baseAddress {
                  Self.shift(&x, &y, by: shifts + number * side * side, side: side)
                }
                (readings[group], slopes[group]) = Self.read(
                  probes.groups[group], x: x, y: y, in: details, bands: view.bands, stage: stage)
              }
            }
          }
        }
      }
    }
  }

  @inline(__always) private static func spots(of point: LaneVector, in view: Probes.ViewHeader)
    -> (x: Lanes, y: Lanes)
  {
    let (camera, inverse) = (view.camera, 1 / point.z)
    return (
      point.x * inverse * camera.focal.x + camera.center.x,
      point.y * inverse * camera.focal.y + camera.center.y
    )
  }

  /// The top left of the four grid points around each spot, and the way to the next ones.
  @inline(__always) private static func cells(x: Lanes, y: Lanes, side: Int)
    -> (first: LaneBits, right: Lanes, down: Lanes)
  {
    let last = Float(side - 1)
    let (across, along) = ((x * last).atLeast(0).atMost(last), (y * last).atLeast(0).atMost(last))
    let column = (across - 0.5).atMost(last - 1).nearest
    let row = (along - 0.5).atMost(last - 1).nearest
    return ((row * Float(side) + column).nearestIntegers, across - column, along - row)
  }

  @inline(__always) private static func shift(
    _ x: inout Lanes, _ y: inout Lanes, by shifts: UnsafePointer<Vector2>, side: Int
  ) {
    let (first, right, down) = cells(x: x, y: y, side: side)
    /// The shifts at a cell's left and right sides, level with the spot.
    @inline(__always) func sides(_ lane: Int) -> SIMD4<Float> {
      let corner = shifts + Int(first[lane])
      let top = UnsafeRawPointer(corner).loadUnaligned(as: SIMD4<Float>.self)
      return top + (UnsafeRawPointer(corner + side).loadUnaligned(as: SIMD4<Float>.self) - top)
        * down[lane]
    }
    let (a, b, c, d) = (sides(0), sides(1), sides(2), sides(3))
    let (e, f, g, h) = (sides(4), sides(5), sides(6), sides(7))
    @inline(__always) func all(_ word: Int) -> Lanes {
      Lanes(a[word], b[word], c[word], d[word], e[word], f[word], g[word], h[word])
    }
    x += all(0) + (all(2) - all(0)) * right
    y += all(1) + (all(3) - all(1)) * right
  }

  @inline(__always) private static func read(
    _ probes: Probes.Group, x: Lanes, y: Lanes, in details: UnsafeRawPointer,
    bands: Thumbnail.Layout, stage: Int
  ) -> (LaneBits, Slopes) {
    let usual = Int(bands.count) &- 1 &- stage
    let band = (Lanes(byteOf: probes.bands, at: 0) + Float(usual &- 4))
      .roundedWords(atMost: Float(bands.count &- 1))
    let shrink = Lanes(bits: (127 &- band) &<< 23)
    let width = LaneBits(repeating: bands.width) &>> band
    let (lastX, lastY) = (
      Lanes(integers: width) - 1, Lanes(integers: LaneBits(repeating: bands.height) &>> band) - 1
    )
    let (across, along) = (x * bands.scale.x * shrink - 0.5, y * bands.scale.y * shrink - 0.5)
    let isInside = across.isPositive .& along.isPositive .& (across .< lastX) .& (along .< lastY)
    let isRead = isInside .& (band .< probes.bands &>> 8)
    let (column, row) = (
      (across - 0.5).zeroed(unless: isRead).nearest, (along - 0.5).zeroed(unless: isRead).nearest
    )
    let start: LaneBits = bands.span &- LaneBits(repeating: bands.span) &>> (band &+ band)
    let top: LaneBits = start &+ row.nearestIntegers &* width &+ column.nearestIntegers
    @inline(__always) func pairs(at offsets: LaneBits) -> (left: Lanes, step: Lanes) {
      var words = LaneBits()
      for lane in 0..<8 {
        words[lane] = details.loadUnaligned(fromByteOffset: Int(offsets[lane]), as: UInt32.self)
      }
      let left = Lanes(byteOf: words, at: 0)
      return (left, Lanes(byteOf: words, at: 8) - left)
    }
    let (above, below) = (pairs(at: top), pairs(at: top &+ width))
    let (right, down) = (across - column, along - row)
    let upper: Lanes = above.left + above.step * right
    let fall: Lanes = below.left + below.step * right - upper
    let value = ((upper + fall * down) * 256).roundedWords(atMost: 65535)
    let weight = (probes.weight * 65535).zeroed(unless: isRead).nearestIntegers
    let zoom: Lanes = shrink * Float(1 &<< usual)
    let rise: Lanes = above.step + (below.step - above.step) * down
    return (
      weight &<< 16 | value,
      Slopes(x: (rise * zoom).zeroed(unless: isRead), y: (fall * zoom).zeroed(unless: isRead))
    )
  }

  @inline(__always) private static func errors(
    of probes: Probes.Group, _ own: LaneBits, among readings: UnsafeRawPointer
  ) -> Errors {
    @inline(__always) func parts(_ words: LaneBits) -> (value: Lanes, weight: Lanes) {
      (Lanes(integers: words & 0xFFFF), Lanes(integers: words &>> 16))
    }
    let (value, weight) = parts(own)
    let one = parts(LaneBits(gathering: readings, at: probes.partner))
    let other = parts(LaneBits(gathering: readings, at: probes.otherPartner))
    let others: Lanes = one.weight + other.weight
    let share: Lanes = 1 / (weight + others).atLeast(1)
    let pull: Lanes = (one.value - value) * one.weight + (other.value - value) * other.weight
    let error: Lanes = pull * share * (1 / 256)
    let spread: Lanes = (error * error + outlierLevel * outlierLevel) * 65535
    return (error, weight * others * share / spread, weight.isPositive)
  }

  @inline(__always) private func forEachGroup(
    of view: Probes.ViewHeader, _ correction: Pose, _ body: (LaneVector, Slopes, Errors) -> Void
  ) {
    let (groups, slopes) = (probes.groups, slopes)
    readings.withUnsafeBufferPointer { readings in
      guard let all = readings.baseAddress else { return }
      for group in Int(view.firstGroup)..<Int(view.endGroup) {
        body(
          groups[group].point.moved(by: correction), slopes[group],
          Self.errors(of: groups[group], readings[group], among: all))
      }
    }
  }

  private func sumPose(
    of view: Probes.ViewHeader, _ correction: Pose, stage: Int,
    into sums: UnsafeMutablePointer<Float>
  ) {
    let focalPixels = view.camera.focal * view.bands.scale(atStage: stage)
    withUnsafeTemporaryAllocation(of: Lanes.self, capacity: PoseFit.sumCount) { totals in
      totals.initialize(repeating: .zero)
      forEachGroup(of: view, correction) { point, slopes, errors in
        let inverse = (1 / point.z).zeroed(unless: errors.isRead)
        let (x, y) = (slopes.x * focalPixels.x * inverse, slopes.y * focalPixels.y * inverse)
        let along = LaneVector(x: x, y: y, z: (0 - (x * point.x + y * point.y)) * inverse)
        let about = point.cross(along)
        @inline(__always) func term(_ index: Int) -> Lanes {
          switch index {
          case 0: about.x
          case 1: about.y
          case 2: about.z
          case 3: along.x
          case 4: along.y
          case 5: along.z
          default: errors.error
          }
        }
        @inline(__always) func add(row: Int, at first: Int) {
          let weighted: Lanes = term(row) * errors.weight
          for column in row..<7 { totals[first &+ column &- row] += weighted * term(column) }
        }
        add(row: 0, at: 0)
        add(row: 1, at: 7)
        add(row: 2, at: 13)
        add(row: 3, at: 18)
        add(row: 4, at: 22)
        add(row: 5, at: 25)
        totals[27] += inverse
        totals[28] += Lanes.one.zeroed(unless: errors.isRead)
      }
      for index in totals.indices { sums[index] = totals[index].total }
    }
  }

  private func sumWarp(
    of view: Probes.ViewHeader, _ correction: Pose, side: Int,
    into sums: UnsafeMutablePointer<Float>
  ) {
    let count = WarpFit.sumsPerPoint
    // By cell and by sum, with a lane for each corner.
    var cells = [SIMD4<Float>](repeating: .zero, count: count * side * side)
    cells.withUnsafeMutableBufferPointer { cells in
      forEachGroup(of: view, correction) { point, slopes, errors in
        let (x, y) = Self.spots(of: point, in: view)
        let (first, right, down) = Self.cells(x: x, y: y, side: side)
        let (weightedX, weightedY) = (slopes.x * errors.weight, slopes.y * errors.weight)
        let (xx, xy, yy) = (weightedX * slopes.x, weightedX * slopes.y, weightedY * slopes.y)
        let (pullX, pullY) = (weightedX * errors.error, weightedY * errors.error)
        for lane in 0..<8 {
          let shares = bilinearWeights(right: right[lane], down: down[lane])
          let cell = count &* Int(first[lane])
          cells[cell] += shares * xx[lane]
          cells[cell &+ 1] += shares * xy[lane]
          cells[cell &+ 2] += shares * yy[lane]
          cells[cell &+ 3] += shares * pullX[lane]
          cells[cell &+ 4] += shares * pullY[lane]
        }
      }
    }
    for index in 0..<count * (side * side - side - 1) {
      sums[index] += cells[index].x
      sums[index + count] += cells[index].y
      sums[index + count * side] += cells[index].z
      sums[index + count * (side + 1)] += cells[index].w
    }
  }
}

/// The shares of a square's top left, top right, bottom left and bottom right corners.
@inline(__always) func bilinearWeights(right: Float, down: Float) -> SIMD4<Float> {
  let across: SIMD4<Float> = SIMD4(-1, 1, -1, 1) * right + SIMD4(1, 0, 1, 0)
  let along: SIMD4<Float> = SIMD4(-1, -1, 1, 1) * down + SIMD4(1, 1, 0, 0)
  return across * along
}
