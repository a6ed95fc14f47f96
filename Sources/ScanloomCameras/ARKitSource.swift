#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  /// Runs ARKit's world tracking with LiDAR depth, and hands over each frame.
  ///
  /// It makes itself the session's delegate. An app with a delegate of its own calls
  /// `ScanSession.submit` there instead.
  @MainActor public final class ARKitSource {
    /// What ARKit is asked for.
    public struct Options: Sendable, Equatable, Codable {
      /// Whether to take `smoothedSceneDepth` rather than `sceneDepth`.
      public var smoothsDepth: Bool
      /// Whether ARKit also builds its own mesh, for `anchorMesh()`.
      public var buildsMeshAnchors: Bool

      /// Makes options; the defaults suit scanning.
      public init(smoothsDepth: Bool = false, buildsMeshAnchors: Bool = false) {
        (self.smoothsDepth, self.buildsMeshAnchors) = (smoothsDepth, buildsMeshAnchors)
      }

      /// Missing members take their defaults.
      public init(from decoder: any Decoder) throws {
        self.init()
        let saved = try decoder.container(keyedBy: CodingKeys.self)
        try saved.update(&smoothsDepth, .smoothsDepth)
        try saved.update(&buildsMeshAnchors, .buildsMeshAnchors)
      }
    }

    /// Whether this device has LiDAR.
    public static var isSupported: Bool {
      ARWorldTrackingConfiguration.supportsFrameSemantics(.sceneDepth)
    }

    /// ARKit's session, which a view may show.
    public let session: ARSession

    /// Whether ARKit looks for its old world after an interruption or a stop. It goes on looking
    /// until the person returns there, so turn this off between scans.
    public var relocalizes: Bool {
      get { wantsOldWorld.withLock { $0 } }
      set { wantsOldWorld.withLock { $0 = newValue } }
    }

    /// Hears of interruptions and of why tracking is limited. Set it before `start`.
    public var onCondition: ConditionHandler = { _ in }

    private let wantsOldWorld = Locked(true)
    private let queue = DispatchQueue(label: "scanloom.arkit", qos: .userInitiated)
    /// The session holds its delegate weakly.
    private var delegate: Delegate?

    /// Starts nothing yet.
    public init(session: ARSession = ARSession()) { self.session = session }

    /// Starts the camera, or changes its options and keeps its world. Throws if the device has no
    /// LiDAR or the app may not use the camera.
    public func start(
      _ options: Options = Options(), onError: @escaping ErrorHandler,
      onFrame: @escaping FrameHandler
    ) throws {
      try start(options, resetting: false, onError: onError, onFrame: onFrame)
    }

    /// The same, and with `resetting` in a new world. Each new scan needs that: otherwise, after a
    /// stop, nothing is tracked until the device is back where it was.
    public func start(
      _ options: Options = Options(), resetting: Bool, onError: @escaping ErrorHandler,
      onFrame: @escaping FrameHandler
    ) throws {
      let configuration = try Self.configuration(for: options)
      try checkCameraPermission()
      delegate = Delegate(
        FrameHandlers(onFrame: onFrame, onError: onError, onCondition: onCondition),
        relocalizes: wantsOldWorld)
      session.delegateQueue = queue
      session.delegate = delegate
      session.run(
        configuration, options: resetting ? [.resetTracking, .removeExistingAnchors] : [])
    }

    /// Stops the camera. A frame that is already on its way may still arrive.
    public func stop() {
      session.pause()
      session.delegate = nil
      delegate = nil
    }

    /// A still photograph from the running camera, in the sensor's orientation.
    public func takePhoto() async throws -> Raster<RGBA> {
      try await withCheckedThrowingContinuation { continuation in
        session.captureHighResolutionFrame { @Sendable frame, error in
          continuation.resume(with: stillPhotograph(in: frame?.capturedImage, or: error))
        }
      }
    }

    /// ARKit's own mesh as it stands, which is empty without `buildsMeshAnchors`.
    public func anchorMesh() throws -> Mesh {
      try Mesh(anchors: session.currentFrame?.anchors ?? [])
    }

    private static func configuration(for options: Options) throws -> ARWorldTrackingConfiguration {
      let depth: ARConfiguration.FrameSemantics =
        options.smoothsDepth ? .smoothedSceneDepth : .sceneDepth
      // Asking for what the device lacks would raise an exception that Swift cannot catch.
      guard ARWorldTrackingConfiguration.supportsFrameSemantics(depth),
        !options.buildsMeshAnchors
          || ARWorldTrackingConfiguration.supportsSceneReconstruction(.mesh)
      else {
        throw ScanloomError(
          .deviceUnavailable, "this device has no LiDAR scanner",
          remedy: "use an iPhone Pro or iPad Pro that has one")
      }
      let configuration = ARWorldTrackingConfiguration()
      configuration.frameSemantics = depth
      if options.buildsMeshAnchors { configuration.sceneReconstruction = .mesh }
      return configuration
    }
  }

  private final class Delegate: NSObject, ARSessionDelegate {
    /// A session's first few frames have no depth. Two seconds of them mean that none will come.
    private static let maxFramesWithoutDepth = 120

    private let handlers: FrameHandlers
    private let relocalizes: Locked<Bool>
    private var framesWithoutDepth = 0

    init(_ handlers: FrameHandlers, relocalizes: Locked<Bool>) {
      self.handlers = handlers
      self.relocalizes = relocalizes
    }

    func session(_ session: ARSession, didUpdate frame: ARFrame) {
      let hasDepth = frame.sceneDepth != nil || frame.smoothedSceneDepth != nil
      framesWithoutDepth = hasDepth ? 0 : framesWithoutDepth + 1
      if framesWithoutDepth == Self.maxFramesWithoutDepth {
        handlers.onError(
          ScanloomError(
            .deviceUnavailable, "ARKit's frames come without depth",
            remedy: "if an ARView shows the session, turn off its automaticallyConfigureSession"))
      }
      handlers.deliver { try frame.withRawFrame($0) }
    }

    func session(_ session: ARSession, didFailWithError error: any Error) {
      handlers.onError(error)
    }

    func session(_ session: ARSession, cameraDidChangeTrackingState camera: ARCamera) {
      switch camera.trackingState {
      case .normal: handlers.onCondition(.normal)
      case .limited(.relocalizing): handlers.onCondition(.relocalizing)
      case .limited(.excessiveMotion): handlers.onCondition(.movingTooFast)
      case .limited(.insufficientFeatures): handlers.onCondition(.featureless)
      default: handlers.onCondition(.initializing)
      }
    }

    func sessionWasInterrupted(_ session: ARSession) { handlers.onCondition(.interrupted) }
    func sessionInterruptionEnded(_ session: ARSession) { handlers.onCondition(.normal) }

    func sessionShouldAttemptRelocalization(_ session: ARSession) -> Bool {
      relocalizes.withLock { $0 }
    }
  }
#endif
