/// The device that the stand-ins pretend to be.
package struct Phone: Sendable {
  package var hasLiDAR = true
  package var permission = AVAuthorizationStatus.authorized
  package var isCameraInUse = false
  package var room = "kitchen"

  private static let shared = Locked(Phone())

  package static var current: Phone {
    get { shared.withLock { $0 } }
    set { shared.withLock { $0 = newValue } }
  }

  package init() {}
}

/// What the cameras see: a wall square ahead. The top left quarter of each photograph is red and
/// the rest is grey. The bottom row of ARKit's depth has medium confidence.
package enum Wall {
  package static let meters: Float = 2
  /// Further, so that tests can tell ARKit's two kinds of depth apart.
  package static let smoothedMeters: Float = 2.25
  package static let (depthWidth, depthHeight) = (64, 48)
  package static let camera = Intrinsics(
    fx: 200, fy: 220, cx: 127.5, cy: 95.5, width: 256, height: 192)

  private static var size: CGSize {
    CGSize(width: CGFloat(camera.width), height: CGFloat(camera.height))
  }

  private static var matrix: simd_float3x3 {
    simd_float3x3(
      columns: (SIMD3(camera.fx, 0, 0), SIMD3(0, camera.fy, 0), SIMD3(camera.cx, camera.cy, 1)))
  }

  /// By BT.601, the red is (200, 50, 50).
  package static func photograph() -> CVPixelBuffer {
    let (width, height) = (camera.width, camera.height)
    let luma = CVBuffer.Plane(width: width, height: height, padding: UInt8(255)) { x, y in
      x < width / 2 && y < height / 2 ? 95 : 128
    }
    let chroma = CVBuffer.Plane(width: width / 2, height: height / 2, padding: SIMD2<UInt8>.zero) {
      $0 < width / 4 && $1 < height / 4 ? SIMD2(103, 203) : SIMD2(128, 128)
    }
    return CVBuffer("420f", luma, chroma)
  }

  package static func depth<Value: BitwiseCopyable>(
    _ format: String, all value: Value, padding: Value
  )
    -> CVPixelBuffer
  {
    CVBuffer(
      format,
      CVBuffer.Plane(width: depthWidth, height: depthHeight, padding: padding) { _, _ in value })
  }

  package static func arFrame(seconds: Double = 0, transform: simd_float4x4 = simd_float4x4())
    -> ARFrame
  {
    let frame = ARFrame(
      timestamp: seconds, capturedImage: photograph(),
      camera: ARCamera(transform: transform, intrinsics: matrix, imageResolution: size))
    let levels = CVBuffer.Plane(width: depthWidth, height: depthHeight, padding: UInt8(9)) {
      $1 == depthHeight - 1 ? 1 : 2
    }
    func depthData(_ meters: Float) -> ARDepthData {
      ARDepthData(
        depthMap: depth("fdep", all: meters, padding: 1), confidenceMap: CVBuffer("L008", levels))
    }
    (frame.sceneDepth, frame.smoothedSceneDepth) = (depthData(meters), depthData(smoothedMeters))
    return frame
  }

  /// As half-float disparity.
  package static func avDepth() -> AVDepthData {
    let oneHalf: UInt16 = 0x3800
    return AVDepthData(
      depthDataMap: depth("hdis", all: oneHalf, padding: 0x3C00),
      cameraCalibrationData: AVCameraCalibrationData(
        intrinsicMatrix: matrix, intrinsicMatrixReferenceDimensions: size,
        lensDistortionCenter: CGPoint(x: CGFloat(camera.cx), y: CGFloat(camera.cy))))
  }
}
