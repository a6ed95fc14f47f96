import ScanloomCodecs
import ScanloomCore
import ScanloomImaging

/// Turns stored frames into `Frame`s.
struct FrameLoader: Sendable {
  private struct Outcome {
    var frame: Frame?
    var warnings: [ScanWarning] = []
  }

  /// Decoded frames may wait in this much memory, beyond one for each worker.
  private static let readAheadBytes = 12 << 20
  private static let maxWorkers = 16
  /// A larger photograph costs as much to keep as to decode again.
  private static let maxCachedPixels = 384 * 288

  let contents: Contents
  /// One for each of the recording's headers.
  var frames: [StoredFrame] { didSet { cache = FrameCache() } }
  /// By position among `frames`.
  private(set) var cache = FrameCache()
  let calibration: Calibration
  let videoStore: VideoStore?

  init(_ contents: Contents, frames: [StoredFrame], options: Recording.Options) throws {
    var contents = contents
    contents.frames = []
    self.contents = contents
    calibration = try Calibration(contents, frames: frames, options: options)
    self.frames = frames
    videoStore = contents.video.map { [calibration] in
      VideoStore($0, frames: frames, depthSize: calibration.depthSize)
    }
  }

  var depthSize: PixelSize { calibration.depthSize }
  var photographSize: PixelSize? { calibration.photographSize }

  func forEachFrame(
    at positions: [Int], headers: [FrameHeader], photographs: PhotographSize, reporter: Reporter,
    _ body: (Int, Frame) throws -> Void
  ) throws {
    var waiting = Stopwatch()
    let isStopped = Locked(false)
    let video = (photographs == .omitted ? nil : videoStore).map {
      VideoPass(
        $0, pictures: positions.compactMap { frames[$0].videoPicture }, as: photographs,
        isStopped: isStopped)
    }
    defer { video?.finish(reporter: reporter) }
    let fetcher = try FrameFetcher(contents, video: video)
    let threads = Parallel.threadCount
    let workerCount = threads > 1 && positions.count > 1 ? min(threads, Self.maxWorkers) : 0
    let window = workerCount + min(64, Self.readAheadBytes / frameBytes(with: photographs)) + 1
    let queue = ReadAhead<Outcome>(count: positions.count, window: window, isStopped: isStopped) {
      let (stored, header) = (frames[positions[$0]], headers[positions[$0]])
      let parts = try fetcher.parts(of: stored, withPhotograph: photographs != .omitted)
      let position = positions[$0]
      return { decode(parts, at: position, header: header, photographs: photographs) }
    }
    try queue.forEach(workerCount: workerCount) { index, outcome in
      reporter.spent(seconds: waiting.seconds, on: .read)
      try Task.checkCancellation()
      for warning in outcome.warnings { reporter.warn(warning) }
      if let frame = outcome.frame { try body(positions[index], frame) }
      waiting = Stopwatch()
    }
  }

  private func frameBytes(with photographs: PhotographSize) -> Int {
    let (full, depthPixels) = (
      photographSize ?? StoredCamera.arkitSize, depthSize.width * depthSize.height
    )
    var pixels =
      photographs == .omitted || photographs == .depth ? depthPixels : full.width * full.height
    // A JPEG comes less than twice as large as was asked.
    if case .longSideAtLeast(let side) = photographs { pixels = min(pixels, 3 * side * side) }
    // A video's picture waits at its full size.
    if videoStore != nil, photographs != .omitted { pixels = full.width * full.height }
    return 5 * depthPixels + 4 * pixels
  }

  private func decode(
    _ parts: FrameFetcher.Parts, at position: Int, header: FrameHeader, photographs: PhotographSize
  ) -> Outcome {
    var (warnings, images) = ([ScanWarning](), cache.images(at: position))
    do {
      let depth =
        try images.depthMeters
        ?? parts.depth.decode { try calibration.meters(from: contents.decodeDepth($0)) }
      let lens = calibration.lens(of: frames[position].camera)
      var frame = Frame(
        number: header.number, timeSeconds: header.timeSeconds, depthMeters: depth,
        intrinsics: lens.intrinsics)
      frame.confidence =
        images.confidence
        ?? parts.confidence.map { confidence($0, for: frame, warnings: &warnings) }
      do {
        frame.color = try parts.photograph.map {
          try color($0, as: photographs, kept: &images.photograph)
        }
      } catch {
        warnings.append(
          ScanWarning(
            .damagedFile, "frame \(header.number) is used without its photograph: \(error)"))
      }
      (images.depthMeters, images.confidence) = (depth, frame.confidence)
      // Each pass hears of a frame's faults.
      if warnings.isEmpty { cache.offer(images, at: position, number: header.number) }
      if let warning = contents.repair?(&frame) {
        warnings.append(ScanWarning(.damagedFile, warning))
      }
      try ScanloomError.naming(parts.depth.path) {
        frame = try calibration.rig(for: lens)?.register(frame) ?? frame
        if photographs == .depth {
          frame.color = try frame.color?.scaled(to: frame.depthMeters.size)
        }
        frame.worldFromCamera = header.worldFromCamera
        try frame.validate()
      }
      return Outcome(frame: frame, warnings: warnings)
    } catch {
      return Outcome(warnings: [
        ScanWarning(.skippedFrame, "skipped frame \(header.number): \(error)")
      ])
    }
  }

  private func confidence(_ stored: Payload, for frame: Frame, warnings: inout [ScanWarning])
    -> Raster<
      Confidence
    >
  {
    do {
      return try stored.decode {
        try Confidence.levels(from: contents.decodeConfidence($0), depthSize: depthSize)
      }
    } catch {
      warnings.append(
        ScanWarning(
          .damagedFile, "frame \(frame.number) has its confidence estimated from depth: \(error)"))
      return Confidence.estimated(from: frame.depthMeters)
    }
  }

  /// A small photograph that is decoded whole is `kept`, and serves wherever it would be again.
  private func color(
    _ photograph: FrameFetcher.Photograph, as wanted: PhotographSize, kept: inout Raster<RGBA>?
  ) throws -> Raster<RGBA> {
    switch photograph {
    case .lost(let error): throw error
    case .decoded(let convert): return try convert()
    case .encoded(let payload):
      var longSide = wanted == .depth ? max(depthSize.width, depthSize.height) : nil
      if case .longSideAtLeast(let side) = wanted { longSide = side }
      if let kept, 2 * (longSide ?? kept.size.longSide) > kept.size.longSide { return kept }
      let image = try payload.decode { bytes in
        let stored = try contents.decodePhotograph(bytes, longSide)
        // Recorders store both images as the sensor lies, so the tag counts only where that fails.
        let fits = calibration.sharedRig != nil || calibration.showsDepthsView(stored.size)
        return fits ? stored : Orientation(ofPicture: bytes).apply(to: stored)
      }
      guard calibration.sharedRig != nil || calibration.showsDepthsView(image.size) else {
        throw ScanloomError(
          "its shape is not that of the \(depthSize) depth: was it turned or cropped?",
          file: payload.path)
      }
      if image.size == photographSize, image.pixels.count <= Self.maxCachedPixels { kept = image }
      return image
    }
  }
}

extension Raster<RGBA> {
  fileprivate func scaled(to target: PixelSize) throws -> Raster<RGBA> {
    guard size != target else { return self }
    return width > target.width
      ? try AreaScaling(width: target.width, height: target.height).apply(to: self)
      : try BilinearScaling(width: target.width, height: target.height).apply(to: self)
  }
}
