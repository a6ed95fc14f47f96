/// What is known about a frame without decoding its images.
public struct FrameHeader: Sendable, Equatable {
  /// The frame's number in its recording.
  public var number: Int
  /// When it was taken, from any fixed start.
  public var timeSeconds: Double
  /// Where the camera was.
  public var worldFromCamera: Pose
  /// Whether a photograph is stored for it.
  public var hasPhotograph: Bool

  /// Makes a header from its parts.
  public init(number: Int, timeSeconds: Double, worldFromCamera: Pose, hasPhotograph: Bool) {
    self.number = number
    self.timeSeconds = timeSeconds
    self.worldFromCamera = worldFromCamera
    self.hasPhotograph = hasPhotograph
  }
}

/// How much of each photograph a reader should decode. Smaller is faster.
public enum PhotographSize: Sendable, Equatable {
  /// No photographs.
  case omitted
  /// About the depth image's size, which is all that fusion needs.
  case depth
  /// The cheapest size whose longer side has at least this many pixels, or all that is stored.
  case longSideAtLeast(Int)
  /// As stored.
  case full
}

/// Frames that can be read more than once without all being in memory, such as a recording.
public protocol FrameSource: Sendable {
  /// One header for each frame, in time order.
  var headers: [FrameHeader] { get }

  /// Whether there are poses, which way is up, and how large the photographs are. A source that
  /// wraps another should return the other's.
  var metadata: SourceMetadata { get }

  /// Calls `body` on the calling thread with the frames at ascending `positions` in `headers`.
  ///
  /// A frame that cannot be read is skipped with a warning to `reporter`.
  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void) throws
}

extension FrameSource {
  /// The frames have poses, and nothing else is known.
  public var metadata: SourceMetadata { SourceMetadata() }
}

/// A source that filters another's depth. The pipeline corrects poses beneath it, as filters use them.
package protocol DepthFilter: FrameSource {
  var source: any FrameSource { get set }
}

/// Frames that are already in memory.
public struct FrameArray: FrameSource {
  private let frames: [Frame]

  /// One header for each frame.
  public let headers: [FrameHeader]
  /// By default the frames have poses, and up is unknown.
  public var metadata: SourceMetadata

  /// Wraps frames that are in time order.
  public init(_ frames: [Frame]) {
    self.frames = frames
    metadata = SourceMetadata(photographSize: frames.lazy.compactMap(\.color?.size).first)
    headers = frames.map {
      FrameHeader(
        number: $0.number, timeSeconds: $0.timeSeconds, worldFromCamera: $0.worldFromCamera,
        hasPhotograph: $0.color != nil)
    }
  }

  /// Hands over each frame, with its photograph at the size it has.
  public func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    for position in positions {
      var frame = frames[position]
      if photographs == .omitted { frame.color = nil }
      do {
        try frame.validate()
      } catch {
        reporter.warn(.skippedFrame, "skipped \(error)")
        continue
      }
      try body(position, frame)
    }
  }
}
