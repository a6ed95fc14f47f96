import ScanloomCore
import ScanloomFusion

/// A batch's cameras and images on the device, laid out as Shaders/fusion.glsl reads them.
final class BatchUpload {
  /// `View` in the shaders.
  private struct View: BitwiseCopyable {
    var voxelX, voxelY, voxelZ, firstVoxel, placeX, placeY, placeZ, cameraPlace: Vector3
    var camera: SIMD4<Float>
    var edgeRatio: Float
    var raysPerPixelSide, searchedRowStep, hasConfidence, hasColor: UInt32
  }

  /// `Constants` in the shaders.
  struct Constants: BitwiseCopyable {
    var width, height: Int32
    /// Where a frame's images start, in words: depth, then colour, then confidence.
    var firstFrameWord, wordsPerFrame: UInt32
    var minConfidence: UInt32
    var minDepthMeters, maxDepthMeters, absurdDepthMeters: Float
    var minDistanceScale, narrowBandDepthMeters, fullWeightDepthMeters: Float
    var truncationMeters, searchStepMeters: Float
    var searchSteps: Int32
    var tableBits: UInt32 = 0
    var firstWorkItem: UInt32 = 0
  }

  private static let viewBytes = FrameBatch.maxFrames * MemoryLayout<View>.stride
  private static let surfelBytes = 16

  let pixelCapacity: Int
  let frames: any GPUBuffer
  /// One record for each pixel, written by the kernel that finds blocks.
  let surfels: any GPUBuffer
  /// Free for other transfers between batches.
  let staging: any GPUBuffer
  private var stagedByteCount = 0

  init(_ device: any GPUDevice, pixelCapacity: Int) throws {
    self.pixelCapacity = pixelCapacity
    let byteCount = Self.viewBytes + (9 * pixelCapacity + 3) & ~3 + 4 * FrameBatch.maxFrames
    staging = try device.makeBuffer(byteCount: byteCount, in: .host)
    frames = try device.makeBuffer(byteCount: byteCount, in: .device)
    surfels = try device.makeBuffer(byteCount: Self.surfelBytes * pixelCapacity, in: .device)
  }

  /// Copies a batch to where the device can fetch it, and describes it for the kernels.
  func stage(_ batch: FrameBatch) -> Constants {
    let (model, size) = (batch.model, batch.frames[0].intrinsics)
    let pixelCount = size.width * size.height
    let frameBytes = (9 * pixelCount + 3) & ~3
    staging.write(batch.frames.map { Self.view(of: $0, in: batch) })
    Parallel.forEach(batch.frames.count) { index in
      let (frame, start) = (batch.frames[index], Self.viewBytes + index * frameBytes)
      staging.write(frame.depthMeters.pixels, atByte: start)
      staging.write(frame.color?.pixels ?? [], atByte: start + 4 * pixelCount)
      staging.write(frame.confidence?.pixels ?? [], atByte: start + 8 * pixelCount)
    }
    stagedByteCount = Self.viewBytes + batch.frames.count * frameBytes
    return Constants(
      width: Int32(size.width), height: Int32(size.height),
      firstFrameWord: UInt32(Self.viewBytes / 4), wordsPerFrame: UInt32(frameBytes / 4),
      minConfidence: UInt32(model.limits.minConfidence.rawValue),
      minDepthMeters: DepthLimits.minDepthMeters, maxDepthMeters: model.limits.maxDepthMeters,
      absurdDepthMeters: FusionModel.absurdDepthMeters,
      minDistanceScale: FusionModel.minDistanceScale,
      narrowBandDepthMeters: FusionModel.narrowBandDepthMeters,
      fullWeightDepthMeters: FusionModel.fullWeightDepthMeters,
      truncationMeters: model.truncationMeters, searchStepMeters: model.searchStepMeters,
      searchSteps: Int32(model.searchSteps))
  }

  func send(with commands: any GPUCommands) {
    commands.copy(staging, byteCount: stagedByteCount, to: frames)
  }

  private static func view(of frame: Frame, in batch: FrameBatch) -> View {
    let (view, camera) = (batch.view(of: frame), frame.intrinsics)
    let (voxels, places) = (view.cameraFromVoxel, view.placeFromCamera)
    return View(
      voxelX: voxels.x, voxelY: voxels.y, voxelZ: voxels.z, firstVoxel: view.firstVoxelInCamera,
      placeX: places.x, placeY: places.y, placeZ: places.z, cameraPlace: view.cameraPlace,
      camera: SIMD4(camera.fx, camera.fy, camera.cx, camera.cy),
      edgeRatio: FusionModel.edgeRatio(for: camera),
      raysPerPixelSide: UInt32(batch.model.raysPerPixelSide(for: camera)),
      searchedRowStep: UInt32(batch.model.searchedRowStep(for: camera)),
      hasConfidence: frame.confidence == nil ? 0 : 1, hasColor: view.hasColor ? 1 : 0)
  }
}
