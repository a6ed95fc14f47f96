import ScanloomCore

/// Which photographs see each node, how well, and in what colour.
struct Visibility {
  private static let batchSize = 16

  let views: [View]
  /// For each node.
  private(set) var sightings: [Sightings]
  let tally: SightingTally
  /// Of the poor photographs, if there are any.
  private(set) var warning: ScanWarning?

  /// It reads the depth of the album's frames. A mesh that `isCutOut` has lost its surroundings.
  init(
    of grid: SurfaceGrid, on mesh: Mesh, from source: some FrameSource, album: Album,
    isCutOut: Bool, backend: any TextureBackend, reporter: Reporter
  ) throws {
    let (views, nodes) = (album.views(origin: mesh.origin), grid.nodes)
    let (survey, renderer) = try reporter.timing(.survey) {
      (
        try backend.startSurvey(of: NodeLanes.all(of: nodes)),
        DepthRenderer(mesh, charts: grid.charts)
      )
    }
    let numbers = Dictionary(zip(views.map(\.position), 0...)) { first, _ in first }
    var batch: [(view: Int, frame: Frame)] = []
    func flush() throws {
      try reporter.timing(.survey) {
        try survey.add(
          Parallel.map(batch.count) { [batch] in
            let (number, frame) = batch[$0]
            return Occlusion(
              frame, view: views[number], number: number, renderer: renderer, isCutOut: isCutOut)
          })
      }
      batch.removeAll()
    }
    try source.forEachFrame(at: views.map(\.position), photographs: .omitted, reporter: reporter) {
      guard let number = numbers[$0] else { return }
      try reporter.progress(.survey, views.count + number, of: 2 * views.count)
      batch.append((number, $1))
      if batch.count == Self.batchSize { try flush() }
    }
    try flush()
    let stopwatch = Stopwatch()
    defer { reporter.spent(seconds: stopwatch.seconds, on: .survey) }
    let (ranks, tally) = try survey.finish()
    (self.views, self.tally) = (views, tally)
    sightings = Self.colored(ranks, at: nodes, views: views, album: album)
    let poor = PoorPhotographs(among: views, sightings: sightings, nodes: nodes)
    warning = poor.warning
    guard poor.flaws.contains(.blurred) else { return }
    let factors = poor.flaws.map { $0 == .blurred ? PhotographHealth.Flaw.blurred.worth : 1 }
    sightings = Parallel.map(nodes.count, size: 4096) { [sightings] in
      sightings[$0].reweighed(by: factors)
    }
  }

  /// Most sightings are displaced by better ones, so only those that are left get a colour.
  private static func colored(_ ranks: [Lanes], at nodes: [Node], views: [View], album: Album)
    -> [Sightings]
  {
    let (readers, projections) = (album.miniatures.map(\.reader), views.map(\.camera.projection))
    let lastView = UInt32(views.count - 1)
    return withExtendedLifetime(album) {
      Parallel.map(nodes.count, size: 2048) { node in
        let (first, lane) = (2 * Sightings.capacity * (node >> 3), node & 7)
        let patch = BroadPatch(around: nodes[node])
        var sightings = Sightings()
        for rank in 0..<Sightings.capacity {
          let quality = ranks[first + rank][lane]
          let tag = ranks[first + Sightings.capacity + rank][lane].bitPattern
          guard quality > 0, tag & 0xFFFF <= lastView else { break }
          let view = Int(tag & 0xFFFF)
          let color = patch.color(in: readers[view], by: projections[view]) { _ in .zero }
          (sightings.qualities[rank], sightings.tags[rank]) = (quality, tag)
          sightings.colors[rank] = unsafeBitCast(
            RGBA(levels: Vector3(color.x, color.y, color.z)), to: UInt32.self)
        }
        return sightings
      }
    }
  }
}
