import ScanloomCore

/// Finds the gains under which photographs agree on the colour of the nodes they share.
///
/// Gains apply to sRGB levels, which follow a power law closely enough to scale with exposure.
enum Exposure {
  /// Gloss and vignetting make photographs of equal exposure differ by about this share.
  private static let bias: Float = 0.02
  private static let maxNodes = 60_000

  /// Black and blown-out photographs say nothing about the others, and keep a gain of one.
  static func gains(for sightings: [Sightings], views: [View]) -> [Vector3] {
    let isSound = views.map { $0.health.exposureFlaw == nil }
    var logGains = [Vector3](repeating: .zero, count: views.count)
    // Each round trusts only the pairs that the last one brought closer together.
    for tolerance: Float in [0.5, 0.15, 0.06] {
      let pairs = pairSums(sightings, isSound: isSound, logGains: logGains, tolerance: tolerance)
      relax(&logGains, pairs: pairs)
    }
    return logGains.map { Vector3(exp($0.x), exp($0.y), exp($0.z)) }
  }

  /// For each two views, the weighted sum of the second's log colour less the first's, and the weight.
  private static func pairSums(
    _ sightings: [Sightings], isSound: [Bool], logGains: [Vector3], tolerance: Float
  )
    -> Raster<SIMD4<Float>>
  {
    let logs = (0...255).map { log(Float($0) + 1) }
    var sums = Raster<SIMD4<Float>>(width: logGains.count, height: logGains.count, repeating: .zero)
    var usable: [(view: Int, logColor: Vector3, weight: Float)] = []
    for node in stride(from: 0, to: sightings.count, by: sightings.count / maxNodes + 1) {
      usable.removeAll(keepingCapacity: true)
      for sighting in sightings[node] where isSound[sighting.view] {
        let color = sighting.color
        let brightest = max(color.r, color.g, color.b)
        guard brightest < 250 else { continue }
        let standing = (sighting.quality / sightings[node].qualities[0]).squareRoot()
        let logColor = Vector3(logs[Int(color.r)], logs[Int(color.g)], logs[Int(color.b)])
        usable.append((sighting.view, logColor, standing * Float(brightest) / 255))
      }
      for (place, first) in usable.enumerated() {
        for second in usable[..<place] {
          let difference = second.logColor - first.logColor
          let error = (difference + logGains[second.view] - logGains[first.view]) / tolerance
          let weight = first.weight * second.weight / (1 + error.lengthSquared)
          sums[second.view, first.view] += SIMD4(difference, 1) * weight
        }
      }
    }
    return Raster(width: sums.width, height: sums.height) {
      sums[$0, $1] + sums[$1, $0] * SIMD4(-1, -1, -1, 1)
    }
  }

  /// The pull of each gain towards one. Without it the bias would add up along a corridor, so it is
  /// strong unless the photographs differ by much more than that.
  private static func anchoring(for pairs: Raster<SIMD4<Float>>) -> Float {
    var (squares, weight): (Float, Float) = (0, 0)
    for pair in pairs.pixels where pair.w > 0 {
      squares += Vector3(pair.x, pair.y, pair.z).lengthSquared / (3 * pair.w)
      weight += pair.w
    }
    return (bias * bias * weight / squares).clamped(to: 0.002...2)
  }

  /// Gauss-Seidel on the least-squares problem.
  private static func relax(_ logGains: inout [Vector3], pairs: Raster<SIMD4<Float>>) {
    let anchoring = anchoring(for: pairs)
    let partners = logGains.indices.map { view in logGains.indices.filter { pairs[$0, view].w > 0 }
    }
    for _ in 0..<100 {
      for view in logGains.indices where !partners[view].isEmpty {
        var total = SIMD4<Float>.zero
        for other in partners[view] {
          let pair = pairs[other, view]
          total += pair + SIMD4(logGains[other] * pair.w, 0)
        }
        logGains[view] = Vector3(total.x, total.y, total.z) / (total.w * (1 + anchoring))
      }
    }
  }
}
