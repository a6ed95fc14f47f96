import ScanloomCore

/// What frames have said about all the space in their view, on a coarse lattice: where they found a
/// surface, and where they looked straight through. Use it from one thread at a time.
package final class FreeSpace {
  /// The votes on one lattice point.
  package struct Evidence: Sendable, BitwiseCopyable {
    /// The weighted sum of the distances to the surface along the rays, as shares of `bandMeters`.
    package internal(set) var distanceSum: Float = 0
    package internal(set) var weight: Float = 0
    /// The weight of the frames that found a surface here, less that of those that saw through.
    package internal(set) var balance: Float = 0
    /// The order of the last frame that found a surface here.
    package internal(set) var lastHitFrame: Int32 = -1
    /// Frames that found a surface here, that saw through, and that clearly did so since the last hit.
    package internal(set) var (hits, misses, recentMisses): (UInt8, UInt8, UInt8) = (0, 0, 0)
    /// Frames that had a clear view of it from nearby, and got no reading or a doubtful one beyond.
    package internal(set) var blanks: UInt8 = 0
    /// How often a surface was found here again after frames had clearly seen through.
    package internal(set) var returns: UInt8 = 0
    /// Whether what was here has left and been forgotten, and nothing has been found here since.
    var isVacated = false
  }

  private static let finestCellMeters: Float = 0.08
  private static let coarsestCellMeters: Float = 0.6
  private static let copies = 3
  /// Nothing is kept of space farther from the camera than this many cells.
  private static let reachCells: Float = 100
  /// Within this range every sensor would have returned an ordinary wall.
  static let sureRangeMeters: Float = 3.5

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

  package subscript(point: GridCell) -> Evidence { lattice[point] }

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
    for (frame, slots) in lattice.addBlocks(
      Parallel.map(views.count) { blocksInView(of: views[$0]) }
    ).enumerated() {
      for slot in slots { framesBySlot[slot, default: []].append(frame) }
    }
    guard !framesBySlot.isEmpty else { return }
    let (work, keys) = (Array(framesBySlot), lattice.blocks.keys)
    let ballot = Ballot(
      views, times: times, cellMeters: cellMeters, maxDepthMeters: limits.maxDepthMeters,
      reachMeters: reachMeters)
    lattice.values.withUnsafeMutableBufferPointer { buffer in
      guard let values = buffer.baseAddress else { return }
      Parallel.forEachRange(work.count, size: 4) { range in
        for (slot, frames) in work[range] {
          ballot.vote(
            on: values + slot * 512, from: GridCell(gridKey: keys[slot]) &* 8, frames: frames)
        }
      }
    }
  }

  private var reachMeters: Float {
    min(limits.maxDepthMeters + bandMeters, Self.reachCells * cellMeters)
  }

  private func blocksInView(of view: SightLines) -> [GridCell] {
    let reach = reachMeters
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
}
