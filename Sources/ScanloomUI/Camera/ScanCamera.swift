/// What a viewfinder needs of a depth camera. `ARKitSource` and `DepthCameraSource` conform.
@MainActor public protocol ScanCamera: AnyObject {
  /// If not, a scan tracks the camera from its depth and photographs.
  var givesPoses: Bool { get }
  /// Whether it is at the front, where the sensor lies the other way up.
  var facesUser: Bool { get }

  /// Starts the camera, or changes what is asked of it.
  func open(_ request: CameraRequest) throws
  /// Stops it.
  func stop()
  /// A still photograph, in the sensor's orientation.
  func takePhoto() async throws -> Raster<RGBA>
}

/// What a viewfinder asks of its camera, and where the answers go.
public struct CameraRequest: Sendable {
  /// Whether the system should smooth depth over time.
  public let smoothsDepth: Bool
  /// Nil for the fastest.
  public let depthFramesPerSecond: Double?
  /// Whether poses should forget the world so far.
  public let startsNewWorld: Bool
  /// Whether a scan is under way, which must keep its world and be given no depth twice.
  public let isScanning: Bool
  /// Takes each frame.
  public let onFrame: FrameHandler
  /// Takes each error.
  public let onError: ErrorHandler
  /// Takes each change of condition.
  public let onCondition: ConditionHandler
}

#if os(iOS) || os(Linux)
  extension ARKitSource: ScanCamera {
    /// ARKit tracks the camera.
    public var givesPoses: Bool { true }
    /// LiDAR is at the back.
    public var facesUser: Bool { false }

    /// ARKit sets the depth's rate itself.
    public func open(_ request: CameraRequest) throws {
      (onCondition, relocalizes) = (request.onCondition, request.isScanning)
      try start(
        Options(smoothsDepth: request.smoothsDepth), resetting: request.startsNewWorld,
        onError: request.onError, onFrame: request.onFrame)
    }
  }

  extension DepthCameraSource: ScanCamera {
    /// AVFoundation does not track the camera.
    public var givesPoses: Bool { false }

    /// Outside a scan, photographs keep their own rate however slow the depth is.
    public func open(_ request: CameraRequest) throws {
      var options = Options(
        filtersDepth: request.smoothsDepth, depthFramesPerSecond: request.depthFramesPerSecond)
      options.repeatsDepth = !request.isScanning
      onCondition = request.onCondition
      try start(options, onError: request.onError, onFrame: request.onFrame)
    }
  }
#endif
