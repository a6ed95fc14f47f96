import ScanloomCore

/// Tells apart two coverings of one floor, such as boards and carpet, and carries the edge between
/// them on under the furniture.
enum Coverings {
  /// Looks are compared over this many cells to each side, and across an edge this far apart.
  private static let (blurReach, edgeReach) = (3, 6)
  /// Two coverings differ by this much in look. Light alone changes brightness, so that counts less.
  private static let (leastContrast, weights): (Float, Look) = (0.35, Look(0.5, 1, 1, 0))
  /// At their edge, the look makes this share of that difference in one step. Light fades slowly.
  private static let leastSharpness: Float = 0.6
  private static let leastShare: Float = 0.08
  /// The edge is at most this long beside the side of a square of their area. A pattern has more.
  private static let longestEdge: Float = 3
  /// What was seen counts up to this far, before the rows and columns are asked.
  private static let nearMeters: Float = 0.06

  /// One or two masks that together fill the grid.
  static func all(in looks: Raster<Look>, seen: Mask) -> [Mask] {
    let whole = [seen.map { _ in true }]
    let broad = looks.blurred(reach: blurReach, within: seen).map { $0 * weights }
    let samples = seen.pixels.indices.filter { seen.pixels[$0] }.spread(4000).map {
      broad.pixels[$0]
    }
    guard let (first, second) = twoMeans(of: samples), (first - second).size > leastContrast else {
      return whole
    }
    let isSecond = broad.map { ($0 - second).size < ($0 - first).size }
    var steps: [Float] = []
    seen.box.forEachCell { x, y in
      for (dx, dy) in [(1, 0), (0, 1)] where isSecond[x, y] != isSecond[nearest: x + dx, y + dy] {
        let (back, ahead) = (
          SIMD2(x, y) &- edgeReach &* SIMD2(dx, dy), SIMD2(x, y) &+ edgeReach &* SIMD2(dx, dy)
        )
        guard seen[nearest: back.x, back.y], seen[nearest: ahead.x, ahead.y] else { continue }
        steps.append((broad[nearest: back.x, back.y] - broad[nearest: ahead.x, ahead.y]).size)
      }
    }
    guard steps.median ?? .infinity > leastSharpness * (first - second).size,
      Float(steps.count) < longestEdge * Float(seen.count).squareRoot()
    else { return whole }
    let parts = [false, true].map { side in seen.zipped(with: isSecond) { $0 && $1 == side } }
    let completed = completing(parts)
    return [completed.inverted, completed]
  }

  /// Where the second part lies. Edges run along the walls, so each row and each column votes by
  /// what it shows, as if they were independent.
  private static func completing(_ parts: [Mask]) -> Mask {
    let (sums, box) = (parts.map(SummedMask.init), parts[0].box)
    let (priorCells, leastTellingCells): (Float, Float) = (0.5, 15)
    let odds = Float(parts[1].count) / Float(parts[0].count)
    /// A line that shows nothing is like the nearest that does.
    func evidence(in lines: [CellBox]) -> [Float] {
      let counts = lines.map { Vector2(Float(sums[0].count(in: $0)), Float(sums[1].count(in: $0))) }
      let telling = counts.indices.filter { counts[$0].sum() > leastTellingCells }
      return counts.indices.map { line in
        let count = counts[telling.min { abs($0 - line) < abs($1 - line) } ?? line]
        return (count.y / odds + priorCells) / (count.x + priorCells)
      }
    }
    let rows = evidence(
      in: box.rows.map { CellBox(low: SIMD2(0, $0), high: SIMD2(box.high.x, $0 + 1)) })
    let columns = evidence(
      in: box.columns.map { CellBox(low: SIMD2($0, 0), high: SIMD2($0 + 1, box.high.y)) })
    // Of a row and a column, the one that is sure outweighs the other, which crosses the edge.
    func decisiveness(_ lines: [Float]) -> Float { lines.map { abs(log($0)) }.mean ?? 0 }
    let (byRow, byColumn) = (pow(decisiveness(rows), 2), pow(decisiveness(columns), 2))
    let distances = parts.map { $0.shrunk(byMeters: nearMeters).distancesMeters() }
    return Mask(width: box.high.x, height: box.high.y) { x, y in
      let (first, second) = (distances[0][x, y], distances[1][x, y])
      guard min(first, second) > nearMeters else { return second < first }
      return 2 * (byRow * log(rows[y]) + byColumn * log(columns[x])) / (byRow + byColumn)
        + log(odds) > 0
    }
  }

  /// Nil if one of the two would be rare.
  private static func twoMeans(of samples: [Look]) -> (Look, Look)? {
    func mean(_ looks: [Look]) -> Look { looks.reduce(.zero, +) / Float(max(looks.count, 1)) }
    var first = mean(samples)
    let outwards = samples.sorted { ($0 - first).size < ($1 - first).size }
    guard !samples.isEmpty else { return nil }
    var (second, share) = (outwards[samples.count * 19 / 20], Float(0))
    for _ in 0..<10 {
      var sorted = samples
      let split = sorted.partition { ($0 - second).size < ($0 - first).size }
      (first, second) = (mean(Array(sorted[..<split])), mean(Array(sorted[split...])))
      share = Float(min(split, samples.count - split)) / Float(samples.count)
    }
    return share > leastShare ? (first, second) : nil
  }
}
