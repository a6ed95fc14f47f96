import ScanloomCodecs
import ScanloomCore

/// Lets every stage of a job share one run of the video's decoder.
final class VideoStore: PhotographStore {
  /// Keeps a spool open, and stops its decoder when it is let go.
  private final class Lease: Sendable {
    let spool: VideoSpool

    init(_ spool: VideoSpool) { self.spool = spool }

    deinit { spool.stop() }
  }

  private struct Current { weak var lease: Lease? }

  let video: StoredVideo
  private let depthSize: PixelSize
  /// By frame number.
  private let pictures: [Int: Int]
  private let current = Locked(Current())

  init(_ video: StoredVideo, frames: [StoredFrame], depthSize: PixelSize) {
    (self.video, self.depthSize) = (video, depthSize)
    let pairs = frames.compactMap { frame in frame.videoPicture.map { (frame.number, $0) } }
    pictures = Dictionary(pairs) { first, _ in first }
  }

  /// The pictures that are being kept now.
  var spool: VideoSpool? { current.withLock { $0.lease }?.spool }

  func checkDecoder() throws { try FFmpeg.locate(for: video.file.path) }

  func prefetch(_ sizes: [Int: PhotographSize]) -> (any AnyObject & Sendable)? {
    var wanted: [Int: PixelSize?] = [:]
    for (number, size) in sizes where size != .omitted {
      if let picture = pictures[number] { wanted[picture] = .some(thumbnailSize(for: size)) }
    }
    guard !wanted.isEmpty, let spool = try? VideoSpool(video, keeping: wanted) else { return nil }
    let lease = Lease(spool)
    current.withLock { $0.lease = lease }
    return lease
  }

  /// The depth's size, if that is enough. All small requests share it, so one copy serves them.
  func thumbnailSize(for wanted: PhotographSize) -> PixelSize? {
    if case .longSideAtLeast(let side) = wanted, side <= depthSize.longSide { return depthSize }
    return wanted == .depth ? depthSize : nil
  }

  func photograph(of picture: VideoPicture, as wanted: PhotographSize) throws -> Raster<RGBA> {
    var size = picture.size
    if case .longSideAtLeast(let side) = wanted {
      while size.longSide / 2 >= side, min(size.width, size.height) > 1 {
        size = PixelSize(width: size.width / 2, height: size.height / 2)
      }
    }
    return try picture.photograph(thumbnailSize(for: wanted) ?? size)
  }
}

extension StoredFrame {
  var videoPicture: Int? {
    if case .videoPicture(let picture) = photograph { picture } else { nil }
  }
}

extension StoredVideo {
  func reader(of pictures: [Int], isCancelled: @escaping () -> Bool) throws -> VideoReader {
    try VideoReader(
      file.open(), name: file.path, index: index, pictures: pictures, isCancelled: isCancelled)
  }
}
