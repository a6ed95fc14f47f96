import ScanloomCore
import ScanloomTexturing

/// The three texturing kernels, one value at a time.
struct ScalarTexturing: TextureBackend {
  func startSurvey(of nodes: [NodeLanes]) -> any NodeSurvey { Survey(nodes) }
  func startMatching(_ probes: Probes) -> any ProbeMatcher { Matcher(probes) }
  func startCanvas(_ layout: CanvasLayout) -> any Canvas { Pages(layout) }
}

/// The value at a place between pixel centres, and its slopes.
private func bilinear(_ place: SIMD2<Float>, _ pixel: (Int, Int) -> Float) -> Vector3 {
  let (x, y) = (Int(place.x), Int(place.y))
  let (right, down) = (place.x - Float(x), place.y - Float(y))
  let (topStep, bottomStep) = (pixel(x + 1, y) - pixel(x, y), pixel(x + 1, y + 1) - pixel(x, y + 1))
  let (top, bottom) = (pixel(x, y) + topStep * right, pixel(x, y + 1) + bottomStep * right)
  return Vector3(top + (bottom - top) * down, topStep + (bottomStep - topStep) * down, bottom - top)
}

private final class Survey: NodeSurvey {
  private let nodes: [NodeLanes]
  private var best: [[(quality: Float, tag: UInt32)]]
  private var tally = SightingTally()

  init(_ nodes: [NodeLanes]) {
    self.nodes = nodes
    best = Array(repeating: [], count: 8 * nodes.count)
  }

  func add(_ views: [Occlusion]) {
    for view in views { for node in best.indices { sight(node, from: view) } }
  }

  func finish() -> (ranks: [Lanes], tally: SightingTally) {
    var ranks = [Lanes](repeating: .zero, count: 2 * best.count)
    for (node, sightings) in best.enumerated() {
      for (rank, sighting) in sightings.enumerated() {
        ranks[node / 8 * 16 + rank][node % 8] = sighting.quality
        ranks[node / 8 * 16 + 8 + rank][node % 8] = Float(bitPattern: sighting.tag)
      }
    }
    return (ranks, tally)
  }

  private func sight(_ node: Int, from occlusion: Occlusion) {
    let (view, lanes) = (occlusion.header, nodes[node / 8])
    let local = view.camera.cameraFromMesh * lanes.position[node % 8]
    let (spot, depth) = (view.camera.spot(of: local), local.z)
    let border = min(spot.min(), 1 - spot.max())
    let facing = -(view.camera.cameraFromMesh.rotation * lanes.normal[node % 8]).dot(
      local.normalized)
    guard depth > 0.02, depth < 50, border > 0, abs(facing) > 0.08, facing > view.leastFacing else {
      return
    }
    let (width, height) = (Int(view.width), Int(view.height))
    func read(_ map: Occlusion.Map, back: Float = 0) -> Float {
      let x = Int(spot.x * Float(width) - back).clamped(to: 0...width - 1 - Int(2 * back))
      let y = Int(spot.y * Float(height) - back).clamped(to: 0...height - 1 - Int(2 * back))
      return occlusion.maps[(map.rawValue * height + y) * width + x]
    }
    func ramp(_ value: Float, from floor: Float) -> Float {
      let t = value.clamped(to: 0...1)
      return floor + (1 - floor) * t * t * (3 - 2 * t)
    }
    if (depth * 0.995 - 0.01) * read(.farthestInverse, back: 0.5) > 1 { return }
    if view.leastFacing > 0, depth <= read(.backgroundMeters) { return }
    let isBeyond = max(depth * 0.97 - 0.03, 1e-3) * read(.outlineInverse) > 1
    let margin =
      (0.012 + 0.7 * lanes.spacingMeters[node % 8] / depth) * view.camera.focal.x * Float(width)
    let (clearance, measured) = (read(.outlinePixels) / margin, read(.measuredMeters))
    if clearance < 1, facing < 0 || isBeyond { return }
    var quality = view.worth * (facing < 0 ? 1e-3 : 1) * abs(facing) / pow(depth, 3)
    quality *= ramp(border / 0.15, from: 0.002) * ramp(clearance / 2, from: 0.05)
    if measured > 0 {
      quality *= ramp(2 - (depth - measured) * abs(facing) / (0.02 + 0.015 * depth), from: 0.02)
    }
    let rank = best[node].count { $0.quality >= quality }
    guard rank < 8 else { return }
    let room = isBeyond ? (read(.outlinePixels) + 0.01).clamped(to: 0...255) : 255
    best[node].insert((quality, UInt32(room) << 16 | view.number), at: rank)
    best[node] = Array(best[node].prefix(8))
    tally.measured += measured > 0 ? 1 : 0
    tally.confirmed += measured > 0 && abs(measured - depth) < 0.1 + 0.1 * measured ? 1 : 0
  }
}

private final class Matcher: ProbeMatcher {
  private struct Reading {
    var point = Vector3.zero
    var value: Float = 0, weight: Float = 0
    var slope = SIMD2<Float>.zero
  }

  private let probes: Probes

  init(_ probes: Probes) { self.probes = probes }

  func sums(stage: Int, corrections: [Pose], warps: Warps?) -> [Float] {
    var readings = [Reading](repeating: Reading(), count: 8 * probes.groups.count)
    for view in probes.views.indices {
      for probe in numbers(of: view) {
        readings[probe] =
          read(probe, view: view, stage: stage, corrections[view], warps) ?? Reading()
      }
    }
    return probes.views.enumerated().flatMap { number, view in
      var sums = [Float](repeating: 0, count: warps.map { 5 * $0.side * $0.side } ?? 29)
      for probe in numbers(of: number) where readings[probe].weight > 0 {
        let (own, group) = (readings[probe], probes.groups[probe / 8])
        let all = [own] + [group.partner, group.otherPartner].map { readings[Int($0[probe % 8])] }
        let total = all.reduce(0) { $0 + $1.weight }
        let error = all.reduce(0) { $0 + ($1.value - own.value) * $1.weight } / total
        let weight = own.weight * (1 - own.weight / total) / (error * error + 144)
        if let side = warps?.side {
          let (x, y) = (own.slope.x, own.slope.y)
          let place =
            view.camera.spot(of: own.point).clamped(lowerBound: .zero, upperBound: .one)
            * Float(side - 1)
          for point in 0..<side * side {
            let share =
              max(0, 1 - abs(place.x - Float(point % side)))
              * max(0, 1 - abs(place.y - Float(point / side)))
            guard share > 0 else { continue }
            for (index, term) in [x * x, x * y, y * y, x * error, y * error].enumerated() {
              sums[5 * point + index] += term * weight * share
            }
          }
          continue
        }
        let scale = view.bands.scale / Float(1 << (Int(view.bands.count) - 1 - stage))
        let flat: SIMD2<Float> = own.slope * view.camera.focal * scale / own.point.z
        let along = Vector3(flat, -(flat.x * own.point.x + flat.y * own.point.y) / own.point.z)
        let about = own.point.cross(along)
        let terms = [about.x, about.y, about.z, along.x, along.y, along.z, error]
        let products = (0..<6).flatMap { row in terms[row...].map { terms[row] * $0 * weight } }
        sums = zip(sums, products + [1 / own.point.z, 1]).map(+)
      }
      return sums
    }
  }

  private func numbers(of view: Int) -> Range<Int> {
    8 * Int(probes.views[view].firstGroup)..<8 * Int(probes.views[view].endGroup)
  }

  private func read(_ probe: Int, view: Int, stage: Int, _ correction: Pose, _ warps: Warps?)
    -> Reading?
  {
    let (group, bands) = (probes.groups[probe / 8], probes.views[view].bands)
    let point = correction * group.point[probe % 8]
    var spot = probes.views[view].camera.spot(of: point)
    spot += warps?.shift(ofView: view, at: spot) ?? .zero
    let (usual, code) = (Int(bands.count) - 1 - stage, Int(group.bands[probe % 8]))
    let band = (usual + code % 256 - 4).clamped(to: 0...Int(bands.count) - 1)
    let (width, height) = (Int(bands.width) >> band, Int(bands.height) >> band)
    let place = spot * bands.scale / Float(1 << band) - 0.5
    guard band < code / 256, place.min() > 0, place.x < Float(width - 1),
      place.y < Float(height - 1)
    else { return nil }
    let found = bilinear(place) {
      Float(probes.details[view][bands.start(ofBand: band) + $1 * width + $0])
    }
    return Reading(
      point: point, value: found.x, weight: group.weight[probe % 8],
      slope: SIMD2(found.y, found.z) * pow(2, Float(usual - band)))
  }
}

private final class Pages: Canvas {
  private let layout: CanvasLayout
  private var sums: [[Vector3]]

  init(_ layout: CanvasLayout) {
    self.layout = layout
    sums = layout.pageSizes.map { Array(repeating: .zero, count: $0.width * $0.height) }
  }

  func paint(_ runs: [StrokeRun], from photograph: Pyramid, camera: Camera, gain: Vector3) {
    for run in runs {
      let image = photograph.levels[run.level]
      let last = SIMD2(Float(image.width), Float(image.height)) - 1.001
      for stroke in run.strokes {
        let tile = layout.tiles[Int(stroke.tile)]
        let axes = layout.charts[Int(tile.chart)]
        for (x, y) in (0..<64).map({ ($0 % 8, $0 / 8) }) {
          let height = Float(layout.heights[8 * Int(stroke.tile) + y][x]) * tile.origin.w
          let offset: Vector3 = axes.right * Float(x) + axes.down * Float(y) + axes.up * height
          let point = Vector3(tile.origin.x, tile.origin.y, tile.origin.z) + offset
          let spot = camera.spot(of: camera.cameraFromMesh * point) + stroke.shift
          let place = (spot * photograph.scale(ofLevel: run.level) - 0.5).clamped(
            lowerBound: .zero, upperBound: last)
          let share = bilinear(SIMD2(Float(x), Float(y)) / 8) { stroke.cornerShares[$0 + 2 * $1] }.x
          let texel = Int(tile.firstTexel) + y * layout.pageSizes[run.page].width + x
          for channel in 0..<3 {
            let level = bilinear(place) { image[$0, $1].levels[channel] }.x
            sums[run.page][texel][channel] += min(2 * level * gain[channel], 1000) * share
          }
        }
      }
    }
  }

  func finish() -> [[RGBA]] {
    sums.map { page in
      page.map {
        unsafeBitCast((SIMD3<UInt32>($0 + 0.5) &<< SIMD3(0, 10, 20)).wrappedSum(), to: RGBA.self)
      }
    }
  }
}
