import ScanloomCore
import ScanloomImaging

/// Colour conversion, picture filters, depth upsampling and unprojection on a GPU.
///
/// Results agree with the CPU's filters to within rounding. Any thread may call; calls take turns.
public final class GPUImaging: UpsamplingBackend {
  /// The device's name, as its driver gives it.
  public let deviceName: String
  private let device: any GPUDevice
  private let runner: Locked<ImageJobRunner>

  /// Starts a GPU, or throws if there is none or it fails `GPU.check()`.
  public convenience init(_ gpu: GPU) throws { try self.init(on: gpu.startChecked()) }

  package init(on device: any GPUDevice) throws {
    (self.device, deviceName) = (device, device.name)
    runner = Locked(try ImageJobRunner(device))
  }

  /// What `image.photograph(width:height:)` gives.
  public func photograph(
    of image: YCbCrImage, width: Int, height: Int, pool: RasterPool? = nil
  ) throws -> Raster<RGBA> {
    let k = YCbCrFactors(image.encoding)
    let factors = [k.black, k.luma, k.redFromCr, k.greenFromCb, k.greenFromCr, k.blueFromCb]
    return try convert(
      [.init(image.luma, borrowedBy: device), .init(image.chroma, borrowedBy: device)],
      from: [image.luma.width, image.luma.height],
      format: [0] + factors.map { Int($0) }, width: width, height: height, pool: pool)
  }

  /// What `BGRAConversion(width:height:)` gives.
  public func photograph(
    of image: PixelRows<BGRA>, width: Int, height: Int, pool: RasterPool? = nil
  ) throws -> Raster<RGBA> {
    try convert(
      [.init(image, borrowedBy: device)], from: [image.width, image.height], format: [1],
      width: width, height: height,
      pool: pool)
  }

  /// What `filter.apply` gives. The photograph is scaled on the CPU, which shrinks the upload.
  public func apply(
    _ filter: DepthUpsampling, to depth: PixelRows<Float>, pool: RasterPool? = nil
  ) throws -> Raster<Float> {
    try filter.withGuide(for: depth, pool: pool) { guide in
      let job = Self.job(for: filter, depth: depth, guide: guide)
      return try run(job, width: filter.width, height: filter.height, pool: pool)
    }
  }

  /// What `filter.apply` gives.
  public func apply(
    _ filter: Unprojection, to depth: PixelRows<Float>, pool: RasterPool? = nil
  ) throws -> Raster<Vector3> {
    let (rays, width, height) = (try filter.rays(for: depth), depth.width, depth.height)
    let pass = ImageJob.Pass(
      .unprojectDepth, buffers: [0, 1], threadCount: width * height,
      vectors: [rays.x, rays.y, rays.z, filter.worldFromCamera.translation],
      integers: [width, height])
    return try run(
      ImageJob(inputs: [.init(depth)], passes: [pass]), width: width, height: height, pool: pool)
  }

  private func convert(
    _ planes: [ImageJob.Input], from sourceSize: [Int], format: [Int], width: Int, height: Int,
    pool: RasterPool?
  ) throws -> Raster<RGBA> {
    try ImageSize.check(width: width, height: height)
    // A lone plane stands in the second one's place, unread.
    let second = planes.count - 1
    let layouts: [Int] = planes[0].layout + planes[second].layout
    let pass = ImageJob.Pass(
      .convertColor, buffers: [0, second, second + 1], threadCount: width * height,
      integers: sourceSize + [width, height] + layouts + format)
    return try run(
      ImageJob(inputs: planes, passes: [pass]), width: width, height: height, pool: pool)
  }

  private static func job(
    for filter: DepthUpsampling, depth: PixelRows<Float>, guide: UpsamplingGuide?
  ) -> ImageJob {
    let (readings, pixels) = (depth.width * depth.height, filter.width * filter.height)
    let sizes = [depth.width, depth.height, filter.width, filter.height]
    let inputs: [ImageJob.Input] =
      [.init(depth)] + (guide.map { [.init($0.small), .init($0.large)] } ?? [])
    if case .guided(let diameter, let epsilon) = filter.method, guide != nil {
      let passes = [readings, readings, pixels].enumerated().map { pass, threadCount in
        ImageJob.Pass(
          .guidedFilter, buffers: Array(0...5), threadCount: threadCount,
          integers: sizes + [pass, diameter / 2], numbers: [epsilon])
      }
      return ImageJob(
        inputs: inputs, scratchByteCounts: [16 * readings, 16 * readings], passes: passes)
    }
    let costs = EdgeCosts()
    // Without a guide, the depth stands in its two places, unread.
    let upsample = ImageJob.Pass(
      .upsampleDepth, buffers: guide == nil ? [0, 0, 0, 1] : [0, 1, 2, 3], threadCount: pixels,
      integers: sizes + [filter.method == .edgeAware ? 1 : 0, guide == nil ? 0 : 1],
      numbers: [
        costs.jump, costs.agreement, costs.maxSlope, costs.color, costs.disagreement, costs.hanging,
        costs.hangingShareOfRange, costs.hangingShareOfDepth,
      ])
    guard filter.despeckles(depth) else { return ImageJob(inputs: inputs, passes: [upsample]) }
    let despeckle = ImageJob.Pass(
      .despeckleDepth, buffers: [3, 4], threadCount: pixels,
      integers: [filter.width, filter.height],
      numbers: [costs.agreement])
    return ImageJob(inputs: inputs, scratchByteCounts: [4 * pixels], passes: [upsample, despeckle])
  }

  func run<Pixel>(
    _ job: ImageJob, width: Int, height: Int, pool: RasterPool?
  ) throws -> Raster<Pixel> {
    let byteCount = width * height * MemoryLayout<Pixel>.stride
    return try Raster.filled(width: width, height: height, pool: pool) { pixels in
      try runner.withLock { try $0.run(job, into: pixels, byteCount: byteCount) }
    }
  }
}
