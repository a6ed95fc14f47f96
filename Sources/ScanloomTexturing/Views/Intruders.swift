import ScanloomCore

/// Finds what the sensor measured in front of the mesh, such as a person, or a door that was later
/// opened.
///
/// Where such a thing touches the mesh, as shoes do the floor, it is no farther in front than the
/// sensor's errors are. So it is found where it plainly stands clear, and followed from there.
struct Intruders {
  /// How far it is followed. Farther, a patch of poor depth would be taken for it.
  private static let reachMeters: Float = 0.3
  /// Readings side by side that differ by a larger share are of different things.
  private static let stepShare: Float = 0.04
  /// Less than this that plainly stands clear is a scrap of depth, or a handle that the mesh lacks.
  private static let leastSquareMeters: Float = 0.01
  /// Edges in the depth are blurred, and off the mesh's, by about this much.
  private static let edgePixels = 3

  /// Zero where the sensor has no reading.
  let measuredMeters: Raster<Float>
  /// Only the readings that are sure enough to start from.
  let trustedMeters: Raster<Float>
  /// The mesh's.
  let inverseDepths: Raster<Float>
  let focalPixels: Float

  /// Whether a reading is farther in front of a surface than any error of the sensor would put it.
  @inline(__always) static func standsClear(_ meters: Float, ofInverseDepth inverse: Float) -> Bool
  {
    meters > 0 && (meters * 1.1 + 0.05) * inverse < 1
  }

  /// The pixels that show such things.
  var pixels: [Int] {
    let (width, height, edge) = (measuredMeters.width, measuredMeters.height, Self.edgePixels)
    var isSeed = [Bool](repeating: false, count: width * height)
    for y in stride(from: edge, to: height - edge, by: 1) {
      for pixel in stride(from: y * width + edge, to: (y + 1) * width - edge, by: 1) {
        isSeed[pixel] = isPlain(at: pixel)
      }
    }
    var isTaken = [Bool](repeating: false, count: width * height)
    var found: [Int] = []
    for seed in isSeed.indices where isSeed[seed] && !isTaken[seed] {
      let thing = flood(from: seed, isSeed: isSeed, isTaken: &isTaken)
      let area = thing.reduce(0) { $0 + (isSeed[$1] ? pow(pixelMeters(at: $1), 2) : 0) }
      if area > Self.leastSquareMeters { found += thing }
    }
    return found
  }

  /// The readings in front of the mesh that are joined to `seed` and within reach of a seed.
  private func flood(from seed: Int, isSeed: [Bool], isTaken: inout [Bool]) -> [Int] {
    let width = measuredMeters.width
    var queue = [(pixel: seed, travelMeters: Float(0))]
    isTaken[seed] = true
    var next = 0
    while next < queue.count {
      let pixel = queue[next].pixel
      let travel = queue[next].travelMeters + pixelMeters(at: pixel)
      let depth = measuredMeters.pixels[pixel]
      next += 1
      func follow(to other: Int) {
        guard !isTaken[other], isSeed[other] || travel < Self.reachMeters, isInFront(at: other),
          abs(measuredMeters.pixels[other] - depth) < Self.stepShare * depth
        else { return }
        isTaken[other] = true
        queue.append((other, isSeed[other] ? 0 : travel))
      }
      if pixel % width > 0 { follow(to: pixel - 1) }
      if pixel % width < width - 1 { follow(to: pixel + 1) }
      if pixel >= width { follow(to: pixel - width) }
      if pixel + width < isTaken.count { follow(to: pixel + width) }
    }
    return queue.map(\.pixel)
  }

  private func pixelMeters(at pixel: Int) -> Float { measuredMeters.pixels[pixel] / focalPixels }

  @inline(__always) private func isInFront(at pixel: Int) -> Bool {
    let inverse = inverseDepths.pixels[pixel]
    return inverse > 0 && (measuredMeters.pixels[pixel] * 1.01 + 0.005) * inverse < 1
  }

  /// Well in front of all the mesh nearby, or a step in front of readings that lie on it. The
  /// sensor's errors are smooth, and make no such step.
  @inline(__always) private func isPlain(at pixel: Int) -> Bool {
    let (depth, own) = (trustedMeters.pixels[pixel], inverseDepths.pixels[pixel])
    guard depth > 0, own > 0, depth * own < 1 - Self.stepShare else { return false }
    let (across, down) = (Self.edgePixels, Self.edgePixels * measuredMeters.width)
    var (nearest, farthestShare) = (own, Float(0))
    for other in [pixel - across, pixel + across, pixel - down, pixel + down] {
      nearest = max(nearest, inverseDepths.pixels[other])
      let share = measuredMeters.pixels[other] * inverseDepths.pixels[other]
      if abs(share - 1) < Self.stepShare { farthestShare = max(farthestShare, share) }
    }
    return Self.standsClear(depth, ofInverseDepth: nearest)
      || depth * nearest < farthestShare - Self.stepShare
  }
}
