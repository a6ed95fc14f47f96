/// What a `FrameSource` knows about its frames as a whole.
public struct SourceMetadata: Sendable {
  /// False if the headers' poses are placeholders. The pipeline then tracks the camera.
  public var hasPoses: Bool
  /// Up in the poses' world, if they know gravity. Without poses, the way that up should point.
  public var upDirection: Vector3?
  /// The photographs' full size. If it is nil, one is read to find out.
  public var photographSize: PixelSize?

  /// Whether the poses have been corrected, or kept on purpose, so that nothing moves them again.
  package var arePosesFinal = false
  /// The turn that made the recorder's world upright. Its mistakes were made before it.
  package var worldFromStored = Pose.identity
  /// Stored depth units in a metre; nil if there are none to set.
  package var depthUnitsPerMeter: Float?
  /// Where photographs that are slow to decode can be decoded ahead of their use.
  package var photographStore: (any PhotographStore)?
  /// Where frames that will be read again can be kept.
  package var frameCache: FrameCache?

  /// By default there are poses, and nothing else is known.
  public init(hasPoses: Bool = true, upDirection: Vector3? = nil, photographSize: PixelSize? = nil)
  {
    (self.hasPoses, self.upDirection, self.photographSize) = (hasPoses, upDirection, photographSize)
  }
}

/// Keeps photographs that would be slow to decode twice, such as a video's.
package protocol PhotographStore: Sendable {
  /// Throws now if the photographs could not be decoded later.
  func checkDecoder() throws

  /// Starts decoding the photographs of frames, given by number, in the background. The source
  /// reads them from the store for as long as the result is kept.
  func prefetch(_ sizes: [Int: PhotographSize]) -> (any AnyObject & Sendable)?
}
