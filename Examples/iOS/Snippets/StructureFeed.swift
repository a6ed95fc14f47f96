import Scanloom
import ScanloomCameras

#if canImport(Structure)
  import Structure
#endif

/// Feeds a scan from the Structure SDK's synchronised frames.
final class StructureFeed {
  private let session: ScanSession
  /// Costly to make, and the same for every frame.
  private var rig: CameraRig?

  init(session: ScanSession) { self.session = session }

  /// Call it when the screen appears, and in `sensorDidConnect()` and `sensorDidLeaveLowPowerMode()`.
  /// Returns false while no sensor is attached and awake.
  ///
  /// Give each of the colour camera's buffers to the sensor's `frameSyncNewColorBuffer(_:)`.
  @discardableResult func start(_ sensor: STSensorController) throws -> Bool {
    let connection = sensor.initializeSensorConnection()
    guard connection == .success || connection == .alreadyInitialized else { return false }
    // Unregistered and unfilled: the rig registers depth, and filled holes would be fused as fact.
    try sensor.startStreaming(options: [
      kSTStreamConfigKey: STStreamConfig.depth320x240.rawValue,
      kSTFrameSyncConfigKey: STFrameSyncConfig.depthAndRgb.rawValue,
      kSTHoleFilterEnabledKey: false,
    ])
    // Another sensor may be attached now.
    rig = nil
    if session.status.state != .running { try session.start() }
    return true
  }

  /// Call it before finishing, and in `sensorDidDisconnect()` and `sensorDidStopStreaming(_:)`.
  /// The paused session skips the frames that are still on their way.
  func stop(_ sensor: STSensorController) throws {
    sensor.stopStreaming()
    if session.status.state == .running { try session.pause() }
  }

  /// Call it in `sensorDidOutputSynchronizedDepthFrame(_:colorFrame:)`. `pose` is the depth
  /// camera's, such as `STTracker`'s `lastFrameCameraPose()`, or nil while tracking is lost.
  func submit(_ depth: STDepthFrame, color: STColorFrame, pose: GLKMatrix4?) throws {
    guard let photograph = CMSampleBufferGetImageBuffer(color.sampleBuffer) else { return }
    // An uncalibrated bracket gives a matrix of NaN, which the rig refuses.
    let rig =
      try self.rig
      ?? CameraRig(
        depth: Lens(depth.intrinsics()), color: Lens(color.intrinsics()),
        colorFromDepth: Pose(depth.iOSColorFromDepthExtrinsics()))
    self.rig = rig
    let (width, height) = (Int(depth.width), Int(depth.height))
    let bytes = UnsafeRawBufferPointer(start: depth.depthInMillimeters, count: 4 * width * height)
    let plane = RawImage.Plane(bytes, width: width, height: height, bytesPerRow: 4 * width)
    _ = try photograph.withRawImage { photograph in
      try session.submit(
        RawFrame.structure(
          timeSeconds: depth.timestamp,
          depthMillimeters: RawImage(format: .depthFloat32, planes: [plane]), color: photograph,
          rig: rig, worldFromDepthCamera: pose.map { Pose($0) } ?? .identity,
          tracking: pose == nil ? .lost : .normal))
    }
  }
}

extension Lens {
  fileprivate init(_ camera: STIntrinsics) {
    self.init(
      Intrinsics(
        fx: camera.fx, fy: camera.fy, cx: camera.cx, cy: camera.cy, width: Int(camera.width),
        height: Int(camera.height)),
      distortion: LensDistortion(radial: SIMD4(camera.k1, camera.k2, 0, 0)))
  }
}

extension Pose {
  fileprivate init(_ matrix: GLKMatrix4) {
    self.init(
      rotation: Matrix3(
        columns: Vector3(matrix.m00, matrix.m01, matrix.m02),
        Vector3(matrix.m10, matrix.m11, matrix.m12), Vector3(matrix.m20, matrix.m21, matrix.m22)),
      translation: Vector3(matrix.m30, matrix.m31, matrix.m32))
  }
}
