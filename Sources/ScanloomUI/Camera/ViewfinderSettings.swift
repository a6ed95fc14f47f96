/// What a viewfinder shows. Each change takes effect with the next frame.
public struct ViewfinderSettings: Sendable, Equatable {
  /// What is mixed over the camera's picture.
  @frozen public enum Filter: Sendable, CaseIterable {
    case plain, rosy, grayDepth, jetDepth
  }

  /// Less trusted depth is left out of the pictures and the cloud, and of the next scan.
  public var minConfidence = Confidence.high
  /// Whether the system smooths depth over time.
  public var smoothsDepth = false
  /// How often an AVFoundation camera measures depth; nil is as often as it can.
  public var depthFramesPerSecond: Double?
  /// How many times to enlarge depth for the pictures and the cloud. A scan takes it as measured.
  public var upsampling = 1
  /// How to enlarge it.
  public var upsamplingMethod = UpsamplingMethod.guided()
  /// What is mixed over the camera's picture.
  public var filter = Filter.plain
  /// The filter's share, from 0 to 1.
  public var mix: Float = 0.5
  /// Shows the frame as a swaying cloud instead of a picture, and makes the depth and confidence
  /// pictures.
  public var showsCloud = false

  /// The plain camera.
  public init() {}
}
