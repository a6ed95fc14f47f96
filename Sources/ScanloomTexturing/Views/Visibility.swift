import ScanloomCore

/// The first pass over the photographs, at a small size: which of them see each node, and how well.
struct Visibility {
  private static let batchSize = 8
  private static let chunkSize = 64

  private typealias Shot = (position: Int, frame: Frame, photograph: Raster<RGBA>)

  /// Everything worked out from one frame alone.
  private struct PreparedView {
    let view: View
    let pyramid: Pyramid
    let occlusion: Occlusion
    let thumbnail: Thumbnail

    init(
      _ shot: Shot, origin: SIMD3<Double>, renderer: DepthRenderer, thumbnailSide: Int,
      isCutOut: Bool
    ) {
      let camera = Camera(
        intrinsics: shot.frame.intrinsics, worldFromCamera: shot.frame.worldFromCamera,
        origin: origin)
      pyramid = Pyramid(shot.photograph)
      thumbnail = Thumbnail(pyramid, longSide: thumbnailSide)
      occlusion = Occlusion(shot.frame, camera: camera, renderer: renderer, isCutOut: isCutOut)
      view = View(
        position: shot.position, camera: camera, sharpness: thumbnail.sharpness,
        health: PhotographHealth(pyramid, camera: camera))
    }
  }

  /// Of the sightings where the sensor has a reading, how many it bears out.
  struct Tally {
    var measured = 0, confirmed = 0
  }

  private(set) var views: [View] = []
  private(set) var thumbnails: [Thumbnail] = []
  private(set) var sightings: Sightings
  private(set) var tally = Tally()
  /// Of the poor photographs, if there are any.
  private(set) var warning: ScanWarning?
  private let nodes: [Node]
  private let chunkBounds: [Bounds]

  init(
    of grid: SurfaceGrid, on mesh: Mesh, from source: some FrameSource, positions: [Int],
    isCutOut: Bool = false, reporter: Reporter
  ) throws {
    nodes = grid.nodes
    sightings = Sightings(nodeCount: nodes.count)
    chunkBounds = Parallel.mapRanges(nodes.count, size: Self.chunkSize) {
      Bounds(of: grid.nodes[$0].map(\.position))
    }
    let renderer = DepthRenderer(mesh, charts: grid.charts)
    let side = Thumbnail.longSide(photographCount: positions.count)
    var batch: [Shot] = []
    func flush(into visibility: inout Visibility) {
      reporter.timing(.survey) {
        visibility.add(
          Parallel.map(batch.count) {
            PreparedView(
              batch[$0], origin: mesh.origin, renderer: renderer, thumbnailSide: side,
              isCutOut: isCutOut)
          })
      }
      batch.removeAll()
    }
    try source.forEachFrame(at: positions, photographs: .longSideAtLeast(side), reporter: reporter)
    {
      position, frame in
      try reporter.progress(.survey, views.count + batch.count, of: positions.count)
      guard let photograph = frame.color else { return }
      batch.append((position, frame, photograph))
      if batch.count == Self.batchSize { flush(into: &self) }
    }
    flush(into: &self)
    let poor = PoorPhotographs(among: views, sightings: sightings, nodes: nodes)
    sightings.reweigh(
      by: poor.flaws.map { $0 == .blurred ? PhotographHealth.Flaw.blurred.worth : 1 })
    warning = poor.warning
  }

  private mutating func add(_ prepared: [PreparedView]) {
    let (nodes, chunkBounds, firstView) = (nodes, chunkBounds, views.count)
    let tallies = sightings.slots.withUnsafeMutableBufferPointer { buffer in
      let slots = buffer
      return Parallel.mapRanges(chunkBounds.count, size: 32) { chunks in
        var tally = Tally()
        for (offset, shown) in prepared.enumerated() {
          for chunk in chunks where shown.view.camera.maySee(chunkBounds[chunk]) {
            for node in chunk * Self.chunkSize..<min((chunk + 1) * Self.chunkSize, nodes.count) {
              let own = UnsafeMutableBufferPointer(
                rebasing: slots[node * Sightings.perNode..<(node + 1) * Sightings.perNode])
              Self.sight(
                nodes[node], in: shown, view: firstView + offset, slots: own, tally: &tally)
            }
          }
        }
        return tally
      }
    }
    for part in tallies {
      tally.measured += part.measured
      tally.confirmed += part.confirmed
    }
    views += prepared.map(\.view)
    thumbnails += prepared.map(\.thumbnail)
  }

  @inline(__always)
  private static func sight(
    _ node: Node, in shown: PreparedView, view: Int, slots: UnsafeMutableBufferPointer<Sighting>,
    tally: inout Tally
  ) {
    let camera = shown.view.camera
    let local = camera.cameraFromMesh * node.position
    guard camera.sees(local) else { return }
    // Marked down at once, so that a run of black photographs does not take all the slots.
    let worth = shown.view.health.exposureFlaw?.worth ?? 1
    let quality = shown.occlusion.quality(of: node, at: local) * worth
    var place = slots.count - 1
    guard quality > slots[place].quality else { return }
    if let isConfirmed = shown.occlusion.confirms(local) {
      tally.measured += 1
      tally.confirmed += isConfirmed ? 1 : 0
    }
    let color = shown.pyramid.broadColor(of: node, at: local, camera: camera)
    while place > 0 && slots[place - 1].quality < quality {
      slots[place] = slots[place - 1]
      place -= 1
    }
    slots[place] = Sighting(
      quality: quality, color: RGBA(levels: color), view: UInt16(view),
      clearance: shown.occlusion.clearance(around: local))
  }
}
