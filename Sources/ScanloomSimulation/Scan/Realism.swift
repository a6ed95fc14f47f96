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
  /// The standard deviation of each frame's depth scale at 2 m, as a share. It is twice that at 6 m.
  package var depthScaleError: Float
  /// The same for an error that changes smoothly over a third of the picture.
  package var depthWarp: Float
  /// Windows, and surfaces past `lidarRangeMeters`, get smooth sheets of false depth that differ
  /// from frame to frame. Their confidence is low.
  package var inventsDepth: Bool
  /// Whether frames have confidence maps.
  package var hasConfidence: Bool
  /// The frames whose photographs are spoilt.
  package var photographFaults: [Int: PhotographFault]

  package init(
    depthNoiseMeters: Float = 0, blursEdges: Bool = false, exposureVariation: Float = 0,
    drift: Float = 0, jumps: [Int: Vector3] = [:], depthScaleError: Float = 0,
    depthWarp: Float = 0, inventsDepth: Bool = false, hasConfidence: Bool = true,
    photographFaults: [Int: PhotographFault] = [:]
  ) {
    self.depthNoiseMeters = depthNoiseMeters
    self.blursEdges = blursEdges
    self.exposureVariation = exposureVariation
    self.drift = drift
    self.jumps = jumps
    self.depthScaleError = depthScaleError
    self.depthWarp = depthWarp
    self.inventsDepth = inventsDepth
    self.hasConfidence = hasConfidence
    self.photographFaults = photographFaults
  }

  package static let exact = Realism()

  /// A phone's depth and photographs, with true poses.
  package static let phone = Realism(
    depthNoiseMeters: 0.003, blursEdges: true, exposureVariation: 0.08)

  /// A phone's depth as it is saved without confidence maps, with true poses. The errors are sized
  /// after a real kitchen, where neighbouring frames differ by a median of 1% of the range.
  package static let rawPhone = Realism(
    depthNoiseMeters: 0.003, blursEdges: true, exposureVariation: 0.08, depthScaleError: 0.004,
    depthWarp: 0.008, inventsDepth: true, hasConfidence: false)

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
}
