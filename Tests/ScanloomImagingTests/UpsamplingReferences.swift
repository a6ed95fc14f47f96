import ScanloomCore
import ScanloomImaging

// Each method, a pixel at a time and with no thought for speed.

private func window(
  of image: Raster<Float>, x: ClosedRange<Int>, y: ClosedRange<Int>
) -> [(x: Int, y: Int)] {
  y.clamped(to: 0...image.height - 1).flatMap { row in
    x.clamped(to: 0...image.width - 1).filter { image[$0, row] > 0 }.map { (x: $0, y: row) }
  }
}

/// Bilinear interpolation of `values` over the pixels that have depth, or nil where most have none.
private func interpolateReadings(
  _ values: Raster<SIMD4<Double>>, of depth: Raster<Float>, width: Int, height: Int
) -> Raster<SIMD4<Double>?> {
  let coverage = depth.map { SIMD4<Double>(repeating: $0 > 0 ? 1 : 0) }
  return Raster(width: width, height: height) { x, y in
    let share = bilinear(coverage, x: x, y: y, width: width, height: height).x
    return share > 0.501 ? bilinear(values, x: x, y: y, width: width, height: height) / share : nil
  }
}

func referenceBilinear(_ depth: Raster<Float>, width: Int, height: Int) -> Raster<Float> {
  let values = depth.map { SIMD4<Double>(repeating: Double($0)) }
  return interpolateReadings(values, of: depth, width: width, height: height).map {
    Float($0?.x ?? 0)
  }
}

func referenceGuided(
  _ depth: Raster<Float>, small: Raster<RGBA>, large: Raster<RGBA>, radius: Int, epsilon: Double
) -> Raster<Float> {
  func terms(_ color: RGBA) -> SIMD4<Double> { RGBA(color.r, color.g, color.b).channels / 255 }
  func overWindows(_ value: ([(x: Int, y: Int)]) -> SIMD4<Double>) -> Raster<SIMD4<Double>> {
    Raster(width: depth.width, height: depth.height) { x, y in
      guard depth[x, y] > 0 else { return .zero }
      return value(window(of: depth, x: x - radius...x + radius, y: y - radius...y + radius))
    }
  }
  let fits = overWindows { pixels in
    // The normal equations of depth against (r, g, b, 1), by Gauss-Jordan elimination.
    var (rows, sides) = ([SIMD4<Double>](repeating: .zero, count: 4), SIMD4<Double>.zero)
    for row in 0..<3 { rows[row][row] = epsilon * Double(pixels.count) }
    for (x, y) in pixels {
      let color = terms(small[x, y])
      for row in 0..<4 { rows[row] += color * color[row] }
      sides += color * Double(depth[x, y])
    }
    for pivot in 0..<4 {
      for row in 0..<4 where row != pivot {
        let factor = rows[row][pivot] / rows[pivot][pivot]
        rows[row] -= rows[pivot] * factor
        sides[row] -= sides[pivot] * factor
      }
    }
    return SIMD4((0..<4).map { sides[$0] / rows[$0][$0] })
  }
  let means = overWindows { pixels in
    pixels.map { fits[$0.x, $0.y] }.reduce(SIMD4<Double>.zero, +) / Double(pixels.count)
  }
  let enlarged = interpolateReadings(means, of: depth, width: large.width, height: large.height)
  return Raster(width: large.width, height: large.height) { x, y in
    enlarged[x, y].map { Float(max(0, ($0 * terms(large[x, y])).sum())) } ?? 0
  }
}

func referenceEdgeAware(
  _ depth: Raster<Float>, small: Raster<RGBA>, large: Raster<RGBA>
) -> Raster<Float> {
  let costs = EdgeCosts()
  func profile(_ x: Int, _ y: Int, _ dx: Int, _ dy: Int) -> (slope: Float, bend: Float) {
    let steps: [Float] = [-1, 1].map { (side: Int) in
      let column = (x + side * dx).clamped(to: 0...depth.width - 1)
      let other = depth[column, (y + side * dy).clamped(to: 0...depth.height - 1)]
      return other > 0 ? (other - depth[x, y]) * Float(side) : 0
    }
    let gentler = abs(steps[0]) < abs(steps[1]) ? steps[0] : steps[1]
    return (steps[0] * steps[1] > 0 ? gentler : 0, abs(steps[0] - steps[1]))
  }
  let plain = referenceBilinear(depth, width: large.width, height: large.height)
  let columns = LinearTap.taps(from: depth.width, to: large.width)
  let rows = LinearTap.taps(from: depth.height, to: large.height)
  return Raster(width: large.width, height: large.height) { column, row in
    let (left, top, bilinear) = (
      Int(columns[column].first), Int(rows[row].first), plain[column, row]
    )
    let isAtEdge = window(of: depth, x: left...left + 1, y: top...top + 1).contains { x, y in
      max(profile(x, y, 1, 0).bend, profile(x, y, 0, 1).bend) > costs.jump * depth[x, y]
    }
    guard isAtEdge, bilinear > 0 else { return bilinear }
    let around = window(of: depth, x: left - 1...left + 2, y: top - 1...top + 2)
    let sorted = around.map { depth[$0.x, $0.y] }.sorted()
    let range = sorted[sorted.count - 1] - sorted[0]
    var best: (cost: Float, meters: Float) = (.infinity, 0)
    for (x, y) in around {
      let meters = depth[x, y]
      let dx = columns[column].fraction + Float(left - x)
      let dy = rows[row].fraction + Float(top - y)
      let (slopeX, slopeY) = (profile(x, y, 1, 0).slope, profile(x, y, 0, 1).slope)
      let steep = max(costs.hangingShareOfRange * range, costs.hangingShareOfDepth * meters)
      let change = small[x, y].levels - large[column, row].levels
      var cost: Float = hypot(dx, dy) + costs.hanging * min(hypot(slopeX, slopeY) / steep, 1)
      cost += costs.color * (abs(change.x) + abs(change.y) + abs(change.z))
      cost += costs.disagreement * abs(meters - bilinear) / range
      let limits = -costs.maxSlope * meters...costs.maxSlope * meters
      let carried: Float = slopeX.clamped(to: limits) * dx + slopeY.clamped(to: limits) * dy
      if cost < best.cost { best = (cost, meters + carried) }
    }
    return abs(best.meters - bilinear) < costs.agreement * bilinear ? bilinear : best.meters
  }
}

func referenceDespeckled(_ depth: Raster<Float>) -> Raster<Float> {
  Raster(width: depth.width, height: depth.height) { x, y in
    let around = window(of: depth, x: x - 1...x + 1, y: y - 1...y + 1).map { depth[$0.x, $0.y] }
    guard around.count == 9 else { return depth[x, y] }
    let median = around.sorted()[4]
    return abs(median - depth[x, y]) > EdgeCosts().agreement * depth[x, y] ? median : depth[x, y]
  }
}
