#if os(iOS) || os(Linux)
  import ScanloomCore

  /// Passes on a capture session's interruptions and errors for as long as it lives.
  final class SessionWatch {
    private let tokens: [any NSObjectProtocol]

    init(_ session: AVCaptureSession, handlers: FrameHandlers) {
      func observe(_ name: Notification.Name, _ body: @escaping @Sendable (Notification) -> Void)
        -> any NSObjectProtocol
      {
        NotificationCenter.default.addObserver(
          forName: name, object: session, queue: nil, using: body)
      }
      tokens = [
        observe(AVCaptureSession.wasInterruptedNotification) { _ in
          handlers.onCondition(.interrupted)
        },
        observe(AVCaptureSession.interruptionEndedNotification) { _ in
          handlers.onCondition(.normal)
        },
        observe(AVCaptureSession.runtimeErrorNotification) {
          let cause = $0.userInfo?[AVCaptureSessionErrorKey] as? any Error
          handlers.onError(cause ?? ScanloomError(.deviceUnavailable, "the camera has stopped"))
        },
      ]
    }

    deinit {
      for token in tokens { NotificationCenter.default.removeObserver(token) }
    }
  }
#endif
