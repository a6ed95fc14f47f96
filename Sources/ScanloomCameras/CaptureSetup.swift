#if os(iOS) || os(Linux)
  import ScanloomCore

  extension AVCaptureSession {
    /// Sends a camera's largest depth, and photographs of the same view, to the two outputs.
    func connect(
      _ device: AVCaptureDevice, to color: AVCaptureVideoDataOutput,
      and depth: AVCaptureDepthDataOutput, stills: AVCapturePhotoOutput
    ) throws {
      let input = try AVCaptureDeviceInput(device: device)
      let refusal = ScanloomError(
        .deviceUnavailable, "the camera cannot stream depth and photographs together")
      beginConfiguration()
      defer { commitConfiguration() }
      guard canAddInput(input), let formats = device.scanningFormats else { throw refusal }
      addInput(input)
      for output in [color, depth] as [AVCaptureOutput] {
        guard canAddOutput(output) else { throw refusal }
        addOutput(output)
      }
      if canAddOutput(stills) { addOutput(stills) }
      try device.lockForConfiguration()
      defer { device.unlockForConfiguration() }
      device.activeFormat = formats.color
      device.activeDepthDataFormat = formats.depth
      color.videoSettings = [kCVPixelBufferPixelFormatTypeKey as String: formats.color.pixelFormat]
      for connection in color.connections + depth.connections { connection.keepSensorOrientation() }
    }
  }

  extension AVCaptureConnection {
    /// The calibration describes the sensor's own view, but some front cameras start out turned.
    fileprivate func keepSensorOrientation() {
      if isVideoRotationAngleSupported(0) { videoRotationAngle = 0 }
      guard isVideoMirroringSupported else { return }
      automaticallyAdjustsVideoMirroring = false
      isVideoMirrored = false
    }
  }

  extension AVCaptureDevice {
    package static var lidar: AVCaptureDevice? {
      AVCaptureDevice.default(.builtInLiDARDepthCamera, for: .video, position: .back)
    }

    /// Wider photographs would cost time in every frame.
    private static let maxColorWidth: Int32 = 1920

    /// The largest depth, and then the largest 8-bit photograph that goes with it.
    fileprivate var scanningFormats: (color: Format, depth: Format)? {
      let colors = formats.filter {
        $0.pixelFormat == kCVPixelFormatType_420YpCbCr8BiPlanarFullRange
          && $0.size.width <= Self.maxColorWidth
      }
      let pairs = colors.flatMap { color in
        color.supportedDepthDataFormats.map { (color: color, depth: $0) }
      }
      return pairs.max { Self.merit(of: $0) < Self.merit(of: $1) }
    }

    private static func merit(of pair: (color: Format, depth: Format)) -> (Int, Int, Int) {
      let isPrecise = pair.depth.pixelFormat == kCVPixelFormatType_DepthFloat32
      return (pair.depth.pixelCount, pair.color.pixelCount, isPrecise ? 1 : 0)
    }

    /// Checks first, because a rate out of range raises an exception that Swift cannot catch.
    func setDepthRate(framesPerSecond wanted: Double?) throws {
      let ranges = activeDepthDataFormat?.videoSupportedFrameRateRanges ?? []
      guard let range = ranges.max(by: { $0.maxFrameRate < $1.maxFrameRate }) else {
        throw ScanloomError(.deviceUnavailable, "the camera does not stream depth")
      }
      let rate = wanted ?? range.maxFrameRate
      guard rate >= range.minFrameRate, rate <= range.maxFrameRate else {
        throw ScanloomError(
          .invalidOption, "the camera cannot take \(rate) depth images a second",
          remedy: "ask for \(range.minFrameRate.fixed(0)) to \(range.maxFrameRate.fixed(0))")
      }
      let duration = CMTime(seconds: 1 / rate, preferredTimescale: 60_000)
      let shortest = max(range.minFrameDuration, activeVideoMinFrameDuration)
      try lockForConfiguration()
      defer { unlockForConfiguration() }
      activeDepthDataMinFrameDuration = min(max(duration, shortest), range.maxFrameDuration)
    }
  }

  extension AVCaptureDevice.Format {
    fileprivate var pixelFormat: UInt32 { CMFormatDescriptionGetMediaSubType(formatDescription) }
    fileprivate var size: CMVideoDimensions {
      CMVideoFormatDescriptionGetDimensions(formatDescription)
    }
    fileprivate var pixelCount: Int { Int(size.width) * Int(size.height) }
  }
#endif
