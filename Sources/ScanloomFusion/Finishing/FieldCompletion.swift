import ScanloomCore

/// Gives every voxel a distance: its own where that can be trusted, and otherwise that to a floor,
/// a wall or a ceiling, or that which the coarse lattice has. The surface then has no holes.
struct FieldCompletion {
  private typealias Block = CompletedField.Block

  /// Short of `DistanceField.emptySpaceDistance`, so that every voxel is meshed.
  private static let farDistance: Float = 0.98
  /// A voxel with less than this share of the weight of the frames that saw its place is outvoted.
  private static let leastWeightShare: Float = 0.08
  /// A plane gives the voxels this near to it their distances.
  private static let planeVoxels: Float = 3
  /// A completed block, and its share of the mesh while that is trimmed.
  private static let bytesPerBlock = 10 << 10
  /// Samples along a block's side, between which the coarse lattice is interpolated.
  private static let knots = 3

  let field: DistanceField
  let occupancy: Occupancy
  let regions: [PlaneRegion]
  /// A surface with less weight than this was not properly measured.
  let leastWeight: Float
  /// Whether to go on around all the free space, and not only near what was measured.
  let isClosed: Bool
  let maxBytes: Int

  private var model: FusionModel { field.model }
  /// It is solid this far behind a region, which cuts off the regions that cross it.
  private var solidMeters: Float { 4 * occupancy.cellMeters }

  func completed() throws -> CompletedField {
    let (blocks, planarSlots) = try neededBlocks()
    let uniform = [Self.farDistance, -Self.farDistance].map { Block(uniform: $0) }
    var unmeshed = uniform[0]
    unmeshed.signs = VoxelSigns()
    let completed = Parallel.map(blocks.count, size: 16) { [unmeshed] slot -> Block in
      let cell = GridCell(gridKey: blocks.keys[slot])
      let (knots, near) = (knots(of: cell), planarSlots.contains(slot) ? regions(near: cell) : [])
      if field.blocks[cell.gridKey] == nil, near.isEmpty {
        if knots.allSatisfy({ prior($0) > 0 }) { return uniform[0] }
        if knots.allSatisfy({ prior($0) < 0 }) { return uniform[1] }
      }
      guard isClosed || !knots.allSatisfy(\.isGlimpsed) else { return unmeshed }
      return block(at: cell, knots: knots, regions: near)
    }
    return CompletedField(blocks: blocks, contents: completed, voxelMeters: model.voxelMeters)
  }

  /// Those with measurements or planes, and one ring more, in which the surface can close.
  private func neededBlocks() throws -> (blocks: KeyIndex, planarSlots: Set<Int>) {
    var (blocks, planarSlots) = (field.blocks, Set<Int>())
    func forEachBlock(around point: Vector3, reach: Float, _ body: (Int) -> Void) {
      let low = ((point - reach) / model.blockMeters).voxelAndOffset.voxel
      let high = ((point + reach) / model.blockMeters).voxelAndOffset.voxel
      for z in low.z...high.z {
        for y in low.y...high.y {
          for x in low.x...high.x { body(blocks.insert(GridCell(x, y, z).gridKey)) }
        }
      }
    }
    let reach = max(occupancy.cellMeters * 0.75, Self.planeVoxels * model.voxelMeters)
    for region in regions where region.role != .furniture {
      for square in region.shares.pixels.indices where region.shares.pixels[square] > 0.25 {
        forEachBlock(around: region.point(ofSquare: square), reach: reach) {
          planarSlots.insert($0)
        }
      }
    }
    try checkMemory(forBlocks: planarSlots.count)
    guard isClosed else { return (blocks, planarSlots) }
    let lattice = occupancy.lattice
    for (index, sample) in lattice.values.enumerated() where prior(sample) > 0 {
      let point = lattice.point(at: index)
      if GridCell.faceSteps.contains(where: { prior(lattice[point &+ $0]) <= 0 }) {
        forEachBlock(around: point.asVector * occupancy.cellMeters, reach: occupancy.cellMeters) {
          _ in
        }
      }
    }
    try checkMemory(forBlocks: blocks.count)
    let ring = GridCell.steps(within: 1)
    for key in blocks.keys {
      for step in ring { blocks.insert((GridCell(gridKey: key) &+ step).gridKey) }
    }
    return (blocks, planarSlots)
  }

  private func checkMemory(forBlocks count: Int) throws {
    guard count > maxBytes / Self.bytesPerBlock else { return }
    let setting = Setting(.voxelSize)
    throw ScanloomError(
      .outOfMemory,
      "the filled surface does not fit in memory at a voxel size of \(model.voxelMeters) m",
      remedy: "raise \(setting)", settings: [setting])
  }

  private func regions(near block: GridCell) -> [Int] {
    let center = (block.asVector + 0.5) * model.blockMeters
    return regions.indices.filter {
      let local = regions[$0].plane.planeFromWorld * center
      return regions[$0].role != .furniture && abs(local.z) < solidMeters + model.blockMeters
        && regions[$0].mayReach(local, withinMeters: model.blockMeters)
    }
  }

  private func knots(of block: GridCell) -> [Occupancy.Sample] {
    let (count, cellsPerKnot) = (Int32(Self.knots), 4 * model.voxelMeters / occupancy.cellMeters)
    return (0..<count * count * count).map {
      let knot = block &* 2 &+ GridCell($0 % count, $0 / count % count, $0 / (count * count))
      return occupancy.sample(atCells: knot.asVector * cellsPerKnot)
    }
  }

  /// The distance far from any surface.
  func background(at position: Vector3) -> Float {
    prior(occupancy.sample(at: position)) > 0 ? Self.farDistance : -Self.farDistance
  }

  /// The coarse lattice's distance, as a share of the truncation.
  @inline(__always) private func prior(_ sample: Occupancy.Sample) -> Float {
    min(sample.distance * occupancy.bandMeters / model.truncationMeters, enclosure(sample))
  }

  /// A closed surface passes where the glimpses begin.
  @inline(__always) private func enclosure(_ sample: Occupancy.Sample) -> Float {
    isClosed ? 2 - 4 * sample.glimpse : .infinity
  }

  private func block(at cell: GridCell, knots: [Occupancy.Sample], regions near: [Int]) -> Block {
    var block = Block(uniform: 0)
    block.original = field.blocks[cell.gridKey].map { field.voxels[$0] }
    let (ramp, band) = (Lanes.opaqueRamp(), Self.planeVoxels * model.voxelMeters)
    let first = (cell.asVector * 8 + 0.5) * model.voxelMeters
    // A voxel's share of the knots before and after the middle one.
    let before = ((3.5 - ramp) / 4).atLeast(0)
    let after = ((ramp - 3.5) / 4).atLeast(0)
    let planes = near.map { regions[$0].plane.planeFromWorld }.map {
      (normal: $0.rotation.transposed.z * model.voxelMeters, height: ($0 * first).z)
    }
    let original = block.original
    block.distances.withUnsafeMutableBufferPointer { distances in
      block.sources.withUnsafeMutableBytes { sources in
        guard let distances = distances.baseAddress else { return }
        for row in 0..<64 {
          let line = Self.line(through: knots, y: row & 7, z: row >> 3)
          @inline(__always) func field(_ lane: Int) -> Lanes {
            let rise: Lanes =
              before * (line.0[lane] - line.1[lane]) + after * (line.2[lane] - line.1[lane])
            return rise + line.1[lane]
          }
          let (emptiness, weight, glimpse) = (field(1), field(2), field(3))
          let enclosure = isClosed ? 2 - glimpse * 4 : Lanes(repeating: .infinity)
          let isGhost = emptiness.isPositive
          var distance = (field(0) * (occupancy.bandMeters / model.truncationMeters)).lesser(
            enclosure)
          distance.replace(with: distance.greater(emptiness), where: isGhost)
          var isMeasured = LaneMask(repeating: false)
          if let original {
            let (own, ownWeight) = (
              original.distances[eight: 8 &* row], original.weights[eight: 8 &* row]
            )
            let fade = (own + own + 2).atLeast(0).atMost(1)
            let isUpheld = (ownWeight .> weight * Self.leastWeightShare * fade) .& .!isGhost
            distance.replace(with: own, where: isUpheld)
            let isProper = .!weight.isBelow(leastWeight) .| (weight .== Lanes.zero)
            let isInBand = own.isBelow(DistanceField.emptySpaceDistance)
            isMeasured = (isUpheld .& isInBand .& .!glimpse.isAbove(0.5) .& isProper)
          }
          var kinds = LaneBits(repeating: UInt32(Block.guessed))
            .replacing(with: LaneBits(repeating: UInt32(Block.measured)), where: isMeasured)
          var isNearPlane = LaneMask(repeating: false)
          for (normal, height) in planes {
            let start: Float = height + normal.y * Float(row & 7) + normal.z * Float(row >> 3)
            isNearPlane .|= (ramp * normal.x + start).magnitudes.isBelow(band * 1.001)
          }
          var isOpen = isNearPlane .& .!isMeasured .& .!isGhost
          // Most blocks are near one plane alone, which nothing cuts off.
          if isOpen.isAny, near.count == 1, !isClosed {
            let start = first + GridCell(voxelIndex: 8 &* row).asVector * model.voxelMeters
            let points = LaneVector(Vector3(model.voxelMeters, 0, 0), times: ramp).shifted(
              by: start)
            let (heights, isOn) = regions[near[0]].heights(of: points, withinMeters: band)
            distance.replace(with: heights / model.truncationMeters, where: isOpen .& isOn)
            kinds.replace(with: LaneBits(repeating: UInt32(Block.planar)), where: isOpen .& isOn)
            isOpen = LaneMask(repeating: false)
          }
          sources.storeBytes(
            of: SIMD8<UInt8>(truncatingIfNeeded: kinds), toByteOffset: 8 &* row,
            as: SIMD8<UInt8>.self)
          distances[eight: 8 &* row] = distance
          isOpen.forEachLane { x in
            let point = first + GridCell(voxelIndex: 8 &* row &+ x).asVector * model.voxelMeters
            guard let height = planeHeight(at: point, among: near) else { return }
            (distances[8 &* row &+ x], sources[8 &* row &+ x]) = (
              height / model.truncationMeters, Block.planar
            )
          }
          distances[eight: 8 &* row] = distances[eight: 8 &* row].lesser(enclosure)
            .atLeast(-Self.farDistance).atMost(Self.farDistance)
        }
      }
    }
    block.signs = VoxelSigns(everywhere: block.distances)
    return block
  }

  /// A voxel's weight fades behind a surface, and so does what is asked of it.
  @inline(__always) static func isUpheld(
    _ block: VoxelBlock, at index: Int, against sample: Occupancy.Sample
  ) -> Bool {
    let fade = (2 * block.distances[index] + 2).clamped(to: 0...1)
    return block.weights[index] > leastWeightShare * sample.weight * fade
  }

  /// The knots' values along one row of voxels.
  @inline(__always) private static func line(through knots: [Occupancy.Sample], y: Int, z: Int)
    -> (SIMD4<Float>, SIMD4<Float>, SIMD4<Float>)
  {
    let (down, deep) = ((Float(y & 3) + 0.5) / 4, (Float(z & 3) + 0.5) / 4)
    @inline(__always) func value(_ x: Int) -> SIMD4<Float> {
      let first = x + 3 * (y >> 2) + 9 * (z >> 2)
      let near: SIMD4<Float> = knots[first].lanes * (1 - down) + knots[first + 3].lanes * down
      let far: SIMD4<Float> = knots[first + 9].lanes * (1 - down) + knots[first + 12].lanes * down
      return near * (1 - deep) + far * deep
    }
    return (value(0), value(1), value(2))
  }

  /// The least height over the regions around a point, if it is near one. Of two that face the same
  /// way, the larger counts.
  @inline(__always) private func planeHeight(at point: Vector3, among near: [Int]) -> Float? {
    let band = Self.planeVoxels * model.voxelMeters
    var own: (height: Float, normal: Vector3)?
    for number in near {
      let local = regions[number].plane.planeFromWorld * point
      guard abs(local.z) < band, local.z < own?.height ?? .infinity,
        own?.normal.dot(regions[number].plane.normal) ?? 0 < 0.9,
        regions[number].share(at: local) > 0.5
      else { continue }
      own = (regions[number].height(at: local), regions[number].plane.normal)
    }
    guard let own else { return nil }
    // A closed surface has no use for what lies hidden under furniture.
    let inFront = point + own.normal * (2 * occupancy.cellMeters - own.height)
    if isClosed, !occupancy.sample(at: inFront).isFree { return nil }
    func isWithin(_ heights: Range<Float>, of number: Int) -> Bool {
      let local = regions[number].plane.planeFromWorld * point
      return heights.contains(local.z) && regions[number].share(at: local) > 0.1
    }
    let isCutOff = near.contains { number in
      let normal = regions[number].plane.normal
      // Behind one face of a wall lies the room before its other face.
      return abs(normal.dot(own.normal)) < 0.5 && isWithin(-solidMeters..<0, of: number)
        && !near.contains {
          regions[$0].plane.normal.dot(normal) < -0.9 && isWithin(0..<solidMeters, of: $0)
        }
    }
    return isCutOff ? min(own.height, -model.voxelMeters / 2) : own.height
  }
}
