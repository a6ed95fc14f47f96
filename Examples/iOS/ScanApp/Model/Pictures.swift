import Scanloom

/// One frame as the app shows it: filtered, and upright for a device held in portrait.
struct Pictures: Sendable {
  let camera, depth, confidence: Raster<RGBA>
  let viewpoint: Viewpoint

  init(of frame: Frame, controls: Controls) throws {
    let enlarged = controls.upsampling > 1 ? try frame.upsampled(by: controls.upsampling) : frame
    var meters = enlarged.depthMeters
    let levels = enlarged.confidence ?? meters.map { _ in Confidence.high }
    for index in meters.pixels.indices where levels.pixels[index] < controls.minConfidence {
      meters.pixels[index] = 0
    }
    let jet = try JetDepth(maxDepthMeters: DepthLimits().maxDepthMeters).apply(to: meters)
    let photograph = frame.color ?? jet
    let overlay: Raster<RGBA>? =
      switch controls.filter {
      case .plain: nil
      case .rosy: try ColorMatrix.rosy.apply(to: photograph)
      case .depth: jet
      }
    let mixed = try overlay.map { try Mix(overlay: $0, factor: controls.mix).apply(to: photograph) }
    camera = (mixed ?? photograph).upright
    depth = jet.upright
    confidence = try ConfidenceColors().apply(to: levels).upright
    viewpoint = Viewpoint(intrinsics: frame.intrinsics, worldFromCamera: frame.worldFromCamera)
  }
}

extension Raster<RGBA> {
  /// The sensor lies on its side, so its pictures need a quarter turn clockwise.
  fileprivate var upright: Raster<RGBA> {
    Raster(width: height, height: width) { x, y in self[y, height - 1 - x] }
  }
}
