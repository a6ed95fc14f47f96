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
      let configuration = try Self.configuration(for: options)
      try checkCameraPermission()
      delegate = Delegate(FrameHandlers(onFrame: onFrame, onError: onError))
      session.delegateQueue = queue
      session.delegate = delegate
      session.run(configuration)
    }

    /// Stops the camera. A frame that is already on its way may still arrive.
    public func stop() {
      session.pause()
      session.delegate = nil
      delegate = nil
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
    private let handlers: FrameHandlers

    init(_ handlers: FrameHandlers) { self.handlers = handlers }

    func session(_ session: ARSession, didUpdate frame: ARFrame) {
      handlers.deliver { try frame.withRawFrame($0) }
    }

    func session(_ session: ARSession, didFailWithError error: any Error) {
      handlers.onError(error)
    }

    /// Otherwise ARKit would start a new world after an interruption, in the middle of a scan.
    func sessionShouldAttemptRelocalization(_ session: ARSession) -> Bool { true }
  }
#endif
