import ScanloomCore
import ScanloomImaging

/// Turns a recording's frames into pictures, decoding and filtering only what is shown.
struct FramePictures {
  private let source: any FrameSource
  private let style: PictureStyle
  private let filters: DepthFilterOptions
  private let limits: DepthLimits?
  /// The positions that get a picture.
  let shown: [Int]

  /// Readings outside `limits`, if there are any, are shown as missing.
  init(
    of source: any FrameSource, style: PictureStyle, filters: DepthFilterOptions,
    limits: DepthLimits?
  ) throws {
    (self.source, self.style, self.filters, self.limits) = (source, style, filters, limits)
    var limiter = try FrameRateLimiter(maxFramesPerSecond: style.depthFramesPerSecond)
    let headers = source.headers
    shown = headers.indices.filter {
      style.kind.showsPhotograph
        ? headers[$0].hasPhotograph : limiter.admits(timeSeconds: headers[$0].timeSeconds)
    }
  }

  /// The rate at which the pictures play in real time, leaving out pauses.
  var framesPerSecond: Double {
    let headers = source.headers
    let steps = zip(shown, shown.dropFirst()).map {
      headers[$1].timeSeconds - headers[$0].timeSeconds
    }
    .filter { $0 > 0 }.sorted()
    guard !steps.isEmpty else { return 30 }
    let usual = steps.filter { $0 < 3 * steps[steps.count / 2] }
    let rate = Double(usual.count) / usual.reduce(0, +)
    return (rate.clamped(to: 0.1...240) * 100).rounded() / 100
  }

  /// Returns how many frames were read.
  func forEachPicture(
    pool: RasterPool, reporter: Reporter, _ body: (_ number: Int, FrameImage) throws -> Void
  ) throws -> Int {
    let kind = style.kind
    // Smoothing needs the frames between the pictures too.
    let smooths = filters.smooths && kind.showsDepth
    let positions = smooths ? Array(source.headers.indices) : shown
    let frames: any FrameSource = smooths ? source.smoothed() : source
    let isGuided = filters.factor != nil && filters.method != .bilinear && kind != .confidence
    let photographs: PhotographSize = kind.showsPhotograph || isGuided ? .full : .omitted
    let isShown = Set(shown)
    var limiter = try FrameRateLimiter(maxFramesPerSecond: style.depthFramesPerSecond)
    var (readCount, heldDepth): (Int, FrameImage?) = (0, nil)
    try frames.forEachFrame(at: positions, photographs: photographs, reporter: reporter) {
      position, frame in
      readCount += 1
      try reporter.progress(.frames, readCount, of: positions.count)
      guard isShown.contains(position) else { return }
      guard kind.showsPhotograph else {
        return try body(frame.number, depthPicture(of: frame, pool: pool, reporter: reporter))
      }
      guard let photograph = frame.color else { return }
      if kind.showsDepth, limiter.admits(timeSeconds: frame.timeSeconds) {
        heldDepth = try depthPicture(of: frame, pool: pool, reporter: reporter)
      }
      let picture = try reporter.timing(.picture) {
        try style.picture(of: photograph, depthPicture: heldDepth, pool: pool)
      }
      try body(frame.number, picture)
    }
    return readCount
  }

  private func depthPicture(of frame: Frame, pool: RasterPool, reporter: Reporter) throws
    -> FrameImage
  {
    if style.kind == .confidence, frame.confidence == nil {
      reporter.warn(
        .incompleteScan, "the recording has no confidence maps, so every reading is shown as high")
    }
    var frame = frame
    if let factor = filters.factor {
      frame = try reporter.timing(.upsample) {
        try frame.upsampled(by: factor, method: filters.method, backend: filters.gpu, pool: pool)
      }
    }
    if let limits { frame.depthMeters = frame.trustedDepth(limits) }
    return try reporter.timing(.picture) { try style.depthPicture(of: frame, pool: pool) }
  }
}
