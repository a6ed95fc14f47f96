import ScanloomCore
import ScanloomFusion

/// The formulas of docs/fusion.md, one pixel and one voxel at a time, in double precision.
struct ReferenceVolume {
  struct Voxel {
    var distanceSum = 0.0, weight = 0.0, colorWeight = 0.0
    var colorSum = SIMD3<Double>.zero
  }

  private struct Surfel {
    var depth, weight, scale: Double
    var slope: SIMD2<Double>
  }

  let model: FusionModel
  private(set) var blocks: [GridCell: [Voxel]] = [:]

  init(model: FusionModel, frames: [Frame]) {
    self.model = model
    for frame in frames { integrate(frame) }
  }

  private mutating func integrate(_ frame: Frame) {
    let camera = frame.intrinsics
    var surfels: [Surfel?] = []
    var touched = Set<GridCell>()
    for y in 0..<camera.height {
      for x in 0..<camera.width {
        let surfel = surfel(frame, x, y)
        surfels.append(surfel)
        if let surfel, y % model.searchedRowStep(for: camera) == 0 {
          findBlocks(frame, x, y, surfel, into: &touched)
        }
      }
    }
    for block in touched {
      var voxels = blocks[block] ?? Array(repeating: Voxel(), count: 512)
      for index in 0..<512 {
        let cell: GridCell = block &* 8 &+ GridCell(voxelIndex: index)
        update(&voxels[index], center: (cell.asVector + 0.5) * model.voxelMeters, frame, surfels)
      }
      blocks[block] = voxels
    }
  }

  private func surfel(_ frame: Frame, _ x: Int, _ y: Int) -> Surfel? {
    let camera = frame.intrinsics
    func reading(_ x: Int, _ y: Int) -> Double {
      guard x >= 0, y >= 0, x < camera.width, y < camera.height else { return 0 }
      let depth = frame.depthMeters[x, y]
      return depth > 0.02 && depth < 1000 ? Double(depth) : 0
    }
    let (depth, confidence) = (reading(x, y), frame.confidence?[x, y] ?? .high)
    let edge = depth * Double(FusionModel.edgeRatio(for: camera))
    func slope(_ before: Double, _ after: Double) -> Double? {
      let steps = [depth - before, after - depth].filter { abs($0) < edge }
      return steps.isEmpty ? nil : steps.reduce(0, +) / Double(steps.count)
    }
    guard confidence >= model.limits.minConfidence, depth < Double(model.limits.maxDepthMeters),
      let slopeX = slope(reading(x - 1, y), reading(x + 1, y)),
      let slopeY = slope(reading(x, y - 1), reading(x, y + 1))
    else { return nil }
    let ray = camera.unproject(x: Float(x), y: Float(y), depthMeters: 1).widened
    let alongX: SIMD3<Double> = ray * slopeX + SIMD3(depth / Double(camera.fx), 0, 0)
    let alongY: SIMD3<Double> = ray * slopeY + SIMD3(0, depth / Double(camera.fy), 0)
    let facing = alongX.cross(alongY).normalized.dot(ray)
    let trust = [0.2, 0.4, 1][Int(confidence.rawValue)]
    return Surfel(
      depth: depth, weight: trust * facing / ray.length / max(depth * depth, 1),
      scale: max(facing, 0.5) * min(1, 2.5 / depth), slope: SIMD2(slopeX, slopeY))
  }

  private func findBlocks(
    _ frame: Frame, _ x: Int, _ y: Int, _ surfel: Surfel, into touched: inout Set<GridCell>
  ) {
    let side = model.raysPerPixelSide(for: frame.intrinsics)
    let offsets = (0..<side).map { (Float($0) + 0.5) / Float(side) - 0.5 }
    for down in offsets {
      for across in offsets {
        for step in -model.searchSteps...model.searchSteps {
          let shift = Float(step) * model.searchStepMeters / Float(surfel.scale)
          let point = frame.intrinsics.unproject(
            x: Float(x) + across, y: Float(y) + down, depthMeters: Float(surfel.depth) + shift)
          let place = frame.worldFromCamera * point / model.blockMeters
          touched.insert(
            GridCell(Int32(floor(place.x)), Int32(floor(place.y)), Int32(floor(place.z))))
        }
      }
    }
  }

  private func update(_ voxel: inout Voxel, center: Vector3, _ frame: Frame, _ surfels: [Surfel?]) {
    let camera = frame.intrinsics
    let point = frame.worldFromCamera.inverse * center
    guard point.z >= 0.02 else { return }
    let pixel = camera.project(point)
    let (x, y) = (Int(pixel.x.rounded()), Int(pixel.y.rounded()))
    guard x >= 0, y >= 0, x < camera.width, y < camera.height,
      let surfel = surfels[y * camera.width + x]
    else { return }
    let offset = SIMD2(Double(pixel.x) - Double(x), Double(pixel.y) - Double(y))
    let ahead = surfel.depth + (surfel.slope * offset).sum() - Double(point.z)
    let distance = (ahead * surfel.scale / Double(model.truncationMeters)).clamped(to: -1...1)
    let weight = surfel.weight * min(1, 2 * (distance + 1))
    voxel.distanceSum += weight * distance
    voxel.weight += weight
    guard let color = frame.color?[x, y] else { return }
    let colorWeight = surfel.weight * (1 - abs(distance))
    voxel.colorSum += color.levels.widened * colorWeight
    voxel.colorWeight += colorWeight
  }

  /// Of the voxels that either side observed, the shares that only one did or whose distances
  /// differ by over 1 mm, and whose colours differ by over 3 levels.
  func disagreement(with field: DistanceField) -> (distance: Double, color: Double, observed: Int) {
    var (observed, farOff, offColor) = (0, 0, 0)
    let cells = Set(blocks.keys).union(field.blocks.keys.map { GridCell(gridKey: $0) })
    for cell in cells {
      let (expected, actual) = (blocks[cell], field.blocks[cell.gridKey].map { field.voxels[$0] })
      for index in 0..<512 {
        let voxel = expected?[index] ?? Voxel()
        let weight = actual?.weights[index] ?? 0
        guard voxel.weight > 0 || weight > 0 else { continue }
        observed += 1
        guard let actual, voxel.weight > 0, weight > 0 else {
          farOff += 1
          continue
        }
        let gap = voxel.distanceSum / voxel.weight - Double(actual.distances[index])
        if abs(gap) * Double(model.truncationMeters) > 0.001 { farOff += 1 }
        guard voxel.colorWeight > 0.01 else { continue }
        let shift = voxel.colorSum / voxel.colorWeight - actual.colorLevels(at: index).widened
        if shift.length > 3 { offColor += 1 }
      }
    }
    return (Double(farOff) / Double(observed), Double(offColor) / Double(observed), observed)
  }
}
