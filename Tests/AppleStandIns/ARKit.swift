public class ARConfiguration {
  public struct FrameSemantics: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }

    public static let sceneDepth = FrameSemantics(rawValue: 1 << 3)
    public static let smoothedSceneDepth = FrameSemantics(rawValue: 1 << 4)
  }

  public struct SceneReconstruction: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }

    public static let mesh = SceneReconstruction(rawValue: 1)
  }

  public var frameSemantics: FrameSemantics = [] {
    didSet { precondition(Self.supportsFrameSemantics(frameSemantics)) }
  }

  public class func supportsFrameSemantics(_ semantics: FrameSemantics) -> Bool { false }
}

public final class ARWorldTrackingConfiguration: ARConfiguration {
  public var sceneReconstruction: SceneReconstruction = []

  public override init() {}

  public override class func supportsFrameSemantics(_ semantics: FrameSemantics) -> Bool {
    Phone.current.hasLiDAR
  }

  public class func supportsSceneReconstruction(_ kind: SceneReconstruction) -> Bool {
    Phone.current.hasLiDAR
  }
}

/// The real methods are optional, so a misspelt one would never be called. Here it does not build.
public protocol ARSessionDelegate: AnyObject {
  func session(_ session: ARSession, didUpdate frame: ARFrame)
  func session(_ session: ARSession, didFailWithError error: any Error)
  func session(_ session: ARSession, cameraDidChangeTrackingState camera: ARCamera)
  func sessionWasInterrupted(_ session: ARSession)
  func sessionInterruptionEnded(_ session: ARSession)
  func sessionShouldAttemptRelocalization(_ session: ARSession) -> Bool
}

/// It tracks as the documentation says: after a pause or an interruption it starts a new world, or,
/// if the delegate wants the old one, stays lost until the device is back in the same room.
public final class ARSession {
  public struct RunOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }

    public static let resetTracking = RunOptions(rawValue: 1)
    public static let removeExistingAnchors = RunOptions(rawValue: 2)
  }

  public weak var delegate: (any ARSessionDelegate)?
  public var delegateQueue: DispatchQueue?
  public private(set) var currentFrame: ARFrame?
  public private(set) var configuration: ARConfiguration?
  package private(set) var isRunning = false
  /// How many worlds it has started.
  package private(set) var worldCount = 0
  private var worldRoom: String?
  private var (isInterrupted, isRelocalizing) = (false, false)
  private var reportedState: ARCamera.TrackingState?

  public init() {}

  public func run(_ configuration: ARConfiguration, options: RunOptions = []) {
    let resumes = !isRunning
    (self.configuration, isRunning) = (configuration, true)
    if worldRoom == nil || options.contains(.resetTracking) {
      startWorld()
    } else if resumes {
      resume()
    }
  }

  public func pause() { isRunning = false }

  public func captureHighResolutionFrame(
    completion: @escaping @Sendable (ARFrame?, (any Error)?) -> Void
  ) {
    isRunning ? completion(Wall.arFrame(), nil) : completion(nil, ScanloomError("capture failed"))
  }

  package func interrupt() {
    isInterrupted = true
    delegateQueue?.sync { delegate?.sessionWasInterrupted(self) }
  }

  package func endInterruption() {
    isInterrupted = false
    delegateQueue?.sync { delegate?.sessionInterruptionEnded(self) }
    resume()
  }

  /// Hands a frame to the delegate, with only the kinds of depth that were asked for.
  package func play(_ frame: ARFrame) {
    guard isRunning, !isInterrupted, let semantics = configuration?.frameSemantics else { return }
    if !semantics.contains(.sceneDepth) { frame.sceneDepth = nil }
    if !semantics.contains(.smoothedSceneDepth) { frame.smoothedSceneDepth = nil }
    if Phone.current.room == worldRoom { isRelocalizing = false }
    if isRelocalizing { frame.camera.trackingState = .limited(.relocalizing) }
    currentFrame = frame
    delegateQueue?.sync {
      if frame.camera.trackingState != reportedState {
        delegate?.session(self, cameraDidChangeTrackingState: frame.camera)
      }
      reportedState = frame.camera.trackingState
      delegate?.session(self, didUpdate: frame)
    }
  }

  private func resume() {
    isRelocalizing = delegate?.sessionShouldAttemptRelocalization(self) ?? false
    if !isRelocalizing { startWorld() }
  }

  private func startWorld() {
    (worldRoom, isRelocalizing, reportedState) = (Phone.current.room, false, nil)
    worldCount += 1
  }
}

public final class ARFrame {
  public let timestamp: Double
  public let capturedImage: CVPixelBuffer
  public package(set) var camera: ARCamera
  public package(set) var sceneDepth, smoothedSceneDepth: ARDepthData?
  public package(set) var anchors: [ARAnchor] = []

  init(timestamp: Double, capturedImage: CVPixelBuffer, camera: ARCamera) {
    (self.timestamp, self.capturedImage, self.camera) = (timestamp, capturedImage, camera)
  }
}

public struct ARCamera {
  public enum TrackingState: Equatable {
    public enum Reason { case initializing, relocalizing, excessiveMotion, insufficientFeatures }

    case notAvailable, normal
    case limited(Reason)
  }

  public let transform: simd_float4x4
  public let intrinsics: simd_float3x3
  public let imageResolution: CGSize
  public package(set) var trackingState = TrackingState.normal
}

public final class ARDepthData {
  public let depthMap: CVPixelBuffer
  public let confidenceMap: CVPixelBuffer?

  package init(depthMap: CVPixelBuffer, confidenceMap: CVPixelBuffer?) {
    (self.depthMap, self.confidenceMap) = (depthMap, confidenceMap)
  }
}

public class ARAnchor {
  public let transform: simd_float4x4

  public init(transform: simd_float4x4) { self.transform = transform }
}

public final class ARMeshAnchor: ARAnchor {
  public let geometry: ARMeshGeometry

  /// `vertices` and `normals` hold three numbers for each vertex.
  package init<Index: BitwiseCopyable>(
    transform: simd_float4x4, vertices: [Float], normals: [Float], indices: [Index]
  ) {
    geometry = ARMeshGeometry(
      vertices: ARGeometrySource(vertices), normals: ARGeometrySource(normals),
      faces: ARGeometryElement(
        buffer: Memory(indices), count: indices.count / 3, bytesPerIndex: MemoryLayout<Index>.size))
    super.init(transform: transform)
  }
}

public struct ARMeshGeometry {
  public let vertices, normals: ARGeometrySource
  public let faces: ARGeometryElement
}

public struct ARGeometrySource {
  public let buffer: any MTLBuffer
  public let count: Int
  public let format = MTLVertexFormat.float3
  public let offset = 4
  public let stride = 12

  init(_ numbers: [Float]) { (buffer, count) = (Memory([.nan] + numbers), numbers.count / 3) }
}

public struct ARGeometryElement {
  public let buffer: any MTLBuffer
  public let count, bytesPerIndex: Int
  public let indexCountPerPrimitive = 3
}
