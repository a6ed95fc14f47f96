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
  private static let readAheadBytes = 8 << 20
  private static let maxWorkers = 16

  let contents: Contents
  /// One for each of the recording's headers.
  var frames: [StoredFrame]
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
      return { decode(parts, camera: stored.camera, header: header, photographs: photographs) }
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
    // A video's picture waits at its full size.
    let isSmall = photographs == .omitted || (photographs == .depth && videoStore == nil)
    let photograph = isSmall ? depthSize : photographSize ?? StoredCamera.arkitSize
    return 5 * depthSize.width * depthSize.height + 4 * photograph.width * photograph.height
  }

  private func decode(
    _ parts: FrameFetcher.Parts, camera: StoredCamera?, header: FrameHeader,
    photographs: PhotographSize
  ) -> Outcome {
    var warnings: [ScanWarning] = []
    do {
      let depth = try parts.depth.decode { try calibration.meters(from: contents.decodeDepth($0)) }
      let lens = calibration.lens(of: camera)
      var frame = Frame(
        number: header.number, timeSeconds: header.timeSeconds, depthMeters: depth,
        intrinsics: lens.intrinsics)
      frame.confidence = parts.confidence.map { confidence($0, for: frame, warnings: &warnings) }
      do {
        frame.color = try parts.photograph.map { try color($0, as: photographs) }
      } catch {
        warnings.append(
          ScanWarning(
            .damagedFile, "frame \(header.number) is used without its photograph: \(error)"))
      }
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

  private func color(_ photograph: FrameFetcher.Photograph, as wanted: PhotographSize) throws
    -> Raster<RGBA>
  {
    switch photograph {
    case .lost(let error): throw error
    case .decoded(let convert): return try convert()
    case .encoded(let payload):
      var longSide = wanted == .depth ? max(depthSize.width, depthSize.height) : nil
      if case .longSideAtLeast(let side) = wanted { longSide = side }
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
