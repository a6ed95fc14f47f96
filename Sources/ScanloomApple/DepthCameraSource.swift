#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  /// Runs the LiDAR or TrueDepth camera through AVFoundation, and hands over each depth image with
  /// its photograph. AVFoundation does not track the camera.
  @MainActor public final class DepthCameraSource {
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
        case .lidar: AVCaptureDevice.default(.builtInLiDARDepthCamera, for: .video, position: .back)
        case .trueDepth:
          AVCaptureDevice.default(.builtInTrueDepthCamera, for: .video, position: .front)
        }
      }
    }

    /// How depth is taken.
    public struct Options: Sendable, Equatable, Codable {
      /// Whether the system smooths depth and fills its holes, with values it has not measured.
      public var filtersDepth: Bool
      /// At most the photographs' rate, and by default as fast as the camera allows.
      public var depthFramesPerSecond: Double?
      /// See `DepthCalibration.focalScale`.
      public var focalScale: Float

      /// Makes options; the defaults suit scanning.
      public init(
        filtersDepth: Bool = false, depthFramesPerSecond: Double? = nil, focalScale: Float = 1
      ) {
        (self.filtersDepth, self.depthFramesPerSecond) = (filtersDepth, depthFramesPerSecond)
        self.focalScale = focalScale
      }

      /// Missing members take their defaults.
      public init(from decoder: any Decoder) throws {
        self.init()
        let saved = try decoder.container(keyedBy: CodingKeys.self)
        try saved.update(&filtersDepth, .filtersDepth)
        try saved.update(&depthFramesPerSecond, .depthFramesPerSecond)
        try saved.update(&focalScale, .focalScale)
      }
    }

    /// Where the camera was at a time, with x right, y down and z forward; nil if that is unknown.
    public typealias Locator = @Sendable (_ timeSeconds: Double) -> Pose?

    /// AVFoundation's session, which a preview layer may show.
    public let session = AVCaptureSession()

    private let device: AVCaptureDevice
    private let colorOutput = AVCaptureVideoDataOutput()
    private let depthOutput = AVCaptureDepthDataOutput()
    private let synchronizer: AVCaptureDataOutputSynchronizer
    private let frameQueue = DispatchQueue(label: "scanloom.camera", qos: .userInitiated)
    /// Starting and stopping block for a long time.
    private let controlQueue = DispatchQueue(label: "scanloom.camera.control")
    /// The synchroniser holds its delegate weakly.
    private var delegate: Delegate?

    /// Sets the camera up without starting it. Throws if the device lacks it, or the app may not
    /// use it.
    public init(_ camera: Camera) throws {
      guard let device = camera.device else {
        throw ScanloomError(
          .deviceUnavailable,
          "this device has no \(camera == .lidar ? "LiDAR" : "TrueDepth") camera")
      }
      try checkCameraPermission()
      self.device = device
      try session.connect(device, to: colorOutput, and: depthOutput)
      synchronizer = AVCaptureDataOutputSynchronizer(dataOutputs: [colorOutput, depthOutput])
    }

    /// Starts the camera, or changes its options. By default every frame has the identity pose.
    /// Throws, and changes nothing, if the camera cannot take depth at the given rate.
    public func start(
      _ options: Options = Options(), locate: @escaping Locator = { _ in .identity },
      onError: @escaping ErrorHandler, onFrame: @escaping FrameHandler
    ) throws {
      try device.setDepthRate(framesPerSecond: options.depthFramesPerSecond)
      depthOutput.isFilteringEnabled = options.filtersDepth
      delegate = Delegate(
        FrameHandlers(onFrame: onFrame, onError: onError), locate: locate,
        focalScale: options.focalScale, outputs: (colorOutput, depthOutput))
      synchronizer.setDelegate(delegate, queue: frameQueue)
      control { session in
        if !session.isRunning { session.startRunning() }
        guard !session.isRunning else { return }
        onError(
          ScanloomError(
            .deviceUnavailable, "the camera did not start", remedy: "close what else is using it"))
      }
    }

    /// Stops the camera. A frame that is already on its way may still arrive.
    public func stop() {
      synchronizer.setDelegate(nil, queue: nil)
      delegate = nil
      control { $0.stopRunning() }
    }

    private func control(_ action: @escaping @Sendable (AVCaptureSession) -> Void) {
      nonisolated(unsafe) let session = session
      controlQueue.async { @Sendable in action(session) }
    }
  }

  private final class Delegate: NSObject, AVCaptureDataOutputSynchronizerDelegate {
    private let handlers: FrameHandlers
    private let locate: DepthCameraSource.Locator
    private let focalScale: Float
    private let outputs: (color: AVCaptureOutput, depth: AVCaptureOutput)

    init(
      _ handlers: FrameHandlers, locate: @escaping DepthCameraSource.Locator, focalScale: Float,
      outputs: (color: AVCaptureOutput, depth: AVCaptureOutput)
    ) {
      self.handlers = handlers
      self.locate = locate
      self.focalScale = focalScale
      self.outputs = outputs
    }

    func dataOutputSynchronizer(
      _ synchronizer: AVCaptureDataOutputSynchronizer,
      didOutput collection: AVCaptureSynchronizedDataCollection
    ) {
      // When depth has the lower rate, most photographs come alone.
      let depthPart = collection.synchronizedData(for: outputs.depth)
      guard let depth = depthPart as? AVCaptureSynchronizedDepthData, !depth.depthDataWasDropped
      else { return }
      let colorPart = collection.synchronizedData(for: outputs.color)
      let color = (colorPart as? AVCaptureSynchronizedSampleBufferData).flatMap {
        $0.sampleBufferWasDropped ? nil : CMSampleBufferGetImageBuffer($0.sampleBuffer)
      }
      let seconds = depth.timestamp.seconds
      handlers.deliver {
        try depth.depthData.withRawFrame(
          timeSeconds: seconds, color: color, worldFromCamera: locate(seconds),
          focalScale: focalScale, $0)
      }
    }
  }
#endif
