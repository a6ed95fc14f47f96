#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  func stillPhotograph(in buffer: CVPixelBuffer?, or error: (any Error)?) -> Result<
    Raster<RGBA>, any Error
  > {
    guard let buffer else {
      return .failure(error ?? ScanloomError(.deviceUnavailable, "the camera took no photo"))
    }
    return Result { try buffer.withRawImage { try $0.photograph() } }
  }

  /// Takes one photo. The output does not keep its delegate alive, so the caller must.
  final class PhotoDelegate: NSObject, AVCapturePhotoCaptureDelegate, @unchecked Sendable {
    private let photo = Locked<Result<Raster<RGBA>, any Error>?>(nil)
    private let continuation = Locked<CheckedContinuation<Raster<RGBA>, any Error>?>(nil)

    func capture(
      with output: AVCapturePhotoOutput,
      resuming caller: CheckedContinuation<Raster<RGBA>, any Error>
    ) {
      continuation.withLock { $0 = caller }
      let format = [kCVPixelBufferPixelFormatTypeKey as String: kCVPixelFormatType_32BGRA]
      output.capturePhoto(with: AVCapturePhotoSettings(format: format), delegate: self)
    }

    func photoOutput(
      _ output: AVCapturePhotoOutput, didFinishProcessingPhoto taken: AVCapturePhoto,
      error: (any Error)?
    ) {
      photo.withLock { $0 = stillPhotograph(in: taken.pixelBuffer, or: error) }
    }

    /// This comes last, also where there was no photo to process.
    func photoOutput(
      _ output: AVCapturePhotoOutput,
      didFinishCaptureFor resolvedSettings: AVCaptureResolvedPhotoSettings, error: (any Error)?
    ) {
      let result = photo.withLock { $0 } ?? stillPhotograph(in: nil, or: error)
      continuation.withLock { $0.take() }?.resume(with: result)
    }
  }
#endif
