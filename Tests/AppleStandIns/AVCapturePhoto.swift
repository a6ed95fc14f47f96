public final class AVCapturePhotoSettings {
  let pixelFormat: UInt32?

  public init(format: [String: Any]?) {
    pixelFormat = format?[kCVPixelBufferPixelFormatTypeKey] as? UInt32
  }
}

public final class AVCaptureResolvedPhotoSettings {}

public struct AVCapturePhoto {
  /// Nil unless an uncompressed format was asked for.
  public let pixelBuffer: CVPixelBuffer?
}

public protocol AVCapturePhotoCaptureDelegate: AnyObject {
  func photoOutput(
    _ output: AVCapturePhotoOutput, didFinishProcessingPhoto photo: AVCapturePhoto,
    error: (any Error)?)
  func photoOutput(
    _ output: AVCapturePhotoOutput,
    didFinishCaptureFor resolvedSettings: AVCaptureResolvedPhotoSettings, error: (any Error)?)
}

public final class AVCapturePhotoOutput: AVCaptureOutput {
  /// The photo shows `Wall` at twice the size of the stream's photographs.
  public func capturePhoto(
    with settings: AVCapturePhotoSettings, delegate: any AVCapturePhotoCaptureDelegate
  ) {
    precondition(!connections.isEmpty)
    let (width, height) = (2 * Wall.camera.width, 2 * Wall.camera.height)
    let plane = CVBuffer.Plane(width: width, height: height, padding: SIMD4<UInt8>.zero) { x, y in
      x < width / 2 && y < height / 2 ? SIMD4(50, 50, 200, 255) : SIMD4(128, 128, 128, 255)
    }
    let buffer = settings.pixelFormat == kCVPixelFormatType_32BGRA ? CVBuffer("BGRA", plane) : nil
    delegate.photoOutput(
      self, didFinishProcessingPhoto: AVCapturePhoto(pixelBuffer: buffer), error: nil)
    delegate.photoOutput(self, didFinishCaptureFor: AVCaptureResolvedPhotoSettings(), error: nil)
  }
}
