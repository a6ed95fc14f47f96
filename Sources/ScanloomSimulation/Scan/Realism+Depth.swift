import ScanloomCore

extension Realism {
  /// A phone's LiDAR gets no return from farther than this.
  package static let lidarRangeMeters: Float = 4

  /// The standard deviation of invented depth, as a share of its distance. In a real kitchen, a
  /// tenth of the readings past 4 m differ by 10% from those of the next frame.
  private static let inventionError: Float = 0.06
  /// Real readings give way to invented ones over this distance.
  private static let fadeMeters: Float = 0.5

  /// What the sensor reads, given the true depth.
  func measured(_ truth: Raster<Float>, random: inout SeededRandom) -> (
    Raster<Float>, Raster<Confidence>?
  ) {
    var depth = truth
    var confidence = truth.map { $0 > 0 ? Confidence.high : .low }
    if inventsDepth { Self.invent(&depth, &confidence, random: &random) }
    if blursEdges { Self.blurEdges(&depth, &confidence, random: &random) }
    if depthNoiseMeters > 0 { addNoise(to: &depth, random: &random) }
    if depthScaleError > 0 || depthWarp > 0 { distort(&depth, random: &random) }
    return (depth, hasConfidence ? confidence : nil)
  }

  private func distort(_ depth: inout Raster<Float>, random: inout SeededRandom) {
    let scale = depthScaleError * random.gaussian()
    let warp = Self.smoothField(over: depth, cell: depth.width / 3, random: &random)
    for (pixel, range) in depth.pixels.enumerated() {
      depth.pixels[pixel] *= 1 + (scale + depthWarp * warp.pixels[pixel]) * (2 + range) / 4
    }
  }

  private static func invent(
    _ depth: inout Raster<Float>, _ confidence: inout Raster<Confidence>, random: inout SeededRandom
  ) {
    let guess = spanningHoles(in: depth)
    let offset = random.gaussian()
    let bulge = smoothField(over: depth, cell: depth.width / 4, random: &random)
    for (pixel, range) in depth.pixels.enumerated() where range == 0 || range > lidarRangeMeters {
      let share = range == 0 ? 1 : min((range - lidarRangeMeters) / fadeMeters, 1)
      let error = inventionError * (offset + bulge.pixels[pixel]) / Float(2).squareRoot()
      depth.pixels[pixel] = guess.pixels[pixel] * (1 + share * error)
      confidence.pixels[pixel] = .low
    }
  }

  /// Gives each pixel without depth the mean of the nearest readings in its row and column, the
  /// nearer counting more.
  private static func spanningHoles(in depth: Raster<Float>) -> Raster<Float> {
    var sums = depth.map { _ in SIMD2<Float>.zero }
    func carry(along line: some Sequence<Int>) {
      var (last, gap): (Float, Float) = (0, 0)
      for pixel in line {
        gap += 1
        if depth.pixels[pixel] > 0 {
          (last, gap) = (depth.pixels[pixel], 0)
        } else if last > 0 {
          sums.pixels[pixel] += SIMD2(last, 1) / gap
        }
      }
    }
    let (width, count) = (depth.width, depth.pixels.count)
    let rows = (0..<depth.height).map { stride(from: $0 * width, to: ($0 + 1) * width, by: 1) }
    for line in rows + (0..<width).map({ stride(from: $0, to: count, by: width) }) {
      carry(along: line)
      carry(along: line.reversed())
    }
    return Raster(width: width, height: depth.height) { x, y in
      if depth[x, y] > 0 { return depth[x, y] }
      return sums[x, y].y > 0 ? sums[x, y].x / sums[x, y].y : lidarRangeMeters
    }
  }

  private static func blurEdges(
    _ depth: inout Raster<Float>, _ confidence: inout Raster<Confidence>, random: inout SeededRandom
  ) {
    let truth = depth
    for y in 1..<max(truth.height - 1, 1) {
      for x in 1..<max(truth.width - 1, 1) {
        let here = truth[x, y]
        let (left, right) = (truth[x - 1, y], truth[x + 1, y])
        let (up, down) = (truth[x, y - 1], truth[x, y + 1])
        // A slanted plane has a steep slope but hardly any bend.
        let bend = max(abs(left + right - 2 * here), abs(up + down - 2 * here))
        guard here > 0, bend > 0.03 * here else { continue }
        let around = SIMD4(left, right, up, down)
        let mean = around.replacing(with: here, where: around .== 0).sum() / 4
        depth[x, y] = here + (mean - here) * random.uniform(0.3...1)
        if random.uniform() > 0.05 { confidence[x, y] = bend > 0.1 * here ? .low : .medium }
      }
    }
  }

  private func addNoise(to depth: inout Raster<Float>, random: inout SeededRandom) {
    let errors = Self.smoothField(over: depth, cell: 8, random: &random)
    for (pixel, range) in depth.pixels.enumerated() where range > 0 {
      depth.pixels[pixel] += errors.pixels[pixel] * depthNoiseMeters * (7 + range * range) / 8
    }
  }

  /// Standard normal values that change smoothly over `cell` pixels.
  private static func smoothField(over depth: Raster<Float>, cell: Int, random: inout SeededRandom)
    -> Raster<Float>
  {
    let cell = max(cell, 1)
    let knots = Raster<Float>(width: depth.width / cell + 2, height: depth.height / cell + 2) {
      _, _ in random.gaussian()
    }
    // Weights whose squares sum to one keep the variance the same between knots.
    let weights: [SIMD2<Float>] = (0..<cell).map { step in
      let pair = SIMD2(Float(cell - step), Float(step))
      return pair / pair.length
    }
    var field = depth
    for y in 0..<depth.height {
      let (row, down) = (y / cell, weights[y % cell])
      let line = (0..<knots.width).map { knots[$0, row] * down.x + knots[$0, row + 1] * down.y }
      for x in 0..<depth.width {
        field[x, y] = (SIMD2(line[x / cell], line[x / cell + 1]) * weights[x % cell]).sum()
      }
    }
    return field
  }
}
