/// A depth camera and a colour camera that do not share one pinhole view, as on a Structure
/// Sensor. It turns their images into a `Frame`, whose depth and photograph line up.
///
/// Make it once and use it for every frame: it works out each depth pixel's ray.
public struct CameraRig: Sendable {
  /// The distortion-free camera of registered frames, at their depth's size. It is the colour
  /// camera's view if the two cameras stand apart, and otherwise the depth camera's.
  public let view: Intrinsics
  /// Where `view` stands.
  public let depthFromView: Pose

  private let depthLens, colorLens: Lens
  /// Each depth pixel's ray in the view's axes, NaN where it has none. Empty unless they stand apart.
  private let rays: [Vector3]

  /// Throws unless both lenses and the pose between them could be real.
  public init(depth: Lens, color: Lens, colorFromDepth: Pose = .identity) throws {
    guard depth.intrinsics.isUsable, color.intrinsics.isUsable, colorFromDepth.isUsable,
      max(depth.intrinsics.width, depth.intrinsics.height) <= 16_384,
      color.intrinsics.height / 4 <= color.intrinsics.width
    else {
      throw ScanloomError(.missingIntrinsics, "the calibration does not describe two real cameras")
    }
    (depthLens, colorLens) = (depth, color)
    guard
      colorFromDepth.translation.length > 1e-4 || colorFromDepth.angleRadians(to: .identity) > 1e-4
    else {
      (view, depthFromView, rays) = (depth.intrinsics, .identity, [])
      return
    }
    let (width, height) = (depth.intrinsics.width, depth.intrinsics.height)
    view = color.intrinsics.resized(toWidth: width)
    depthFromView = colorFromDepth.inverse
    rays = Parallel.map(width * height, size: 4096) { index in
      let ray = depth.ray(x: Float(index % width), y: Float(index / width))
      return colorFromDepth.rotation * (ray ?? Vector3(repeating: .nan))
    }
  }

  /// Registers a frame whose depth, confidence and pose are the depth camera's, and whose
  /// photograph is the colour camera's, at any size. Its own intrinsics are ignored.
  ///
  /// Surfaces that the colour camera cannot see are dropped, and where only it can see there is
  /// no reading.
  public func register(_ frame: Frame) throws -> Frame {
    try checkDepthSize(width: frame.depthMeters.width, height: frame.depthMeters.height)
    var result = frame
    result.intrinsics = depthLens.intrinsics
    try result.validate()
    if !rays.isEmpty {
      var warp = DepthWarp(view: view)
      warp.draw(frame.depthMeters, rays: rays, shift: depthFromView.inverse.translation)
      result.depthMeters = warp.depth
      result.confidence = frame.confidence.map { levels in
        warp.sources.map { $0 < 0 ? .low : levels.pixels[Int($0)] }
      }
    } else if depthLens.distortion != LensDistortion() {
      result.depthMeters = depthLens.nearest(frame.depthMeters, for: view, outside: 0)
      result.confidence = frame.confidence.map { depthLens.nearest($0, for: view, outside: .low) }
    }
    if let photograph = frame.color, !colorMatchesView {
      result.color = colorLens.blended(photograph, for: view.resized(toWidth: photograph.width))
    }
    result.intrinsics = view
    result.worldFromCamera = frame.worldFromCamera * depthFromView
    return result
  }

  package func checkDepthSize(width: Int, height: Int) throws {
    let camera = depthLens.intrinsics
    guard (width, height) == (camera.width, camera.height) else {
      throw ScanloomError(
        "the depth is not the \(camera.width)x\(camera.height) that the rig was made for")
    }
  }

  /// Within a tenth of a depth pixel, resampling would only blur.
  private var colorMatchesView: Bool {
    let color = colorLens.intrinsics.resized(width: view.width, height: view.height)
    let across = abs(color.cx - view.cx) + abs(color.fx / view.fx - 1) * Float(view.width) / 2
    let down = abs(color.cy - view.cy) + abs(color.fy / view.fy - 1) * Float(view.height) / 2
    return colorLens.distortion == LensDistortion() && max(across, down) < 0.1
  }
}

extension Intrinsics {
  fileprivate func resized(toWidth newWidth: Int) -> Intrinsics {
    let newHeight = (Double(height) * Double(newWidth) / Double(width)).rounded()
    return resized(width: newWidth, height: Int(newHeight.clamped(to: 1...16_384)))
  }
}
