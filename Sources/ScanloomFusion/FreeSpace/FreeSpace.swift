import ScanloomCore

/// What frames have said about all the space in their view, on a coarse lattice: where they found a
/// surface, and where they looked straight through. Use it from one thread at a time.
package final class FreeSpace {
  /// The votes on one lattice point.
  struct Evidence: Sendable {
    /// The weighted sum of the distances to the surface along the rays, as shares of `bandMeters`.
    var distanceSum: Float = 0
    var weight: Float = 0
    /// The weight of the frames that found a surface here, less that of those that saw through.
    var balance: Float = 0
    /// The order of the last frame that found a surface here.
    var lastHitFrame: Int32 = -1
    /// Frames that found a surface here, that saw through, and that clearly did so since the last hit.
    var (hits, misses, recentMisses): (UInt8, UInt8, UInt8) = (0, 0, 0)
    /// Frames that had a clear view of it from nearby, and got no reading or a doubtful one beyond.
    var blanks: UInt8 = 0
    /// How often a surface was found here again after frames had clearly seen through.
    var returns: UInt8 = 0
    /// Whether what was here has left and been forgotten, and nothing has been found here since.
    var isVacated = false
  }

  private static let finestCellMeters: Float = 0.08
  private static let coarsestCellMeters: Float = 0.6
  private static let copies = 3
  /// Nothing is kept of space farther from the camera than this many cells.
  private static let reachCells: Float = 100
  /// Within this range every sensor would have returned an ordinary wall.
  fileprivate static let sureRangeMeters: Float = 3.5

  package private(set) var cellMeters: Float
  private let limits: DepthLimits
  private(set) var lattice = SparseLattice(background: Evidence())
  /// The pose of each frame so far.
  private(set) var cameras: [Pose] = []
  private var newestOrder = 0

  /// The lattice has a point for every four voxels, but is never finer than a sensor's errors.
  package init(voxelMeters: Float, limits: DepthLimits) {
    (cellMeters, self.limits) = (max(Self.finestCellMeters, 4 * voxelMeters), limits)
  }

  /// How far from a surface distances are kept.
  var bandMeters: Float { 2 * cellMeters }

  package var byteCount: Int { lattice.values.count * MemoryLayout<Evidence>.stride }

  /// Mends each frame's mixed pixels, and takes its votes. Returns the count of flying pixels.
  /// The frames must be ready for fusion. `orders` are their places in time, if they may come late.
  package func add(_ frames: inout [Frame], orders: [Int]? = nil) -> Int {
    let prepared = Parallel.map(frames.count) { [frames, limits] index in
      var frame = frames[index]
      let flying = frame.mendMixedPixels(limits: limits)
      return (frame, flying, SightLines(frame, limits: limits, blankMeters: Self.sureRangeMeters))
    }
    frames = prepared.map(\.0)
    var times: [Int32] = []
    for order in orders ?? Array(cameras.count..<cameras.count + frames.count) {
      times.append(order < newestOrder ? -1 : Int32(order))
      newestOrder = max(newestOrder, order)
    }
    vote(prepared.map(\.2), times: times)
    cameras += frames.map(\.worldFromCamera)
    return prepared.reduce(0) { $0 + $1.1 }
  }

  /// Thins the lattice out to suit a volume whose voxels have grown.
  package func coarsen(forVoxelMeters voxelMeters: Float) {
    while 2 * cellMeters <= 4 * voxelMeters {
      var coarse = SparseLattice(background: Evidence())
      for (index, point) in lattice.values.enumerated() where lattice.point(at: index) & 1 == .zero
      {
        var halved = point
        halved.distanceSum /= 2
        coarse[lattice.point(at: index) &>> 1] = halved
      }
      (lattice, cellMeters) = (coarse, 2 * cellMeters)
    }
  }

  /// Thins the lattice out until it, and the copies that judging it makes, fit in `maxBytes`.
  package func coarsen(toFit maxBytes: Int) {
    while Self.copies * byteCount > maxBytes, cellMeters < Self.coarsestCellMeters {
      coarsen(forVoxelMeters: cellMeters / 2)
    }
  }

  /// Counts the places of things that left as having always been empty.
  package func forget(_ departures: Departures) {
    for cell in departures.cells {
      var point = lattice[cell]
      (point.distanceSum, point.balance, point.hits) = (point.weight, -abs(point.balance), 0)
      point.isVacated = true
      lattice[cell] = point
    }
  }

  /// A frame whose time is -1 came late, and so says nothing about what has left.
  private func vote(_ views: [SightLines], times: [Int32]) {
    var framesBySlot: [Int: [Int]] = [:]
    for (frame, blocks) in Parallel.map(views.count, { blocksInView(of: views[$0]) }).enumerated() {
      for block in blocks { framesBySlot[lattice.addBlock(block), default: []].append(frame) }
    }
    guard !framesBySlot.isEmpty else { return }
    let (work, keys) = (Array(framesBySlot), lattice.blocks.keys)
    let (cellMeters, maxDepthMeters) = (cellMeters, limits.maxDepthMeters)
    lattice.values.withUnsafeMutableBufferPointer { buffer in
      let values = buffer
      Parallel.forEachRange(work.count, size: 8) { range in
        for (slot, frames) in work[range] {
          let block = UnsafeMutableBufferPointer(rebasing: values[slot * 512..<(slot + 1) * 512])
          for frame in frames {
            Self.vote(
              on: block, from: GridCell(gridKey: keys[slot]) &* 8, view: views[frame],
              frame: times[frame], cellMeters: cellMeters,
              maxDepthMeters: maxDepthMeters)
          }
        }
      }
    }
  }

  private func blocksInView(of view: SightLines) -> [GridCell] {
    let reach = min(limits.maxDepthMeters + bandMeters, Self.reachCells * cellMeters)
    let bounds = view.bounds(reachMeters: reach, slackMeters: bandMeters)
    // A lens that sees nearly sideways would reach much farther than it sees deep.
    let eye = view.cameraFromWorld.inverse.translation
    let low = GridCell(nearest: bounds.min.greater(eye - 2 * reach) / cellMeters) &>> 3
    let high = GridCell(nearest: bounds.max.lesser(eye + 2 * reach) / cellMeters) &>> 3
    var blocks: [GridCell] = []
    for z in low.z...high.z {
      for y in low.y...high.y {
        for x in low.x...high.x {
          let center = (GridCell(x, y, z).asVector * 8 + 3.5) * cellMeters
          if view.mayReach(center: center, radius: 6.1 * cellMeters, slackMeters: bandMeters) {
            blocks.append(GridCell(x, y, z))
          }
        }
      }
    }
    return blocks
  }

  private static func vote(
    on block: UnsafeMutableBufferPointer<Evidence>, from first: GridCell, view: SightLines,
    frame: Int32, cellMeters: Float, maxDepthMeters: Float
  ) {
    let (camera, band) = (view.camera, 2 * cellMeters)
    let (axes, corner) = (
      view.cameraFromWorld.rotation, view.cameraFromWorld * (first.asVector * cellMeters)
    )
    let along = LaneVector(x: .ramp * axes.x.x, y: .ramp * axes.x.y, z: .ramp * axes.x.z)
      .scaled(by: Lanes(repeating: cellMeters))
    let reach = min(maxDepthMeters + band, reachCells * cellMeters)
    let lines = view.lines.pixels
    // Nearer than this, half a cell covers more than one bin.
    let oneBinMeters = cellMeters / 2 * max(camera.fx, camera.fy)
    for row in 0..<64 {
      let point = along.shifted(
        by: corner + (axes.y * Float(row & 7) + axes.z * Float(row >> 3)) * cellMeters)
      let inverse = 1 / point.z
      let x: Lanes = point.x * inverse * camera.fx + (camera.cx + 0.5)
      let y: Lanes = point.y * inverse * camera.fy + (camera.cy + 0.5)
      let isAcross = x.isPositive .& x.isBelow(Float(camera.width))
      let isDown = y.isPositive .& y.isBelow(Float(camera.height))
      let isInView = isAcross .& isDown .& point.z.isPositive .& point.z.isBelow(reach)
      var pending = LaneBits.zero.replacing(
        with: LaneBits(1, 2, 4, 8, 16, 32, 64, 128), where: isInView
      ).wrappedSum()
      guard pending != 0 else { continue }
      let bins =
        (y - 0.5).roundedWords(atMost: Float(camera.height - 1)) &* UInt32(camera.width)
        &+ (x - 0.5).roundedWords(atMost: Float(camera.width - 1))
      while pending != 0 {
        let lane = pending.trailingZeroBitCount & 7
        pending &= pending &- 1
        let (line, z) = (lines[Int(bins[lane])], point.z[lane])
        let window = z > oneBinMeters ? 0 : 2 * z > oneBinMeters ? 1 : 2
        block[8 * row + lane].take(
          line.depthMeters, nearestMeters: line.nearestMeters[window], at: z, frame: frame,
          bandMeters: band, isWithinLimit: line.depthMeters < maxDepthMeters)
      }
    }
  }
}

extension FreeSpace.Evidence {
  /// A surface this near to a point, and this share of its depth more, may be the point's own.
  private static let (marginBands, marginShare): (Float, Float) = (0.4, 0.02)
  /// A reading this many margins farther is another surface, and not the same one mismeasured.
  private static let clearMargins: Float = 2.5

  /// Takes one frame's vote on a point at depth `z`. Only a whole neighbourhood of rays that pass
  /// it makes a miss, so that outlines and thin things are not worn away.
  @inline(__always) fileprivate mutating func take(
    _ depth: Float, nearestMeters: Float, at z: Float, frame: Int32, bandMeters: Float,
    isWithinLimit: Bool
  ) {
    let margin = Self.marginBands * bandMeters + Self.marginShare * z
    guard depth > 0 else {
      let isClear = nearestMeters > z - margin && (depth == 0 || -depth > z + margin)
      if isClear, z < FreeSpace.sureRangeMeters { blanks.countUp() }
      return
    }
    let ahead = (depth - z) / bandMeters
    guard ahead > (isWithinLimit ? -1 : 1) else { return }
    // Near readings overrule far ones.
    let trust = 1 / (max(z, 1) * max(depth, 1))
    let share = trust * min(2 * ahead + 2, 1)
    distanceSum += share * min(ahead, 1)
    weight += share
    if nearestMeters > z + margin {
      balance -= trust
      misses.countUp()
      if frame >= 0, z < FreeSpace.sureRangeMeters, nearestMeters > z + Self.clearMargins * margin {
        recentMisses.countUp()
      }
    } else if min(abs(depth - z), abs(nearestMeters - z)) < margin {
      balance += trust
      hits.countUp()
      guard frame >= 0 else { return }
      if recentMisses > 0 { returns.countUp() }
      (recentMisses, lastHitFrame, isVacated) = (0, frame, false)
    }
  }
}

extension UInt8 {
  @inline(__always) fileprivate mutating func countUp() { self &+= self < .max ? 1 : 0 }
}
