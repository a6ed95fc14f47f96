import ScanloomCore
import ScanloomLive

/// Takes each frame on a source's own queue, and must not keep it.
public typealias FrameHandler = @Sendable (RawFrame) throws -> Void
/// Takes the camera's errors, and those that a `FrameHandler` throws, on a source's own queue.
public typealias ErrorHandler = @Sendable (any Error) -> Void
/// Takes each change in a camera's condition, on any thread.
public typealias ConditionHandler = @Sendable (CameraCondition) -> Void

/// Why a running camera gives no frames, or none that can be placed.
///
/// Later releases may add conditions, so a `switch` needs a `default`.
public struct CameraCondition: Hashable, Sendable {
  /// The constant's name, which is stable and can be a key for translations.
  public let name: String
  /// A sentence to show, unless all is well.
  public let advice: String?

  /// All is well.
  public static let normal = Self(name: "normal", advice: nil)
  /// The system has taken the camera away, as for a call or another app.
  public static let interrupted = Self(
    name: "interrupted", advice: "The camera is interrupted. The scan so far is kept.")
  /// ARKit has yet to find its bearings in a new world.
  public static let initializing = Self(
    name: "initializing", advice: "Move the device slowly to start tracking.")
  /// ARKit is looking for the world that it had before an interruption.
  public static let relocalizing = Self(
    name: "relocalizing", advice: "Go back to where you were, and point at what you scanned.")
  /// The picture is too blurred to track.
  public static let movingTooFast = Self(name: "movingTooFast", advice: "Move more slowly.")
  /// The view is too dark or too plain to track.
  public static let featureless = Self(
    name: "featureless", advice: "Turn on more light, or point at something with detail.")
}

/// Where a running source sends what it gets.
struct FrameHandlers: Sendable {
  let onFrame: FrameHandler
  let onError: ErrorHandler
  let onCondition: ConditionHandler

  /// A bad frame is reported, and the stream goes on.
  func deliver(_ lend: (FrameHandler) throws -> Void) {
    do { try lend(onFrame) } catch { onError(error) }
  }
}

#if os(iOS) || os(Linux)
  /// Where the person has not been asked yet, the system asks as the camera starts.
  func checkCameraPermission() throws {
    let status = AVCaptureDevice.authorizationStatus(for: .video)
    guard status != .denied, status != .restricted else {
      throw ScanloomError(
        .deviceUnavailable, "this app may not use the camera", remedy: "allow it in Settings")
    }
  }
#endif
