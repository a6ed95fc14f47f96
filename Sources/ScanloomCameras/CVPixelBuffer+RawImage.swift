#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomImaging
  import ScanloomLive

  extension CVPixelBuffer {
    /// Locks the buffer and lends its pixels, which `body` must not keep.
    public func withRawImage<Value>(_ body: (RawImage) throws -> Value) throws -> Value {
      let status = CVPixelBufferLockBaseAddress(self, .readOnly)
      guard status == kCVReturnSuccess else {
        throw ScanloomError(
          .deviceUnavailable, "cannot read a camera buffer (Core Video error \(status))")
      }
      defer { CVPixelBufferUnlockBaseAddress(self, .readOnly) }
      let format = PixelFormat(rawValue: CVPixelBufferGetPixelFormatType(self))
      return try body(RawImage(format: format, planes: lockedPlanes, matrix: yCbCrMatrix))
    }

    private var lockedPlanes: [RawImage.Plane] {
      guard CVPixelBufferIsPlanar(self) else {
        return [
          RawImage.Plane(
            start: CVPixelBufferGetBaseAddress(self), width: CVPixelBufferGetWidth(self),
            height: CVPixelBufferGetHeight(self), bytesPerRow: CVPixelBufferGetBytesPerRow(self))
        ]
      }
      return (0..<CVPixelBufferGetPlaneCount(self)).map {
        RawImage.Plane(
          start: CVPixelBufferGetBaseAddressOfPlane(self, $0),
          width: CVPixelBufferGetWidthOfPlane(self, $0),
          height: CVPixelBufferGetHeightOfPlane(self, $0),
          bytesPerRow: CVPixelBufferGetBytesPerRowOfPlane(self, $0))
      }
    }

    private var yCbCrMatrix: YCbCrEncoding.Matrix {
      let name = CVBufferCopyAttachment(self, kCVImageBufferYCbCrMatrixKey, nil) as? String
      return name == (kCVImageBufferYCbCrMatrix_ITU_R_709_2 as String) ? .bt709 : .bt601
    }
  }

  /// `withRawImage` for a buffer that may be missing.
  func withOptionalImage<Value>(of buffer: CVPixelBuffer?, _ body: (RawImage?) throws -> Value)
    throws -> Value
  {
    guard let buffer else { return try body(nil) }
    return try buffer.withRawImage(body)
  }

  extension RawImage.Plane {
    /// A plane without memory is empty, which making a frame then reports.
    fileprivate init(start: UnsafeMutableRawPointer?, width: Int, height: Int, bytesPerRow: Int) {
      let bytes = UnsafeRawBufferPointer(
        start: start, count: start == nil ? 0 : height * bytesPerRow)
      self.init(bytes, width: width, height: height, bytesPerRow: bytesPerRow)
    }
  }
#endif
