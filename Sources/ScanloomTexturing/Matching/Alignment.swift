import ScanloomCore

/// Moves and warps the photographs until they agree on the surface, from coarse detail to fine.
///
/// Each round averages the photographs at every node, then takes each towards that average by one
/// Gauss-Newton step, as in Zhou and Koltun's colour map optimisation (2014).
struct Alignment {
  private static let poseRoundsPerBand = 4
  private static let warpRoundsPerBand = 6
  private static let maxGridSide = 17
  private static let probesPerView = 5000
  /// Only the photographs that may give a node its detail have to agree there.
  private static let viewsPerNode = 3
  /// A difference in detail above this is more likely a reflection or a wrong surface than a shift.
  private static let outlierLevel: Float = 12
  /// Nodes are probed in proportion to their contrast in levels, within this range. A sign on a
  /// plain wall has few of the nodes, but all of the evidence.
  private static let contrasts: ClosedRange<Float> = 2...30

  /// A node in one photograph.
  private struct Probe {
    /// In the axes of the camera as it was given.
    let point: Vector3
    let node: Int32
    let weight: Float
    /// How many bands coarser this photograph is read, to show the surface at the others' scale.
    let bandOffset: Int8
    /// In coarser bands, the detail here is that of something in front, which moves differently.
    let coarsestBand: Int8
  }

  /// What a photograph's detail is at a probe, and its change per pixel.
  private struct Reading {
    var spot = Vector2.zero
    var slope = Vector2.zero
    var value: Float = 0
    var weight: Float = 0
  }

  /// For each node, the weighted sum of its readings, and the weight.
  private typealias Totals = [(value: Float, weight: Float)]

  private let thumbnails: [Thumbnail]
  private let cameras: [Camera]
  private let probes: [[Probe]]
  private let nodeCount: Int
  /// For each view, `correctedFromCamera`.
  private var corrections: [Pose]
  private var warps: [Warp]

  /// Gives each of `views` its corrected camera and its warp.
  static func align(
    _ views: inout [View], seenIn visibility: Visibility, nodes: [Node], reporter: Reporter
  ) throws {
    var alignment = Alignment(visibility, nodes: nodes)
    let bandCount = visibility.thumbnails.map(\.bands.count).min() ?? 0
    // Poses first, or the warps would take up what they can of their errors.
    for stage in 0..<bandCount {
      try reporter.progress(.align, stage, of: 2 * bandCount)
      for _ in 0..<poseRoundsPerBand { alignment.improvePoses(stage: stage) }
    }
    for stage in 0..<bandCount {
      try reporter.progress(.align, bandCount + stage, of: 2 * bandCount)
      if stage > 0 {
        alignment.warps = alignment.warps.map { $0.side < maxGridSide ? $0.refined : $0 }
      }
      for _ in 0..<warpRoundsPerBand { alignment.improveWarps(stage: stage) }
    }
    for index in views.indices {
      let given = views[index].camera.cameraFromMesh
      views[index].camera.cameraFromMesh = alignment.corrections[index] * given
      views[index].warp = alignment.warps[index]
    }
  }

  private init(_ visibility: Visibility, nodes: [Node]) {
    let (sightings, cameras) = (visibility.sightings, visibility.views.map(\.camera))
    let contrasts = Parallel.map(nodes.count, size: 4096) {
      Self.contrast(at: nodes[$0], sightings.slots[sightings.range(of: $0)], in: visibility)
    }
    let wanted = Double(Self.probesPerView * cameras.count) / Double(Self.viewsPerNode)
    let chancePerLevel = Float(wanted / contrasts.reduce(1) { $0 + Double($1) })
    var random = SeededRandom(seed: 1)
    var probes = [[Probe]](repeating: [], count: cameras.count)
    var nodeCount = 0
    for node in nodes.indices where random.uniform() < chancePerLevel * contrasts[node] {
      let seen = sightings.slots[sightings.range(of: node).prefix(Self.viewsPerNode)]
      let usualZoom = cameras[Int(seen[seen.startIndex + 1].view)].zoom(on: nodes[node])
      for sighting in seen {
        let camera = cameras[Int(sighting.view)]
        let octaves = log2(camera.zoom(on: nodes[node]) / usualZoom)
        probes[Int(sighting.view)].append(
          Probe(
            point: camera.cameraFromMesh * nodes[node].position, node: Int32(nodeCount),
            weight: (sighting.quality / seen[seen.startIndex].quality).squareRoot(),
            bandOffset: Int8(octaves.clamped(to: -4...4).rounded()),
            coarsestBand: Self.coarsestBand(clear: sighting, visibility.thumbnails)))
      }
      nodeCount += 1
    }
    (thumbnails, self.cameras) = (visibility.thumbnails, cameras)
    (self.probes, self.nodeCount) = (probes, nodeCount)
    corrections = cameras.map { _ in .identity }
    warps = cameras.map { _ in Warp(side: 3) }
  }

  private static func coarsestBand(clear sighting: Sighting, _ thumbnails: [Thumbnail]) -> Int8 {
    let share = Float(sighting.clearance) / Float(Occlusion.longSide)
    let bands = thumbnails[Int(sighting.view)].bands
    return Int8(bands.lastIndex { share * $0.scale.max() > Thumbnail.reachPixels } ?? -1)
  }

  /// In the node's best photograph; zero unless two show it.
  private static func contrast(
    at node: Node, _ sightings: ArraySlice<Sighting>, in visibility: Visibility
  ) -> Float {
    guard sightings.count > 1 else { return 0 }
    let view = Int(sightings[sightings.startIndex].view)
    let (camera, bands) = (visibility.views[view].camera, visibility.thumbnails[view].bands)
    let spot = camera.spot(of: camera.cameraFromMesh * node.position)
    guard let (value, slope) = bands[min(1, bands.count - 1)].sample(at: spot) else { return 0 }
    return (abs(value) + abs(slope.x) + abs(slope.y)).clamped(to: contrasts)
  }

  private mutating func improvePoses(stage: Int) {
    let (readings, totals) = read(stage: stage)
    corrections = Parallel.map(cameras.count) { [self] view in
      let correction = corrections[view]
      var fit = PoseFit(correction, focalPixels: cameras[view].focal * scale(view, stage: stage))
      forEachError(view, readings[view], totals) { probe, reading, error, weight in
        fit.add(at: correction * probe.point, slope: reading.slope, error: error, weight: weight)
      }
      return fit.solved()
    }
  }

  private mutating func improveWarps(stage: Int) {
    let (readings, totals) = read(stage: stage)
    warps = Parallel.map(cameras.count) { [self] view in
      var fit = WarpFit(warps[view], scale: scale(view, stage: stage))
      forEachError(view, readings[view], totals) { _, reading, error, weight in
        fit.add(at: reading.spot, slope: reading.slope, error: error, weight: weight)
      }
      return fit.solved()
    }
  }

  private func scale(_ view: Int, stage: Int) -> Vector2 {
    thumbnails[view].bands[thumbnails[view].bands.count - 1 - stage].scale
  }

  private func read(stage: Int) -> ([[Reading]], Totals) {
    let readings = Parallel.map(cameras.count) { view -> [Reading] in
      let (bands, warp) = (thumbnails[view].bands, warps[view])
      let (camera, correction) = (cameras[view], corrections[view])
      let usual = bands.count - 1 - stage
      let zooms = bands.map { $0.scale / bands[usual].scale }
      return probes[view].map { probe in
        let band = (usual + Int(probe.bandOffset)).clamped(to: 0...bands.count - 1)
        let spot = camera.spot(of: correction * probe.point)
        guard band <= probe.coarsestBand,
          let (value, slope) = bands[band].sample(at: spot + warp.shift(at: spot))
        else { return Reading() }
        return Reading(spot: spot, slope: slope * zooms[band], value: value, weight: probe.weight)
      }
    }
    var totals = Totals(repeating: (0, 0), count: nodeCount)
    for view in cameras.indices {
      for (probe, reading) in zip(probes[view], readings[view]) {
        totals[Int(probe.node)].value += reading.value * reading.weight
        totals[Int(probe.node)].weight += reading.weight
      }
    }
    return (readings, totals)
  }

  /// Calls `body` with how far each of a view's readings is below the average, and a robust weight.
  @inline(__always)
  private func forEachError(
    _ view: Int, _ readings: [Reading], _ totals: Totals,
    _ body: (Probe, Reading, _ error: Float, _ weight: Float) -> Void
  ) {
    let outlierSquared = Self.outlierLevel * Self.outlierLevel
    for (probe, reading) in zip(probes[view], readings) where reading.weight > 0 {
      let total = totals[Int(probe.node)]
      let error = total.value / total.weight - reading.value
      let others = 1 - reading.weight / total.weight
      body(probe, reading, error, reading.weight * others / (error * error + outlierSquared))
    }
  }
}
