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
    var record: LaneBits
    /// Infinite for voxels behind the camera.
    var depthMeters: Lanes
    /// From the nearest pixel's centre, in pixels.
    var offsetX, offsetY: Lanes
  }

  /// What one row of voxels found there.
  private struct Sample: BitwiseCopyable {
    /// From each voxel to the surface, along the camera's axis.
    var aheadMeters: Lanes
    var weightAndScale: Lanes
    var color: LaneBits
  }

  private static let rowCount = FusionModel.voxelsPerBlock / 8

  private let model: FusionModel
  private let sums = Scratch<Sums>(count: rowCount)
  private let projections = Scratch<Projection>(count: rowCount)
  private let samples = Scratch<Sample>(count: rowCount)

  init(model: FusionModel) { self.model = model }

  /// Adds what one frame sees of the block at `place`.
  func add(_ surfels: UnsafePointer<LaneRecords.Record>, view: FrameView, place: UInt32) {
    // In short passes, so that the processor can overlap many rows.
    project(place: place, view: view)
    if view.hasColor {
      accumulate(surfels, withColor: true)
    } else {
      accumulate(surfels, withColor: false)
    }
  }

  @inline(__always) private func project(place: UInt32, view: FrameView) {
    let (axes, camera) = (view.cameraFromVoxel, view.intrinsics)
    let block = (BlockVisit.coordinates(of: place) &- FrameBatch.originPlace).asVector
    let corner = view.firstVoxelInCamera + axes * (block * Float(FusionModel.blockSide))
    let alongRow = LaneVector(x: .ramp * axes.x.x, y: .ramp * axes.x.y, z: .ramp * axes.x.z)
    let (lastColumn, lastRow) = (Float(camera.width + 1), Float(camera.height + 1))
    let rowStride = SurfelImage.rowStride(width: camera.width)
    var projection = projections.base
    for z in 0..<8 {
      let layer = corner + axes.z * Float(z)
      for y in 0..<8 {
        let point = alongRow.shifted(by: layer + axes.y * Float(y))
        let inverseDepth = 1 / point.z
        let column: Lanes = point.x * camera.fx * inverseDepth + (camera.cx + 1)
        let row: Lanes = point.y * camera.fy * inverseDepth + (camera.cy + 1)
        let nearestColumn = column.atLeast(0).atMost(lastColumn).nearestIntegers
        let nearestRow = row.atLeast(0).atMost(lastRow).nearestIntegers
        projection.pointee = Projection(
          record: nearestRow &* UInt32(truncatingIfNeeded: rowStride) &+ nearestColumn,
          depthMeters: point.z.replacing(
            with: .infinity, where: point.z.isBelow(DepthLimits.minDepthMeters)),
          offsetX: column - column.nearest, offsetY: row - row.nearest)
        projection += 1
      }
    }
  }

  @inline(__always)
  private func accumulate(_ records: UnsafePointer<LaneRecords.Record>, withColor: Bool) {
    let perMeter = 1 / model.truncationMeters
    let (projections, sums) = (projections.base, sums.base)
    let samples = samples.base
    for row in 0..<Self.rowCount {
      let indices = UnsafeRawPointer(projections + row).assumingMemoryBound(to: UInt32.self)
      let surfel = LaneRecords(gathering: { records[Int(indices[$0])] })
      let (slopeX, slopeY) = SurfelImage.unpair(surfel.second)
      let rise: Lanes = slopeX * projections[row].offsetX + slopeY * projections[row].offsetY
      samples[row] = Sample(
        aheadMeters: (surfel.first - projections[row].depthMeters) + rise,
        weightAndScale: surfel.third, color: surfel.fourth.bits)
    }
    for row in 0..<Self.rowCount {
      let (pixelWeight, scale) = SurfelImage.unpair(samples[row].weightAndScale)
      let distance = (samples[row].aheadMeters * (scale * perMeter)).atLeast(-1).atMost(1)
      // What lies behind a surface is a guess, so its weight fades over the band's far half.
      let weight = pixelWeight * (distance + distance + 2).atMost(1)
      sums[row].distance += weight * distance
      sums[row].weight += weight
      guard withColor else { continue }
      let colorWeight = pixelWeight * (1 - distance.magnitudes)
      let color = samples[row].color
      sums[row].red += colorWeight * Lanes(integers: color & 255)
      sums[row].green += colorWeight * Lanes(integers: (color &>> 8) & 255)
      sums[row].blue += colorWeight * Lanes(integers: (color &>> 16) & 255)
      sums[row].colorWeight += colorWeight
    }
  }

  /// Moves the sums into `block`, leaving them zero for the next one.
  func merge(into block: VoxelBlock, isNew: Bool) {
    if isNew { memset(block.bytes, 0, VoxelBlock.byteCount) }
    let distances: UnsafeMutablePointer<Lanes> = block.plane(0)
    let weights: UnsafeMutablePointer<Lanes> = block.plane(1)
    let colors: UnsafeMutablePointer<LaneBits> = block.plane(2)
    let colorWeights: UnsafeMutablePointer<Lanes> = block.plane(3)
    for row in 0..<Self.rowCount {
      let sum = sums.base[row]
      let weight = weights[row] + sum.weight
      let mean: Lanes = (distances[row] * weights[row] + sum.distance) / weight
      distances[row].replace(with: mean, where: sum.weight.isPositive)
      weights[row] = weight

      let (oldColor, oldWeight) = (colors[row], colorWeights[row])
      let share = 1 / (oldWeight + sum.colorWeight).atLeast(.leastNormalMagnitude)
      @inline(__always) func channel(_ added: Lanes, shift: UInt32) -> LaneBits {
        let old = Lanes(integers: (oldColor &>> shift) & 1023)
        let total: Lanes = old * oldWeight + added * VoxelBlock.colorScale
        return (total * share).nearestIntegers &<< shift
      }
      colors[row] =
        channel(sum.red, shift: 0) | channel(sum.green, shift: 10) | channel(sum.blue, shift: 20)
      colorWeights[row] = oldWeight + sum.colorWeight
    }
    memset(sums.base, 0, Self.rowCount * MemoryLayout<Sums>.stride)
  }
}
