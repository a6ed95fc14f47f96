import ScanloomCore

/// Sums what several frames say about one block, in memory that stays in the first-level cache,
/// and then merges the sums into the block's stored means.
struct BlockAccumulator {
  /// The weighted sums of one row of eight voxels.
  private struct Sums: BitwiseCopyable {
    var distance, weight, red, green, blue, colorWeight: Lanes
  }

  /// Where one row of voxels falls in a frame.
  private struct Projection: BitwiseCopyable {
    /// Infinite for voxels behind the camera.
    var depthMeters: Lanes
    /// From the nearest pixel's centre, in pixels.
    var offsetX, offsetY: Lanes
  }

  /// What one row of voxels found there.
  private struct Sample: BitwiseCopyable {
    /// As a share of the truncation, not yet clamped.
    var distance: Lanes
    var weight: Lanes
    var color: LaneBits
  }

  private static let rowCount = FusionModel.voxelsPerBlock / 8

  private let model: FusionModel
  private let sums = Scratch<Sums>(count: rowCount)
  private let projections = Scratch<Projection>(count: rowCount)
  /// For each voxel, the byte offset of its pixel's record, and then a copy of that record.
  private let recordOffsets = Scratch<LaneBits>(count: rowCount)
  private let staged = Scratch<LaneRecords.Record>(count: FusionModel.voxelsPerBlock)
  private let samples = Scratch<Sample>(count: rowCount)

  init(model: FusionModel) { self.model = model }

  /// Adds what one frame sees of the block at `place`.
  func add(_ surfels: UnsafePointer<LaneRecords.Record>, view: FrameView, place: UInt32) {
    // In short passes, so that the processor can overlap many rows and many cache misses.
    project(place: place, view: view)
    gather(surfels)
    measureDistances()
    accumulate(withColor: view.hasColor)
  }

  @inline(never) private func project(place: UInt32, view: FrameView) {
    let camera = view.intrinsics
    // Takes camera axes to pixels times depth, counted from the image's border.
    let lens = Matrix3(
      columns: Vector3(camera.fx, 0, 0), Vector3(0, camera.fy, 0),
      Vector3(camera.cx + 1, camera.cy + 1, 1))
    let axes = lens * view.cameraFromVoxel
    let block = (BlockVisit.coordinates(of: place) &- FrameBatch.originPlace).asVector
    let corner = lens * view.firstVoxelInCamera + axes * (block * Float(FusionModel.blockSide))
    let firstRow = LaneVector(x: .ramp * axes.x.x, y: .ramp * axes.x.y, z: .ramp * axes.x.z)
    let (lastColumn, lastRow) = (Float(camera.width + 1), Float(camera.height + 1))
    let rowStride = UInt32(truncatingIfNeeded: SurfelImage.rowStride(width: camera.width))
    let (projections, recordOffsets) = (projections.base, recordOffsets.base)
    @inline(__always) func projectRows(clamping: Bool) {
      for z in 0..<8 {
        var point = firstRow.shifted(by: corner + axes.z * Float(z))
        for row in 8 &* z..<8 &* z &+ 8 {
          let inverseDepth = 1 / point.z
          let isBehind = point.z.isBelow(DepthLimits.minDepthMeters)
          projections[row] = Projection(
            depthMeters: clamping ? point.z.replacing(with: .infinity, where: isBehind) : point.z,
            offsetX: point.x * inverseDepth, offsetY: point.y * inverseDepth)
          point = point.shifted(by: axes.y)
        }
      }
      for row in 0..<Self.rowCount {
        var (x, y) = (projections[row].offsetX, projections[row].offsetY)
        if clamping { (x, y) = (x.atLeast(0).atMost(lastColumn), y.atLeast(0).atMost(lastRow)) }
        recordOffsets[row] = (y.nearestIntegers &* rowStride &+ x.nearestIntegers) &<< 4
        (projections[row].offsetX, projections[row].offsetY) = (x - x.nearest, y - y.nearest)
      }
    }
    // Most blocks lie wholly in view, and need no clamping.
    let corners = LaneVector(
      x: Lanes(0, 7, 0, 7, 0, 7, 0, 7), y: Lanes(0, 0, 7, 7, 0, 0, 7, 7),
      z: Lanes(0, 0, 0, 0, 7, 7, 7, 7)
    ).transformed(by: axes).shifted(by: corner)
    // A margin of a pixel, on top of the border, absorbs the rounding.
    let isAcross = (corners.x .> corners.z) .& (corners.x .< corners.z * (lastColumn - 1))
    let isDown = (corners.y .> corners.z) .& (corners.y .< corners.z * (lastRow - 1))
    if all(isAcross .& isDown .& (corners.z - 0.1).isPositive) {
      projectRows(clamping: false)
    } else {
      projectRows(clamping: true)
    }
  }

  @inline(never) private func gather(_ surfels: UnsafePointer<LaneRecords.Record>) {
    let offsets = UnsafeRawPointer(recordOffsets.base).assumingMemoryBound(to: UInt32.self)
    let staged = staged.base
    for row in 0..<Self.rowCount {
      for lane in 0..<8 {
        staged[8 &* row &+ LaneRecords.stagedPlace(ofLane: lane)] = UnsafeRawPointer(surfels)
          .load(fromByteOffset: Int(offsets[8 &* row &+ lane]), as: LaneRecords.Record.self)
      }
    }
  }

  /// Turns each row of `staged` into its `Sample`.
  @inline(never) private func measureDistances() {
    let perMeter = 1 / model.truncationMeters
    let (projections, staged, samples) = (projections.base, staged.base, samples.base)
    for row in 0..<Self.rowCount {
      let surfel = LaneRecords(staged: staged + 8 &* row)
      let (slopeX, slopeY) = SurfelImage.unpair(surfel.second)
      let (weight, scale) = SurfelImage.unpair(surfel.third)
      let rise: Lanes = slopeX * projections[row].offsetX + slopeY * projections[row].offsetY
      let aheadMeters: Lanes = (surfel.first - projections[row].depthMeters) + rise
      samples[row] = Sample(
        distance: aheadMeters * (scale * perMeter), weight: weight, color: surfel.fourth.bits)
    }
  }

  @inline(never) private func accumulate(withColor: Bool) {
    let (samples, sums) = (samples.base, sums.base)
    for row in 0..<Self.rowCount {
      let distance = samples[row].distance.atLeast(-1).atMost(1)
      // What lies behind a surface is a guess, so its weight fades over the band's far half.
      let weight = samples[row].weight * (distance + distance + 2).atMost(1)
      sums[row].distance += weight * distance
      sums[row].weight += weight
      guard withColor else { continue }
      let colorWeight = samples[row].weight * (1 - distance.magnitudes)
      let color = samples[row].color
      sums[row].red += colorWeight * Lanes(integers: color & 255)
      sums[row].green += colorWeight * Lanes(integers: (color &>> 8) & 255)
      sums[row].blue += colorWeight * Lanes(integers: (color &>> 16) & 255)
      sums[row].colorWeight += colorWeight
    }
  }

  /// Moves the sums into `block`, leaving them zero for the next one.
  func merge(into block: VoxelBlock, isNew: Bool) {
    if isNew { block.clear() }
    let (distances, weights, planes) = (block.distances, block.weights, block.colorPlanes)
    for row in 0..<Self.rowCount {
      let (sum, first) = (sums.base[row], 8 &* row)
      let weight = weights[eight: first] + sum.weight
      let mean: Lanes = (distances[eight: first] * weights[eight: first] + sum.distance) / weight
      distances[eight: first].replace(with: mean, where: sum.weight.isPositive)
      weights[eight: first] = weight

      guard let planes, sum.colorWeight.isPositive.isAny else { continue }
      let colors = UnsafeMutableRawPointer(planes.means + first).assumingMemoryBound(
        to: LaneBits.self)
      let (oldColor, oldWeight) = (colors.pointee, planes.weights[eight: first])
      let share = 1 / (oldWeight + sum.colorWeight).atLeast(.leastNormalMagnitude)
      @inline(__always) func channel(_ added: Lanes, shift: UInt32) -> LaneBits {
        let old = Lanes(integers: (oldColor &>> shift) & 1023)
        let total: Lanes = old * oldWeight + added * VoxelBlock.colorScale
        return (total * share).nearestIntegers &<< shift
      }
      colors.pointee =
        channel(sum.red, shift: 0) | channel(sum.green, shift: 10) | channel(sum.blue, shift: 20)
      planes.weights[eight: first] = oldWeight + sum.colorWeight
    }
    memset(sums.base, 0, Self.rowCount * MemoryLayout<Sums>.stride)
  }
}
