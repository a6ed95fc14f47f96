import ScanloomCore
import ScanloomImaging

/// How well the device knows where it is.
public enum TrackingState: Sendable, CaseIterable {
  /// The pose can be trusted.
  case normal
  /// The pose is a guess, as while ARKit starts or relocalises. Such frames are not fused.
  case lost
}

/// One moment from a sensor, still in the sensor's own buffers.
///
/// Make it in the camera's callback, hand it to `ScanSession.submit` or call `frame()`, and let it
/// go before the buffers are unlocked. Making one checks its parts and copies nothing.
public struct RawFrame {
  /// A 3×3 matrix as `simd_float3x3.columns` gives it.
  public typealias Columns3 = (SIMD3<Float>, SIMD3<Float>, SIMD3<Float>)
  /// A 4×4 matrix as `simd_float4x4.columns` gives it.
  public typealias Columns4 = (SIMD4<Float>, SIMD4<Float>, SIMD4<Float>, SIMD4<Float>)

  /// When it was taken.
  public let timeSeconds: Double
  /// Where the depth camera was, with x right, y down and z forward.
  public let worldFromCamera: Pose
  /// Whether that pose can be trusted.
  public let tracking: TrackingState

  let depth: RawDepth
  let confidence: PixelRows<UInt8>?
  let color: RawColor?
  let optics: Optics

  /// From an `ARFrame`. Buffers and pose are in the sensor's orientation, so the interface's
  /// orientation does not matter.
  ///
  /// - Parameters:
  ///   - timeSeconds: `timestamp`.
  ///   - depth: `depthMap` of `sceneDepth` or `smoothedSceneDepth`.
  ///   - confidence: Its `confidenceMap`.
  ///   - color: `capturedImage`.
  ///   - intrinsics: Of the colour image: `camera.intrinsics` at `camera.imageResolution`.
  ///   - transform: `camera.transform.columns`, for a camera that looks along −z.
  ///   - tracking: `.normal` only if `camera.trackingState` is.
  public static func arKit(
    timeSeconds: Double, depth: RawImage, confidence: RawImage?, color: RawImage?,
    intrinsics: Intrinsics, transform: Columns4, tracking: TrackingState = .normal
  ) throws -> RawFrame {
    try RawFrame(
      timeSeconds: timeSeconds, worldFromCamera: Pose(columns: transform).flippingCameraAxes,
      tracking: tracking, depth: depth.depth(), confidence: confidence?.confidence(),
      color: color?.color(), optics: .pinhole(intrinsics)
    ).checked()
  }

  /// From an `AVDepthData`, in any of its four formats, and the photograph of the same view.
  /// AVFoundation does not track the camera, so the pose is yours to give.
  public static func avDepth(
    timeSeconds: Double, depth: RawImage, color: RawImage?, calibration: DepthCalibration,
    worldFromCamera: Pose = .identity, tracking: TrackingState = .normal
  ) throws -> RawFrame {
    let depth = try depth.depth()
    return try RawFrame(
      timeSeconds: timeSeconds, worldFromCamera: worldFromCamera, tracking: tracking, depth: depth,
      confidence: nil, color: color?.color(), optics: calibration.optics(depthSize: depth.size)
    ).checked()
  }

  /// From a Structure Sensor, whose depth is in millimetres and not yet registered to the colour.
  /// Make `rig` once, with the depth lens at the depth's size.
  public static func structure(
    timeSeconds: Double, depthMillimeters: RawImage, color: RawImage?, rig: CameraRig,
    worldFromDepthCamera: Pose = .identity, tracking: TrackingState = .normal
  ) throws -> RawFrame {
    try RawFrame(
      timeSeconds: timeSeconds, worldFromCamera: worldFromDepthCamera, tracking: tracking,
      depth: depthMillimeters.depth(unitsPerMeter: 1000), confidence: nil, color: color?.color(),
      optics: .rig(rig)
    ).checked()
  }

  /// A copy that owns its pixels: in metres, rectified, with depth and photograph lined up.
  public func frame(photograph: PhotographSize = .full) throws -> Frame {
    guard worldFromCamera.isUsable else { throw ScanloomError.unusablePose }
    return try CopiedFrame(self, number: 0, photograph: photograph, pool: nil)
      .developed(photograph: photograph)
  }

  private func checked() throws -> RawFrame {
    let (width, height) = depth.size
    try optics.check(depthWidth: width, height: height)
    guard let confidence else { return self }
    guard (confidence.width, confidence.height) == (width, height) else {
      throw ScanloomError(
        "confidence is \(confidence.width)x\(confidence.height) but depth is \(width)x\(height)")
    }
    var highest: UInt8 = 0
    for y in 0..<height {
      let row = confidence.row(y).assumingMemoryBound(to: UInt8.self)
      for x in 0..<width { highest = max(highest, row[x]) }
    }
    guard highest <= Confidence.high.rawValue else {
      throw ScanloomError("the confidence buffer holds \(highest), but its levels are 0, 1 and 2")
    }
    return self
  }
}

extension Pose {
  /// From a column-major 4×4 matrix, whose axes stay as they are.
  public init(columns: RawFrame.Columns4) {
    func vector(_ column: SIMD4<Float>) -> Vector3 { Vector3(column.x, column.y, column.z) }
    self.init(
      rotation: Matrix3(columns: vector(columns.0), vector(columns.1), vector(columns.2)),
      translation: vector(columns.3))
  }
}

extension Intrinsics {
  /// From a column-major camera matrix that refers to an image of `width` × `height` pixels.
  public init(columns: RawFrame.Columns3, width: Int, height: Int) {
    self.init(
      fx: columns.0.x, fy: columns.1.y, cx: columns.2.x, cy: columns.2.y, width: width,
      height: height)
  }
}

extension ScanloomError {
  static let unusablePose = ScanloomError(
    "the camera's pose is not a rigid motion within 8 km of the origin")
}
