// The only file that names TrueDepth's device, so that other apps do not link it.

#if os(iOS) || os(Linux)
  @_exported import ScanloomCameras

  extension DepthCameraSource {
    /// A camera that measures depth in metres.
    public enum Camera: String, Sendable, CaseIterable, Codable {
      /// At the back.
      case lidar
      /// At the front.
      case trueDepth

      /// Whether this device has it.
      public var isSupported: Bool { device != nil }

      fileprivate var device: AVCaptureDevice? {
        switch self {
        case .lidar: AVCaptureDevice.lidar
        case .trueDepth:
          AVCaptureDevice.default(.builtInTrueDepthCamera, for: .video, position: .front)
        }
      }
    }

    /// Sets the camera up without starting it. Throws if the device lacks it, or the app may not
    /// use it.
    public convenience init(_ camera: Camera) throws {
      try self.init(camera.device, named: camera == .lidar ? "LiDAR" : "TrueDepth")
    }
  }
#endif
