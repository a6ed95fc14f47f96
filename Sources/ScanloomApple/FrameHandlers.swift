#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  /// Takes each frame on a source's own queue, and must not keep it.
  public typealias FrameHandler = @Sendable (RawFrame) throws -> Void
  /// Takes the camera's errors, and those that a `FrameHandler` throws, on a source's own queue.
  public typealias ErrorHandler = @Sendable (any Error) -> Void

  /// Where a running source sends what it gets.
  struct FrameHandlers: Sendable {
    let onFrame: FrameHandler
    let onError: ErrorHandler

    /// A bad frame is reported, and the stream goes on.
    func deliver(_ lend: (FrameHandler) throws -> Void) {
      do { try lend(onFrame) } catch { onError(error) }
    }
  }

  /// Where the person has not been asked yet, the system asks as the camera starts.
  func checkCameraPermission() throws {
    let status = AVCaptureDevice.authorizationStatus(for: .video)
    guard status != .denied, status != .restricted else {
      throw ScanloomError(
        .deviceUnavailable, "this app may not use the camera", remedy: "allow it in Settings")
    }
  }
#endif
