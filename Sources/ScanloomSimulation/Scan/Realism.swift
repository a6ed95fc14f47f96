import ScanloomCore

/// The faults of a simulated sensor. Each is off at zero.
package struct Realism: Sendable {
  /// The standard deviation of depth at 1 m; it grows to twice that at 3 m. As with a phone's
  /// LiDAR, neighbouring pixels err together.
  package var depthNoiseMeters: Float
  /// Smears depth across edges into flying pixels, most of which get a lower confidence.
  package var blursEdges: Bool
  /// Photographs get up to this share more or less light.
  package var exposureVariation: Float
  /// Reported positions wander by about this share of the distance walked. Headings wander too,
  /// but gravity stays true.
  package var drift: Float
  /// From each of these frames on, reported positions are shifted by this much more.
  package var jumps: [Int: Vector3]

  package init(
    depthNoiseMeters: Float = 0, blursEdges: Bool = false, exposureVariation: Float = 0,
    drift: Float = 0, jumps: [Int: Vector3] = [:]
  ) {
    self.depthNoiseMeters = depthNoiseMeters
    self.blursEdges = blursEdges
    self.exposureVariation = exposureVariation
    self.drift = drift
    self.jumps = jumps
  }

  package static let exact = Realism()

  /// A phone's depth and photographs, with true poses.
  package static let phone = Realism(
    depthNoiseMeters: 0.003, blursEdges: true, exposureVariation: 0.08)

  /// The poses that the tracker reports.
  func reported(_ truePoses: [Pose], random: inout SeededRandom) -> [Pose] {
    var reportedFromTrue = Pose.identity
    let (bearing, sense) = (random.uniform(0...2 * .pi), random.pick([Float(-1), 1]))
    var walked: Float = 0
    return truePoses.indices.map { frame in
      let place = truePoses[frame].translation
      let step = (place - truePoses[max(frame - 1, 0)].translation).length
      walked += step
      if drift > 0 {
        let angle = bearing + 0.05 * walked
        let shift = Vector3(cos(angle), 0.2 * sin(0.3 * walked), sin(angle)) * (drift * step)
        let turn = Matrix3(rotationVector: Vector3(0, 0.2 * sense * drift * step, 0))
        let slip = Pose(rotation: turn, translation: place - turn * place + shift)
        reportedFromTrue = reportedFromTrue * slip
      }
      reportedFromTrue.translation += jumps[frame] ?? .zero
      return reportedFromTrue * truePoses[frame]
    }
  }

  /// What the sensor reads, given the true depth.
  func measured(_ truth: Raster<Float>, random: inout SeededRandom) -> (
    Raster<Float>, Raster<Confidence>
  ) {
    var depth = truth
    var confidence = truth.map { $0 > 0 ? Confidence.high : .low }
    if blursEdges { Self.blurEdges(&depth, &confidence, random: &random) }
    if depthNoiseMeters > 0 { addNoise(to: &depth, random: &random) }
    return (depth, confidence)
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
    let cell = 8
    let knots = Raster<Float>(width: depth.width / cell + 2, height: depth.height / cell + 2) {
      _, _ in random.gaussian()
    }
    // Weights whose squares sum to one keep the variance the same between knots.
    let weights: [SIMD2<Float>] = (0..<cell).map { step in
      let pair = SIMD2(Float(cell - step), Float(step))
      return pair / pair.length
    }
    for y in 0..<depth.height {
      let (row, down) = (y / cell, weights[y % cell])
      let line = (0..<knots.width).map { knots[$0, row] * down.x + knots[$0, row + 1] * down.y }
      for x in 0..<depth.width where depth[x, y] > 0 {
        let error = (SIMD2(line[x / cell], line[x / cell + 1]) * weights[x % cell]).sum()
        let range = depth[x, y]
        depth[x, y] = range + error * depthNoiseMeters * (7 + range * range) / 8
      }
    }
  }
}
