import Scanloom

/// Gives the camera's frames to the scan, and copies of some to the screen.
final class FrameRouter: @unchecked Sendable {
  private static let previewsPerSecond = 30.0
  private static let previewPixels = 960

  /// Only the newest frame waits in each, so a slow screen never holds up the scan.
  let previews = AsyncStream<Frame>.makeStream(bufferingPolicy: .bufferingNewest(1))
  let photos = AsyncStream<Frame>.makeStream(bufferingPolicy: .bufferingNewest(1))

  /// Guards the variables below.
  private let lock = DispatchQueue(label: "frame-router")
  private var session: ScanSession?
  private var limiter = try? FrameRateLimiter(maxFramesPerSecond: previewsPerSecond)
  private var wantsPhoto = false

  deinit {
    previews.continuation.finish()
    photos.continuation.finish()
  }

  /// Once it returns, the earlier session gets no more frames.
  func feed(_ session: ScanSession?) { lock.sync { self.session = session } }

  func requestPhoto() { lock.sync { wantsPhoto = true } }

  func route(_ frame: RawFrame) throws {
    let (isPreview, isPhoto): (Bool, Bool) = try lock.sync {
      try session?.submit(frame)
      defer { wantsPhoto = false }
      return (limiter?.admits(timeSeconds: frame.timeSeconds) ?? true, wantsPhoto)
    }
    if isPhoto { photos.continuation.yield(try frame.frame()) }
    if isPreview {
      previews.continuation.yield(try frame.frame(photograph: .longSideAtLeast(Self.previewPixels)))
    }
  }
}
