import ScanloomCore

/// Where depth is upsampled: on the CPU, or on a GPU.
public protocol UpsamplingBackend: Sendable {
  /// What `filter.apply` gives.
  func apply(
    _ filter: DepthUpsampling, to depth: PixelRows<Float>, pool: RasterPool?
  ) throws -> Raster<Float>
}

extension Frame {
  /// The frame with `factor` times as many depth and confidence pixels each way, and intrinsics to
  /// match. Without a `backend` it runs on the CPU.
  public func upsampled(
    by factor: Int, method: UpsamplingMethod = .edgeAware, backend: (any UpsamplingBackend)? = nil,
    pool: RasterPool? = nil
  ) throws -> Frame {
    try validate()
    let (width, height) = try upsampledSize(factor: factor)
    let filter = DepthUpsampling(width: width, height: height, photograph: color, method: method)
    let depth = try depthMeters.withRows {
      try backend?.apply(filter, to: $0, pool: pool) ?? filter.apply(to: $0, pool: pool)
    }
    let scaling = ConfidenceScaling(width: width, height: height)
    return Frame(
      number: number, timeSeconds: timeSeconds, depthMeters: depth,
      confidence: try confidence.map { try scaling.apply(to: $0, pool: pool) }, color: color,
      intrinsics: intrinsics, worldFromCamera: worldFromCamera)
  }

  fileprivate func upsampledSize(factor: Int) throws -> (width: Int, height: Int) {
    let (width, height) = (depthMeters.width, depthMeters.height)
    let largest = ImageSize.maxSide / max(width, height, 1)
    guard factor >= 1, factor <= largest else {
      throw ScanloomError(
        "depth of \(width)x\(height) pixels cannot be upsampled by \(factor)",
        remedy: "give a factor from 1 to \(largest)")
    }
    return (width * factor, height * factor)
  }
}

extension FrameSource {
  /// The same frames, each upsampled as it is read. See `Frame.upsampled`.
  public func upsampled(
    by factor: Int, method: UpsamplingMethod = .edgeAware, backend: (any UpsamplingBackend)? = nil
  ) -> some FrameSource {
    UpsampledFrames(source: self, factor: factor, method: method, backend: backend)
  }

  /// The same frames through a `DepthSmoother`, which sees only the frames that are asked for.
  public func smoothed(memoryFrames: Int = 5) -> some FrameSource {
    SmoothedFrames(source: self, memoryFrames: memoryFrames)
  }
}

private struct UpsampledFrames: DepthFilter {
  var source: any FrameSource
  let factor: Int
  let method: UpsamplingMethod
  let backend: (any UpsamplingBackend)?

  var headers: [FrameHeader] { source.headers }
  var metadata: SourceMetadata { source.metadata }

  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    let pool = RasterPool()
    let needed = try sizeToDecode(for: photographs, first: positions.first)
    try source.forEachFrame(at: positions, photographs: needed, reporter: reporter) {
      var frame = $1
      try reporter.timing(.upsample) {
        if photographs == .depth {
          let (width, height) = try frame.upsampledSize(factor: factor)
          frame.color = try frame.color?.scaled(width: width, height: height)
        }
        frame = try frame.upsampled(by: factor, method: method, backend: backend, pool: pool)
      }
      if photographs == .omitted { frame.color = nil }
      try body($0, frame)
    }
  }

  /// Enough for the caller, and to guide the depth, whose size only a frame can tell.
  private func sizeToDecode(for wanted: PhotographSize, first: Int?) throws -> PhotographSize {
    guard let first, wanted != .full, wanted != .omitted || method != .bilinear else {
      return wanted
    }
    var needed = PhotographSize.full
    try source.forEachFrame(at: [first], photographs: .omitted, reporter: Reporter()) {
      let (width, height) = try $1.upsampledSize(factor: factor)
      let asked = if case .longSideAtLeast(let pixels) = wanted { pixels } else { 0 }
      needed = .longSideAtLeast(max(width, height, asked))
    }
    return needed
  }
}

private struct SmoothedFrames: DepthFilter {
  var source: any FrameSource
  let memoryFrames: Int

  var headers: [FrameHeader] { source.headers }
  var metadata: SourceMetadata { source.metadata }

  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    var smoother = DepthSmoother(memoryFrames: memoryFrames)
    try source.forEachFrame(at: positions, photographs: photographs, reporter: reporter) {
      position, frame in
      try body(position, reporter.timing(.smooth) { try smoother.smooth(frame) })
    }
  }
}
