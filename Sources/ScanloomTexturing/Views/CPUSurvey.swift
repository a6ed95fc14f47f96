import ScanloomCore

/// Eight nodes. Unused lanes have no normal, so nothing sees them.
package struct NodeLanes: BitwiseCopyable {
  package fileprivate(set) var position = LaneVector.zero, normal = LaneVector.zero
  package fileprivate(set) var spacingMeters = Lanes.zero

  static func all(of nodes: [Node]) -> [NodeLanes] {
    Parallel.map((nodes.count + 7) / 8, size: 1024) { group in
      var lanes = NodeLanes()
      for lane in 0..<8 {
        let node = nodes[min(8 * group + lane, nodes.count - 1)]
        (lanes.position[lane], lanes.spacingMeters[lane]) = (node.position, node.spacingMeters)
        if 8 * group + lane < nodes.count { lanes.normal[lane] = node.normal }
      }
      return lanes
    }
  }
}

/// Ranks the views of eight nodes at a time. Shaders/sightNodes.comp is its twin.
final class CPUSurvey: NodeSurvey {
  /// Neighbouring nodes, which are skipped together when out of the picture.
  private static let groupsPerChunk = 8
  private static let chunksPerTask = 64
  private static let lanesPerGroup = 2 * Sightings.capacity

  /// How far off a photograph's direction may be.
  private static let poseErrorRadians: Float = 0.012
  /// A photograph fades out over this share of its width and height.
  private static let borderShare: Float = 0.15
  private static let leastCosine: Float = 0.08
  /// A face seen from behind is probably wound the wrong way, or a sheet with one side.
  private static let backWorth: Float = 1e-3

  private let nodes: [NodeLanes]
  private let chunks: [Ball]
  private var ranks: [Lanes]
  private var tally = SightingTally()

  init(_ nodes: [NodeLanes]) {
    self.nodes = nodes
    ranks = Array(inParallel: .zero, count: nodes.count * Self.lanesPerGroup)
    let chunkCount = (nodes.count + Self.groupsPerChunk - 1) / Self.groupsPerChunk
    chunks = Parallel.map(chunkCount, size: 256) { chunk in
      var bounds = Bounds.empty
      for group in Self.groups(of: chunk, among: nodes.count) {
        for lane in 0..<8 { bounds.include(nodes[group].position[lane]) }
      }
      return Ball(around: bounds)
    }
  }

  func add(_ views: [Occlusion]) {
    let (nodes, chunks, frustums) = (nodes, chunks, views.map { Frustum($0.header.camera) })
    let tallies = ranks.withUnsafeMutableBufferPointer { buffer -> [SightingTally] in
      guard let ranks = buffer.baseAddress else { return [] }
      return Parallel.mapRanges(chunks.count, size: Self.chunksPerTask) { range in
        var tally = SightingTally()
        let bars = range.map { Self.bar(of: Self.groups(of: $0, among: nodes.count), ranks: ranks) }
        for (occlusion, frustum) in zip(views, frustums) {
          let view = occlusion.header
          occlusion.maps.withUnsafeBufferPointer { maps in
            guard let maps = maps.baseAddress else { return }
            for (chunk, bar) in zip(range, bars) where frustum.mayHold(chunks[chunk]) {
              let nearest = frustum.depth(of: chunks[chunk]) - chunks[chunk].w
              guard nearest * nearest * nearest * bar < view.worth else { continue }
              for group in Self.groups(of: chunk, among: nodes.count) {
                Self.sight(
                  nodes[group], from: view, maps: maps, ranks: ranks + group * Self.lanesPerGroup,
                  tally: &tally)
              }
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
  }

  func finish() -> (ranks: [Lanes], tally: SightingTally) { (ranks, tally) }

  @inline(__always) private static func groups(of chunk: Int, among count: Int) -> Range<Int> {
    chunk * groupsPerChunk..<min((chunk + 1) * groupsPerChunk, count)
  }

  /// The least quality that would displace a sighting of any of these nodes.
  private static func bar(of groups: Range<Int>, ranks: UnsafePointer<Lanes>) -> Float {
    groups.reduce(Lanes(repeating: .infinity)) {
      $0.lesser(ranks[$1 * lanesPerGroup + Sightings.capacity - 1])
    }.min()
  }

  /// In a quality, distance counts three times: twice for the size of the pixels, and once for the
  /// effect of an error in direction.
  @inline(__always) private static func sight(
    _ nodes: NodeLanes, from view: Occlusion.Header, maps: UnsafePointer<Float>,
    ranks: UnsafeMutablePointer<Lanes>, tally: inout SightingTally
  ) {
    let camera = view.camera
    let local = nodes.position.moved(by: camera.cameraFromMesh)
    let (depth, inverse) = (local.z, 1 / local.z)
    let x: Lanes = local.x * inverse * camera.focal.x + camera.center.x
    let y: Lanes = local.y * inverse * camera.focal.y + camera.center.y
    let border: Lanes = x.lesser(y).lesser(1 - x.greater(y))
    let normal = nodes.normal.transformed(by: camera.cameraFromMesh.rotation)
    let facing: Lanes = (0 - normal.dot(local)) / local.lengthSquared.squareRoot()
    let (cosine, isBehind) = (facing.magnitudes, facing.isBelow(0))
    let worth = Lanes(repeating: view.worth).replacing(
      with: view.worth * backWorth, where: isBehind)
    let nearness: Lanes = inverse * inverse * inverse
    var quality: Lanes = ramp(border * (1 / borderShare), from: 0.002) * cosine * (worth * nearness)
    let worst = ranks[Sightings.capacity - 1]
    let isInRange =
      depth.isAbove(DepthLimits.minDepthMeters) .& depth.isBelow(Camera.maxDepthMeters)
    let isFacing = cosine.isAbove(leastCosine) .& facing.isAbove(view.leastFacing)
    var isSeen = isInRange .& border.isPositive .& isFacing .& (quality .> worst)
    guard isSeen.isAny else { return }

    let (width, height) = (Float(view.width), Float(view.height))
    @inline(__always) func index(back: Float, margin: Float) -> LaneBits {
      let row = (y * height - back).roundedWords(atMost: height - margin)
      return row &* UInt32(truncatingIfNeeded: view.width)
        &+ (x * width - back).roundedWords(atMost: width - margin)
    }
    @inline(__always) func read(_ map: Occlusion.Map, at indices: LaneBits) -> Lanes {
      let start = maps + map.rawValue &* Int(view.width) &* Int(view.height)
      return Lanes(bits: LaneBits(gathering: start, at: indices))
    }
    let farthest = read(.farthestInverse, at: index(back: 1, margin: 2))
    isSeen .&= .!((depth * 0.995 - 0.01) * farthest).isAbove(1)
    guard isSeen.isAny else { return }

    let pixel = index(back: 0.5, margin: 1)
    if view.leastFacing > 0 { isSeen .&= depth .> read(.backgroundMeters, at: pixel) }
    let outlinePixels = read(.outlinePixels, at: pixel)
    let isBeyond = ((depth * 0.97 - 0.03).atLeast(1e-3) * read(.outlineInverse, at: pixel)).isAbove(
      1)
    // A node speaks for the texels around it, so its margin includes them.
    let marginRadians: Lanes = nodes.spacingMeters * inverse * 0.7 + poseErrorRadians
    let clearance: Lanes = outlinePixels / (marginRadians * (camera.focal.x * width))
    isSeen .&= .!(clearance.isBelow(1) .& (isBehind .| isBeyond))
    let measured = read(.measuredMeters, at: pixel)
    let excess: Lanes = (depth - measured) * cosine / (depth * 0.015 + 0.02)
    quality *= ramp(clearance * 0.5, from: 0.05)
    quality *= Lanes.one.replacing(with: ramp(2 - excess, from: 0.02), where: measured.isPositive)
    isSeen .&= quality .> worst
    guard isSeen.isAny else { return }

    let isMeasured = isSeen .& measured.isPositive
    let isConfirmed = isMeasured .& ((measured - depth).magnitudes .< measured * 0.1 + 0.1)
    tally.measured &+= isMeasured.laneBits.nonzeroBitCount
    tally.confirmed &+= isConfirmed.laneBits.nonzeroBitCount
    let room = Lanes(repeating: 255).replacing(with: outlinePixels - 0.49, where: isBeyond)
    let tag = Lanes(bits: room.roundedWords(atMost: 255) &<< 16 | view.number)
    insert(quality.zeroed(unless: isSeen), tag: tag, among: ranks)
  }

  @inline(__always)
  private static func insert(_ quality: Lanes, tag: Lanes, among ranks: UnsafeMutablePointer<Lanes>)
  {
    let tags = ranks + Sightings.capacity
    var (movingQuality, movingTag) = (quality, tag)
    for rank in 0..<Sightings.capacity {
      let (oldQuality, oldTag) = (ranks[rank], tags[rank])
      let isDisplaced = quality .> oldQuality
      ranks[rank] = oldQuality.replacing(with: movingQuality, where: isDisplaced)
      tags[rank] = oldTag.replacing(with: movingTag, where: isDisplaced)
      movingQuality.replace(with: oldQuality, where: isDisplaced)
      movingTag.replace(with: oldTag, where: isDisplaced)
    }
  }

  /// A smooth rise from `floor` at 0 to 1 at 1.
  @inline(__always) private static func ramp(_ value: Lanes, from floor: Float) -> Lanes {
    let t = value.atLeast(0).atMost(1)
    let smooth: Lanes = t * t * (3 - (t + t))
    return smooth * (1 - floor) + floor
  }
}
