import ScanloomCodecs
import ScanloomCore

/// One pass over some of a video's pictures: from the store while it has them, and from a decoder
/// of its own after that.
final class VideoPass {
  private let store: VideoStore
  private let spool: VideoSpool?
  private let pictures: [Int]
  private let wanted: PhotographSize
  private let isCancelled: () -> Bool
  private var reader: VideoReader?

  init(_ store: VideoStore, pictures: [Int], as wanted: PhotographSize, isStopped: Locked<Bool>) {
    (self.store, spool, self.pictures, self.wanted) = (store, store.spool, pictures, wanted)
    isCancelled = { isStopped.withLock { $0 } || Task.isCancelled }
  }

  /// Stops the decoder, and warns if it met damage or HDR.
  func finish(reporter: Reporter) {
    if let complaint = reader?.complaint ?? spool?.complaint {
      reporter.warn(
        .damagedFile,
        "\(store.video.file.path): it is damaged, so some colours may be wrong (\(complaint))")
    }
    if reader?.isHDR ?? spool?.isHDR == true {
      reporter.warn(
        .poorPhotographs,
        "\(store.video.file.path): it is HDR video, whose colours come out dull; record without HDR, or tone-map it to BT.709 first"
      )
    }
    reader = nil
  }

  /// Ask in ascending order. Gives the work that any thread may do, or nil for a lost picture.
  func photograph(_ number: Int) throws -> (() throws -> Raster<RGBA>)? {
    let (store, wanted) = (store, wanted)
    if reader == nil, let spool {
      switch try spool.entry(for: number, isCancelled: isCancelled) {
      case .lost: return nil
      case .planes(var picture, let range):
        return {
          picture.planes = try spool.bytes(in: range)
          return try store.photograph(of: picture, as: wanted)
        }
      case .thumbnail(let size, let range) where store.thumbnailSize(for: wanted) != nil:
        return {
          let pixels = try spool.bytes(in: range).withUnsafeBytes {
            Array($0.bindMemory(to: RGBA.self))
          }
          return Raster(width: size.width, height: size.height, pixels: pixels)
        }
      case .thumbnail, nil: break
      }
    }
    reader =
      try reader
      ?? store.video.reader(of: pictures.filter { $0 >= number }, isCancelled: isCancelled)
    return try reader?.picture(number).map { picture in
      { try store.photograph(of: picture, as: wanted) }
    }
  }
}
