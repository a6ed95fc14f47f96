import ScanloomCore

extension DepthScale {
  /// How strongly a grid point is tied to its neighbours in the picture, to those in range, and to
  /// no correction at all. A reading that faces the camera has a weight of one.
  private static let stiffness: Float = 0.15
  private static let rangeStiffness: Float = 0.03
  private static let anchoring: Float = 0.01
  /// Along a ray that meets its surface at a smaller cosine, a reading says nothing about range.
  private static let leastFacing: Float = 0.2
  private static let sweeps = 12

  /// The scale that takes a frame's readings to the consensus, found from no scale at all.
  init(fitting surface: NormalMap, at pose: Pose, to consensus: Consensus) {
    self.init()
    for _ in 0..<2 { self = improved(fitting: surface, at: pose, to: consensus) }
  }

  /// The scale after one step of robust least squares.
  func improved(fitting surface: NormalMap, at pose: Pose, to consensus: Consensus) -> DepthScale {
    var readings: [(patch: NormalMap.Patch, place: Place)] = []
    surface.forEachPlane(step: 2) { readings.append(($0, $1)) }
    let errors = Parallel.map(readings.count, size: 128) {
      index -> (growth: Float, weight: Float) in
      let (patch, place) = readings[index]
      let facing = -patch.normal.dot(patch.point) / patch.point.length
      let deviation = Consensus.deviation(atDepth: patch.point.z)
      guard facing > Self.leastFacing,
        let growth = consensus.growth(
          of: pose.rotation * patch.point * (1 + share(at: place)), from: pose.translation,
          normal: pose.rotation * patch.normal, deviation: deviation)
      else { return (0, 0) }
      return (growth, facing * facing / (1 + growth * growth / (4 * deviation * deviation)))
    }
    var weights = [SIMD4<Float>](repeating: .zero, count: shares.pixels.count)
    var pulls = weights
    for ((_, place), error) in zip(readings, errors) {
      for corner in 0..<4 {
        let index = place.index(ofCorner: corner)
        let weight: SIMD4<Float> = place.knots * (error.weight * place.corners[corner])
        weights[index] += weight
        pulls[index] += weight * (shares.pixels[index] + error.growth)
      }
    }
    var scale = self
    scale.relax(weights: weights, pulls: pulls)
    return scale
  }

  /// Gauss-Seidel: each grid point becomes the weighted mean of its readings and its neighbours.
  private mutating func relax(weights: [SIMD4<Float>], pulls: [SIMD4<Float>]) {
    let (lastColumn, lastRow) = (Self.columns - 1, Self.rows - 1)
    let (stiffness, rangeStiffness) = (Self.stiffness, Self.rangeStiffness)
    let ties = 4 * stiffness + 2 * rangeStiffness + Self.anchoring
    for _ in 0..<Self.sweeps {
      for y in 0...lastRow {
        for x in 0...lastColumn {
          let (own, index) = (shares[x, y], y * Self.columns + x)
          let beside: SIMD4<Float> = shares[max(x - 1, 0), y] + shares[min(x + 1, lastColumn), y]
          let above: SIMD4<Float> = shares[x, max(y - 1, 0)] + shares[x, min(y + 1, lastRow)]
          let inRange = SIMD4(own.x + own.y, own.x + own.z, own.y + own.w, own.z + own.w)
          let around: SIMD4<Float> = (beside + above) * stiffness + inRange * rangeStiffness
          shares[x, y] = (pulls[index] + around) / (weights[index] + ties)
        }
      }
    }
  }
}
