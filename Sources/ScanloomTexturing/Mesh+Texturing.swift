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
      try textured(from: source, at: positions, options: options, reporter: reporter)
    }
  }

  /// With photographs that have been chosen already. A mesh that `isCutOut` is a solid without its
  /// surroundings, whose colours must be kept off it.
  package func textured(
    from source: some FrameSource, at positions: [Int], isCutOut: Bool = false,
    options: TextureOptions, reporter: Reporter, onUnseen: (([UnseenSpot]) -> Void)? = nil
  ) throws -> Mesh {
    try validate()
    guard let lens = try source.photographIntrinsics(at: positions, reporter: reporter) else {
      reporter.warn(.noPhotographs, "the recording has no photographs, so the model has no texture")
      return self
    }
    let cameras = positions.map {
      Camera(intrinsics: lens, worldFromCamera: source.headers[$0].worldFromCamera, origin: origin)
    }
    let adjacency = reporter.timing(.unwrap) { FaceAdjacency(self) }
    let grid = try reporter.timing(.unwrap) {
      try reporter.progress(.unwrap, 0, of: 1)
      let charts = try charts(adjacency, cameras: cameras, focalPixels: lens.fx, options: options)
      return SurfaceGrid(charts: charts, of: self)
    }
    var painter = try painter(
      for: grid, from: source, positions: positions, isCutOut: isCutOut, options: options,
      reporter: reporter)
    try painter.paint(from: source, reporter: reporter)
    onUnseen?(
      zip(grid.nodes, painter.broadColors).filter { $1 == nil }.map { node, _ in
        UnseenSpot(position: node.position, normal: node.normal, radiusMeters: node.spacingMeters)
      })
    return reporter.timing(.paint) {
      let colors = UnseenFill.completing(
        painter.broadColors, qualities: painter.qualities, on: grid, of: self, adjacency: adjacency,
        isCutOut: isCutOut)
      let offsets = painter.offsets(toReach: colors)
      var result = self
      result.colors = []
      result.texture = Atlas(charts: grid.charts, pageSide: options.maxPageSide)
        .texture(for: self) { painter.canvas.image(ofChart: $0, adding: offsets) }
      return result
    }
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

  /// Finds what each photograph shows, and matches them to one another.
  private func painter(
    for grid: SurfaceGrid, from source: some FrameSource, positions: [Int], isCutOut: Bool,
    options: TextureOptions,
    reporter: Reporter
  ) throws -> Painter {
    let visibility = try Visibility(
      of: grid, on: self, from: source, positions: positions, isCutOut: isCutOut, reporter: reporter
    )
    try check(visibility, reporter: reporter)
    if let warning = visibility.warning { reporter.warn(warning) }
    return try reporter.timing(.align) {
      var views = visibility.views
      let gains = Exposure.gains(for: visibility.sightings, views: views)
      for index in views.indices { views[index].gain = gains[index] }
      var slides = [Vector3](repeating: .zero, count: grid.nodes.count)
      if options.alignsPhotographs {
        try Alignment.align(&views, seenIn: visibility, nodes: grid.nodes, reporter: reporter)
        slides = Slide.offsets(at: grid.nodes, seenIn: visibility, aligned: views)
      }
      return Painter(grid: grid, views: views, sightings: visibility.sightings, slides: slides)
    }
  }

  /// Throws if the mesh is not the scene that was recorded, and warns if much of it is not.
  private func check(_ visibility: Visibility, reporter: Reporter) throws {
    let tally = visibility.tally
    guard visibility.sightings.slots.contains(where: { $0.quality > 0 }),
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
  }
}

extension FrameSource {
  /// Starts decoding a video's pictures, which are kept for as long as the result is.
  package func prefetchPhotographs(at positions: [Int]) -> (any Sendable)? {
    metadata.photographStore?
      .prefetch(Dictionary(positions.map { (headers[$0].number, .full) }) { size, _ in size })
  }

  /// The camera at the full size of the first photograph that can be read, if there is one.
  fileprivate func photographIntrinsics(at positions: [Int], reporter: Reporter) throws
    -> Intrinsics?
  {
    var found: Intrinsics?
    let known = metadata.photographSize
    // Trying the first alone spares a reader from decoding ahead.
    for tried in [positions.prefix(1), positions.dropFirst()] where found == nil {
      try forEachFrame(
        at: Array(tried), photographs: known == nil ? .full : .omitted, reporter: reporter
      ) { _, frame in
        guard found == nil, let size = known ?? frame.color?.size else { return }
        found = frame.intrinsics.resized(width: size.width, height: size.height)
      }
    }
    return found
  }
}
