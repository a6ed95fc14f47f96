import ScanloomCore

/// A disc of surface that no photograph showed, and whose colour is therefore a guess.
package struct UnseenSpot: Sendable {
  package var position, normal: Vector3
  package var radiusMeters: Float
}

extension Mesh {
  /// The mesh painted with the photographs of `source`, whose poses must be in the mesh's space.
  ///
  /// Any mesh will do: it need not be welded, manifold or made from these frames. Its geometry is
  /// unchanged, and the texture replaces its vertex colours. The photographs are read twice, a few
  /// at a time. If there are none, the mesh comes back as it is, with a warning.
  ///
  /// - Throws: `ScanloomError` if the mesh has no faces or is not where the cameras look.
  public func textured(
    from source: some FrameSource, options: TextureOptions = .init(), reporter: Reporter = .init()
  ) throws -> Mesh {
    try options.validate()
    let positions = PhotographChoice.positions(among: source.headers, limit: options.maxPhotographs)
    return try withExtendedLifetime(source.prefetchPhotographs(at: positions)) {
      try textured(
        from: source, album: Album(of: source, at: positions, reporter: reporter), options: options,
        reporter: reporter)
    }
  }

  /// With photographs that have been chosen and looked at already. A mesh that `isCutOut` is a solid
  /// without its surroundings, whose colours must be kept off it.
  package func textured(
    from source: some FrameSource, album given: consuming Album, isCutOut: Bool = false,
    options: TextureOptions, backend: any TextureBackend = CPUTexturing(), reporter: Reporter,
    onUnseen: (([UnseenSpot]) -> Void)? = nil
  ) throws -> Mesh {
    var album = given
    try validate()
    guard let lens = album.lens else {
      reporter.warn(.noPhotographs, "the recording has no photographs, so the model has no texture")
      return self
    }
    let cameras = album.views(origin: origin).map(\.camera)
    let adjacency = reporter.timing(.unwrap) { FaceAdjacency(self) }
    let (grid, atlas) = try reporter.timing(.unwrap) {
      try reporter.progress(.unwrap, 0, of: 1)
      let charts = try charts(adjacency, cameras: cameras, focalPixels: lens.fx, options: options)
      return Parallel.both(
        { SurfaceGrid(charts: charts, of: self) },
        { Atlas(charts: charts, pageSide: options.maxPageSide) })
    }
    let visibility = try Visibility(
      of: grid, on: self, from: source, album: album, isCutOut: isCutOut, backend: backend,
      reporter: reporter)
    try check(visibility, reporter: reporter)
    var painter = try reporter.timing(.align) {
      try Self.painter(
        for: grid, seenIn: visibility,
        thumbnails: options.alignsPhotographs ? album.thumbnails : nil,
        backend: backend, reporter: reporter)
    }
    album.thumbnails = []
    let canvas = try painter.paint(
      atlas, from: source, size: PixelSize(width: lens.width, height: lens.height),
      backend: backend, reporter: reporter)

    let stopwatch = Stopwatch()
    defer { reporter.spent(seconds: stopwatch.seconds, on: .paint) }
    let (painted, wanted) = painter.broadColors(in: album)
    onUnseen?(
      zip(grid.nodes, wanted).filter { $1.w == 0 }.map { node, _ in
        UnseenSpot(position: node.position, normal: node.normal, radiusMeters: node.spacingMeters)
      })
    let colors = UnseenFill.completing(
      wanted,
      qualities: Parallel.map(wanted.count, size: 1 << 14) {
        visibility.sightings[$0].qualities[0]
      },
      on: grid, of: self, adjacency: adjacency, isCutOut: isCutOut)
    let offsets = Parallel.map(colors.count, size: 1 << 14) {
      Vector3(colors[$0].x, colors[$0].y, colors[$0].z) - painted[$0]
    }
    var result = self
    result.colors = []
    result.texture = atlas.texture(for: self, from: consume canvas) {
      $1.develop(chart: $0, of: grid, adding: offsets)
    }
    return result
  }

  private func charts(
    _ adjacency: FaceAdjacency, cameras: [Camera], focalPixels: Float, options: TextureOptions
  ) throws -> [Chart] {
    let unsized = ChartGrower.charts(of: self, adjacency: adjacency)
    guard !unsized.isEmpty else {
      throw ScanloomError("the mesh has no faces with any area to texture")
    }
    let sizing = TexelSizing(
      charts: unsized, of: self, cameras: cameras, focalPixels: focalPixels,
      pageSide: options.maxPageSide / Chart.tileSide * Chart.tileSide)
    // Packing wastes up to a tenth of each page. However many charts there are, each keeps room
    // for some detail beside its gutters.
    let gutterTexels = unsized.count * 4 * Tile.texelCount
    guard gutterTexels <= max(options.maxTexels, TextureOptions().maxTexels) * 2 else {
      throw ScanloomError(
        "the mesh falls into \(unsized.count.grouped) separate patches, too many to texture",
        remedy: "simplify it first")
    }
    return sizing.sizedCharts(maxTexels: max(options.maxTexels / 10 * 9, gutterTexels / 2 * 3))
  }

  /// Matches the photographs to one another: in exposure and, given their thumbnails, in place.
  private static func painter(
    for grid: SurfaceGrid, seenIn visibility: Visibility, thumbnails: [Thumbnail]?,
    backend: any TextureBackend, reporter: Reporter
  ) throws -> Painter {
    var views = visibility.views
    func align() throws -> Alignment {
      guard let thumbnails else { return Alignment(viewCount: views.count) }
      let probes = Probes(at: grid.nodes, seenIn: visibility, thumbnails: thumbnails)
      return try Alignment(at: probes, backend: backend, reporter: reporter)
    }
    let (aligned, gains) = Parallel.both(
      { Result(catching: align) },
      { Exposure.gains(for: visibility.sightings, views: visibility.views) })
    let alignment = try aligned.get()
    for index in views.indices {
      views[index].gain = gains[index]
      views[index].camera.cameraFromMesh =
        alignment.corrections[index] * views[index].camera.cameraFromMesh
    }
    let slides =
      thumbnails == nil
      ? Array(repeating: .zero, count: grid.nodes.count)
      : Slide.offsets(at: grid.nodes, seenIn: visibility, aligned: views, warps: alignment.warps)
    return Painter(
      grid: grid, views: views, sightings: visibility.sightings, warps: alignment.warps,
      slides: slides)
  }

  /// Throws if the mesh is not the scene that was recorded, and warns if much of it is not.
  private func check(_ visibility: Visibility, reporter: Reporter) throws {
    let tally = visibility.tally
    guard visibility.sightings.contains(where: { !$0.isEmpty }),
      tally.confirmed * 100 >= tally.measured
    else {
      throw ScanloomError(
        "the mesh lies nowhere near the surfaces that the cameras saw",
        remedy: "it must be in metres, with the same origin and axes as the recording's poses")
    }
    if tally.confirmed * 2 < tally.measured {
      reporter.warn(
        .doubtfulModel,
        "much of the mesh is not where the recording measured a surface, so its texture may be wrong"
      )
    }
    if let warning = visibility.warning { reporter.warn(warning) }
  }
}

extension FrameSource {
  /// Starts decoding a video's pictures, which are kept for as long as the result is.
  package func prefetchPhotographs(at positions: [Int]) -> (any Sendable)? {
    metadata.photographStore?
      .prefetch(Dictionary(positions.map { (headers[$0].number, .full) }) { size, _ in size })
  }
}
