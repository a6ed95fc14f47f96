import ScanloomCodecs
import ScanloomCore

/// An image's bytes, ready to be decoded on any thread.
struct Payload {
  /// The file, for messages.
  let path: String
  let read: () throws -> [UInt8]

  func decode<Value>(_ decoder: ([UInt8]) throws -> Value) throws -> Value {
    try ScanloomError.naming(path) { try decoder(read()) }
  }
}

/// The part of reading that must go in order: a file that holds every frame, and a video.
final class FrameFetcher {
  enum Photograph {
    case encoded(Payload)
    case decoded(() throws -> Raster<RGBA>)
    case lost(ScanloomError)
  }

  struct Parts {
    let photograph: Photograph?
    let depth: Payload
    let confidence: Payload?
  }

  private let contents: Contents
  private let container: (any ByteSource)?
  private let video: VideoPass?

  init(_ contents: Contents, video: VideoPass? = nil) throws {
    (self.contents, self.video) = (contents, video)
    container = try contents.container?.open()
  }

  func parts(of frame: StoredFrame, withPhotograph: Bool) throws -> Parts {
    Parts(
      photograph: withPhotograph ? try frame.photograph.map(photograph) : nil,
      depth: payload(frame.depth), confidence: frame.confidence.map(payload))
  }

  func payload(_ blob: Blob) -> Payload {
    switch blob {
    case .file(let file):
      return Payload(path: file.path) { try file.parse { $0 } }
    case .range(let range):
      let bytes = Result {
        try StoredFile.checkSize(range.count)
        return try container?.read(offset: range.lowerBound, count: range.count) ?? []
      }
      return Payload(path: contents.container?.path ?? "") { try bytes.get() }
    }
  }

  private var videoPath: String { contents.video?.file.path ?? "" }

  private func photograph(_ stored: StoredFrame.Photograph) throws -> Photograph {
    switch stored {
    case .image(let blob):
      return .encoded(payload(blob))
    case .videoPicture(let number):
      let picture = try ScanloomError.naming(videoPath) { try video?.photograph(number) }
      return picture.map(Photograph.decoded)
        ?? .lost(ScanloomError("picture \(number) is missing or damaged", file: videoPath))
    }
  }
}
