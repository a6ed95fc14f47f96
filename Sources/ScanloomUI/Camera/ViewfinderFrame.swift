/// One moment as a viewfinder shows it. Its pictures lie as the sensor does.
public struct ViewfinderFrame: Sendable {
  /// When it was taken.
  public let timeSeconds: Double
  /// The photograph with the filter mixed in.
  public let picture: Raster<RGBA>
  /// Depth in the jet colours, and confidence from red to blue, if the cloud is shown.
  public let depthPicture, confidencePicture: Raster<RGBA>?
  /// Where the camera was, or nil if that is unknown.
  public let worldFromCamera: Pose?

  package let intrinsics: Intrinsics
  /// In the camera's axes.
  package let cloud: [Corner]?
  /// What the cloud sways about.
  package let middleDepthMeters: Float
}

/// Makes a viewfinder's pictures: on the GPU, or on the CPU where there is none or it refuses.
struct Darkroom {
  private static let maxDepthMeters = DepthLimits().maxDepthMeters

  let settings: ViewfinderSettings
  let gpu: GPUImaging?

  func develop(_ frame: Frame, at pose: Pose?) throws -> ViewfinderFrame {
    var measured = frame
    measured.worldFromCamera = .identity
    let needsDepth = settings.showsCloud || [.grayDepth, .jetDepth].contains(settings.filter)
    if needsDepth { measured = try trusted(measured) }
    let picture = try filtered(frame.color ?? jet(measured.depthMeters), over: measured.depthMeters)
    let cloud = settings.showsCloud ? try cloud(of: measured, colored: picture) : nil
    let levels = measured.confidence ?? measured.depthMeters.map { _ in Confidence.high }
    let depths = (cloud ?? []).spread(500).map(\.z)
    return ViewfinderFrame(
      timeSeconds: frame.timeSeconds, picture: picture,
      depthPicture: cloud == nil ? nil : try jet(measured.depthMeters),
      confidencePicture: cloud == nil ? nil : try ConfidenceColors().apply(to: levels),
      worldFromCamera: pose, intrinsics: measured.intrinsics, cloud: cloud,
      middleDepthMeters: depths.median ?? 1)
  }

  /// A still photograph through the same filter, with the depth of a frame from about then.
  func develop(photo: Raster<RGBA>, with frame: Frame?) throws -> Raster<RGBA> {
    guard var frame else { return try filtered(photo, over: nil) }
    frame.worldFromCamera = .identity
    return try filtered(photo, over: trusted(frame).depthMeters)
  }

  /// Enlarged, and without the readings that are not believed.
  private func trusted(_ frame: Frame) throws -> Frame {
    func enlarged(on backend: GPUImaging?) throws -> Frame {
      try frame.upsampled(
        by: settings.upsampling, method: settings.upsamplingMethod, backend: backend)
    }
    var result =
      try settings.upsampling == 1 ? frame : (try? enlarged(on: gpu)) ?? enlarged(on: nil)
    result.depthMeters = result.trustedDepth(
      DepthLimits(minConfidence: settings.minConfidence, maxDepthMeters: .infinity))
    return result
  }

  private func filtered(_ photograph: Raster<RGBA>, over depth: Raster<Float>?) throws -> Raster<
    RGBA
  > {
    let overlay: Raster<RGBA>? =
      switch settings.filter {
      case .plain: nil
      case .rosy: try apply(ColorMatrix.rosy, to: photograph) { try $0.apply($1, to: $2) }
      case .jetDepth: try depth.map(jet)
      case .grayDepth:
        try depth.map {
          try apply(GrayDepth(rangeMeters: Self.maxDepthMeters), to: $0) {
            try $0.apply($1, to: $2)
          }
        }
      }
    guard let overlay else { return photograph }
    return try apply(Mix(overlay: overlay, factor: settings.mix), to: photograph) {
      try $0.apply($1, to: $2)
    }
  }

  private func jet(_ depth: Raster<Float>) throws -> Raster<RGBA> {
    try apply(JetDepth(maxDepthMeters: Self.maxDepthMeters), to: depth) { try $0.apply($1, to: $2) }
  }

  private func cloud(of frame: Frame, colored picture: Raster<RGBA>) throws -> [Corner] {
    let points = try apply(Unprojection(intrinsics: frame.intrinsics), to: frame.depthMeters) {
      try $0.apply($1, to: $2)
    }
    let colors = try picture.scaled(width: points.width, height: points.height)
    return zip(points.pixels, colors.pixels).compactMap { $0.isFinite ? Corner($0, $1) : nil }
  }

  private func apply<Filter: ImageFilter>(
    _ filter: Filter, to image: Raster<Filter.Input>,
    onGPU: (GPUImaging, Filter, PixelRows<Filter.Input>) throws -> Raster<Filter.Output>
  ) throws -> Raster<Filter.Output> {
    if let gpu, let result = try? image.withRows({ try onGPU(gpu, filter, $0) }) { return result }
    return try filter.apply(to: image)
  }
}

extension Raster<RGBA> {
  /// The picture after this many quarter turns clockwise.
  public func turned(quarters: Int) -> Raster<RGBA> {
    switch quarters & 3 {
    case 1: Raster(width: height, height: width) { x, y in self[y, height - 1 - x] }
    case 2: Raster(width: width, height: height, pixels: pixels.reversed())
    case 3: Raster(width: height, height: width) { x, y in self[width - 1 - y, x] }
    default: self
    }
  }
}
