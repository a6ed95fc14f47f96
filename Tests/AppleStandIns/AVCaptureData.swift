public struct AVCaptureSynchronizedDataCollection {
  let parts: [AVCaptureSynchronizedData]

  public func synchronizedData(for output: AVCaptureOutput) -> AVCaptureSynchronizedData? {
    parts.first { ($0 is AVCaptureSynchronizedDepthData) == (output is AVCaptureDepthDataOutput) }
  }
}

public class AVCaptureSynchronizedData {
  public let timestamp: CMTime

  init(seconds: Double) { timestamp = CMTime(seconds: seconds, preferredTimescale: 1000) }
}

public final class AVCaptureSynchronizedDepthData: AVCaptureSynchronizedData {
  public let depthData: AVDepthData
  public let depthDataWasDropped: Bool

  package init(_ depthData: AVDepthData, seconds: Double, wasDropped: Bool = false) {
    (self.depthData, depthDataWasDropped) = (depthData, wasDropped)
    super.init(seconds: seconds)
  }
}

public final class AVCaptureSynchronizedSampleBufferData: AVCaptureSynchronizedData {
  public let sampleBuffer: CMSampleBuffer
  public let sampleBufferWasDropped: Bool

  package init(_ image: CVPixelBuffer, seconds: Double, wasDropped: Bool = false) {
    (sampleBuffer, sampleBufferWasDropped) = (CMSampleBuffer(image: image), wasDropped)
    super.init(seconds: seconds)
  }
}

public struct AVDepthData {
  public enum Accuracy { case relative, absolute }

  public package(set) var depthDataMap: CVPixelBuffer
  public package(set) var depthDataAccuracy = Accuracy.absolute
  public package(set) var cameraCalibrationData: AVCameraCalibrationData?
}

public struct AVCameraCalibrationData {
  public let intrinsicMatrix: simd_float3x3
  public let intrinsicMatrixReferenceDimensions: CGSize
  public let lensDistortionCenter: CGPoint
  public package(set) var lensDistortionLookupTable: Data?
}
