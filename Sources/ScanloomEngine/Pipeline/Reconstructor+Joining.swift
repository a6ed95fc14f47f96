extension Reconstructor {
  /// Several recordings of one place as one, in the world of the first, with loops closed across
  /// them. Use the result like any other source; its `report.joins` says where each went.
  ///
  /// Give the recordings in the order in which they were made: where the place changed between
  /// them, a model shows it as the last saw it. One that does not fit the others in exactly one way
  /// is refused, with an error of the kind `noOverlap` or `ambiguousOverlap`. If the poses of any are
  /// final, as those from `correctingPoses` are, each recording is only moved as a whole.
  ///
  /// - Parameter names: What errors and warnings call each; by default, "recording 1" and so on.
  public func joining(_ sources: [any FrameSource], names: [String]? = nil) throws -> PosedFrames {
    let names = names ?? sources.indices.map { "recording \($0 + 1)" }
    guard !sources.isEmpty, names.count == sources.count else {
      throw ScanloomError(
        .invalidOption, "joining needs at least one recording, and a name for each")
    }
    let posed = try zip(sources, names).map { source, name in
      try ScanloomError.naming(name) { try withOwnPoses(source, reporter: reporter.naming(name)) }
    }
    let ups = sources.map { $0.metadata.hasPoses ? $0.metadata.upDirection : nil }
    let joined = JoinedFrames(posed, ups: ups, names: names)
    var poseOptions = try Job(self, products: [], metadata: joined.metadata).poseOptions
    poseOptions.up = joined.sharedUp
    if sources.contains(where: \.metadata.arePosesFinal) { poseOptions.refinement = .never }
    return try joined.placed(poseOptions, reporter: reporter)
  }

  /// The source, checked for faults, or tracked if it has no poses.
  private func withOwnPoses(_ source: any FrameSource, reporter: Reporter) throws -> any FrameSource
  {
    guard !source.headers.isEmpty else { throw ScanloomError(.emptyResult, "there are no frames") }
    guard source.metadata.hasPoses else {
      let job = try Job(self, products: [], metadata: source.metadata)
      return try source.posed(job.poseOptions, refines: false, reporter: reporter)
    }
    try reporter.timing(.check) {
      try Probe(source, plan: FramePlan(source.headers, options), options)
    }.warnOfFaults(to: reporter)
    return source
  }
}

extension Reporter {
  /// Starts each warning with the name of what it is about.
  package func naming(_ name: String) -> Reporter {
    withoutWarnings.handlingWarnings {
      warn(ScanWarning($0.kind, "\(name): \($0)", settings: $0.settings))
    }
  }
}
