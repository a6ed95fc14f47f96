#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  extension AVDepthData {
    /// Lends the depth and its photograph, which `body` must not keep. Both must be in the sensor's
    /// orientation and not mirrored. Throws unless the depth is metric and calibrated.
    ///
    /// - Parameters:
    ///   - timeSeconds: When it was taken.
    ///   - color: The photograph of the same view.
    ///   - worldFromCamera: Where the camera was; nil marks the frame as not tracked.
    ///   - focalScale: See `DepthCalibration.focalScale`.
    ///   - body: Takes the frame.
    public func withRawFrame<Value>(
      timeSeconds: Double, color: CVPixelBuffer?, worldFromCamera: Pose? = .identity,
      focalScale: Float = 1, _ body: (RawFrame) throws -> Value
    ) throws -> Value {
      guard depthDataAccuracy == .absolute else {
        throw ScanloomError(
          .unsupportedFormat, "the depth is relative, not in metres",
          remedy: "use the LiDAR or TrueDepth camera")
      }
      guard let measured = cameraCalibrationData else {
        throw ScanloomError(.missingIntrinsics, "the depth comes without the camera's calibration")
      }
      let calibration = DepthCalibration(measured, focalScale: focalScale)
      return try depthDataMap.withRawImage { depth in
        try withOptionalImage(of: color) { color in
          try body(
            RawFrame.avDepth(
              timeSeconds: timeSeconds, depth: depth, color: color, calibration: calibration,
              worldFromCamera: worldFromCamera ?? .identity,
              tracking: worldFromCamera == nil ? .lost : .normal))
        }
      }
    }
  }

  extension DepthCalibration {
    fileprivate init(_ measured: AVCameraCalibrationData, focalScale: Float) {
      let table = (measured.lensDistortionLookupTable ?? Data()).withUnsafeBytes { bytes in
        (0..<bytes.count / 4).map { bytes.loadUnaligned(fromByteOffset: 4 * $0, as: Float.self) }
      }
      let center = measured.lensDistortionCenter
      self.init(
        intrinsics: Intrinsics(
          measured.intrinsicMatrix, at: measured.intrinsicMatrixReferenceDimensions),
        distortionTable: table, distortionCenter: SIMD2(Float(center.x), Float(center.y)),
        focalScale: focalScale)
    }
  }
#endif
