import ScanloomCore

/// Moves and warps the photographs until they agree on the surface, from coarse detail to fine.
///
/// Each round averages the photographs at every probed node, then takes each towards that average by
/// one Gauss-Newton step, as in Zhou and Koltun's colour map optimisation (2014).
struct Alignment {
  private static let poseRoundsPerBand = 4
  private static let warpRoundsPerBand = 6

  /// For each view, `correctedFromCamera`.
  private(set) var corrections: [Pose]
  /// How far things in the photographs lie from where the corrected cameras put them.
  private(set) var warps: Warps

  /// It moves nothing.
  init(viewCount: Int) {
    corrections = Array(repeating: .identity, count: viewCount)
    warps = Warps(side: 3, viewCount: viewCount)
  }

  init(at probes: Probes, backend: any TextureBackend, reporter: Reporter) throws {
    let (views, matcher) = (probes.views, try backend.startMatching(probes))
    self.init(viewCount: views.count)
    let bandCount = Int(views.map(\.bands.count).min() ?? 0)
    // Poses first, or the warps would take up what they can of their errors.
    for stage in 0..<bandCount {
      try reporter.progress(.align, stage, of: 2 * bandCount)
      for _ in 0..<Self.poseRoundsPerBand {
        let sums = try matcher.sums(stage: stage, corrections: corrections, warps: nil)
        corrections = views.indices.map {
          let focalPixels = views[$0].camera.focal.x * views[$0].bands.scale(atStage: stage).x
          return PoseFit.solved(
            view: $0, from: corrections[$0], sums: sums, focalPixels: focalPixels)
        }
      }
    }
    for stage in 0..<bandCount {
      try reporter.progress(.align, bandCount + stage, of: 2 * bandCount)
      if stage > 0, warps.side < Warps.maxSide { warps = warps.refined }
      for _ in 0..<Self.warpRoundsPerBand {
        let sums = try matcher.sums(stage: stage, corrections: corrections, warps: warps)
        let solved = Parallel.map(views.count, size: 8) { [warps] in
          WarpFit.solved(
            view: $0, of: warps, sums: sums, scale: views[$0].bands.scale(atStage: stage))
        }
        warps.shifts = solved.flatMap { $0 }
      }
    }
  }
}
