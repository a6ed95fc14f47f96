import ScanloomCore

/// What finishing a volume's surface is given.
package struct Finishing {
  let occupancy: Occupancy
  let up: Vector3?
  let maxBytes: Int
  let reporter: Reporter

  /// Without `up`, that is found from the planes and the cameras.
  package init(
    in occupancy: Occupancy, up: Vector3? = nil, maxBytes: Int = .max,
    reporter: Reporter = Reporter()
  ) {
    (self.occupancy, self.up, self.maxBytes, self.reporter) = (occupancy, up, maxBytes, reporter)
  }
}

extension Reporter {
  /// Judging, completing, meshing and trimming.
  func reach(finishingStep step: Int) throws { try progress(.extract, step, of: 4) }
}

extension TSDFVolume {
  /// The weight of about three frames from 4 m, or of one from 2.5 m.
  private static let sureWeight: Float = 0.16
  /// A scan of few frames, or from afar, must still keep most of what it saw.
  private static let sureShareOfMedian: Float = 0.15
  /// No simplifying removes a handle, and each needs this many triangles to keep its shape.
  private static let trianglesPerHandle = 40
  /// A user should hear that a closed mesh lacks a part this large.
  private static let notableSquareMeters = 2.0
  private static let coarsestVoxelMeters: Float = 0.35

  /// The surface without ghosts and glimpses, with its holes filled, its borders smooth and its
  /// planes flat. It is welded and wound as `mesh()` is.
  package func finishedMesh(_ job: Finishing, counting cleanup: inout Cleanup)
    throws -> Mesh
  {
    try completedSurface(job, counting: &cleanup)?.finishedMesh(counting: &cleanup) ?? Mesh()
  }

  /// As much of `finishedMesh` as needs the voxels. Nil if there is no surface.
  package func completedSurface(_ job: Finishing, counting cleanup: inout Cleanup)
    throws -> CompletedSurface?
  {
    guard
      let (completion, _, roughness) = try completion(
        for: job, isClosed: false, counting: &cleanup)
    else { return nil }
    return try job.reporter.timing(.fill) {
      CompletedSurface(
        mesh: try completion.completed().mesh(coloredFrom: completion.field),
        regions: completion.regions, roughnessMeters: roughness, voxelMeters: model.voxelMeters,
        cameras: job.occupancy.cameras, isDoubtful: job.occupancy.isDoubtful, reporter: job.reporter
      )
    }
  }

  /// `finishedMesh` as one watertight piece around the free space. Where it is to be simplified to
  /// `maxTriangles`, it is made from voxels large enough to leave few handles.
  package func closedMesh(
    _ job: Finishing, maxTriangles: Int?, counting cleanup: inout Cleanup
  ) throws -> Mesh {
    guard
      let (completion, up, roughness) = try completion(
        for: job, isClosed: true, counting: &cleanup)
    else { return Mesh() }
    let stopwatch = Stopwatch()
    defer { job.reporter.spent(seconds: stopwatch.seconds, on: .fill) }
    func pieces(of field: CompletedField) -> LoosePieces {
      LoosePieces(
        of: field.mesh(coloredFrom: completion.field), seenFrom: job.occupancy.cameras,
        voxelMeters: model.voxelMeters)
    }
    var field = try completion.completed()
    try job.reporter.reach(finishingStep: 2)
    var loose = pieces(of: field)
    while loose.handleCount > (maxTriangles ?? .max) / Self.trianglesPerHandle,
      2 * field.voxelMeters <= Self.coarsestVoxelMeters
    {
      field = field.halved(background: completion.background)
      loose = pieces(of: field)
    }
    let struts = loose.floatingThings.map {
      Strut(holding: $0, up: up, voxelMeters: field.voxelMeters, in: completion.occupancy)
    }
    if !struts.isEmpty {
      loose = pieces(of: field.adding(struts, background: completion.background))
    }
    try job.reporter.reach(finishingStep: 3)
    if loose.secondSquareMeters > Self.notableSquareMeters {
      job.reporter.warn(
        .incompleteScan,
        "the closed mesh leaves out a part of \(loose.secondSquareMeters.fixed(1)) m² that is not joined to the rest"
      )
    }
    var mesh = loose.withoutCrumbs(keepingOne: true, counting: &cleanup)
    mesh.blendGuesses(VertexGraph(mesh))
    if field.swellingMeters > 0 {
      mesh.computeNormals()
      mesh.positions = zip(mesh.positions, mesh.normals).map { $0 - $1 * field.swellingMeters }
    }
    mesh.flatten(
      onto: completion.regions, roughnessMeters: roughness, voxelMeters: model.voxelMeters)
    return mesh
  }

  /// The weight below which a surface was not properly measured, given samples of the whole.
  static func leastWeight(among samples: [Occupancy.Sample], in occupancy: Occupancy) -> Float {
    let typical = samples.map(\.weight).roughQuantile(0.5)
    return occupancy.isDoubtful ? min(sureWeight, sureShareOfMedian * typical) : 0
  }

  /// Counts what the votes take from the measured surface, and finds the planes in the rest. Nil
  /// if there is no surface.
  private func completion(
    for job: Finishing, isClosed: Bool, counting cleanup: inout Cleanup
  ) throws -> (FieldCompletion, up: Vector3, roughnessMeters: Float)? {
    let stopwatch = Stopwatch()
    defer { job.reporter.spent(seconds: stopwatch.seconds, on: .extract) }
    // A share of the faces tells the areas and the planes as well as all would.
    let (field, judged) = (try field(), job.occupancy)
    let (faces, step) = field.sampledFaces(step: 5, fewCount: 100_000)
    guard !faces.isEmpty else { return nil }
    let samples = Parallel.map(faces.count, size: 4096) { judged.sample(at: faces[$0].a) }
    let leastWeight = Self.leastWeight(among: samples, in: judged)
    var kept: [ScenePlane.Patch] = []
    kept.reserveCapacity(faces.count)
    for ((a, b, c), sample) in zip(faces, samples) {
      let normal = (b - a).cross(c - a)
      let area = normal.length * Float(step) / 2
      if sample.isGlimpsed {
        cleanup.glimpsedSquareMeters += Double(area)
      } else if sample.isGhost {
        cleanup.ghostSquareMeters += Double(area)
      } else if sample.weight > 0, sample.weight < leastWeight {
        cleanup.doubtfulSquareMeters += Double(area)
      } else {
        kept.append(
          ScenePlane.Patch(center: (a + b + c) / 3, normal: normal.normalized, squareMeters: area))
      }
    }
    let planes = ScenePlane.all(among: kept)
    let up =
      job.up
      ?? Upright.up(
        of: planes.flatMap { $0.patches.map(\.normal) }, cameras: judged.cameras.map(\.rotation))
    var occupancy = judged
    let regions = PlaneRegion.all(of: planes, up: up, in: &occupancy)
    if isClosed { occupancy.openUnseenSpace() }
    let completion = FieldCompletion(
      field: field, occupancy: occupancy, regions: regions, leastWeight: leastWeight,
      isClosed: isClosed, maxBytes: job.maxBytes)
    try job.reporter.reach(finishingStep: 1)
    return (completion, up, ScenePlane.roughnessMeters(of: planes))
  }
}
