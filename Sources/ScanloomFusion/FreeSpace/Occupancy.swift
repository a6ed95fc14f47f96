import ScanloomCore

/// The verdict of all the votes: which space is empty, which surfaces cannot be there, and which
/// were only glimpsed.
package struct Occupancy: Sendable {
  /// The verdict at one place. Between lattice points it is interpolated.
  struct Sample: Sendable, BitwiseCopyable {
    static let outskirts: Float = 0.1

    var lanes: SIMD4<Float>

    /// To the nearest surface, as a share of the band. Space that nothing saw counts as solid.
    var distance: Float {
      get { lanes.x }
      set { lanes.x = newValue }
    }
    /// 1 where frames mostly saw through, and -1 where they mostly found a surface.
    var emptiness: Float { lanes.y }
    /// The weight of all the frames that saw it.
    var weight: Float { lanes.z }
    /// 1 in space that was only glimpsed, `outskirts` in other free space outside the rooms that
    /// were visited, and otherwise 0.
    var glimpse: Float {
      get { lanes.w }
      set { lanes.w = newValue }
    }

    var isGhost: Bool { emptiness > 0 }
    var isGlimpsed: Bool { glimpse > 0.5 }
    var isFree: Bool { distance > 0 }
    var isSolid: Bool { distance <= 0 && weight > 0 }
  }

  /// One frame that sees through a surface may just be wrong.
  private static let leastMisses: UInt8 = 2
  /// The share of stray places from which a recording is doubtful.
  private static let doubtfulShare: Float = 0.04

  let cellMeters: Float
  let cameras: [Pose]
  /// Whether the frames often contradict one another, as those of a sensor that invents depth do.
  /// A surface then needs more frames to be believed.
  let isDoubtful: Bool
  var lattice: SparseLattice<Sample>
  let evidence: SparseLattice<FreeSpace.Evidence>

  var bandMeters: Float { 2 * cellMeters }

  package init(_ space: FreeSpace) {
    (cellMeters, cameras, evidence) = (space.cellMeters, space.cameras, space.lattice)
    isDoubtful = Self.strayShare(in: space.lattice) > Self.doubtfulShare
    let unseen = Sample(lanes: SIMD4(-1, 0, 0, 0))
    lattice = SparseLattice(like: space.lattice, background: unseen) { point in
      guard point.weight > 0 else { return unseen }
      let isEmpty = point.balance < 0 && point.misses >= Self.leastMisses
      let emptiness: Float = isEmpty ? 1 : point.hits > 0 ? -1 : 0
      return Sample(lanes: SIMD4(point.distanceSum / point.weight, emptiness, point.weight, 0))
    }
    markGlimpses()
  }

  /// Of the places where some frame found a surface, the share with open space all around.
  private static func strayShare(in votes: SparseLattice<FreeSpace.Evidence>) -> Float {
    let found = Parallel.filter(votes.values.count) { votes.values[$0].hits > 0 }.thinned(to: 4096)
    let around = GridCell.steps(within: 1)
    let strays = found.count { index in
      around.allSatisfy { votes[votes.point(at: index) &+ $0].balance < 0 }
    }
    return Float(strays) / Float(max(found.count, 1))
  }

  func sample(at position: Vector3) -> Sample { sample(atCells: position / cellMeters) }

  @inline(__always) func sample(atCells place: Vector3) -> Sample {
    let (cell, offset) = place.voxelAndOffset
    // Most cubes lie within one block, which is then looked up once.
    if cell.x & 7 < 7, cell.y & 7 < 7, cell.z & 7 < 7 {
      guard let first = lattice.index(of: cell) else { return lattice.background }
      @inline(__always) func along(_ step: Int) -> SIMD4<Float> {
        let near = lattice.values[first &+ step].lanes
        return near * (1 - offset.x) + lattice.values[first &+ step &+ 1].lanes * offset.x
      }
      let near: SIMD4<Float> = along(0) * (1 - offset.y) + along(8) * offset.y
      let far: SIMD4<Float> = along(64) * (1 - offset.y) + along(72) * offset.y
      return Sample(lanes: near * (1 - offset.z) + far * offset.z)
    }
    var sum = SIMD4<Float>.zero
    for corner in 0..<8 {
      @inline(__always) func share(_ axis: Int) -> Float {
        corner >> axis & 1 == 1 ? offset[axis] : 1 - offset[axis]
      }
      let weight = share(0) * share(1) * share(2)
      if weight > 0 { sum += lattice[cell &+ GridCell(cubeCorner: corner)].lanes * weight }
    }
    return Sample(lanes: sum)
  }

  /// The cloud without its ghosts and glimpses, which are counted in `cleanup`.
  package func cleaning(_ cloud: PointCloud, counting cleanup: inout Cleanup) -> PointCloud {
    let parts = Parallel.mapRanges(cloud.count, size: 1 << 14) { range in
      var (kept, ghosts) = ([Int](), 0)
      for index in range {
        let sample = sample(at: cloud.positions[index])
        if sample.isGhost { ghosts += 1 } else if !sample.isGlimpsed { kept.append(index) }
      }
      return (kept: kept, ghosts: ghosts)
    }
    let kept = parts.flatMap(\.kept)
    cleanup.ghostPoints = parts.reduce(0) { $0 + $1.ghosts }
    cleanup.glimpsedPoints = cloud.count - kept.count - cleanup.ghostPoints
    return kept.count == cloud.count ? cloud : cloud.selecting(kept)
  }
}
