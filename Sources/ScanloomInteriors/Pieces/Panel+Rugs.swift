import ScanloomCore

extension Panel {
  /// A rug differs from the floor's usual look by this much. Light changes brightness, so that
  /// counts for less.
  private static let (rugContrast, rugWeights): (Float, Look) = (0.3, Look(0.3, 1, 1, 0))
  /// Too thin for depth to measure, so a usual thickness is given.
  private static let rugThicknessMeters: Float = 0.008
  /// Along a side, this share must have rug within and floor without, this many cells from it.
  private static let (leastEdgeShare, edgeReach): (Float, Int) = (0.8, 3)

  /// The rugs that lie square to a room's walls: rectangles unlike the floor, with a clean edge on
  /// three sides or more. Fitted carpet has one or two, and a smear has none.
  static func rugs(in looks: Raster<Look>, usable: Mask, on grid: FaceGrid) -> [Panel] {
    guard let usual = looks.median(over: usable) else { return [] }
    let odd = looks.zipped(with: usable) { $1 && (($0 - usual) * rugWeights).size > rugContrast }
    let solid = odd.closed(radiusMeters: 0.04).shrunk(byMeters: 0.04).grown(byMeters: 0.05)
    return solid.closed(radiusMeters: 0.4).islands().compactMap { island in
      var box = odd.box(around: island)
      guard Float(box.size.min()) > FaceGrid.cells(shortestRugMeters) else { return nil }
      var cleanSides = 0
      for side in 0..<4 {
        let (axis, inward) = (side / 2, side % 2 == 0 ? 1 : -1)
        let start = inward > 0 ? box.low[axis] : box.high[axis]
        /// The share of the seen part of a side at which the rug ends on this line.
        func endShare(at line: Int, reach: Int) -> Float {
          let verdicts = (box.low[1 - axis]..<box.high[1 - axis]).compactMap { along -> Bool? in
            var (within, without) = (SIMD2(repeating: along), SIMD2(repeating: along))
            (within[axis], without[axis]) = (
              line + inward * reach - side % 2, line - inward * (reach + 1) - side % 2
            )
            guard usable[nearest: within.x, within.y], usable[nearest: without.x, without.y] else {
              return nil
            }
            return odd[nearest: within.x, within.y] && !odd[nearest: without.x, without.y]
          }
          return 4 * verdicts.count > box.size[1 - axis]
            ? Float(verdicts.count { $0 }) / Float(verdicts.count) : 0
        }
        let lines = (-edgeReach...box.size[axis] / 4).map { start + inward * $0 }
        let shares = lines.map {
          endShare(at: $0, reach: 1) + endShare(at: $0, reach: 0) / 2
            + endShare(at: $0, reach: edgeReach)
        }
        guard let line = zip(lines, shares).max(by: { $0.1 < $1.1 })?.0,
          endShare(at: line, reach: 1) > leastEdgeShare
        else { continue }
        if inward > 0 { box.low[axis] = line } else { box.high[axis] = line }
        cleanSides += 1
      }
      return cleanSides < 3
        ? nil
        : Panel(cells: box.clamped(to: odd.box), on: grid, thicknessMeters: rugThicknessMeters)
    }
  }
}
