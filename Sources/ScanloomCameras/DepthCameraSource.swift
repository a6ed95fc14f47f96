#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  /// Runs a depth camera through AVFoundation, and hands over each depth image with
  /// its photograph. AVFoundation does not track the camera.
  @MainActor public final class DepthCameraSource {
    /// How depth is taken.
    public struct Options: Sendable, Equatable, Codable {
      /// Whether the system smooths depth and fills its holes, with values it has not measured.
      public var filtersDepth: Bool
      /// At most the photographs' rate, and by default as fast as the camera allows.
      public var depthFramesPerSecond: Double?
      /// See `DepthCalibration.focalScale`.
      public var focalScale: Float
      /// Whether photographs that come between depth images are handed over too, with the last
      /// depth. That suits a viewfinder, but not a scan.
      public var repeatsDepth = false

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
        try saved.update(&repeatsDepth, .repeatsDepth)
      }
    }

    /// Where the camera was at a time, with x right, y down and z forward; nil if that is unknown.
    public typealias Locator = @Sendable (_ timeSeconds: Double) -> Pose?

    /// AVFoundation's session, which a preview layer may show.
    public let session = AVCaptureSession()

    /// Hears of interruptions. Set it before `start`.
    public var onCondition: ConditionHandler = { _ in }

    /// Whether the camera is at the front.
    public var facesUser: Bool { device.position == .front }

    private let device: AVCaptureDevice
    private let photoOutput = AVCapturePhotoOutput()
    private let colorOutput = AVCaptureVideoDataOutput()
    private let depthOutput = AVCaptureDepthDataOutput()
    private let synchronizer: AVCaptureDataOutputSynchronizer
    private let frameQueue = DispatchQueue(label: "scanloom.camera", qos: .userInitiated)
    /// Starting and stopping block for a long time.
    private let controlQueue = DispatchQueue(label: "scanloom.camera.control")
    /// The synchroniser holds its delegate weakly.
    private var delegate: Delegate?
    private var watch: SessionWatch?

    /// Sets the LiDAR camera up without starting it. Throws if the device lacks it, or the app may
    /// not use it. `import ScanloomTrueDepth` adds the front camera.
    public static func lidar() throws -> DepthCameraSource {
      try DepthCameraSource(AVCaptureDevice.lidar, named: "LiDAR")
    }

    package init(_ device: AVCaptureDevice?, named name: String) throws {
      guard let device else {
        throw ScanloomError(.deviceUnavailable, "this device has no \(name) camera")
      }
      try checkCameraPermission()
      self.device = device
      try session.connect(device, to: colorOutput, and: depthOutput, stills: photoOutput)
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
      let handlers = FrameHandlers(onFrame: onFrame, onError: onError, onCondition: onCondition)
      delegate = Delegate(
        handlers, locate: locate, options: options, outputs: (colorOutput, depthOutput))
      watch = SessionWatch(session, handlers: handlers)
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
      (delegate, watch) = (nil, nil)
      control { $0.stopRunning() }
    }

    /// A still photograph from the running camera, in the sensor's orientation.
    public func takePhoto() async throws -> Raster<RGBA> {
      // Otherwise the output would raise an exception that Swift cannot catch.
      guard delegate != nil, session.isRunning, photoOutput.connections.contains(where: \.isActive)
      else { throw ScanloomError(.wrongState, "the camera cannot take a photo now") }
      let taker = PhotoDelegate()
      defer { withExtendedLifetime(taker) {} }
      return try await withCheckedThrowingContinuation {
        taker.capture(with: photoOutput, resuming: $0)
      }
    }

    private func control(_ action: @escaping @Sendable (AVCaptureSession) -> Void) {
      nonisolated(unsafe) let session = session
      controlQueue.async { @Sendable in action(session) }
    }
  }

  private final class Delegate: NSObject, AVCaptureDataOutputSynchronizerDelegate {
    private let handlers: FrameHandlers
    private let locate: DepthCameraSource.Locator
    private let options: DepthCameraSource.Options
    private var lastDepth: AVDepthData?
    private let outputs: (color: AVCaptureOutput, depth: AVCaptureOutput)

    init(
      _ handlers: FrameHandlers, locate: @escaping DepthCameraSource.Locator,
      options: DepthCameraSource.Options,
      outputs: (color: AVCaptureOutput, depth: AVCaptureOutput)
    ) {
      self.handlers = handlers
      self.locate = locate
      self.options = options
      self.outputs = outputs
    }

    func dataOutputSynchronizer(
      _ synchronizer: AVCaptureDataOutputSynchronizer,
      didOutput collection: AVCaptureSynchronizedDataCollection
    ) {
      let depthPart = collection.synchronizedData(for: outputs.depth)
      let fresh = (depthPart as? AVCaptureSynchronizedDepthData).flatMap {
        $0.depthDataWasDropped ? nil : $0.depthData
      }
      let colorPart = collection.synchronizedData(for: outputs.color)
      let color = (colorPart as? AVCaptureSynchronizedSampleBufferData).flatMap {
        $0.sampleBufferWasDropped ? nil : CMSampleBufferGetImageBuffer($0.sampleBuffer)
      }
      if options.repeatsDepth, let fresh { lastDepth = fresh }
      // When depth has the lower rate, most photographs come alone.
      guard let depth = fresh ?? (color == nil ? nil : lastDepth),
        let seconds = (fresh == nil ? colorPart : depthPart)?.timestamp.seconds
      else { return }
      handlers.deliver {
        try depth.withRawFrame(
          timeSeconds: seconds, color: color, worldFromCamera: locate(seconds),
          focalScale: options.focalScale, $0)
      }
    }
  }
#endif
