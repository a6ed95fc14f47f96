import ScanloomCore

/// How far the camera must move or turn before another frame is worth using.
public struct KeyframeSpacing: Sendable, Equatable, Codable {
  /// A move of this length is enough.
  public var meters: Float
  /// So is a turn by this angle.
  public var degrees: Float

  /// Uses every frame.
  public static let everyFrame = KeyframeSpacing(meters: 0, degrees: 0)

  /// By default 2 cm or 2°.
  public init(meters: Float = 0.02, degrees: Float = 2) {
    self.meters = meters
    self.degrees = degrees
  }

  /// The positions in `headers` of the frames to use.
  package func positions(in headers: [FrameHeader]) -> [Int] {
    var selector = KeyframeSelector(spacing: self)
    return headers.indices.filter {
      selector.takes(headers[$0].worldFromCamera, hasPhotograph: headers[$0].hasPhotograph)
    }
  }
}

/// Decides frame by frame, in time order, which to use.
package struct KeyframeSelector: Sendable {
  private let spacing: KeyframeSpacing
  private var lastTaken: Pose?
  /// Kept apart, so that a recorder that photographs every third frame does not lose its colour.
  private var lastPhotographed: Pose?

  package init(spacing: KeyframeSpacing) { self.spacing = spacing }

  package mutating func takes(_ worldFromCamera: Pose, hasPhotograph: Bool) -> Bool {
    // A broken pose goes on to whatever reports it, and is no mark to measure from.
    guard worldFromCamera.isUsable else { return true }
    if let last = hasPhotograph ? lastPhotographed : lastTaken,
      (worldFromCamera.translation - last.translation).length < spacing.meters,
      worldFromCamera.angleRadians(to: last) < spacing.degrees * .pi / 180
    {
      return false
    }
    lastTaken = worldFromCamera
    if hasPhotograph { lastPhotographed = worldFromCamera }
    return true
  }
}
