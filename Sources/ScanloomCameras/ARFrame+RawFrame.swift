#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  extension ARFrame {
    /// Lends the frame's buffers, which `body` must not keep. Returns nil, without calling `body`,
    /// if the frame has no depth, as a session's first few have not.
    ///
    /// It takes `smoothedSceneDepth` if the session's configuration asks for it, and otherwise
    /// `sceneDepth`.
    @discardableResult
    public func withRawFrame<Value>(_ body: (RawFrame) throws -> Value) throws -> Value? {
      guard let depthData = smoothedSceneDepth ?? sceneDepth else { return nil }
      // It alone keeps its two maps alive.
      defer { withExtendedLifetime(depthData) {} }
      return try depthData.depthMap.withRawImage { depth -> Value in
        try withOptionalImage(of: depthData.confidenceMap) { confidence in
          try capturedImage.withRawImage { color in
            try body(
              RawFrame.arKit(
                timeSeconds: timestamp, depth: depth, confidence: confidence, color: color,
                intrinsics: Intrinsics(camera.intrinsics, at: camera.imageResolution),
                transform: camera.transform.columns, tracking: tracking))
          }
        }
      }
    }

    private var tracking: TrackingState {
      if case .normal = camera.trackingState { .normal } else { .lost }
    }
  }

  extension ScanSession {
    /// Takes a frame in `session(_:didUpdate:)` and keeps none of its buffers. A frame without
    /// depth is skipped.
    @discardableResult
    public func submit(_ frame: ARFrame) throws -> Receipt {
      try frame.withRawFrame { try submit($0) } ?? .skipped
    }
  }

  extension Intrinsics {
    /// A size that is no number becomes zero, which making a frame then reports.
    init(_ matrix: simd_float3x3, at size: CGSize) {
      self.init(
        columns: matrix.columns, width: Int(exactly: size.width.rounded()) ?? 0,
        height: Int(exactly: size.height.rounded()) ?? 0)
    }
  }
#endif
