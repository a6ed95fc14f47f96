import ScanloomCore

/// The parts of an `AVCameraCalibrationData` that place and rectify a depth map.
public struct DepthCalibration: Sendable, Equatable {
  /// `intrinsicMatrix`, at `intrinsicMatrixReferenceDimensions`.
  public var intrinsics: Intrinsics
  /// `lensDistortionLookupTable`; empty for none.
  public var distortionTable: [Float]
  /// `lensDistortionCenter`; by default the principal point.
  public var distortionCenter: SIMD2<Float>?
  /// Multiplies the focal length, whose factory value is some percent out on some devices.
  public var focalScale: Float

  /// Makes a calibration from its parts.
  public init(
    intrinsics: Intrinsics, distortionTable: [Float] = [], distortionCenter: SIMD2<Float>? = nil,
    focalScale: Float = 1
  ) {
    (self.intrinsics, self.distortionTable) = (intrinsics, distortionTable)
    (self.distortionCenter, self.focalScale) = (distortionCenter, focalScale)
  }

  func optics(depthSize: (width: Int, height: Int)) throws -> Optics {
    var camera = intrinsics
    (camera.fx, camera.fy) = (camera.fx * focalScale, camera.fy * focalScale)
    guard !distortionTable.isEmpty else { return .pinhole(camera) }
    try Optics.pinhole(camera).check(depthWidth: depthSize.width, height: depthSize.height)
    var distortion = LensDistortion()
    distortion.table = try RadialTable(
      magnifications: distortionTable,
      centerPixel: distortionCenter ?? SIMD2(camera.cx, camera.cy), camera: camera)
    let lens = Lens(
      camera.resized(width: depthSize.width, height: depthSize.height), distortion: distortion)
    return .rig(try CameraRig(depth: lens, color: lens))
  }
}

/// How a sensor's pixels map to rays.
enum Optics: Sendable {
  /// Depth and photograph share one undistorted view.
  case pinhole(Intrinsics)
  case rig(CameraRig)

  var view: Intrinsics {
    switch self {
    case .pinhole(let camera): camera
    case .rig(let rig): rig.view
    }
  }

  func check(depthWidth width: Int, height: Int) throws {
    switch self {
    case .rig(let rig): try rig.checkDepthSize(width: width, height: height)
    case .pinhole(let camera):
      guard camera.isUsable else {
        throw ScanloomError(
          .missingIntrinsics,
          "the intrinsics do not describe a camera of \(camera.width)x\(camera.height) pixels")
      }
      let stretch = Float(camera.width) / Float(camera.height) * Float(height) / Float(width)
      guard abs(stretch - 1) < 0.05 else {
        throw ScanloomError(
          .missingIntrinsics,
          "depth of \(width)x\(height) is not the view of a \(camera.width)x\(camera.height) camera",
          remedy: "pass the buffers in the sensor's orientation, uncropped")
      }
    }
  }
}
