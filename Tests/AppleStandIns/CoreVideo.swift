// swift-format-ignore-file: AlwaysUseLowerCamelCase

public let kCVReturnSuccess: Int32 = 0
public let kCVPixelFormatType_420YpCbCr8BiPlanarFullRange: UInt32 = 0x3432_3066
public let kCVPixelFormatType_32BGRA: UInt32 = 0x4247_5241
public let kCVPixelFormatType_DepthFloat32: UInt32 = 0x6664_6570
public let kCVPixelBufferPixelFormatTypeKey: CFString = "PixelFormatType"
public let kCVImageBufferYCbCrMatrixKey: CFString = "CVImageBufferYCbCrMatrix"
public let kCVImageBufferYCbCrMatrix_ITU_R_709_2: CFString = "ITU_R_709_2"

package func fourCharacterCode(_ text: String) -> UInt32 {
  text.utf8.reduce(0) { $0 << 8 | UInt32($1) }
}

public typealias CVPixelBuffer = CVBuffer

public final class CVBuffer {
  /// Its rows are padded with values that would show if they were read.
  package struct Plane {
    let memory: Memory
    let width, height, bytesPerRow: Int

    package init<Pixel: BitwiseCopyable>(
      width: Int, height: Int, padding: Pixel, pixel: (_ x: Int, _ y: Int) -> Pixel
    ) {
      let padded = width + 8
      memory = Memory(
        (0..<padded * height).map {
          $0 % padded < width ? pixel($0 % padded, $0 / padded) : padding
        })
      (self.width, self.height) = (width, height)
      bytesPerRow = padded * MemoryLayout<Pixel>.stride
    }
  }

  let format: UInt32
  let planes: [Plane]
  package var attachments: [CFString: CFString] = [:]
  package var lockStatus = kCVReturnSuccess
  package fileprivate(set) var lockCount = 0

  package init(_ format: String, _ planes: Plane...) {
    (self.format, self.planes) = (fourCharacterCode(format), planes)
  }
}

public struct CVPixelBufferLockFlags: Sendable {
  public static let readOnly = CVPixelBufferLockFlags()
}

@discardableResult
public func CVPixelBufferLockBaseAddress(_ buffer: CVPixelBuffer, _: CVPixelBufferLockFlags)
  -> Int32
{
  if buffer.lockStatus == kCVReturnSuccess { buffer.lockCount += 1 }
  return buffer.lockStatus
}

@discardableResult
public func CVPixelBufferUnlockBaseAddress(_ buffer: CVPixelBuffer, _: CVPixelBufferLockFlags)
  -> Int32
{
  buffer.lockCount -= 1
  return kCVReturnSuccess
}

public func CVPixelBufferGetPixelFormatType(_ buffer: CVPixelBuffer) -> UInt32 { buffer.format }
public func CVPixelBufferIsPlanar(_ buffer: CVPixelBuffer) -> Bool { buffer.planes.count > 1 }
public func CVPixelBufferGetWidth(_ buffer: CVPixelBuffer) -> Int { buffer.planes[0].width }
public func CVPixelBufferGetHeight(_ buffer: CVPixelBuffer) -> Int { buffer.planes[0].height }

public func CVPixelBufferGetBytesPerRow(_ buffer: CVPixelBuffer) -> Int {
  buffer.planes[0].bytesPerRow
}

/// Of a planar buffer, the real one gives a header rather than pixels.
public func CVPixelBufferGetBaseAddress(_ buffer: CVPixelBuffer) -> UnsafeMutableRawPointer? {
  buffer.lockCount > 0 && !CVPixelBufferIsPlanar(buffer) ? buffer.planes[0].memory.contents() : nil
}

public func CVPixelBufferGetPlaneCount(_ buffer: CVPixelBuffer) -> Int {
  CVPixelBufferIsPlanar(buffer) ? buffer.planes.count : 0
}

public func CVPixelBufferGetWidthOfPlane(_ buffer: CVPixelBuffer, _ plane: Int) -> Int {
  buffer.planes[plane].width
}

public func CVPixelBufferGetHeightOfPlane(_ buffer: CVPixelBuffer, _ plane: Int) -> Int {
  buffer.planes[plane].height
}

public func CVPixelBufferGetBytesPerRowOfPlane(_ buffer: CVPixelBuffer, _ plane: Int) -> Int {
  buffer.planes[plane].bytesPerRow
}

public func CVPixelBufferGetBaseAddressOfPlane(_ buffer: CVPixelBuffer, _ plane: Int)
  -> UnsafeMutableRawPointer?
{
  buffer.lockCount > 0 && CVPixelBufferIsPlanar(buffer)
    ? buffer.planes[plane].memory.contents() : nil
}

public func CVBufferCopyAttachment(
  _ buffer: CVBuffer, _ key: CFString, _ mode: UnsafeMutablePointer<UInt32>?
) -> Any? {
  buffer.attachments[key]
}

public struct CMSampleBuffer { let image: CVBuffer? }

public func CMSampleBufferGetImageBuffer(_ sample: CMSampleBuffer) -> CVBuffer? { sample.image }

public struct CMVideoDimensions { public var width, height: Int32 }

public struct CMFormatDescription {
  let subtype: UInt32
  let size: CMVideoDimensions
}

public func CMFormatDescriptionGetMediaSubType(_ format: CMFormatDescription) -> UInt32 {
  format.subtype
}

public func CMVideoFormatDescriptionGetDimensions(_ format: CMFormatDescription)
  -> CMVideoDimensions
{
  format.size
}
