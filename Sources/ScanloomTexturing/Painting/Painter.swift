import ScanloomCore

/// The second pass over the photographs, each at the size that its nearest surface needs.
struct Painter {
  /// Photographs are not decoded smaller than this many halvings.
  private static let maxReduction = 3
  /// A sighting with less of a node's broad colour is not read.
  private static let leastBroadShare: Float = 0.005

  private let grid: SurfaceGrid
  private let views: [View]
  private let sightings: [Sightings]
  private let warps: Warps
  private let blend: Blend
  /// For each node, as `Slide` gives them.
  private let slides: [Vector3]
  /// Those whose photographs were needed, but could not be read again.
  private var missingViews: [UInt32] = []

  /// The views have their gains and their corrected cameras.
  init(grid: SurfaceGrid, views: [View], sightings: [Sightings], warps: Warps, slides: [Vector3]) {
    (self.grid, self.views, self.sightings) = (grid, views, sightings)
    (self.warps, self.slides, blend) = (warps, slides, Blend(sightings, views: views))
  }

  /// The pages as `Canvas` gives them. `size` is that of a whole photograph.
  mutating func paint(
    _ atlas: Atlas, from source: some FrameSource, size: PixelSize, backend: any TextureBackend,
    reporter: Reporter
  ) throws -> [[RGBA]] {
    let (canvas, runs) = try reporter.timing(.paint) {
      let layout = CanvasLayout(grid, on: atlas, slides: slides)
      let runs = StrokeRun.all(
        on: grid, atlas: atlas, layout: layout, sightings: sightings, shares: blend.detail,
        projections: views.map(\.camera.projection), warps: warps,
        pixelCount: size.width * size.height)
      return (try backend.startCanvas(layout), runs)
    }
    let needed = views.indices.filter { !runs[$0].isEmpty }
    var reductions = runs.map { $0.reduce(Self.maxReduction) { min($0, $1.level) } }
    // A video is decoded in order, so it gets one pass.
    if source.metadata.photographStore != nil, let least = reductions.min() {
      reductions = reductions.map { _ in least }
    }
    missingViews = needed.map { UInt32($0) }
    for reduction in 0...Self.maxReduction {
      let chosen = needed.filter { reductions[$0] == reduction }
      guard !chosen.isEmpty else { continue }
      let positions = chosen.map { views[$0].position }
      let wanted: PhotographSize =
        reduction == 0 ? .full : .longSideAtLeast(max(size.longSide >> reduction, 1))
      try source.forEachFrame(at: positions, photographs: wanted, reporter: reporter) {
        guard let place = positions.firstIndex(of: $0), let photograph = $1.color else { return }
        try reporter.progress(.paint, needed.count - missingViews.count, of: needed.count)
        let view = chosen[place]
        try reporter.timing(.paint) {
          try paint(runs[view], of: views[view], from: photograph, size: size, on: canvas)
        }
        missingViews.removeAll { $0 == view }
      }
    }
    return try reporter.timing(.paint, canvas.finish)
  }

  private func paint(
    _ runs: [StrokeRun], of view: View, from photograph: Raster<RGBA>, size: PixelSize,
    on canvas: any Canvas
  ) throws {
    let octaves = Int((Float(photograph.width) / Float(size.width) * 1.01).exponent)
    let pyramid = Pyramid(photograph, lastLevel: runs.reduce(0) { max($0, $1.level + octaves) })
    var runs = runs
    for index in runs.indices {
      runs[index].level = (runs[index].level + octaves).clamped(to: 0...pyramid.levels.count - 1)
    }
    try canvas.paint(runs, from: pyramid, camera: view.camera, gain: view.gain)
  }

  /// For each node, the broad colour of what has been painted there, and what that should be: the
  /// same, but with the broad shading that all views give it. The last lane of that is 1, or zero
  /// where nothing saw the node.
  func broadColors(in album: Album) -> (painted: [Vector3], wanted: [SIMD4<Float>]) {
    let (nodes, readers) = (grid.nodes, album.miniatures.map(\.reader))
    let (projections, gains) = (views.map(\.camera.projection), views.map { SIMD4($0.gain, 1) })
    // Taken node by node, the difference would blur edges that distant views barely resolve. Since
    // it is blurred, every other node is enough.
    let differences = Parallel.map((nodes.count + 1) / 2, size: 1024) { place -> SIMD4<Float> in
      let node = 2 * place
      let patch = BroadPatch(around: nodes[node], slide: slides[node])
      let (broad, detail) = (blend.broad[node], paintedShares(at: node))
      var (broadSum, paintedSum) = (SIMD4<Float>.zero, SIMD4<Float>.zero)
      (broad.isAbove(Self.leastBroadShare) .| detail.isPositive).forEachLane { rank in
        let view = sightings[node].view(at: rank)
        let color = patch.color(in: readers[view], by: projections[view]) {
          warps.shift(ofView: view, at: $0)
        }
        broadSum += color * gains[view] * broad[rank]
        paintedSum += color * gains[view] * detail[rank]
      }
      paintedSum.w = 0
      return broadSum.w > 0 ? broadSum / broadSum.w - paintedSum : .zero
    }
    withExtendedLifetime(album) {}
    let cellMeters = 2 * (nodes.thinned(to: 999).map(\.spacingMeters).median ?? 1)
    let shading = SurfaceBlur(of: differences, at: nodes, step: 2, cellMeters: cellMeters).values(
      at: nodes)
    // These only colour what was not seen, so the colours from before aligning will do.
    let painted = Parallel.map(nodes.count, size: 4096) { node -> Vector3 in
      let shares = paintedShares(at: node)
      var sum = Vector3.zero
      shares.isPositive.forEachLane {
        let sighting = sightings[node][$0]
        sum += sighting.color.levels * views[sighting.view].gain * shares[$0]
      }
      return sum
    }
    let wanted = Parallel.map(nodes.count, size: 1 << 14) {
      blend.broad[$0].isPositive.isAny ? SIMD4(shading[$0] + painted[$0], 1) : .zero
    }
    return (painted, wanted)
  }

  @inline(__always) private func paintedShares(at node: Int) -> Lanes {
    var shares = blend.detail[node]
    for view in missingViews {
      shares.replace(
        with: Lanes.zero, where: sightings[node].tags & 0xFFFF .== LaneBits(repeating: view))
    }
    return shares
  }
}
