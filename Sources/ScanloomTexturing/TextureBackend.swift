import ScanloomCore

/// Where the three loops that grow with both the mesh and the photographs are run.
package protocol TextureBackend {
  func startSurvey(of nodes: [NodeLanes]) throws -> any NodeSurvey
  func startMatching(_ probes: Probes) throws -> any ProbeMatcher
  func startCanvas(_ layout: CanvasLayout) throws -> any Canvas
}

/// Keeps the best few sightings of every node.
package protocol NodeSurvey: AnyObject {
  /// It may return before the work is done.
  func add(_ views: [Occlusion]) throws

  /// For each `NodeLanes`, the qualities at each rank, and then the bits of each rank's tags.
  func finish() throws -> (ranks: [Lanes], tally: SightingTally)
}

/// Reads the photographs at the probes, and sums each view's least-squares problem.
package protocol ProbeMatcher: AnyObject {
  /// For each view, what `PoseFit` takes or, if there are `warps`, what `WarpFit` does.
  /// Stage 0 reads the coarsest band. `corrections` are `correctedFromCamera`.
  func sums(stage: Int, corrections: [Pose], warps: Warps?) throws -> [Float]
}

/// The pages, to which photographs add their shares one after another.
package protocol Canvas: AnyObject {
  /// It may return before the work is done. No two strokes are on one tile.
  func paint(_ runs: [StrokeRun], from photograph: Pyramid, camera: Camera, gain: Vector3) throws

  /// Each texel's word holds red, green and blue in ten bits each, counting half levels.
  func finish() throws -> [[RGBA]]
}

/// Eight-lane vectors on every core. The result does not depend on the number of threads.
package struct CPUTexturing: TextureBackend {
  package init() {}

  package func startSurvey(of nodes: [NodeLanes]) -> any NodeSurvey { CPUSurvey(nodes) }
  package func startMatching(_ probes: Probes) -> any ProbeMatcher { CPUMatcher(probes) }
  package func startCanvas(_ layout: CanvasLayout) -> any Canvas { CPUCanvas(layout) }
}
