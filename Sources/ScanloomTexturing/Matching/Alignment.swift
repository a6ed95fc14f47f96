import ScanloomCore

/// Warps the photographs until they agree on the surface, from coarse detail to fine.
///
/// Each round averages the photographs at every node, then moves each towards that average by one
/// Gauss-Newton step, as in Zhou and Koltun's colour map optimisation (2014).
struct Alignment {
  private static let maxRoundsPerBand = 8
  /// A round that moves the grid points by less than this on average, in pixels, is the last.
  private static let settledPixels: Float = 0.02
  private static let maxGridSide = 17
  private static let probesPerView = 8000
  /// Only the photographs that may give a node its detail have to agree there.
  private static let viewsPerNode = 5
  /// A difference in detail above this is more likely a reflection or a wrong surface than a shift.
  private static let outlierLevel: Float = 12

  /// A node in one photograph.
  private struct Probe {
    let spot: Vector2
    let node: Int32
    let weight: Float
    /// How many bands coarser this photograph is read, to show the surface at the others' scale.
    let bandOffset: Int8
  }

  /// What a photograph's detail is at a probe, and its change per pixel.
  private struct Reading {
    var slope = Vector2.zero
    var value: Float = 0
    var weight: Float = 0
  }

  private let thumbnails: [Thumbnail]
  private let probes: [[Probe]]
  private let nodeCount: Int

  static func warps(for visibility: Visibility, nodes: [Node], reporter: Reporter) throws -> [Warp]
  {
    let alignment = Alignment(visibility, nodes: nodes)
    var warps = visibility.views.map { _ in Warp(side: 3) }
    let bandCount = visibility.thumbnails.map(\.bands.count).min() ?? 0
    for stage in 0..<bandCount {
      try reporter.progress(.align, stage, of: bandCount)
      if stage > 0 { warps = warps.map { $0.side < maxGridSide ? $0.refined : $0 } }
      let pixels = visibility.thumbnails[0].bands[bandCount - 1 - stage].scale.max()
      for _ in 0..<maxRoundsPerBand {
        let before = warps.flatMap(\.shifts)
        warps = alignment.improved(warps, stage: stage)
        let steps: [Vector2] = zip(before, warps.flatMap(\.shifts)).map { $1 - $0 }
        let moved: Float = steps.reduce(0) { $0 + ($1 * $1).sum().squareRoot() }
        if moved * pixels < settledPixels * Float(before.count) { break }
      }
    }
    return warps
  }

  private init(_ visibility: Visibility, nodes: [Node]) {
    let sightings = visibility.sightings
    let wanted = Self.probesPerView * visibility.views.count
    let share = Float(wanted) / Float(nodes.count * Self.viewsPerNode)
    var random = SeededRandom(seed: 1)
    var probes = [[Probe]](repeating: [], count: visibility.views.count)
    var nodeCount = 0
    for node in nodes.indices where random.uniform() < share {
      let slots = sightings.range(of: node).prefix(Self.viewsPerNode)
      guard slots.count > 1 else { continue }
      func camera(_ slot: Int) -> Camera {
        visibility.views[Int(sightings.slots[slot].view)].camera
      }
      let usualZoom = camera(slots.lowerBound + 1).zoom(on: nodes[node])
      for slot in slots {
        let (sighting, camera) = (sightings.slots[slot], camera(slot))
        let octaves = log2(camera.zoom(on: nodes[node]) / usualZoom)
        probes[Int(sighting.view)].append(
          Probe(
            spot: camera.spot(of: camera.cameraFromMesh * nodes[node].position),
            node: Int32(nodeCount),
            weight: (sighting.quality / sightings.slots[slots.lowerBound].quality).squareRoot(),
            bandOffset: Int8(octaves.clamped(to: -4...4).rounded())))
      }
      nodeCount += 1
    }
    (thumbnails, self.probes, self.nodeCount) = (visibility.thumbnails, probes, nodeCount)
  }

  private func improved(_ warps: [Warp], stage: Int) -> [Warp] {
    let readings = Parallel.map(warps.count) { view -> [Reading] in
      let (bands, warp) = (thumbnails[view].bands, warps[view])
      let usual = bands.count - 1 - stage
      return probes[view].map { probe in
        let band = (usual + Int(probe.bandOffset)).clamped(to: 0...bands.count - 1)
        guard let (value, slope) = bands[band].sample(at: probe.spot + warp.shift(at: probe.spot))
        else { return Reading() }
        return Reading(
          slope: slope * bands[band].scale / bands[usual].scale, value: value, weight: probe.weight)
      }
    }
    var totals = [(value: Float, weight: Float)](repeating: (0, 0), count: nodeCount)
    for view in warps.indices {
      for (probe, reading) in zip(probes[view], readings[view]) {
        totals[Int(probe.node)].value += reading.value * reading.weight
        totals[Int(probe.node)].weight += reading.weight
      }
    }
    return Parallel.map(warps.count) { view in
      let bands = thumbnails[view].bands
      var fit = WarpFit(warps[view], scale: bands[bands.count - 1 - stage].scale)
      for (probe, reading) in zip(probes[view], readings[view]) where reading.weight > 0 {
        let total = totals[Int(probe.node)]
        let error = total.value / total.weight - reading.value
        let others = 1 - reading.weight / total.weight
        let weight =
          reading.weight * others / (error * error + Self.outlierLevel * Self.outlierLevel)
        fit.add(at: probe.spot, slope: reading.slope, error: error, weight: weight)
      }
      return fit.solved()
    }
  }
}

/// One least-squares step for a warp, in pixels of a band. Each grid point takes the evidence
/// around it and is tied to its neighbours, which carry it where the photograph is plain.
private struct WarpFit {
  private static let stiffness: Float = 12
  /// A faint pull towards no shift at all.
  private static let anchoring: Float = 0.3

  private var warp: Warp
  private let scale: Vector2
  /// For each grid point, the sums of the slopes' xx, xy and yy.
  private var curvatures: [Vector3]
  private var pulls: [Vector2]

  init(_ warp: Warp, scale: Vector2) {
    (self.warp, self.scale) = (warp, scale)
    curvatures = Array(repeating: .zero, count: warp.shifts.count)
    pulls = Array(repeating: .zero, count: warp.shifts.count)
  }

  @inline(__always)
  mutating func add(at spot: Vector2, slope: Vector2, error: Float, weight: Float) {
    let curvature = Vector3(slope.x * slope.x, slope.x * slope.y, slope.y * slope.y) * weight
    let pull = slope * (error * weight)
    let (first, shares) = warp.cell(at: spot)
    for corner in 0..<4 {
      let index = first + corner % 2 + corner / 2 * warp.side
      curvatures[index] += curvature * shares[corner]
      pulls[index] += pull * shares[corner]
    }
  }

  mutating func solved() -> Warp {
    let start = warp.shifts.map { $0 * scale }
    var shifts = start
    let side = warp.side
    for _ in 0..<30 {
      for index in shifts.indices {
        var (around, ties) = (Vector2.zero, Self.anchoring)
        func tie(to other: Int) {
          around += shifts[other] * Self.stiffness
          ties += Self.stiffness
        }
        if index % side > 0 { tie(to: index - 1) }
        if index % side < side - 1 { tie(to: index + 1) }
        if index >= side { tie(to: index - side) }
        if index + side < shifts.count { tie(to: index + side) }
        let force: Vector2 = pulls[index] + around - start[index] * ties
        let (xx, xy, yy) = (
          curvatures[index].x + ties, curvatures[index].y, curvatures[index].z + ties
        )
        let step =
          Vector2(yy * force.x - xy * force.y, xx * force.y - xy * force.x) / (xx * yy - xy * xy)
        // The slopes hold for about a pixel.
        shifts[index] =
          start[index] + Vector2(step.x.clamped(to: -1...1), step.y.clamped(to: -1...1))
      }
    }
    warp.shifts = shifts.map { $0 / scale }
    return warp
  }
}
