import ScanloomCore

/// The second pass over the photographs, at full size.
struct Painter {
  private(set) var canvas: Canvas
  /// Of each node's best sighting.
  let qualities: [Float]
  private let grid: SurfaceGrid
  private let views: [View]
  private let blend: Blend
  /// For each node, as `Slide` gives them.
  private let slides: [Vector3]
  /// For each view, its slots among the sightings and its strokes.
  private let slots: [[Int32]]
  private let strokes: [[Canvas.Stroke]]
  /// For each node, the weighted sum of its broad colours, and the weight.
  private var broadSums: [SIMD4<Float>]
  /// For each node, the broad colour of what has been painted there.
  private var paintedSums: [Vector3]

  init(grid: SurfaceGrid, views: [View], sightings: Sightings, slides: [Vector3]) {
    let blend = Blend(sightings, views: views)
    (self.grid, self.views, self.blend, self.slides) = (grid, views, blend, slides)
    canvas = Canvas(grid)
    qualities = grid.nodes.indices.map { sightings.slots[$0 * Sightings.perNode].quality }
    slots = sightings.slotsByView(viewCount: views.count) {
      let (node, place) = $0.quotientAndRemainder(dividingBy: Sightings.perNode)
      return blend.broad[node][place] > 0.005 || blend.detail[node][place] > 0
    }
    strokes = Self.strokes(
      on: grid.tiles, sightings: sightings, blend: blend, viewCount: views.count)
    broadSums = Array(repeating: .zero, count: grid.nodes.count)
    paintedSums = Array(repeating: .zero, count: grid.nodes.count)
  }

  /// Each node's colour: as painted, but with the broad shading that all views give it. Nil where
  /// nothing saw it.
  var broadColors: [Vector3?] {
    let differences = zip(broadSums, paintedSums).map { broad, painted in
      broad.w > 0 ? Vector3(broad.x, broad.y, broad.z) / broad.w - painted : nil
    }
    // Taken node by node, the difference would blur edges that distant views barely resolve.
    let spacings = stride(from: 0, to: grid.nodes.count, by: grid.nodes.count / 999 + 1)
      .map { grid.nodes[$0].spacingMeters }.sorted()
    let shading = SurfaceBlur.blurred(
      differences, at: grid.nodes, cellMeters: 2 * spacings[spacings.count / 2])
    return zip(shading, paintedSums).map { shade, painted in shade.map { $0 + painted } }
  }

  /// What must be added to the canvas at each node to give it these broad colours.
  func offsets(toReach colors: [Vector3]) -> [Vector3] { zip(colors, paintedSums).map { $0 - $1 } }

  mutating func paint(from source: some FrameSource, reporter: Reporter) throws {
    let needed = views.indices.filter { !slots[$0].isEmpty }
    let positions = needed.map { views[$0].position }
    try source.forEachFrame(at: positions, photographs: .full, reporter: reporter) {
      position, frame in
      guard let place = positions.firstIndex(of: position), let photograph = frame.color else {
        return
      }
      try reporter.progress(.paint, place, of: positions.count)
      reporter.timing(.paint) {
        let (view, pyramid) = (needed[place], Pyramid(photograph))
        canvas.paint(strokes[view], from: pyramid, view: views[view], slides: slides)
        addBroadColors(from: pyramid, view: views[view], slots: slots[view])
      }
    }
  }

  private mutating func addBroadColors(from photograph: Pyramid, view: View, slots: [Int32]) {
    let (nodes, slides, camera) = (grid.nodes, slides, view.camera)
    let colors = Parallel.map(slots.count, size: 512) { place -> Vector3 in
      let index = Int(slots[place]) / Sightings.perNode
      let node = nodes[index]
      let local = camera.cameraFromMesh * (node.position + slides[index])
      let shift = view.warp.shift(at: camera.spot(of: local))
      return photograph.broadColor(of: node, at: local, camera: camera, shift: shift) * view.gain
    }
    for (slot, color) in zip(slots, colors) {
      let (node, place) = Int(slot).quotientAndRemainder(dividingBy: Sightings.perNode)
      broadSums[node] += SIMD4(color, 1) * blend.broad[node][place]
      paintedSums[node] += color * blend.detail[node][place]
    }
  }

  private static func strokes(on tiles: [Tile], sightings: Sightings, blend: Blend, viewCount: Int)
    -> [[Canvas.Stroke]]
  {
    var strokes = [[Canvas.Stroke]](repeating: [], count: viewCount)
    for (number, tile) in tiles.enumerated() {
      for corner in 0..<4 {
        let node = Int(tile.nodes[corner])
        let shares = blend.detail[node]
        for place in 0..<Sightings.perNode where shares[place] > 0 {
          let view = Int(sightings.slots[node * Sightings.perNode + place].view)
          if strokes[view].last?.tile != number {
            strokes[view].append(Canvas.Stroke(shares: .zero, tile: number))
          }
          strokes[view][strokes[view].count - 1].shares[corner] = shares[place]
        }
      }
    }
    return strokes
  }
}
